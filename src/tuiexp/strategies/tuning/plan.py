"""How a tuning run spends its budget: on generations, on finalists, and on a confirmation."""

import math
from collections.abc import Sequence

from tuiexp.design.model import Design, Point
from tuiexp.design.points import design_points
from tuiexp.strategies.shuffling import T, shuffled
from tuiexp.strategies.tuning.keys import HOLDOUT, MAX_BUDGET, budget_of
from tuiexp.strategies.tuning.space import Space

_LEAST_GENERATION, _OPEN_ENDED_GENERATION = 6, 28
_GROUP = 7
"""About so many configurations of a generation run on each of its problems."""
_FINALISTS_SHARE, _MOST_FINAL_ROUNDS = 0.1, 3
_LEAST_CONFIRMING_ROUNDS = 2


class TuningPlan:
    """What is settled before the first trial.

    Generation g is round g of the run. The finalists have the search's last rounds, and all later
    rounds are the confirmation.
    """

    def __init__(self, design: Design) -> None:
        self._seed, budget = design.seed, budget_of(design)
        self.budget = budget or MAX_BUDGET
        self.width = len(design.factors) - len(design.tuned)
        """How many of a point's first levels are its problem."""
        problems = [point[: self.width] for point in design_points(design)]
        self.space = Space(design, problems)
        # Large generations average out noise, and a search needs ten or so to get anywhere.
        size = min(round(1.5 * math.sqrt(self.budget)), self.budget // 10)
        self.size = max(size, _LEAST_GENERATION) if budget else _OPEN_ENDED_GENERATION
        """The trials of a generation."""
        self.search_rounds = self.budget // self.size
        self.final_rounds = min(max(self.search_rounds // 8, 1), _MOST_FINAL_ROUNDS)
        self.generations = self.search_rounds - self.final_rounds
        held_out = self._held_out(design, problems)
        self.holds_out = bool(held_out)
        self.training = [problem for problem in problems if problem not in held_out]
        self._testing = self._shuffled(
            [p for p in problems if p in held_out] or problems, "confirm"
        )
        self.groups = min(max(self.size // _GROUP, 1), len(self.training))
        """The number of problems in a generation."""
        self._passes: dict[int, list[Point]] = {}

    def problems(self, generation: int) -> list[Point]:
        """Those of a generation, from 1. Every problem has its turn before any has another."""
        return self._in_turn((generation - 1) * self.groups, self.groups)

    def final_problems(self, generations: int, finalists: int) -> list[Point]:
        """The problems on which so many finalists run, after so many generations."""
        in_a_round = min(_FINALISTS_SHARE * generations / self.final_rounds * 1.1, 1) * self.size
        return self._in_turn(generations * self.groups, max(int(in_a_round / finalists), 1))

    def confirmation(self, generations: int) -> tuple[list[Point], int]:
        """Its problems and its number of rounds. It gets half as many trials as the search had."""
        spent = self.budget if generations == self.generations else generations * self.size
        pairs = max(spent // 4, _LEAST_CONFIRMING_ROUNDS)
        problems = self._testing[: pairs // _LEAST_CONFIRMING_ROUNDS]
        return problems, pairs // len(problems)

    def _in_turn(self, first: int, count: int) -> list[Point]:
        problems = []
        for turn in range(first, first + count):
            done, place = divmod(turn, len(self.training))
            if done not in self._passes:
                self._passes[done] = self._shuffled(self.training, done)
            problems.append(self._passes[done][place])
        return list(dict.fromkeys(problems))

    def _held_out(self, design: Design, problems: Sequence[Point]) -> set[Point]:
        if not (design.roles.instances and HOLDOUT.of(design)):
            return set()
        column = design.factor_names.index(design.roles.instances)
        instances = self._shuffled(list(dict.fromkeys(p[column] for p in problems)), "hold out")
        count = min(max(round(HOLDOUT.of(design) * len(instances)), 1), len(instances) - 1)
        chosen = set(instances[:count])
        return {problem for problem in problems if problem[column] in chosen}

    def _shuffled(self, items: Sequence[T], purpose: object) -> list[T]:
        return shuffled(items, f"{self._seed} {purpose}")
