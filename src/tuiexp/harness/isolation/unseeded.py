"""Noticing a generator that can't be seeded, such as one written by hand or in C.

Every trial finds it in the same state, so all trials of a point would draw the same numbers.
"""

from collections.abc import Callable
from functools import partial
from itertools import pairwise

from tuiexp.errors import RunError
from tuiexp.harness.batch import Batch, Cell
from tuiexp.harness.isolation.trial import TrialResult, TrialRunner
from tuiexp.harness.status import OK

_CALLS, _FEWEST_TURNS, _LONGEST_PERIOD = 16, 3, 4
_MOST_POINTS, _LONGEST_SECONDS = 20, 0.2
_REPEATED_NUMBERS = (
    "every trial of a point would repeat the same random numbers, so no verdict can be given. "
    "The function seems to draw from a generator that tuiexp can't seed. Seed it from a parameter "
    "'seed' or 'rng', or set 'keep_state = true'. If the counts are not random, say so with "
    "'outputs.exact'."
)


class UnseededWatch:
    """Looks closer at a point whose first two trials report the same values."""

    def __init__(
        self, runner: TrialRunner, in_fork: Callable[[Callable[[], object]], object]
    ) -> None:
        self._runner, self._in_fork = runner, in_fork
        self._first: dict[int, tuple[int, list[Cell]] | None] = {}
        """For each point, a trial's key and its counts; None once the point has been judged."""

    def check(self, trial: Batch, result: TrialResult) -> None:
        """Raises RunError if calls in a row vary at random, and in the same way in every fork."""
        point, key = trial.point[0], trial.key[0]
        if result.status != OK or not (counts := self._runner.counts(result)):
            return
        if point not in self._first and len(self._first) < _MOST_POINTS:
            self._first[point] = key, counts
        if not (first := self._first.get(point)) or first[0] == key:
            return
        self._first[point] = None
        if first[1] == counts and result.call.wall < _LONGEST_SECONDS:
            calls = partial(self._in_fork, partial(self._calls_in_a_row, trial))
            if isinstance(found := calls(), list) and _looks_random(found) and calls() == found:
                raise RunError(_REPEATED_NUMBERS)

    def _calls_in_a_row(self, trial: Batch) -> list[list[Cell]]:
        found: list[list[Cell]] = []
        while len(found) < _CALLS and (result := self._runner.once(trial)).status == OK:
            found.append(self._runner.counts(result))
            if len(found) == _CALLS // 2 and len(set(map(repr, found))) == 1:
                break
        return found


def _looks_random(rows: list[list[Cell]]) -> bool:
    """Whether any count goes up and down, other than in a short cycle."""
    for cells in zip(*rows, strict=True):
        values = [hash(cell) if isinstance(cell, bytes) else cell for cell in cells]
        rises = [before < after for before, after in pairwise(values) if before != after]
        turns = sum(before != after for before, after in pairwise(rises))
        later = values[len(values) // 2 :]
        cycles = any(later[step:] == later[:-step] for step in range(1, _LONGEST_PERIOD + 1))
        if turns >= _FEWEST_TURNS and not cycles:
            return True
    return False
