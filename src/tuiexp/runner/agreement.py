"""Checking that rivals give the same answer in each round."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from tuiexp.design.model import Design, Point
from tuiexp.design.points import describe_point
from tuiexp.design.rivals import contests
from tuiexp.design.status import OK
from tuiexp.errors import RunError
from tuiexp.store.rows import Rows

_TOLERANCE = 1e-9
"""Decimals may differ by this share: sums taken in another order do."""


@dataclass
class _Round:
    awaited: int
    point: int | None = None
    answer: object = None


class Agreement:
    def __init__(self, design: Design, points: Sequence[Point], output: str, rivals: str) -> None:
        self._design, self._points, self._output = design, points, output
        self._contests = contests(design, points, rivals)
        self._contest = {point: i for i, group in enumerate(self._contests) for point in group}
        self._open: dict[tuple[int, int], _Round] = {}

    def check(self, rows: Rows) -> None:
        columns = rows.point, rows.trial, rows.status, rows.columns[self._output]
        for point, trial, status, answer in zip(*(c.tolist() for c in columns), strict=True):
            key = self._contest[point], trial
            seen = self._open.setdefault(key, _Round(len(self._contests[key[0]])))
            seen.awaited -= 1
            if not seen.awaited:
                del self._open[key]
            if status != OK:
                continue
            if seen.point is None:
                seen.point, seen.answer = point, answer
            elif not _same(seen.answer, answer):
                first, second = (
                    describe_point(self._design, self._points[p]) for p in (seen.point, point)
                )
                raise RunError(
                    f"rivals disagree on {self._output} in trial {trial}: {first} gave "
                    f"{seen.answer}, and {second} gave {answer}. 'tuiexp replay' repeats either."
                )

    def forget(self) -> None:
        """Every trial so far has come, so the rounds still open wait for settled points."""
        self._open.clear()


def _same(first: object, second: object) -> bool:
    if first == second:
        return True
    try:
        a, b = float(str(first)), float(str(second))
    except ValueError:
        return False
    if a.is_integer() and b.is_integer():
        return abs(a) < 2**53 and a == b
    return math.isclose(a, b, rel_tol=_TOLERANCE)
