"""[tune]: search generation by generation, then confirm the centre against the baseline."""

import numpy as np

from tuiexp.comparison.rows import Rows, joined
from tuiexp.comparison.running_stats import RunningStats
from tuiexp.design.model import Point
from tuiexp.strategies.policy import Policy
from tuiexp.strategies.tuning.generations import Generation, centre, ranked
from tuiexp.strategies.tuning.optimiser import Optimiser
from tuiexp.strategies.tuning.plan import TuningPlan
from tuiexp.strategies.tuning.space import baseline, reference


class TuningPolicy(Policy):
    """Each round of the search is a generation: many configurations on one problem.

    They get the same random numbers and are ranked only against each other, so neither a hard
    instance nor an unlucky seed misleads the search.
    """

    def __init__(self, stats: RunningStats) -> None:
        super().__init__(stats)
        self._plan = TuningPlan(self._design)
        self._optimiser = Optimiser(self._design, self._plan.population)
        self._generations: list[Generation] = []
        self._drawn: list[Point] = []
        self._rows: list[Rows] = []
        self.checkpoint = 0
        self._draw()

    @property
    def cap(self) -> int:
        return self._plan.generations + self._plan.confirming_rounds

    @property
    def ending(self) -> str:
        return "" if self._drawn else "no trial of the search finished"

    @property
    def failures_to_give_up(self) -> int:
        return 3 * len(self.active)  # each generation has one instance, which may be a bad one

    def trials_left(self) -> int:
        plan, stage = self._plan, len(self.active) * (self.checkpoint - self.start)
        left = stage - sum(map(len, self._rows))
        if len(self._generations) == plan.generations:
            return left
        sides = 2 if baseline(self._design) else 1
        confirmation = sides * len(plan.confirming) * plan.confirming_rounds
        return left + (plan.generations - self.checkpoint) * (plan.population + 1) + confirmation

    def note(self, rows: Rows) -> None:
        self._rows.append(rows)

    def decide(self) -> None:
        rows, self._rows = joined(self._rows), []
        if len(self._generations) == self._plan.generations:
            self._choose_levels([])
            return
        self._learn(rows)
        if len(self._generations) < self._plan.generations:
            self._draw()
        else:
            self._confirm()

    def _draw(self) -> None:
        self.checkpoint += 1
        self._drawn, problem = self._optimiser.ask(), self._plan.problem(self.checkpoint)
        configurations = [*self._drawn, reference(self._design)]
        self._choose_levels([(*problem, *configuration) for configuration in configurations])

    def _learn(self, rows: Rows) -> None:
        stats, rows = self._stats, rows[np.argsort(rows.point)]
        configurations = [stats.points[point][self._plan.width :] for point in rows.point]
        indicator = stats.indicators[stats.watched]
        values = np.zeros(len(rows)) if indicator.kind == "text" else rows.columns[indicator.name]
        generation = ranked(configurations, indicator, values, rows.status)
        self._generations.append(generation)
        rank = dict(zip(generation.configurations, generation.ranks.tolist(), strict=True))
        self._optimiser.tell([rank[configuration] for configuration in self._drawn])

    def _confirm(self) -> None:
        plan, recommended = self._plan, centre(self._design, self._generations)
        self._drawn = [recommended] if recommended else []
        rivals = filter(None, (recommended, recommended and baseline(self._design)))
        self._choose_levels([(*problem, *one) for one in rivals for problem in plan.confirming])
        self.checkpoint += plan.confirming_rounds
