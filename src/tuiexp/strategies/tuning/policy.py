"""The stages of a tuning run: generations, then the finalists, then the confirmation."""

from collections.abc import Iterator, Sequence

import numpy as np

from tuiexp.comparison.rows import Rows, joined
from tuiexp.comparison.rules import score_of
from tuiexp.comparison.running_stats import RunningStats
from tuiexp.design.indicator import CPU_TIME, WALL_TIME
from tuiexp.design.model import Point
from tuiexp.design.status import OK
from tuiexp.harness.measured import FIRST_CALL
from tuiexp.stats.ranks import column_ranks
from tuiexp.strategies.policy import Policy
from tuiexp.strategies.tuning.finalists import winner
from tuiexp.strategies.tuning.history import Round, read_round
from tuiexp.strategies.tuning.keys import CAPPING
from tuiexp.strategies.tuning.plan import TuningPlan
from tuiexp.strategies.tuning.search import Search

_CAP = 2.0
"""A trial ends at this many times the time of the best configuration so far on its problem."""
_LEAST_CAP, _LEAST_FUNCTION_CAP = 0.02, 0.1
"""In seconds. A short function is called again and again, so its trial takes longer than a call."""
_LEAST_POPULATION = 4


class TuningPolicy(Policy):
    """Runs the search's stages. With capping, a generation has two: the leader goes first."""

    concluding_share = 0.4

    def __init__(self, stats: RunningStats) -> None:
        super().__init__(stats)
        design, self._indicator = self._design, stats.indicators[stats.watched]
        self._plan = plan = TuningPlan(design)
        self._score = score_of(design, self._indicator)
        self._capping = (
            CAPPING.of(design)
            and self._indicator.name in (WALL_TIME.name, CPU_TIME.name)
            and self._score.sign > 0
            and self._score.kind != "solved"
            and not (design.program.command and design.program.command.accept_last_answer)
        )
        population = plan.size - 1 - self._capping * plan.groups
        self._search = Search(design, plan, self._score, max(population, _LEAST_POPULATION))
        self.min_rounds = plan.search_rounds + 1
        self._rows: list[Rows] = []
        self._stages = self._run()
        self.decide()

    @property
    def cap(self) -> int:
        return self.checkpoint

    @property
    def ending(self) -> str:
        return "" if self._stats.statuses[:, OK].any() else "no trial of the search finished"

    @property
    def failures_to_give_up(self) -> int:
        return 3 * self._plan.size  # the first instances may be bad ones

    def trials_left(self) -> int:
        plan = self._plan
        left = len(self.active) * (self.checkpoint - self.start) - sum(map(len, self._rows))
        if self.checkpoint > plan.search_rounds or not len(self.active):
            return left
        problems, rounds = plan.confirmation(plan.generations)
        confirmation = (2 if plan.space.baseline else 1) * len(problems) * rounds
        return left + (plan.search_rounds - self.checkpoint) * plan.size + confirmation

    def note(self, rows: Rows) -> None:
        self._rows.append(rows)

    def decide(self) -> None:
        self._choose_levels(next(self._stages, []))
        self._rows = []

    def _run(self) -> Iterator[Sequence[Point]]:
        """Gives the points of each stage in turn, and goes on once their trials are in."""
        plan, search, space = self._plan, self._search, self._plan.space
        for generation in range(1, plan.generations + 1):
            yield from self._generation(generation)
            if 0 < self.concluding_from <= generation:
                break
        if not self._stats.statuses[:, OK].any():
            return
        problems = plan.final_problems(len(search.rounds), len(search.finalists))
        points = [[space.point(problem, one) for problem in problems] for one in search.finalists]
        self.start, self.checkpoint = plan.generations, plan.search_rounds
        yield [point for own in points for point in own]
        recommended = search.finalists[self._winner(points)]
        problems, rounds = plan.confirmation(len(search.rounds))
        self.checkpoint += rounds
        rivals = filter(None, (recommended, space.baseline))
        yield [space.point(problem, one) for one in rivals for problem in problems]

    def _generation(self, number: int) -> Iterator[Sequence[Point]]:
        search, space, problems = self._search, self._plan.space, self._plan.problems(number)
        first, rest, parts = [space.point(problems[0], space.reference)], search.draw(problems), []
        self.checkpoint = number
        if self._capping:
            leaders = [space.point(problem, search.finalists[0]) for problem in problems]
            yield first + leaders
            parts, done, self.start = self._rows, {*first, *leaders}, number - 1
            first, rest = [], [point for point in rest if point not in done]
            self._set_caps(joined(parts), leaders, rest)
        if first or rest:
            yield first + rest
            parts = parts + self._rows
        self.start, self.caps = number, {}
        search.learn(self._round(joined(parts)))

    def _set_caps(self, rows: Rows, leaders: Sequence[Point], points: Sequence[Point]) -> None:
        """Cap each of these points by the time that the leader has just taken on its problem."""
        stats, width, name = self._stats, self._plan.width, self._indicator.name
        least = _LEAST_CAP if self._design.program.command else _LEAST_FUNCTION_CAP
        seconds = np.fmax(rows.columns[name], rows.columns.get(FIRST_CALL, 0))
        caps = {
            stats.points[point][:width]: max(_CAP * float(own), least)
            for point, own, status in zip(rows.point, seconds, rows.status, strict=True)
            if status == OK and stats.points[point] in leaders
        }
        for number, point in zip(stats.add_points(points).tolist(), points, strict=True):
            if caps.get(point[:width], np.inf) < (self._score.limit or np.inf):
                self.caps[number] = caps[point[:width]]

    def _winner(self, points: Sequence[Sequence[Point]]) -> int:
        """Of the finalists, which have just run at these points."""
        rows, costs, finished = joined(self._rows), [], []
        for trial in np.unique(rows.trial):
            own = self._round(rows[rows.trial == trial])
            row_of = {point: row for row, point in enumerate(own.points)}
            table = [[row_of[point] for point in finalist] for finalist in points]
            ranked = self._score.kind == "rank"
            costs.append(column_ranks(own.costs[table]) if ranked else own.costs[table])
            finished.append(own.finished[table])
        earlier = [self._search.has_worked(one) for one in self._search.finalists]
        return winner(np.hstack(costs), np.logical_or(np.hstack(finished).any(axis=1), earlier))

    def _round(self, rows: Rows) -> Round:
        text = self._indicator.kind == "text"
        values = np.zeros(len(rows)) if text else rows.columns[self._indicator.name]
        return read_round(self._plan, self._score, self._stats.points, rows, values)
