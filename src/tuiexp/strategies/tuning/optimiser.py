"""The optimiser behind tuning: CatCMA with margin from the `cmaes` package, on a unit cube."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from cmaes import CatCMAwM

from tuiexp.design.model import Point, Value
from tuiexp.strategies.tuning.space import Dimension, Space

_SPREAD = 0.14
"""The first generation's standard deviation, as a share of each range."""
_BASELINE_CHOICE = 0.5
"""At first the baseline's choice gets this chance, and all choices share the rest."""
_MOST_STEPS = 20
"""A parameter with more values than this is searched as a real one, and rounded."""
_REDRAWS = 30
_CONVERGED = 0.002


class Optimiser:
    """Draws generations of configurations, and learns from their ranks."""

    def __init__(self, space: Space, population: int, first: Point, seed: int) -> None:
        """Its first generation is drawn around the configuration `first`."""
        self._space, every = space, space.dimensions
        self._categorical = [one for one in every if one.categorical]
        self._stepped = [one for one in every if not one.categorical and one.count <= _MOST_STEPS]
        self._real = [one for one in every if not one.categorical and one.count > _MOST_STEPS]
        start = dict(zip(every, first, strict=True))
        mean = np.array([one.nearest_position(start[one]) for one in (*self._real, *self._stepped)])
        chances = np.zeros((len(self._categorical), max(len(one.choices) for one in every)))
        for row, one in zip(chances, self._categorical, strict=True):
            # A choice that brings parameters of its own can't be judged before those are tuned.
            favoured = space.baseline and start[one] in one.choices and not one.has_dependents
            share = _BASELINE_CHOICE if favoured else 0
            row[: len(one.choices)] = [
                (1 - share) / one.count + share * (choice == start[one]) for choice in one.choices
            ]
        counts = [len(one.choices) for one in self._categorical]
        self._search = CatCMAwM(
            x_space=[[0.0, 1.0]] * len(self._real) or None,
            z_space=[list(map(one.position, one.values)) for one in self._stepped] or None,
            c_space=counts or None,
            population_size=population,
            mean=mean,
            cov=np.diag([_spread(one) ** 2 for one in (*self._real, *self._stepped)]),
            cat_param=chances[:, : max(counts, default=0)],
            seed=seed % 2**32,
        )
        self._solutions: list[Any] = []

    @property
    def exhausted(self) -> bool:
        """Whether its real values have converged, or its arithmetic is about to break down."""
        if self._real and np.ptp([one.x for one in self._solutions], axis=0).max() < _CONVERGED:
            return True
        return bool((self._real or self._stepped) and self._search.should_stop())

    def ask(self) -> list[Point]:
        """The next generation. It may hold a configuration more than once.

        An excluded one is drawn again. Where nearly all are excluded, some remain among these.
        """
        self._solutions, drawn = [], []
        for _ in range(self._search.population_size):
            for _ in range(_REDRAWS):
                configuration = self._configuration(solution := self._search.ask())
                if self._space.allows(configuration):
                    break
            self._solutions.append(solution)
            drawn.append(configuration)
        return drawn

    def tell(self, ranks: Sequence[float]) -> None:
        """The ranks of the last generation, in its order. If all are equal, they say nothing."""
        if min(ranks) < max(ranks):
            distinct = np.argsort(np.argsort(ranks, kind="stable"))  # it can't take many ties
            with np.errstate(all="ignore"):
                self._search.tell(list(zip(self._solutions, distinct.tolist(), strict=True)))

    def _configuration(self, solution: Any) -> Point:
        values: dict[Dimension, Value] = {}
        for dimensions, positions in ((self._real, solution.x), (self._stepped, solution.z)):
            for place, dimension in enumerate(dimensions):
                values[dimension] = dimension.value(float(positions[place]))
        for place, dimension in enumerate(self._categorical):
            values[dimension] = dimension.choices[int(solution.c[place].argmax())]
        return self._space.applied(tuple(values[one] for one in self._space.dimensions))


def _spread(dimension: Dimension) -> float:
    """A parameter with few values needs more, or the first generations would never change it."""
    return max(_SPREAD, 0.7 / dimension.count)
