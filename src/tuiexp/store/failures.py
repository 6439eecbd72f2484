"""failures.csv: why each failed or timed-out trial ended as it did."""

import csv
from dataclasses import dataclass

from tuiexp.store.csv_cells import unescape_formula
from tuiexp.store.folder import FAILURES, Run
from tuiexp.text import printable

FAILURE_COLUMNS = ("trial", "status", "message")
MAX_FAILURE_BYTES = 10_000_000
"""Later failures are still counted in trials.csv, and replaying one gives its message."""
MAX_MESSAGE = 4000
_BREAK = " | "


@dataclass(frozen=True)
class Failure:
    point: int
    trial: int
    status: str
    lines: tuple[str, ...]
    """The first stands alone; any others are details."""


def one_line(message: str) -> str:
    """A record is one line, so that a torn one can be cut off."""
    return _BREAK.join(map(printable, message[:MAX_MESSAGE].strip().splitlines()))


def read_failures(run: Run) -> list[Failure]:
    path = run.path / FAILURES
    if not path.exists():
        return []
    found = {}
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        for fields in csv.reader(file):
            *levels, trial, status, message = map(
                unescape_formula, [""] * (3 - len(fields)) + fields
            )
            if (point := run.point_index.get(tuple(levels))) is not None and trial.isdecimal():
                # A trial that was run again after a crash is here twice.
                found[point, trial] = Failure(
                    point, int(trial), status, tuple(message.split(_BREAK))
                )
    return list(found.values())
