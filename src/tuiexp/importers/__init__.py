"""Making a run folder from trials that another tool measured."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

from tuiexp.errors import input_error
from tuiexp.importers.csv_trials import read_table
from tuiexp.importers.google_benchmark import read_google_benchmark
from tuiexp.importers.hyperfine import read_hyperfine
from tuiexp.importers.json_node import JsonNode
from tuiexp.importers.measurements import ImportedTrials
from tuiexp.importers.pyperf import read_pyperf
from tuiexp.importers.run_folder import read_run_folder
from tuiexp.store.finished_run import write_finished_run
from tuiexp.store.folder import Run
from tuiexp.store.spreadsheet_csv.csv_table import decoded, read_bytes
from tuiexp.text import printable

SOURCE = "imported"
"""The table of environment.toml that says where an imported run came from."""
_FORMATS = "Give a CSV of trials, or the JSON of hyperfine, Google Benchmark or pyperf."


def import_file(path: Path, out: Path | None, indicators: Sequence[str] = ()) -> Run:
    """Nothing is written unless the whole file is understood."""
    data = read_bytes(path)
    found = read_run_folder(path, indicators) or _read(decoded(data, str(path)), path, indicators)
    source = {
        "file": printable(path.name),
        "format": found.format,
        "sha256": hashlib.sha256(data).hexdigest(),
        "notes": [printable(note) for note in found.notes],
    }
    return write_finished_run(found.trials, out, {**found.environment, SOURCE: source}, "imported")


def _read(text: str, path: Path, indicators: Sequence[str]) -> ImportedTrials:
    if not (text[:1000].lstrip().startswith("{") or path.suffix.lower() == ".json"):
        return read_table(text, path, indicators)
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
    if export.has("results"):
        return read_hyperfine(export, indicators)
    if export.has("benchmarks"):
        first = export["benchmarks"].entries()[0]
        if first.has("runs"):
            return read_pyperf(export, indicators)
        if export.has("context") or first.has("real_time"):
            return read_google_benchmark(export, indicators)
    raise input_error(str(path), "this JSON is in no format that tuiexp knows", _FORMATS)
