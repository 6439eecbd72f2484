"""A smooth model of how the score depends on the parameters, which takes the noise out of trials.

Logs of costs show a configuration's typical result with little noise. But the score is a mean,
which hard instances and rare slow trials may decide. So the logs are corrected by what they miss.
A configuration that is likely to fail is put behind the others.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from tuiexp import special
from tuiexp.comparison.score import Score
from tuiexp.stats.estimate import Floats
from tuiexp.stats.groups import Indexes
from tuiexp.stats.logistic import logistic_ridge
from tuiexp.stats.within_groups import centred, ridge, shrunken_effects
from tuiexp.strategies.tuning.history import History, Round
from tuiexp.strategies.tuning.space import Dimension, Space

_PRIOR_SIZES = {"linear": 1, "square": 0.7, "cube": 0.15, "pair": 0.35, "choice": 2}
"""How large each kind of term is expected to be, beside the others."""
_MOST_PAIRED = 12
"""With more numbers than this, their pairs are too many to estimate."""
_TOLERATED_RISK, _RISK_WEIGHT = 0.15, 10
_FREE_CONSTANT = 10.0
"""So large a column that the penalty hardly holds its coefficient back."""
_REFITS, _HALF_WEIGHT = 2, 4
"""A trial has half its weight where it is predicted so many median errors behind the best."""
_MOST_TRIALS, _FEWEST_ROUNDS = 3000, 20


class Model:
    """For each trial of a history, its cost beside its group's, as seen and as predicted."""

    def __init__(self, history: History, dimensions: Sequence[Dimension]) -> None:
        self.history, self._dimensions = history, dimensions
        self._usable = history.known & history.inside
        seen = history.relative + self._missed_by_logs()
        terms, known, usable = self._surface_terms(), history.known, self._usable
        self.predicted = np.zeros(len(seen))
        if usable.any():
            self.predicted = terms @ _fit_near_the_best(
                terms[usable], seen[usable], history.group[usable]
            )
        self.residuals = np.full(len(seen), np.inf)
        """Infinite for a trial that failed."""
        self.residuals[known] = centred((seen - self.predicted)[known], history.group[known])
        if (excess := self._excess_risk(terms)).any():
            self.predicted += _RISK_WEIGHT * excess * (np.ptp(seen[usable]) or 1)

    def _excess_risk(self, terms: Floats) -> Floats:
        """How much likelier each configuration is to fail than the safest, beyond a tolerance.

        A trial that happened to work says little where its neighbours fail at times. A problem on
        which nothing finished says nothing.
        """
        history = self.history
        telling = history.inside & np.isin(history.group, history.group[self._usable])
        if history.known[telling].all():
            return np.zeros(len(terms))
        terms = np.column_stack([terms, np.full(len(terms), _FREE_CONSTANT)])
        risk = special.expit(terms @ logistic_ridge(terms[telling], ~history.known[telling]))
        return np.array((risk - np.quantile(risk, 0.1) - _TOLERATED_RISK).clip(min=0))

    def _missed_by_logs(self) -> Floats:
        """Each parameter's effect on the mean beyond its effect on the logs, as far as is shown."""
        history, usable = self.history, self._usable
        if not history.sign or not usable.any():
            return np.zeros(len(usable))
        costs = history.costs[usable]
        missed = costs / (np.abs(costs).mean() or 1) - history.relative[usable]
        blocks = list(map(own_terms, self._dimensions, history.positions.T))
        slopes = shrunken_effects([b[usable] for b in blocks], missed, history.group[usable])
        return np.array(np.hstack(blocks) @ slopes)

    def _surface_terms(self) -> Floats:
        """A cubic for each number, the products of pairs of numbers, and each choice."""
        size, terms, numbers = _PRIOR_SIZES, [], []
        for dimension, positions in zip(self._dimensions, self.history.positions.T, strict=True):
            if dimension.categorical:
                terms.append(size["choice"] * own_terms(dimension, positions))
            elif len(seen := positions[self.history.inside & ~np.isnan(positions)]) and np.ptp(
                seen
            ):
                numbers.append(x := np.nan_to_num((positions - seen.mean()) / seen.std()))
                terms += [size["linear"] * x, size["square"] * x**2, size["cube"] * x**3]
        if len(numbers) <= _MOST_PAIRED:
            terms += [size["pair"] * x * y for x, y in combinations(numbers, 2)]
        return np.column_stack([np.zeros(len(self._usable)), *terms])


def _fit_near_the_best(terms: Floats, costs: Floats, group: Indexes) -> Floats:
    """The coefficients of a fit that gives less weight to regions that are clearly worse.

    No polynomial fits everywhere, and its errors far from the best must not move the best.
    """
    coefficients = ridge(terms, costs, group)
    for _ in range(_REFITS):
        predicted = terms @ coefficients
        if not (noise := np.median(np.abs(centred(costs - predicted, group)))):
            break
        behind = (predicted - np.quantile(predicted, 0.25)).clip(min=0) / noise
        coefficients = ridge(terms, costs, group, 1 / (1 + (behind / _HALF_WEIGHT) ** 2))
    return coefficients


def own_terms(dimension: Dimension, positions: Floats) -> Floats:
    """A parameter's columns in a regression: its choices, or a parabola; 0 where it is absent."""
    if dimension.categorical:
        choices = list(map(dimension.position, dimension.choices))
        return np.array(positions[:, None] == choices, float)
    present = positions[~np.isnan(positions)]
    x = np.nan_to_num(positions - (present.mean() if len(present) else 0))
    return np.column_stack([x, x**2])


def recent_model(rounds: Sequence[Round], score: Score, space: Space) -> Model:
    """The model of a search. Of a long one it takes the latest rounds, to stay quick."""
    most = max(_MOST_TRIALS // len(rounds[0].points), _FEWEST_ROUNDS)
    return Model(History(rounds[-most:], score), space.dimensions)
