"""Making a run folder from trials that another tool measured.

To add a format, write a reader that returns `Measurements`, and recognise its files in `_read`.
"""

import gzip
import hashlib
import io
import json
import re
import zlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tuiexp.errors import input_error
from tuiexp.importers.arff import is_arff, parse_arff, scenario_cutoff
from tuiexp.importers.csv_trials import BOOKKEEPING, read_table
from tuiexp.importers.google_benchmark import read_google_benchmark
from tuiexp.importers.hyperfine import read_hyperfine
from tuiexp.importers.imported_trials import ImportedTrials, as_trials
from tuiexp.importers.jmh import read_jmh
from tuiexp.importers.json_node import JsonNode
from tuiexp.importers.measurements import Measurements
from tuiexp.importers.pyperf import read_pyperf
from tuiexp.importers.pytest_benchmark import read_pytest_benchmark
from tuiexp.importers.run_folder import read_run_folder
from tuiexp.importers.time_limit import check_time_limit, settle_time_limit
from tuiexp.options import as_flag, option, spell_options
from tuiexp.store.finished_run import write_finished_run
from tuiexp.store.folder import Run
from tuiexp.store.spreadsheet_csv.csv_table import decoded, parse_table, read_bytes
from tuiexp.text import printable

SOURCE = "imported"
"""The table of environment.toml that says where an imported run came from."""
MAX_UNPACKED_BYTES = 500_000_000
_JSON_START = re.compile(r"\s*(\[\s*)?\{")
_FORMATS = (
    "Give a CSV or ARFF file, or the JSON of hyperfine, Google Benchmark, JMH, pyperf or "
    "pytest-benchmark."
)


def import_file(
    path: Path,
    out: Path | None,
    indicators: Sequence[str] = (),
    timeout: float | None = None,
    rivals: Sequence[str] = (),
) -> Run:
    """Make a run from a file. Nothing is written unless the whole file is understood."""
    return save_import(read_file(path, indicators, timeout, rivals), out)


def read_file(
    path: Path,
    indicators: Sequence[str] = (),
    timeout: float | None = None,
    rivals: Sequence[str] = (),
) -> ImportedTrials:
    """The trials in a file of any known format.

    `timeout` is their time limit in seconds. `rivals` are the columns of a table that has one for
    each rival, where that is not evident.
    """
    check_time_limit(timeout)
    data = read_bytes(path)
    found = None if rivals else read_run_folder(path, indicators, timeout)
    if found is None:
        text = decoded(_unpacked(data, path), str(path))
        measurements = _read(text, path, indicators, rivals, limited=timeout is not None)
        timeout = timeout or measurements.timeout
        settle_time_limit(measurements, timeout)
        found = as_trials(measurements, path, limit_known=timeout is not None)
    return replace(found, file=printable(path.name), sha256=hashlib.sha256(data).hexdigest())


def save_import(found: ImportedTrials, out: Path | None) -> Run:
    """Write the trials as a finished run, in `out` or else under results/."""
    source = {
        "file": found.file,
        "format": found.format,
        "sha256": found.sha256,
        "notes": [printable(spell_options(note, as_flag)) for note in found.notes],
    }
    environment = {**found.environment, SOURCE: source}
    return write_finished_run(found.trials, out, environment, "imported", found.messages)


def _unpacked(data: bytes, path: Path) -> bytes:
    if not data.startswith(b"\x1f\x8b"):
        return data
    try:
        data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_UNPACKED_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        what = f"this gzip file is damaged: {error}"
        raise input_error(str(path), what, "Copy or download it again.") from None
    if len(data) > MAX_UNPACKED_BYTES:
        what = f"this unpacks to over {MAX_UNPACKED_BYTES // 10**6} MB"
        raise input_error(str(path), what, "If that is right, unpack it first.")
    return data


def _read(
    text: str, path: Path, indicators: Sequence[str], rivals: Sequence[str], *, limited: bool
) -> Measurements:
    if _JSON_START.match(text) or ".json" in map(str.lower, path.suffixes[-1:]):
        if rivals:
            raise input_error(option("rivals"), "only a table has columns", "Leave the option out.")
        return _read_json(text, path, indicators)
    if is_arff(text, path):
        found = read_table(parse_arff(text, str(path)), indicators, rivals, limited=limited)
        if not limited and (cutoff := scenario_cutoff(path)):
            found.timeout = cutoff
            found.notes.append(f"The time limit is {cutoff:,.10g} s, as description.txt says.")
        return replace(found, format="ARFF")
    table = parse_table(text, str(path), [*BOOKKEEPING, *indicators, *rivals])
    return read_table(table, indicators, rivals, limited=limited)


def _read_json(text: str, path: Path, indicators: Sequence[str]) -> Measurements:
    try:
        export = JsonNode(json.loads(text), path)
    except json.JSONDecodeError as error:
        remedy = "Export it again, to a file of its own, and let the tool finish."
        what = f"this is not JSON: {error.msg.lower()}" if text.strip() else "the file is empty"
        raise input_error(f"{path}, line {error.lineno}", what, remedy) from None
    except (ValueError, RecursionError):
        raise input_error(
            str(path), "this JSON is too deep or its numbers too long", _FORMATS
        ) from None
    if isinstance(export.value, list) and export.entries()[0].has("primaryMetric"):
        return read_jmh(export, indicators)
    if export.has("results"):
        return read_hyperfine(export, indicators)
    if export.has("benchmarks"):
        first = export["benchmarks"].entries()[0]
        if first.has("runs"):
            return read_pyperf(export, indicators)
        if first.has("stats"):
            return read_pytest_benchmark(export, indicators)
        if export.has("context") or first.has("real_time"):
            return read_google_benchmark(export, indicators)
    raise input_error(str(path), "this JSON is in no format that tuiexp knows", _FORMATS)
