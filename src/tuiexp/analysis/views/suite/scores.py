"""Rivals' scores over a set of benchmarks, by each kind of mean."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from tuiexp.analysis.compute.comparisons import estimates_of, require_rivals
from tuiexp.analysis.compute.penalty import penalised_totals, penalty_of
from tuiexp.analysis.compute.selection import Selection
from tuiexp.analysis.views.suite import KIND
from tuiexp.comparison.engine import Comparison
from tuiexp.comparison.instances import InstanceSample, instance_factors
from tuiexp.comparison.rivals import Rivals
from tuiexp.errors import input_error, require_name
from tuiexp.options import option
from tuiexp.stats.estimate import Estimate, Floats
from tuiexp.stats.groups import Indexes

MEAN_FOR = {"count": "arithmetic", "time": "arithmetic", "rate": "harmonic", "ratio": "geometric"}
_SCALES: Mapping[str, tuple[Callable[[Floats], Any], Callable[[Floats], Any], int]] = {
    "arithmetic": (np.positive, np.positive, 0),
    "harmonic": (np.reciprocal, np.reciprocal, 2),
    "geometric": (np.log, np.exp, 1),
}
"""To and from the scale that is averaged, and the power of the mean in the way back's slope."""


def mean_over(values: Floats, name: str) -> Floats:
    """Each row's mean of this kind. Only the arithmetic one takes zeros."""
    forth, back, power = _SCALES[name]
    if not values.size or (power and not values.min() > 0):
        return np.full(len(values), np.nan)
    return np.array(back(forth(values).mean(axis=1)))


@dataclass(frozen=True)
class SuiteScores:
    """Each rival's mean over the benchmarks, with its rank and its noise."""

    selection: Selection
    rivals: Rivals
    points: Indexes
    """A row for each rival, and a column for each benchmark that all of them ran."""
    skipped: int
    """Benchmarks that some rival has no trial of."""
    kind: str
    higher_wins: bool

    @property
    def ranked_names(self) -> list[str]:
        return [self.rivals.names[rival] for rival in self.order]

    @property
    def mean_name(self) -> str:
        return MEAN_FOR[self.kind]

    @cached_property
    def complete(self) -> NDArray[np.bool_]:
        return np.array(self.selection.complete & (self.selection.means.count > 0))[self.points]

    @cached_property
    def common(self) -> Indexes:
        """The columns of `points` that every rival finished."""
        return self.points[:, self.complete.all(axis=0)]

    @cached_property
    def _scaled(self) -> Selection:
        """The selection on the scale that is averaged."""
        selection, (forth, _, power) = self.selection, _SCALES[self.mean_name]
        if not power:
            return selection
        rows, values = selection.trials.rows, selection.values.values
        scaled = np.where(values <= 0, np.inf, forth(values))
        rows = rows.with_columns({selection.indicator.name: scaled})
        return replace(selection, trials=replace(selection.trials, rows=rows))

    @cached_property
    def values(self) -> Floats:
        """Each point's trials, by the same kind of mean as the benchmarks."""
        means = self._scaled.means.mean
        return np.where(np.isfinite(means), _SCALES[self.mean_name][1](means), np.nan)

    def mean(self, name: str) -> Floats:
        """Each rival's, over the common benchmarks."""
        return mean_over(self.values[self.common], name)

    @cached_property
    def score(self) -> Floats:
        return self.mean(self.mean_name)

    def noise(self, rivals: Indexes, weights: Floats) -> Estimate:
        """For each row of `rivals`, the trials' error in this weighted sum of their scores."""
        if not self.common.size:
            return Estimate(*np.full((4, len(rivals)), np.nan))
        count = self.common.shape[1]
        slopes = self.score ** _SCALES[self.mean_name][2] / count
        each = np.repeat(slopes[rivals] * weights, count, axis=1)
        return self._scaled.joint.contrast(self.common[rivals].reshape(len(rivals), -1), each)

    @cached_property
    def unfinished(self) -> Floats:
        """Each rival's share of trials that did not finish, with benchmarks weighted alike."""
        done = self.selection.estimates.ok / self.selection.values.sizes
        return np.array(1 - done[self.points].mean(axis=1))

    @cached_property
    def penalised(self) -> Floats:
        """The PAR-k of each rival on each benchmark."""
        return np.array(
            (penalised_totals(self.selection) / self.selection.values.sizes)[self.points]
        )

    @property
    def penalty_name(self) -> str:
        return f"PAR{penalty_of(self.selection):g}"

    @property
    def shows_losses(self) -> bool:
        """Whether tables count what was finished. The subsets of an answer all do, to be alike."""
        return not self.complete.all() or bool(self.selection.request.by)

    @property
    def shows_penalty(self) -> bool:
        usable = self.kind == "time" and not self.higher_wins
        return usable and self.shows_losses and bool(np.isfinite(self.penalised).all())

    @property
    def by_penalty(self) -> bool:
        """Whether the rivals are ranked by PAR-k."""
        return self.shows_penalty and not self.complete.all()

    @cached_property
    def wins(self) -> Indexes:
        """For each rival, the benchmarks that it finished and on which none was better."""
        return np.array(((self.losses == self.losses.min(axis=0)) & self.complete).sum(axis=1))

    @cached_property
    def losses(self) -> Floats:
        """Like `points`, and lower is better. What is unfinished loses to all that finished."""
        if self.by_penalty:
            return self.penalised
        means = self.values[self.points]
        return np.where(self.complete, -means if self.higher_wins else means, np.inf)

    def over_benchmarks(self) -> Comparison | None:
        """The comparison that takes the benchmarks as a sample, if they are enough for that."""
        comparison, others = self.comparison, self.rivals.others
        instances = instance_factors(self.rivals) or others
        averaged = [name for name in others if name not in instances]
        return comparison.over(InstanceSample(comparison.estimates, instances, averaged))

    @cached_property
    def comparison(self) -> Comparison:
        """Of the rivals on each benchmark."""
        selection = self.selection
        if self.higher_wins != (selection.indicator.better == "higher"):
            better: Literal["lower", "higher"] = "higher" if self.higher_wins else "lower"
            selection = replace(selection, indicator=replace(selection.indicator, better=better))
        return Comparison(estimates_of(selection, self.rivals), selection.alpha)

    @cached_property
    def order(self) -> Indexes:
        """The rivals, best first."""
        if self.by_penalty:
            return np.argsort(self.penalised.mean(axis=1), kind="stable")
        return np.lexsort((-self.score if self.higher_wins else self.score, self.unfinished))


def suite_scores(selection: Selection) -> SuiteScores:
    rivals, request, sizes = require_rivals(selection), selection.request, selection.values.sizes
    cells = rivals.members
    full = [cell for cell in cells if len(cell) == len(rivals.names) and sizes[cell].all()]
    if not full:
        what = f"there is no benchmark that every level of {rivals.factor} was run on"
        raise input_error(
            option("factor"), what, "Run the rivals at the same levels of the other factors."
        )
    points = np.array(full).T
    word = request.text("kind")
    kind = require_name(word, KIND.choices, option("kind"), "kind") if word else None
    better = selection.indicator.better
    if kind in ("time", "rate") and not request.better:
        better = "higher" if kind == "rate" else "lower"
    found = (points, len(cells) - len(full), kind or selection.indicator.kind, better == "higher")
    if not selection.complete.all():
        selection.require_unweighted("a ranking by unfinished trials")
    scores = SuiteScores(selection, rivals, *found)
    if scores.common.size and not np.isfinite(scores.score).all():
        name = selection.indicator.name
        what = f"the {scores.mean_name} mean needs every value of {name} above zero"
        raise input_error(
            option("kind"), what, f"Leave those benchmarks out with {option('where')}, or use time."
        )
    return scores
