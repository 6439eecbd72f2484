"""Reading a file of any known format, and saving its trials as a run."""

from dataclasses import replace
from importlib import import_module
from pathlib import Path

from tuiexp.errors import input_error
from tuiexp.importers.formats import FORMATS, KNOWN_FORMATS
from tuiexp.importers.imported_trials import ImportedTrials, as_trials
from tuiexp.importers.result_file import ImportOptions, ResultFile
from tuiexp.importers.run_folder import read_run_folder
from tuiexp.importers.time_limit import settle_time_limit
from tuiexp.options import as_flag, option, spell_options
from tuiexp.store.finished_run import write_finished_run
from tuiexp.store.folder import Run
from tuiexp.text import printable

SOURCE = "imported"
"""The table of environment.toml that says where an imported run came from."""


def read_file(path: Path, options: ImportOptions) -> ImportedTrials:
    """The trials in a file. Nothing is written."""
    file = ResultFile(path)
    found = read_run_folder(path, options) or _read_by_format(file, options)
    return replace(found, file=printable(path.name), sha256=file.sha256)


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


def _read_by_format(file: ResultFile, options: ImportOptions) -> ImportedTrials:
    if options.rivals and file.is_json:
        raise input_error(option("rivals"), "only a table has columns", "Leave the option out.")
    for module, name in FORMATS.items():
        reader = import_module(f"tuiexp.importers.formats.{module}")
        if reader.recognises(file):
            found = reader.read(file, options)
            timeout = options.timeout or found.timeout
            settle_time_limit(found, timeout)
            return as_trials(found, name, file.path, limit_known=timeout is not None)
    raise input_error(str(file.path), "this JSON is in no format that tuiexp knows", KNOWN_FORMATS)
