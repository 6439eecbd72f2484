"""Reading files of any known format, and saving their trials as a run."""

from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from tuiexp.errors import input_error, require_name
from tuiexp.files import file_hash
from tuiexp.importers.formats import FORMATS, KNOWN_FORMATS
from tuiexp.importers.imported_trials import ImportedTrials, as_trials
from tuiexp.importers.measurements import Measurements
from tuiexp.importers.options import ImportOptions
from tuiexp.importers.other_formats import refuse_other_format
from tuiexp.importers.result_file import ResultFile
from tuiexp.importers.run_folder import read_run_folder
from tuiexp.importers.several_files import joined_measurements, source_names, stacked_tables
from tuiexp.importers.tables.layouts import as_row_per_trial
from tuiexp.importers.tables.result_table import ResultTable
from tuiexp.importers.tables.table_trials import table_trials
from tuiexp.importers.time_limit import settle_time_limit
from tuiexp.options import as_flag, option, spell_options
from tuiexp.store.finished_run import write_finished_run
from tuiexp.store.folder import Run
from tuiexp.text import listing, printable

IMPORTED = "imported"
"""The table of environment.toml that says where an imported run came from."""


def read_files(paths: Sequence[Path], options: ImportOptions) -> ImportedTrials:
    """The trials in one file, or in several with the factor `source`. Nothing is written."""
    title = printable(listing([path.name for path in paths]))
    if own := read_run_folder(paths, options):
        return replace(own, file=title, sha256=file_hash(paths[0]))
    names = source_names(paths)
    formats, parts, hashes = zip(*(_read(path, options) for path in paths), strict=True)
    found = _as_one(parts, names, options)
    timeout = options.timeout or found.timeout
    settle_time_limit(found, timeout)
    trials = as_trials(found, title, limit_known=timeout is not None)
    return replace(trials, format=listing(list(dict.fromkeys(formats))), sha256=" ".join(hashes))


def save_import(found: ImportedTrials, out: Path | None) -> Run:
    """Write the trials as a finished run, in `out` or else under results/."""
    source = {
        "file": found.file,
        "format": found.format,
        "sha256": found.sha256,
        "notes": [printable(spell_options(note, as_flag)) for note in found.notes],
    }
    environment = {**found.environment, IMPORTED: source}
    return write_finished_run(found.trials, out, environment, "imported", found.messages)


def _read(path: Path, options: ImportOptions) -> tuple[str, Measurements | ResultTable, str]:
    """The file's format, what it holds, and its hash."""
    file = ResultFile(path)
    refuse_other_format(file)
    for module, name in FORMATS.items():
        reader = import_module(f"tuiexp.importers.formats.{module}")
        if reader.recognises(file):
            return name, reader.read(file, options), file.sha256
    remedy = f"{KNOWN_FORMATS} Save other results as CSV, with a row for each trial."
    raise input_error(str(path), "this JSON is in no format that tuiexp knows", remedy)


def _as_one(
    parts: Sequence[Measurements | ResultTable], names: list[str], options: ImportOptions
) -> Measurements:
    tables = [part for part in parts if isinstance(part, ResultTable)]
    others = [part for part in parts if isinstance(part, Measurements)]
    if tables and others:
        raise input_error(
            "",
            "tables and JSON files can't be imported together",
            "Import them one at a time, and give both runs to 'tuiexp analyze'.",
        )
    if others:
        if options.rivals or options.roles:
            raise input_error(
                option("rivals" if options.rivals else "column"),
                "only a table has columns",
                "Leave the option out.",
            )
        return others[0] if len(others) == 1 else joined_measurements(others, names)
    headings = [name for part in tables for name in part.table.cells]
    absent = [name for name in options.roles if not any(part.table.find(name) for part in tables)]
    for table in tables:
        as_row_per_trial(table, options, alone=len(tables) == 1)
    for name in absent:  # it may name a result that each rival has a column for
        require_name(name, {*headings, *tables[0].table.cells}, option("column"), "column")
    found = tables[0] if len(tables) == 1 else stacked_tables(tables, names)
    return replace(
        table_trials(found, options),
        source=None if len(tables) == 1 else next(iter(found.table.cells)),
    )
