"""How a tuning run spends its budget: generations on some instances, a confirmation on the rest."""

import math
from collections.abc import Sequence

from tuiexp.design.model import Design, Point
from tuiexp.design.points import design_points
from tuiexp.strategies.shuffling import T, shuffled
from tuiexp.strategies.tuning.keys import BUDGET, HOLDOUT

_LEAST_POPULATION = 5
_LEAST_ROUNDS = 2


class TuningPlan:
    """What is settled before the first trial. Generation g is round g of the run.

    A problem is a combination of levels of the factors that are not tuned. A design point is a
    problem followed by a configuration.
    """

    def __init__(self, design: Design) -> None:
        self._seed, self.budget = design.seed, BUDGET.of(design)
        self.width = len(design.factors) - len(design.tuned)
        """How many of a point's first levels are its problem."""
        problems = [point[: self.width] for point in design_points(design)]
        # Large generations average out noise, and a search needs ten or so to get anywhere.
        size = min(round(1.5 * math.sqrt(self.budget)), self.budget // 10)
        self.population = max(size - 1, _LEAST_POPULATION)
        """The configurations that a generation draws. The reference runs beside them."""
        self.generations = self.budget // (self.population + 1)
        held_out = self._held_out(design, problems)
        self.holds_out = bool(held_out)
        self.training = [problem for problem in problems if problem not in held_out]
        pairs = self.budget // 4
        shuffled = self._shuffled([p for p in problems if p in held_out] or problems, "confirm")
        self.confirming = shuffled[: pairs // _LEAST_ROUNDS]
        """The problems of the confirmation, whose two configurations get half the budget."""
        self.confirming_rounds = pairs // len(self.confirming)
        self._passes: dict[int, list[Point]] = {}

    def problem(self, generation: int) -> Point:
        """That of a generation, from 1. Every problem has its turn before any has another."""
        done, place = divmod(generation - 1, len(self.training))
        if done not in self._passes:
            self._passes[done] = self._shuffled(self.training, done)
        return self._passes[done][place]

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
