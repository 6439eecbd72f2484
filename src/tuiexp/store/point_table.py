"""points.csv: a run's design points, each with its identity. Rows are only ever appended.

A point's number is its place in the table, so it stays the same when points are added.
"""

import csv
import io
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tuiexp.design.levels.search_ranges import baseline_level
from tuiexp.design.model import ABSENT, Design, Point, Value
from tuiexp.design.strategy import strategy_of
from tuiexp.files import replace_file
from tuiexp.store.csv_cells import csv_line, unescape_formula
from tuiexp.store.headings import factor_heading
from tuiexp.text import label

POINTS = "points.csv"


@dataclass(frozen=True)
class PointRecord:
    """A design point as its run knows it."""

    levels: Point
    planned: int = 0
    """Its number of trials, as planned when it was added; 0 if they were imported."""
    fingerprint: str = ""
    """A hash of everything that determines its trials; empty if they were imported."""
    attributes: Mapping[str, str] = field(default_factory=dict)
    """What describes it without being a factor, such as its instance's family."""


def read_points(folder: Path, design: Design) -> list[PointRecord]:
    """The table's rows; none if it is missing, or no longer fits the design."""
    spellings = _spellings(design)
    records, width = list[PointRecord](), len(spellings)
    try:
        data = (folder / POINTS).read_bytes()
        whole_lines = data[: data.rfind(b"\n") + 1].decode("utf-8-sig")
        with io.StringIO(whole_lines, newline="") as file:
            rows: Iterator[list[str]] = csv.reader(file)
            if "'" in whole_lines:
                rows = (list(map(unescape_formula, row)) for row in rows)
            names = next(rows, [])[width + 3 :]
            for number, *cells in rows:
                if int(number) != len(records) + 1:
                    return []
                levels = tuple(known[cell] for known, cell in zip(spellings, cells, strict=False))
                planned, fingerprint, *values = cells[width:]
                attributes = dict(zip(names, values, strict=True))
                records.append(PointRecord(levels, int(planned), fingerprint, attributes))
    except (OSError, ValueError, KeyError, csv.Error):
        return []
    return records


def write_points(folder: Path, design: Design, records: Sequence[PointRecord]) -> None:
    """Write the table whole."""
    names = list(dict.fromkeys(name for record in records for name in record.attributes))
    own = ("point", "planned", "fingerprint")
    headings = [factor_heading(name, own) for name in design.factor_names]
    header = csv_line([own[0], *headings, *own[1:], *names])
    replace_file(folder / POINTS, header + _lines(records, 1, names))


def append_points(folder: Path, before: int, records: Sequence[PointRecord]) -> None:
    """Add to a table of `before` rows. They reach the disk before any trial of theirs can."""
    with (folder / POINTS).open("ab") as file:
        file.write(_lines(records, before + 1, list(records[0].attributes)).encode())
        file.flush()
        os.fdatasync(file.fileno())


def table_bytes(folder: Path) -> int:
    """The table's size, which changes whenever points are added."""
    try:
        return (folder / POINTS).stat().st_size
    except OSError:
        return 0


def _lines(records: Sequence[PointRecord], first: int, attributes: Sequence[str]) -> str:
    lines = []
    for number, record in enumerate(records, first):
        values = (record.attributes.get(name) for name in attributes)
        lines.append(
            csv_line([number, *record.levels, record.planned, record.fingerprint, *values])
        )
    return "".join(lines)


class _OpenLevels(dict[str, Value]):
    """The levels, by their spelling, of a factor to which a run may add any number."""

    def __missing__(self, cell: str) -> Value:
        return int(cell) if cell.lstrip("-").isdecimal() else float(cell)


def _spellings(design: Design) -> list[dict[str, Value]]:
    """For each factor, its levels by their spelling in the table."""
    strategy = strategy_of(design)
    spellings: list[dict[str, Value]] = []
    for factor in design.factors:
        baseline = baseline_level(factor, design.fixed)  # which may be none of the choices
        levels = (*factor.levels, ABSENT if baseline is None else baseline, ABSENT)
        known = {label(level): level for level in levels}
        spellings.append(_OpenLevels(known) if strategy.adds_points and factor.numeric else known)
    return spellings
