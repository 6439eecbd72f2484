"""Checking that rivals give the same answer in each round."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from tuiexp.comparison.rows import Rows
from tuiexp.design.keys.limits import TOLERANCE
from tuiexp.design.model import Design, Point
from tuiexp.design.points import describe_point
from tuiexp.design.roles import group_points
from tuiexp.design.status import OK
from tuiexp.errors import RunError
from tuiexp.harness.answers import EXACT_ANSWER, indicator_answer, same_answer, shown_answer

_ROUNDING = (
    " If that is only rounding, set 'tolerance' to the share or the amount by which numbers may "
    "differ, as in tolerance = 1e-6, or tolerance = { relative = 1e-6, absolute = 1e-12 }."
)


@dataclass
class _OpenRound:
    """A round that still awaits some rivals, with the first answer given in it."""

    awaited: int
    point: int | None = None
    answer: str = ""


class Agreement:
    """The check that rivals give the same `output` in each round, as their trials arrive."""

    def __init__(self, design: Design, points: Sequence[Point], output: str) -> None:
        self._design, self._points, self._output = design, points, output
        self._groups = group_points(design, points, design.roles.rivals)
        self._group_of = {point: i for i, group in enumerate(self._groups) for point in group}
        self._tolerance = TOLERANCE.get(design)
        self._open: dict[tuple[int, int], _OpenRound] = {}

    def check(self, rows: Rows) -> None:
        """Raise RunError at the first disagreement."""
        columns = rows.point.tolist(), rows.trial.tolist(), rows.status.tolist()
        for point, trial, status, answer in zip(*columns, self._answers(rows), strict=True):
            key = self._group_of[point], trial
            seen = self._open.setdefault(key, _OpenRound(len(self._groups[key[0]])))
            seen.awaited -= 1
            if not seen.awaited:
                del self._open[key]
            if status != OK:
                continue
            if seen.point is None:
                seen.point, seen.answer = point, answer
            elif not same_answer(seen.answer, answer, self._tolerance):
                first, second = (
                    describe_point(self._design, self._points[p]) for p in (seen.point, point)
                )
                raise RunError(
                    f"rivals disagree on {self._output} in trial {trial}: {first} gave "
                    f"{shown_answer(seen.answer)}, and {second} gave {shown_answer(answer)}. "
                    "'tuiexp replay' runs either trial again."
                    + (_ROUNDING if re.search(r"\d\.\d|\de-", seen.answer + answer) else "")
                )

    def forget(self) -> None:
        """Drop the open rounds at a checkpoint: they await only points that have stopped."""
        self._open.clear()

    def _answers(self, rows: Rows) -> list[str]:
        values = rows.columns[self._output].tolist()
        if self._output not in self._design.indicators:
            return list(values)
        # Rows that were read back from disk hold only the floats.
        exact = rows.columns.get(EXACT_ANSWER, [""] * len(rows))
        return list(map(indicator_answer, values, exact))
