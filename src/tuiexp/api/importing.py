"""`tuiexp.import_results`."""

from collections.abc import Iterable, Mapping

from tuiexp.api.results import Results, StrPath, as_path, warn
from tuiexp.errors import input_error
from tuiexp.importers.import_files import read_files, save_import
from tuiexp.importers.options import ImportOptions, listed_names
from tuiexp.options import option

Names = str | Iterable[str]


def import_results(
    *files: StrPath,
    out: StrPath | None = None,
    indicators: Names = (),
    timeout: float | None = None,
    rivals: Names = (),
    column: Names | Mapping[str, str] = (),
    status: Names | Mapping[object, str] = (),
) -> Results:
    """Make a run from trials that another tool measured. Several files make the factor `source`.

    The options are those of `tuiexp import`: column={"found": "status"}, status={10: "ok"}. Each
    note on how the files were read is a warning. Raises InputError, and then writes nothing.
    """
    if not files:
        raise input_error("", "No file was given", "Name one: tuiexp.import_results('times.csv').")
    if not isinstance(timeout, int | float | None):
        raise input_error(option("timeout"), f"{timeout!r} is not a number of seconds")
    options = ImportOptions(
        _names(indicators), timeout, _names(rivals), _pairs(column), _pairs(status)
    )
    found = read_files([as_path(file, "") for file in files], options)
    run = save_import(found, None if out is None else as_path(out, option("out")))
    for note in found.notes:
        warn(note)
    return Results([run])


def _names(given: Names) -> list[str]:
    return listed_names(given) if isinstance(given, str) else list(map(str, given))


def _pairs(given: Iterable[object]) -> list[str]:
    if isinstance(given, Mapping):
        return [f"{key}={value}" for key, value in given.items()]
    return [given] if isinstance(given, str) else list(map(str, given))
