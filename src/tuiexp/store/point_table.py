"""points.csv: a run's design points, each with its identity. Rows are only ever appended.

A point's number is its place in the table, so it stays the same when points are added.
"""

import csv
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tuiexp.design.model import Design, Point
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
    spellings = [{label(level): level for level in factor.levels} for factor in design.factors]
    records, width = list[PointRecord](), len(spellings)
    try:
        with (folder / POINTS).open(encoding="utf-8-sig", newline="") as file:
            rows = (list(map(unescape_formula, row)) for row in csv.reader(file))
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
    """Write the table whole. To add points to a run, give those that it has first."""
    names = list(dict.fromkeys(name for record in records for name in record.attributes))
    own = ("point", "planned", "fingerprint")
    headings = [factor_heading(name, own) for name in design.factor_names]
    lines = [csv_line([own[0], *headings, *own[1:], *names])]
    for number, record in enumerate(records, 1):
        attributes = (record.attributes.get(name) for name in names)
        lines.append(
            csv_line([number, *record.levels, record.planned, record.fingerprint, *attributes])
        )
    replace_file(folder / POINTS, "".join(lines))


def table_bytes(folder: Path) -> int:
    """The table's size, which changes whenever points are added."""
    try:
        return (folder / POINTS).stat().st_size
    except OSError:
        return 0
