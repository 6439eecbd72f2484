"""The search: it draws a generation, learns from its trials, and names the finalists."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from tuiexp.comparison.score import Score
from tuiexp.design.model import Design, Point
from tuiexp.programs.random_streams import digest
from tuiexp.stats.estimate import Floats
from tuiexp.stats.ranks import column_ranks
from tuiexp.stats.within_groups import centred
from tuiexp.strategies.tuning.finalists import finalists
from tuiexp.strategies.tuning.history import Round, squared_distances
from tuiexp.strategies.tuning.model import Model, recent_model
from tuiexp.strategies.tuning.optimiser import Optimiser
from tuiexp.strategies.tuning.plan import TuningPlan

_OWN_TRIAL = 0.5
"""The weight of a configuration's own trial in its rank. The model's prediction has the rest."""
_SHELTERED_SHARE, _MOST_SHELTERED = 0.3, 6
"""In so many first generations, choices with parameters of their own don't compete yet."""


class Search:
    """Its state follows from the rounds that it has been told."""

    def __init__(self, design: Design, plan: TuningPlan, score: Score, population: int) -> None:
        self._plan, self._space, self._score = plan, plan.space, score
        self._seed, self._population = design.seed, population
        self.rounds: list[Round] = []
        self.finalists = [plan.space.reference]
        """The best configurations so far, the likeliest first."""
        self._optimiser = self._new_optimiser()
        self._drawn: list[tuple[Point, Point]] = []

    def draw(self, problems: Sequence[Point]) -> list[Point]:
        """The points of the next generation, which is dealt out among these problems."""
        configurations = enumerate(self._optimiser.ask())
        self._drawn = [(problems[turn % len(problems)], one) for turn, one in configurations]
        space = self._space
        return [space.point(problem, one) for problem, one in self._drawn if space.allows(one)]

    def learn(self, generation: Round) -> None:
        """Rank the configurations that were drawn. What failed or is excluded comes last."""
        self.rounds.append(generation)
        model = recent_model(self.rounds, self._score, self._space)
        self.finalists = finalists(model, self._space) or self.finalists
        own = (model.predicted + _OWN_TRIAL * model.residuals)[-len(generation.points) :]
        by_point = dict(zip(generation.points, own, strict=True))
        costs = np.array([by_point.get(self._space.point(*one), np.inf) for one in self._drawn])
        positions = np.array([self._space.positions(one) for _, one in self._drawn])
        worked = np.isfinite(costs)
        if len(self.rounds) <= min(_SHELTERED_SHARE * self._plan.generations, _MOST_SHELTERED):
            costs[worked] = self._within_choices(costs[worked], positions[worked])
        last = costs[worked].max(initial=0) + 1
        costs[~worked] = last + self._distances(model, positions[~worked])
        self._optimiser.tell(column_ranks(costs[:, None])[:, 0].tolist())
        if self._optimiser.exhausted:
            self._optimiser = self._new_optimiser()

    def has_worked(self, configuration: Point) -> bool:
        return any(
            configuration in compress(own.configurations, own.finished) for own in self.rounds
        )

    def _new_optimiser(self) -> Optimiser:
        """One that starts at the best configuration so far."""
        purpose = f"tuning {len(self.rounds)}" if self.rounds else "tuning"
        first, seed = self._space.filled(self.finalists[0]), int(digest(self._seed, purpose))
        return Optimiser(self._space, self._population, first, seed)

    def _within_choices(self, costs: Floats, positions: Floats) -> Floats:
        """The costs less the mean of each choice on which other parameters depend."""
        for dimension, own in zip(self._space.dimensions, positions.T, strict=True):
            if dimension.categorical and dimension.has_dependents:
                costs = centred(costs, np.unique(own, return_inverse=True)[1])
        return costs

    def _distances(self, model: Model, positions: Floats) -> Floats:
        """From each of these to the nearest configuration that has worked, to draw the search back.

        While none has, those nearest to the start get the largest, to drive the search away.
        """
        history, space = model.history, self._space
        if history.finished.any():
            worked = history.positions[history.finished]
            return np.array([squared_distances(worked, own, space).min() for own in positions])
        from_start = squared_distances(positions, np.array(space.positions(space.start)), space)
        return np.array(len(space.dimensions) - from_start)
