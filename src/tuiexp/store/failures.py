"""failures.csv: why each failed or timed-out trial ended as it did."""

import csv
import re
from dataclasses import dataclass

from tuiexp.store.csv_cells import unescape_formula
from tuiexp.store.folder import FAILURES, Run
from tuiexp.text import printable

FAILURE_COLUMNS = ("trial", "status", "message")
MAX_FAILURE_BYTES = 10_000_000
"""Past this size only a cause that is new to its point is written, and past twice it, none."""
MAX_MESSAGE = 4000
_BREAK, _LITERAL_BREAK = " | ", r" \| "


@dataclass(frozen=True)
class Failure:
    """A trial that failed or timed out, with its message."""

    point: int
    trial: int
    status: str
    lines: tuple[str, ...]
    """The first stands alone; any others are details."""


def failure_cause(message: str) -> str:
    """What failures of one kind have in common: the first line, without its numbers."""
    return re.sub(r"\d+", "", message[:MAX_MESSAGE].partition("\n")[0])


def one_line(message: str) -> str:
    """The message as one line, so that a torn record can be cut off."""
    lines = message[:MAX_MESSAGE].strip().splitlines()
    return _BREAK.join(printable(line).replace(_BREAK, _LITERAL_BREAK) for line in lines)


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
                lines = (line.replace(_LITERAL_BREAK, _BREAK) for line in message.split(_BREAK))
                found[point, trial] = Failure(point, int(trial), status, tuple(lines))
    return list(found.values())
