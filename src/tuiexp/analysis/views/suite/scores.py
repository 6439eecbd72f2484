"""Rivals over a set of benchmarks: their table, their ranking, and the noise of their trials."""

from dataclasses import replace
from functools import cached_property
from typing import Any, cast

import numpy as np

from tuiexp.analysis.compute.comparisons import estimates_of, require_rivals
from tuiexp.analysis.compute.observations import observations_of
from tuiexp.analysis.compute.selection import Selection
from tuiexp.comparison.engine import Comparison
from tuiexp.comparison.estimates import Flags, PairEstimates
from tuiexp.comparison.instances import InstanceTable, instance_factors
from tuiexp.comparison.score import Mean, from_scale, suited_mean, to_scale
from tuiexp.design.indicator import Kind
from tuiexp.errors import input_error
from tuiexp.options import option
from tuiexp.stats.estimate import Estimate, Floats
from tuiexp.stats.groups import Groups, Indexes
from tuiexp.stats.joint_means import JointMeans, joint_means


class SuiteScores:
    """The table of instances with a row for each rival. Any other factors make its benchmarks."""

    def __init__(self, selection: Selection) -> None:
        self.selection = selection = _with_kind(selection)
        rivals = require_rivals(selection)
        self.by_point = Comparison(estimates_of(selection, rivals), selection.alpha)
        instances = instance_factors(rivals) or rivals.others
        within = [name for name in rivals.others if name not in instances]
        self.table = table = InstanceTable(self.by_point.estimates, instances, within)
        self.rivals, self.ranking, self.score = table.rivals, table.ranking, table.score
        self.order = self.ranking.order
        self.shared = table.ran.all(axis=0)
        """The benchmarks that every rival was run on."""
        self.common = table.finished.all(axis=0)
        """Those that every rival finished."""
        self.points = np.zeros(table.shape, np.intp)
        """A design point of each cell."""
        self.points[table.row, table.column] = np.arange(len(table.row))
        self.finished, self.values = table.finished[:, self.shared], table.values[:, self.shared]
        """These two have a column for each shared benchmark."""
        self.mean_name: Mean = "arithmetic"
        """The kind of mean that suits the indicator, whatever the score is."""
        if not (table.values <= 0).any():
            self.mean_name = suited_mean(selection.indicator)
        self._require_usable()

    def _require_usable(self) -> None:
        selection = self.selection
        if not self.shared.any():
            what = f"there is no benchmark that every level of {self.rivals.factor} was run on"
            remedy = f"Run them on the same ones, or choose some rivals with {option('where')}."
            raise input_error(option("factor"), what, remedy)
        if not selection.complete.all():
            selection.require_unweighted("a ranking by unfinished trials")
        asked = selection.request.score or selection.request.text("kind")
        if asked and self.score.mean != selection.score.mean:
            what = f"the {selection.score.title} needs values of {selection.indicator.name} above 0"
            remedy = f"Leave those benchmarks out with {option('where')}, or use another mean."
            raise input_error(option("score" if selection.request.score else "kind"), what, remedy)

    @property
    def ranked_names(self) -> list[str]:
        return [self.rivals.name(row) for row in self.order.tolist()]

    @property
    def may_be_best(self) -> Flags:
        """In rank, the rivals whose cells may be bold. None may, where no direction is known."""
        return np.array(self.ranking.may_win[self.order] & bool(self.ranking.indicator.better))

    @property
    def within_margin(self) -> Flags:
        """For each rival that can win, whether its score is within the margin of the first's."""
        score, first = self.ranking.score, self.ranking.score[self.order[0]]
        margin = self.comparison.estimates.margin.at(np.minimum(np.abs(score), abs(first)))
        close = (np.abs(score - first) <= margin) & (self.score.kind not in ("solved", "rank"))
        return np.array((close | (self.ranking.rank == 1)) & self.ranking.may_win)

    @property
    def wins_title(self) -> str:
        return "wins" if self.ranking.indicator.better else "lowest on"

    @property
    def shows_losses(self) -> bool:
        """Whether tables count what was finished. The subsets of an answer all do, to be alike."""
        return not self.finished.all() or bool(self.selection.request.by)

    @property
    def score_title(self) -> str:
        """The score's name. The subsets of an answer all say PAR10, even where it is the mean."""
        selection = self.selection
        by_par = selection.takes_penalty and selection.score_name not in ("mean", "geomean")
        alike = by_par and self.score.kind == "arithmetic" and selection.request.by
        return selection.par_name.upper() if alike else self.score.title

    @property
    def score_heading(self) -> str:
        """Its heading in a table, which is just "mean" for the one that suits the indicator."""
        return "mean" if self.score_title == f"{self.mean_name} mean" else self.score_title

    @property
    def score_unit(self) -> str:
        return self.score.unit(self.selection.indicator)

    def mean(self, name: Mean, values: Floats | None = None) -> Floats:
        """Each rival's mean of this kind, over the benchmarks that all finished."""
        values = self.table.values[:, self.common] if values is None else values
        if not values.size:
            return np.full(len(values), np.nan)
        return np.array(from_scale(to_scale(values, name).mean(axis=1), name))

    @cached_property
    def par(self) -> Floats:
        """The cells' PAR; NaN unless the indicator is a time."""
        par = self.table.penalised(self.selection.penalty)
        return par if self.selection.takes_penalty else par * np.nan

    @cached_property
    def wins(self) -> Indexes:
        """For each rival, the benchmarks that it finished and on which none was better."""
        return np.array(((self.places == self.places.min(axis=0)) & self.finished).sum(axis=1))

    @cached_property
    def places(self) -> Floats:
        """The rivals' ranks on each shared benchmark."""
        return np.array(self.table.ranks[:, self.shared])

    @cached_property
    def comparison(self) -> Comparison:
        """Over the benchmarks as a sample or, if they are too few, on just these."""
        over = self.by_point.over(self.table)
        if self.table.is_sample:
            return over
        return replace(over, estimates=replace(over.estimates, pairs=self._pairs_on_these))

    def _pairs_on_these(self, a: Indexes, b: Indexes) -> PairEstimates:
        """The differences of the scores, with the trials' noise where the score averages them."""
        scaled, nothing = self.score.sign * self.ranking.cost, np.full(len(a), np.nan)
        noise = Estimate(nothing, nothing, nothing, nothing)
        if self.score.kind in ("par", self.mean_name):
            noise = self.noise(np.column_stack([a, b]), np.array([1.0, -1.0]), self.shared)
        pairs = self.table.paired(scaled[:, None] * np.ones(self.table.shape), a, b)
        return replace(pairs, difference=replace(noise, mean=pairs.difference.mean))

    def noise(self, rows: Indexes, weights: Floats, columns: Any) -> Estimate:
        """For each line of `rows`, the trials' error in this weighted sum of their averages.

        The averages are over these benchmarks, on the scale of the mean that suits the indicator.
        """
        chosen = np.flatnonzero(columns)
        if not len(chosen):
            return Estimate(*np.full((4, len(rows)), np.nan))
        cells = (rows[:, :, None] * self.table.shape[1] + chosen).reshape(len(rows), -1)
        each = np.repeat(np.broadcast_to(weights, rows.shape) / len(chosen), len(chosen), axis=1)
        return self._cell_means.contrast(cells, each)

    @cached_property
    def _cell_means(self) -> JointMeans:
        """The rounds of a cell's design points, such as its seeds, follow one another."""
        selection, table, rows = self.selection, self.table, self.selection.trials.rows
        costs = replace(self.score, kind=self.mean_name).costs(selection.values.values, rows.status)
        name = selection.indicator.name
        costs[np.isinf(costs)] = np.nan
        trials = replace(selection.trials, rows=rows.with_columns({name: costs}))
        observed = observations_of(trials, name)
        sizes, count = observed.groups.sizes, table.shape[0] * table.shape[1]
        cell = np.repeat(table.row * table.shape[1] + table.column, sizes)
        rounds = np.repeat(table.repeat, sizes) * observed.rounds.max(initial=0) + observed.rounds
        order, starts = np.argsort(cell, kind="stable"), np.cumsum(np.bincount(cell, None, count))
        groups = Groups(observed.groups.values[order], np.append(0, starts))
        if not selection.paired:
            return JointMeans(groups.estimate(), None)
        return joint_means(groups, rounds[order], groups.estimate())


def _with_kind(selection: Selection) -> Selection:
    """The selection with the kind of indicator that was asked for, and that kind's direction."""
    indicator, word = selection.indicator, selection.request.text("kind")
    if not word:
        return selection
    kind = cast(Kind, word)
    if kind in ("time", "rate") and not selection.request.better:
        indicator = replace(indicator, better="higher" if kind == "rate" else "lower")
    return replace(selection, indicator=replace(indicator, kind=kind))
