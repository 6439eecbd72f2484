"""ARFF files, such as the algorithm_runs.arff of an ASlib scenario."""

import re
from dataclasses import replace
from pathlib import Path

import polars as pl

from tuiexp.design.indicator import Indicator
from tuiexp.errors import input_error
from tuiexp.importers.headings import indicator_named
from tuiexp.importers.options import ImportOptions
from tuiexp.importers.result_file import ResultFile
from tuiexp.importers.tables.result_table import ResultTable
from tuiexp.store.spreadsheet_csv.csv_table import MAX_COLUMNS, CsvTable
from tuiexp.text import counted

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_START = re.compile(r"(?:\s*%[^\n]*\n)*\s*@relation\s", re.IGNORECASE)
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_VALUE = re.compile(rf"\s*({_QUOTED}|[^,]*?)\s*,")
_DESCRIPTION_CHARACTERS = 1_000_000
_REMEDY = "Restore the file, or fix this line."


def recognises(file: ResultFile) -> bool:
    by_name = ".arff" in map(str.lower, file.path.suffixes[-2:])
    return by_name or bool(_START.match(file.text[:100_000]))


def read(file: ResultFile, options: ImportOptions) -> ResultTable:
    found = ResultTable(_parsed(file.text, str(file.path)))
    description = _description(file.path)
    found.indicators = _described_indicators(description)
    cutoff = "".join(_entry(description, "algorithm_cutoff_time"))
    if _entry(description, "performance_type")[:1] == ["solution_quality"]:
        _accept_quality_at_cutoff(found)
    elif not options.timeout and re.fullmatch(r"[0-9]{1,8}\.?[0-9]*", cutoff) and float(cutoff):
        found.timeout = float(cutoff)
        found.notes.append(f"The time limit is {found.timeout:,.10g} s, as description.txt says.")
    return found


def _parsed(text: str, where: str) -> CsvTable:
    """The file's data as a table of text, in which a missing value is empty."""
    names: list[str] = []
    rows, numbers, in_data = [], [], False
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if not line or line.startswith("%"):
            continue
        if in_data:
            rows.append(_values(line, len(names), f"{where}, line {number}"))
            numbers.append(number)
        elif found := _ATTRIBUTE.fullmatch(line):
            if (name := _unquoted(found[1])) in names or len(names) == MAX_COLUMNS:
                what = f"'{name}' is declared twice" if name in names else "too many attributes"
                raise input_error(f"{where}, line {number}", what, _REMEDY)
            names.append(name)
        elif line.lower() == "@data" and names:
            in_data = True
        elif not line.lower().startswith("@relation"):
            what = "this is not ARFF, which has @RELATION, then @ATTRIBUTE lines, then @DATA"
            raise input_error(f"{where}, line {number}", what, _REMEDY)
    if not rows:
        raise input_error(where, "there are no trials below @DATA", "Restore the file.")
    columns = zip(names, zip(*rows, strict=True), strict=True)
    cells = {name: pl.Series(column, dtype=pl.String) for name, column in columns}
    return CsvTable(where, ",", cells, pl.Series(numbers))


def _description(path: Path) -> str:
    """The description.txt that lies beside an ASlib scenario's runs; empty if there is none."""
    try:
        with path.with_name("description.txt").open(encoding="utf-8-sig", errors="replace") as file:
            return file.read(_DESCRIPTION_CHARACTERS)
    except OSError:
        return ""


def _entry(description: str, key: str) -> list[str]:
    """A key's values, which stand on its own line or in a list below it."""
    found = re.search(rf"^{key} *:(.*(?:\n *- .*)*)", description, re.MULTILINE)
    words = re.split(r",|\n *- ", found[1]) if found else []
    return list(filter(None, (word.strip(" \t[]'\"") for word in words)))


def _described_indicators(description: str) -> dict[str, Indicator]:
    names, highs, kinds = (
        _entry(description, key) for key in ("performance_measures", "maximize", "performance_type")
    )
    found = {name: indicator_named(name) for name in names}
    for name, kind in zip(names, kinds, strict=False):
        if kind == "runtime":
            found[name] = replace(found[name], kind="time", unit=found[name].unit or "s")
    for name, high in zip(names, map(str.lower, highs), strict=False):
        if high in ("true", "yes", "false", "no"):
            found[name] = replace(
                found[name], better="higher" if high in ("true", "yes") else "lower"
            )
    return found


def _accept_quality_at_cutoff(found: ResultTable) -> None:
    """Where quality is compared, a run that used all of its time has a result like any other."""
    cells, quality = found.table.cells, next(iter(found.indicators), "")
    if "runstatus" in cells and quality in cells:
        stopped = (cells["runstatus"] == "timeout").fill_null(False) & cells[quality].is_not_null()
        found.table = found.table.with_cells({"runstatus": cells["runstatus"].set(stopped, "ok")})
        if stopped.any():
            runs = counted(int(stopped.sum()), "run")
            found.notes.append(f"Counted as ok, with their {quality} at the cutoff: {runs}.")


def _values(line: str, count: int, where: str) -> list[str | None]:
    if line.startswith("{"):
        raise input_error(where, "sparse ARFF is not supported", "Save every value of each row.")
    quoted = "'" in line or '"' in line
    words = _VALUE.findall(f"{line},") if quoted else list(map(str.strip, line.split(",")))
    if len(words) != count:
        raise input_error(
            where, f"this row has {len(words)} values for {count} attributes", _REMEDY
        )
    return [None if word == "?" else _unquoted(word) or None for word in words]


def _unquoted(word: str) -> str:
    is_quoted = word.startswith(("'", '"')) and re.fullmatch(_QUOTED, word)
    return re.sub(r"\\(.)", r"\1", word[1:-1]) if is_quoted else word
