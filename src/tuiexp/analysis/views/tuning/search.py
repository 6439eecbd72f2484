"""A tuning run's search: its generations, its progress, and which parameters mattered."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import fdtrc

from tuiexp.comparison.estimates import Flags
from tuiexp.comparison.rows import Rows
from tuiexp.comparison.rules import capped_values
from tuiexp.comparison.running_stats import numeric_names, watched_name
from tuiexp.design.model import Point
from tuiexp.errors import input_error
from tuiexp.stats.estimate import Floats
from tuiexp.store.trials import Trials
from tuiexp.strategies.tuning.generations import Generation, centre, ranked
from tuiexp.strategies.tuning.plan import TuningPlan
from tuiexp.strategies.tuning.space import Dimension, reference
from tuiexp.text import label


@dataclass(frozen=True)
class Importance:
    """How much one parameter matters, with the others held still."""

    effect: float
    """From its best value to its worst: a share if the search is `relative`, else a difference."""
    p: float


class Search:
    """The trials of a tuning run, split into the search's generations and the confirmation."""

    def __init__(self, trials: Trials) -> None:
        self.trials, self.design, self.plan = trials, trials.design, TuningPlan(trials.design)
        self.indicator = trials.indicators[watched_name(trials.indicators)]
        self.dimensions = [Dimension(factor) for factor in self.design.tuned]
        self.reference = reference(self.design)
        searching = trials.rows.trial <= self.plan.generations
        self.confirming = trials.rows[~searching]
        rows = trials.rows[searching]
        order = np.argsort(rows.trial, kind="stable")
        starts = np.flatnonzero(np.diff(rows.trial[order])) + 1
        self._rounds = [rows[part] for part in np.split(order, starts) if len(part)]
        self.spent = len(rows)
        self.generations: list[Generation] = [
            ranked(self.configurations(own), self.indicator, self._recorded(own), own.status)
            for own in self._rounds
        ]

    def configurations(self, rows: Rows) -> list[Point]:
        return [self.trials.points[point][self.plan.width :] for point in rows.point.tolist()]

    def describe(self, configuration: Point) -> str:
        values = zip(self.dimensions, configuration, strict=True)
        return ", ".join(f"{dimension.name} = {label(value)}" for dimension, value in values)

    def values(self, rows: Rows) -> Floats:
        """As they are compared: a timeout counts as the limit, and a failure is NaN."""
        return capped_values(self.design, self.indicator, self._recorded(rows), rows.status)

    @cached_property
    def recommended(self) -> Point | None:
        """The configuration that was confirmed or, until then, the centre of the search."""
        confirmed = dict.fromkeys(self.configurations(self.confirming))
        others = [configuration for configuration in confirmed if configuration != self.reference]
        return others[0] if others else centre(self.design, self.generations)

    @cached_property
    def relative(self) -> bool:
        """Whether every value is positive, so that values can be compared by their ratio."""
        return not (self.values(self.trials.rows) <= 0).any()

    @cached_property
    def progress(self) -> Floats:
        """For each generation, its median against the reference's value in the same round."""
        found = np.full(len(self._rounds), np.nan)
        for place, (values, drawn) in enumerate(self._drawn):
            if not (drawn.all() or np.isnan(values[drawn]).all()):
                median, own = np.nanmedian(values[drawn]), values[~drawn][0]
                found[place] = median / own if self.relative else median - own
        return found

    @cached_property
    def positions(self) -> list[Floats]:
        """For each generation, a row for each drawn configuration, with its place in the space."""
        width, found = len(self.dimensions), []
        for generation, (_, drawn) in zip(self.generations, self._drawn, strict=True):
            places = [
                [d.position(value) for d, value in zip(self.dimensions, one, strict=True)]
                for one in generation.configurations
            ]
            found.append(np.reshape(places, (-1, width))[drawn])
        return found

    @cached_property
    def importances(self) -> list[Importance]:
        """From a regression within generations, on a parabola or the choices of each parameter.

        What did not finish counts as the worst of its generation.
        """
        responses, terms = [], []
        for (values, drawn), positions in zip(self._drawn, self.positions, strict=True):
            costs = np.log(values[drawn]) if self.relative else values[drawn]
            costs = -costs if self.indicator.better == "higher" else costs
            if not np.isnan(costs).all():
                costs = np.where(np.isnan(costs), np.nanmax(costs), costs)
                own = list(map(_terms, self.dimensions, positions.T))
                responses.append(costs - costs.mean() if np.ptp(costs) else np.zeros(len(costs)))
                terms.append([term - term.mean(axis=0) for term in own])
        if not responses:
            return [Importance(np.nan, np.nan)] * len(self.dimensions)
        y, blocks = np.concatenate(responses), list(map(np.vstack, zip(*terms, strict=True)))
        unexplained, rank, coefficients = _fit(blocks, y)
        slopes = np.split(coefficients, np.cumsum([block.shape[1] for block in blocks]))
        df, drawn_positions, found = len(y) - len(responses) - rank, np.vstack(self.positions), []
        for place, dimension in enumerate(self.dimensions):
            without, smaller, _ = _fit(blocks[:place] + blocks[place + 1 :], y)
            lost, used = max(without - unexplained, 0), rank - smaller
            p = fdtrc(used, df, lost * df / np.float64(used * unexplained))
            span = np.ptp(_terms(dimension, drawn_positions[:, place]) @ slopes[place])
            found.append(Importance(float(np.expm1(span) if self.relative else span), float(p)))
        return found

    @cached_property
    def _drawn(self) -> list[tuple[Floats, Flags]]:
        """Each generation's values, and which of them are not the reference's."""
        return [
            (self.values(rows), np.array([one != self.reference for one in own.configurations]))
            for rows, own in zip(self._rounds, self.generations, strict=True)
        ]

    def _recorded(self, rows: Rows) -> Floats:
        return rows.values(self.indicator.name)


def search_of(trials: Trials) -> tuple[Search, Point]:
    """A tuning run's search, and what it recommends. Raises InputError if it has nothing yet."""
    if not trials.design.tuned:
        remedy = "Give the parameters to search under [tune], and open that run alone."
        raise input_error("", "this is not a tuning run", remedy)
    if not len(trials.rows):
        raise input_error("", "this run has no trials yet", "Wait for it, or resume it.")
    if not numeric_names(trials.indicators):
        raise input_error("indicators", "text can't be tuned for", "Measure a number.")
    search = Search(trials)
    if search.recommended is None:
        remedy = "Fix the failures listed in failures.csv, or allow a longer timeout."
        raise input_error("", "no trial of the search has finished", remedy)
    return search, search.recommended


def _terms(dimension: Dimension, positions: Floats) -> Floats:
    if dimension.categorical:
        return np.array(
            positions[:, None] == list(map(dimension.position, dimension.choices)), float
        )
    return np.column_stack([positions, positions**2])


def _fit(blocks: list[Floats], y: Floats) -> tuple[float, int, Floats]:
    """The residual sum of squares, the number of independent terms, and their coefficients."""
    if not blocks:
        return float(y @ y), 0, np.empty(0)
    matrix = np.hstack(blocks)
    coefficients, _, rank, _ = np.linalg.lstsq(matrix, y, rcond=1e-9)
    return float(((y - matrix @ coefficients) ** 2).sum()), int(rank), coefficients.astype(float)
