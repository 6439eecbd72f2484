"""The optimiser behind tuning: CatCMA with margin from the `cmaes` package, on a unit cube."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from cmaes import CatCMAwM

from tuiexp.design.model import Design, Point, Value
from tuiexp.programs.random_streams import digest
from tuiexp.strategies.tuning.space import Dimension

_SPREAD = 0.25
"""The first generation's standard deviation, as a share of each range."""
_MOST_STEPS = 20
"""A parameter with more values than this is searched as a real one, and rounded."""


class Optimiser:
    """Draws generations of configurations, and learns from their ranks."""

    def __init__(self, design: Design, population: int) -> None:
        self._dimensions = every = [Dimension(factor) for factor in design.tuned]
        self._categorical = [one for one in every if one.categorical]
        self._stepped = [one for one in every if not one.categorical and one.count <= _MOST_STEPS]
        self._real = [one for one in every if not one.categorical and one.count > _MOST_STEPS]
        ordered = len(self._real) + len(self._stepped)
        self._search = CatCMAwM(
            x_space=[[0.0, 1.0]] * len(self._real) or None,
            z_space=[list(map(one.position, one.values)) for one in self._stepped] or None,
            c_space=[len(one.choices) for one in self._categorical] or None,
            population_size=population,
            mean=np.full(ordered, 0.5),
            cov=_SPREAD**2 * np.eye(ordered),
            seed=int(digest(design.seed, "tuning")) % 2**32,
        )
        self._solutions: list[Any] = []

    def ask(self) -> list[Point]:
        """The next generation. It may hold a configuration more than once."""
        self._solutions = [self._search.ask() for _ in range(self._search.population_size)]
        return list(map(self._configuration, self._solutions))

    def tell(self, ranks: Sequence[float]) -> None:
        """The ranks of the last generation, in its order. If all are equal, they say nothing."""
        if min(ranks) < max(ranks):
            with np.errstate(all="ignore"):
                self._search.tell(list(zip(self._solutions, ranks, strict=True)))

    def _configuration(self, solution: Any) -> Point:
        values: dict[str, Value] = {}
        for dimensions, positions in ((self._real, solution.x), (self._stepped, solution.z)):
            for place, dimension in enumerate(dimensions):
                values[dimension.name] = dimension.value(float(positions[place]))
        for place, dimension in enumerate(self._categorical):
            values[dimension.name] = dimension.choices[int(solution.c[place].argmax())]
        return tuple(values[dimension.name] for dimension in self._dimensions)
