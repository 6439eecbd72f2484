"""Which parameters mattered in a search, from a regression within its groups of trials."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from tuiexp import special
from tuiexp.design.model import Point
from tuiexp.stats.estimate import Floats
from tuiexp.stats.within_groups import centred, wald_statistic
from tuiexp.strategies.tuning.history import History
from tuiexp.strategies.tuning.model import own_terms
from tuiexp.strategies.tuning.space import Space

_INTERACTION_ALPHA = 0.1
_TRIALS_FOR_A_TERM = 10
Term = tuple[int, int | None]
"""A parameter's columns: everywhere, or only where a category differs from the recommendation."""


@dataclass(frozen=True)
class Importance:
    """How much one parameter matters."""

    effect: float
    """From its best value to its worst, on the scale of `History.relative`."""
    p: float


def importances(history: History, space: Space, recommended: Point) -> list[Importance]:
    """A number's effect is that under the recommended choices.

    A category's effect is that between its choices, each with the numbers that suit it best.
    What did not finish counts as the worst of all.
    """
    regression = _Regression(history, space, recommended)
    places = range(len(space.dimensions))
    if not history.known[history.inside].any():
        return [Importance(np.nan, np.nan) for _ in places]
    categories = [place for place in places if space.dimensions[place].categorical]
    own: list[Term] = [(place, None) for place in places]
    pairs: list[Term] = list(product((p for p in places if p not in categories), categories))
    if 2 * len(pairs) * _TRIALS_FOR_A_TERM > len(regression.y):
        pairs = []
    trial = _Fit(regression, own + pairs)
    fit = _Fit(regression, own + [one for one in pairs if trial.p([one]) < _INTERACTION_ALPHA])
    return [
        _of_category(fit, place)
        if place in categories
        else Importance(float(np.ptp(fit.curve((place, None)))), fit.p([(place, None)]))
        for place in places
    ]


class _Regression:
    """The response, and the columns of any term."""

    def __init__(self, history: History, space: Space, recommended: Point) -> None:
        relative, rows = history.relative, history.inside
        worst = relative[history.known].max(initial=0)
        self.group, self.positions = history.group[rows], history.positions[rows]
        self.y = centred(np.where(history.known, relative, worst)[rows], self.group)
        self.dimensions, self._chosen = space.dimensions, space.positions(recommended)

    def columns(self, term: Term) -> Floats:
        place, category = term
        columns = own_terms(self.dimensions[place], self.positions[:, place])
        if category is None:
            return columns
        return np.array(columns * (self.positions[:, [category]] != self._chosen[category]))


class _Fit:
    """The least-squares fit of some terms."""

    def __init__(self, regression: _Regression, terms: list[Term]) -> None:
        self.regression, self.terms = regression, terms
        self._columns = {term: regression.columns(term) for term in terms}
        widths = [columns.shape[1] for columns in self._columns.values()]
        self._owner = np.repeat(np.arange(len(terms)), widths)
        matrix = centred(np.hstack(list(self._columns.values())), regression.group)
        y, groups = regression.y, len(np.unique(regression.group))
        inverse = np.linalg.pinv(matrix.T @ matrix, 1e-11, hermitian=True)
        self._coefficients = inverse @ matrix.T @ y
        leverage = ((matrix @ inverse) * matrix).sum(axis=1)
        self._df = len(y) - groups - round(leverage.sum())
        # MacKinnon and White's HC3, since the curves fit some trials far worse than others.
        room = 1 - leverage - 1 / np.bincount(regression.group)[regression.group]
        errors = np.maximum(np.abs(y - matrix @ self._coefficients), 1e-6 * y.std())
        influences = (matrix @ inverse) * (errors / room.clip(min=0.01))[:, None]
        self._covariance = influences.T @ influences

    def curve(self, term: Term) -> Floats:
        """The term's part in each trial's fitted value."""
        own = self._coefficients[self._owner == self.terms.index(term)]
        return np.array(self._columns[term] @ own)

    def p(self, terms: list[Term]) -> float:
        """Of Wald's test that these terms have no effect."""
        own = np.isin(self._owner, list(map(self.terms.index, terms)))
        wald, df = wald_statistic(self._coefficients[own], self._covariance[np.ix_(own, own)])
        return float(special.fdtrc(df, self._df, wald / df)) if df else np.nan


def _of_category(fit: _Fit, category: int) -> Importance:
    dimensions, positions = fit.regression.dimensions, fit.regression.positions
    own, best = positions[:, category], []
    varying = [term for term in fit.terms if term[1] == category]
    dependent = [p for p, one in enumerate(dimensions) if dimensions[category].name in one.parents]
    for choice in np.unique(own[~np.isnan(own)]):
        cost = fit.curve((category, None))[own == choice][0]
        for place in {*dependent, *(place for place, _ in varying)}:
            terms = [term for term in ((place, None), (place, category)) if term in fit.terms]
            cost += np.sum(list(map(fit.curve, terms)), axis=0)[own == choice].min()
        best.append(cost)
    tested: list[Term] = [(place, None) for place in (category, *dependent)]
    return Importance(float(np.ptp(best)) if best else np.nan, fit.p(tested + varying))
