"""The trials that a request selects, with what nearly every view needs to know of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tuiexp.analysis.compute.derived import derive, transformed
from tuiexp.analysis.compute.observations import Observations, observations_of
from tuiexp.analysis.compute.where import apply_where, narrowed
from tuiexp.analysis.merge_runs import MergedTrials
from tuiexp.analysis.request import Request
from tuiexp.comparison.estimates import PointEstimates
from tuiexp.comparison.rivals import level_name
from tuiexp.comparison.rows import WEIGHT
from tuiexp.comparison.rules import capped_values, score_of
from tuiexp.comparison.score import DEFAULT_PENALTY, Score, from_scale, suited_mean, to_scale
from tuiexp.comparison.variance_reduction import effective_trials
from tuiexp.design.indicator import Indicator
from tuiexp.design.model import ABSENT, Design, Value
from tuiexp.design.model.factors import is_number
from tuiexp.design.roles import group_points
from tuiexp.design.score_name import par_name, penalty_in, read_score_name
from tuiexp.design.status import CAPPED, MEMOUT, TIMEOUT, WRONG, is_failure
from tuiexp.errors import input_error, match_name, require_name
from tuiexp.options import option
from tuiexp.stats.estimate import Estimate, Floats
from tuiexp.stats.groups import Groups, Indexes
from tuiexp.stats.joint_means import JointMeans, joint_means
from tuiexp.store.trials import Trials
from tuiexp.text import confidence_level, counted


@dataclass(frozen=True)
class Selection:
    """The points and the indicator that a request chooses, with their estimates."""

    trials: Trials
    """Only the selected points. Its rows have a column for the indicator."""
    indicator: Indicator
    request: Request
    alpha: float
    streams: Indexes
    """Points with the same number here got the same random input in each round."""

    @property
    def design(self) -> Design:
        return self.trials.design

    @property
    def values(self) -> Groups:
        """Every trial's own value, by point; NaN where it has none."""
        return Groups(self.trials.rows.columns[self.indicator.name], self.trials.starts)

    @cached_property
    def observed(self) -> Observations:
        return observations_of(self.trials, self.indicator.name)

    @cached_property
    def capped(self) -> Observations:
        """The observations that are compared, in which a timeout counts as the limit."""
        if self._capped_trials is self.trials:
            return self.observed
        return observations_of(self._capped_trials, self.indicator.name)

    @cached_property
    def estimates(self) -> PointEstimates:
        rows, count, name = self.trials.rows, len(self.trials.points), self.indicator.name
        ran_out = np.flatnonzero((rows.status == TIMEOUT) | (rows.status == CAPPED))

        def timeouts_without_value(trials: Trials) -> Indexes:
            lacking = ran_out[np.isnan(trials.rows.columns[name][ran_out])]
            return np.bincount(rows.point[lacking], minlength=count)

        failed = np.bincount(rows.point[is_failure(rows.status)], minlength=count)
        timeouts = np.bincount(rows.point[ran_out], minlength=count)
        sums, limit = np.zeros((2, count)), np.full(count, np.nan)
        np.fmax.at(limit, rows.point[ran_out], self._capped_trials.rows.columns[name][ran_out])
        if self.design.variance.importance:
            sums += [np.bincount(rows.point, rows.columns[WEIGHT] ** k, count) for k in (1, 2)]
        return PointEstimates(
            means=self.observed.means,
            capped=self.capped.means,
            ok=self.values.sizes - failed - timeouts,
            failed=failed,
            timeouts=timeouts,
            unrecorded=timeouts_without_value(self.trials),
            uncapped=timeouts_without_value(self._capped_trials),
            limit=limit,
            effective_trials=effective_trials(*sums),
            memouts=self.with_status(MEMOUT),
            wrong=self.with_status(WRONG),
        )

    @cached_property
    def suited_means(self) -> Floats | None:
        """Each point's harmonic or geometric mean, if that suits the indicator and its values."""
        mean, name, rows = suited_mean(self.indicator), self.indicator.name, self.trials.rows
        if mean == "arithmetic" or (rows.columns[name] <= 0).any() or (self.means.mean <= 0).any():
            return None
        rows = rows.with_columns({name: to_scale(rows.columns[name], mean)})
        means = observations_of(replace(self.trials, rows=rows), name).means.mean
        return np.array(from_scale(means, mean))

    @property
    def takes_penalty(self) -> bool:
        """Whether the indicator is a time, which PAR can charge for unfinished trials."""
        return self.indicator.takes_penalty

    @cached_property
    def score_name(self) -> str | None:
        """The score that the request asks for, or else the design."""
        request, name = self.request, None
        if request.score:
            self.refuse("penalty", f"{option('score')} is given")
            name = read_score_name(request.score, option("score"))
        elif request.penalty is not None:
            name = par_name(request.penalty, option("penalty"))
        if penalty_in(name or "") and not self.takes_penalty:
            self.refuse("score" if request.score else "penalty", "only times are penalised")
        return name or self.design.outputs.score

    @cached_property
    def score(self) -> Score:
        return score_of(self.design, self.indicator, self.estimates.limit, self.score_name)

    @property
    def penalty(self) -> float:
        """The k of PAR-k, for a table that shows it whatever the score is."""
        return penalty_in(self.score_name or "") or DEFAULT_PENALTY

    @property
    def par_name(self) -> str:
        return par_name(self.penalty, option("penalty"))

    @cached_property
    def _capped_trials(self) -> Trials:
        """The measured times are capped first, so that an expression over them follows."""
        trials, rows, request = self.trials, self.trials.rows, self.request
        if not (ran_out := rows.status == TIMEOUT).any():
            return trials
        if isinstance(trials, MergedTrials) and trials.limits_differ:
            values = np.where(ran_out, np.nan, self.values.values)
        else:
            capped = {
                name: capped_values(self.design, indicator, rows.values(name), rows.status)
                for name, indicator in trials.indicators.items()
                if indicator.kind != "text"
            }
            derived = derive(replace(trials, rows=rows.with_columns(capped)), request.indicator)
            values = transformed(derived, request.transform).values
        return replace(trials, rows=rows.with_columns({self.indicator.name: values}))

    def with_status(self, status: int) -> Indexes:
        """For each point, how many of its trials ended so."""
        rows = self.trials.rows
        return np.bincount(rows.point[rows.status == status], minlength=len(self.trials.points))

    @property
    def means(self) -> Estimate:
        return self.observed.means

    @property
    def complete(self) -> NDArray[np.bool_]:
        """For each point, whether all its trials finished."""
        return self.estimates.complete

    @property
    def unresolved(self) -> NDArray[np.bool_]:
        """For each point, whether its mean is under the clock's resolution."""
        return np.array((self.means.mean >= 0) & (self.means.mean < self.indicator.resolution))

    @cached_property
    def joint(self) -> JointMeans:
        if not self.paired:
            return JointMeans(self.means, None)
        return joint_means(self.observed.groups, self.observed.rounds, self.means)

    @cached_property
    def varied(self) -> tuple[str, ...]:
        return tuple(factor.name for factor in self.design.varied)

    @property
    def paired(self) -> bool:
        """Whether any two points got the same random input."""
        return len(np.unique(self.streams)) < len(self.streams)

    @property
    def confidence(self) -> str:
        return confidence_level(self.alpha)

    def levels(self, factor: str, points: Iterable[int] | None = None) -> list[Value]:
        place, known = self.design.factor_names.index(factor), self.trials.points
        return [p[place] for p in (known if points is None else map(known.__getitem__, points))]

    def numbers(self, factor: str) -> Floats:
        """Each point's level of a factor, or NaN where that is a word or it doesn't apply."""
        return np.array([v if is_number(v) else np.nan for v in self.levels(factor)], float)

    def others(self, *factors: str | None) -> list[str]:
        return [name for name in self.design.factor_names if name not in factors]

    def cells(self, factors: Sequence[str]) -> list[list[int]]:
        """The points, in groups that share their levels of these factors."""
        return group_points(self.design, self.trials.points, self.others(*factors))

    def pool(self) -> list[str]:
        """The factor that the request pools or separates trials by, if it names one."""
        word, names = self.request.factor, self.design.factor_names
        return [require_name(word, names, option("factor"), "factor")] if word else []

    def name(self, point: int, factors: Sequence[str] | None = None) -> str:
        """A point by its levels of those factors that vary: "mtf, m = 101"."""
        return self.names([point], factors)[0]

    def names(
        self, points: Sequence[int] | Indexes, factors: Sequence[str] | None = None
    ) -> list[str]:
        """The `name` of each point. A factor that doesn't apply is left out."""
        columns = [
            [level_name(factor, level) for level in self.levels(factor, points)]
            for factor in self.varied
            if factors is None or factor in factors
        ]
        names = [", ".join(filter(None, parts)) for parts in zip(*columns, strict=True)]
        return names or [""] * len(points)

    def rivals(self) -> str | None:
        """The factor whose levels are compared: as asked, or else as the design suggests."""
        design = self.design
        if self.request.factor:
            return require_name(
                self.request.factor, design.factor_names, option("factor"), "factor"
            )
        free = [factor for factor in design.varied if factor.name != self.request.along]
        if design.rivals in [factor.name for factor in free]:
            return design.rivals
        # A view that is asked to compare makes do with any factor.
        instances = design.roles.instances
        best = min(
            free, key=lambda f: (f.name == instances, f.numeric, len(f.levels)), default=None
        )
        return best.name if best else None

    def along(self, *taken: str | None) -> str | None:
        """The factor along the x axis: as asked, or else as the design suggests."""
        design = self.design
        if self.request.along:
            return require_name(self.request.along, design.factor_names, option("along"), "factor")
        free = [design.factor(name) for name in self.varied if name not in taken]
        if design.x in [factor.name for factor in free]:
            return design.x
        free = [factor for factor in free if ABSENT not in factor.levels]
        best = max(free, key=lambda factor: (factor.numeric, len(factor.levels)), default=None)
        return best.name if best else None

    def size(self, *taken: str | None) -> str:
        """The factor along the x axis, for a view that needs it numeric and varied."""
        numeric = [n for n in self.varied if self.design.factor(n).numeric and n not in taken]
        along = self.along(*taken, *(name for name in self.varied if name not in numeric))
        if along is not None and along in numeric:
            return along
        subject = f"{along} is not a" if along else "there is no"
        what = f"{subject} numeric factor with several levels"
        if taken:
            what += ", other than the rivals"
        remedy = f"Choose from {', '.join(numeric)}." if numeric else "Run several sizes."
        raise input_error(option("along"), what, remedy)

    def refuse(self, name: str, reason: str) -> None:
        """Refuse an option, if it was given, because the view would ignore it."""
        if self.request.text(name):
            raise input_error(option(name), f"this has no effect, as {reason}", "Leave it out.")

    def require_values(self) -> None:
        if not self.means.count.any():
            what = f"no trial gave a value of {self.indicator.name}"
            if self.estimates.ok.any() and self.indicator.name in self.design.checks.optional:
                remedy = "It is optional, so check its pattern against the program's output."
                raise input_error("", what, remedy)
            if losses := self.losses():
                raise input_error("", f"{what}: {losses}", self.remedies())
            raise input_error("", what, "Run more trials.")

    def require_unweighted(self, what: str) -> None:
        if self.design.variance.importance:
            why = f"{what} can't use the weights of importance sampling, and would be biased"
            raise input_error(
                "", why, "Use summary or compare, or run without [variance.importance]."
            )

    def losses(self) -> str:
        """The unfinished trials in words: "3 of 50 trials failed and 2 timed out", or nothing."""
        failed, timeouts = self.estimates.failed.sum(), self.estimates.timeouts.sum()
        trials = counted(len(self.trials.rows), "trial")
        if failed:
            kinds = (MEMOUT, "out of memory"), (WRONG, "with a wrong answer")
            counts = ((self.with_status(status).sum(), words) for status, words in kinds)
            how = ", ".join(f"{count:,} {words}" for count, words in counts if count)
            text = f"{failed:,} of {trials} failed" + (f" ({how})" if how else "")
            return f"{text} and {timeouts:,} timed out" if timeouts else text
        return f"{timeouts:,} of {trials} timed out" if timeouts else ""

    def remedies(self) -> str:
        """What to do about the unfinished trials."""
        found: list[str] = []
        if self.design.program.imported:
            return ""
        if (self.estimates.failed > self.estimates.memouts).any():
            found.append("Fix the failures listed in failures.csv.")
        if np.any(self.estimates.memouts):
            found.append("Run again with a higher memory_limit.")
        if self.estimates.timeouts.any():
            limit = "a higher cpu_limit" if self.design.limits.cpu_limit else "a longer timeout"
            found.append(f"Run again with {limit}.")
        return " ".join(found)


def alpha_of(trials: Trials, request: Request) -> float:
    """The significance level: as asked, or else the design's."""
    alpha = trials.design.outputs.alpha if request.alpha is None else request.alpha
    if not 1e-12 <= alpha <= 0.5:
        what = f"{alpha:g} is not a significance level"
        raise input_error(option("alpha"), what, "Use one like 0.05.")
    return alpha


def _points_with(trials: Trials, *words: str | None) -> list[int]:
    """The points at which the named factors apply; none if they apply at every point."""
    design = trials.design
    names = filter(None, (match_name(word or "", design.factor_names) for word in words))
    columns = [design.factor_names.index(n) for n in names if ABSENT in design.factor(n).levels]
    points = enumerate(trials.points if columns else ())
    return [index for index, point in points if all(point[c] != ABSENT for c in columns)]


def select_trials(trials: Trials, request: Request) -> Selection:
    alpha = alpha_of(trials, request)
    chosen, kept = apply_where(trials, request.where)
    if applying := _points_with(chosen, request.factor, request.along):
        chosen, kept = narrowed(chosen, np.array(applying)), kept[applying]
    derived = transformed(derive(chosen, request.indicator), request.transform)
    indicator = derived.indicator
    if request.better:
        indicator = replace(indicator, better="lower" if request.better == "lower" else "higher")
    if isinstance(trials, MergedTrials):
        streams = trials.streams(derived.sources)[kept]
    elif trials.inputs:
        streams = np.array(trials.inputs)[kept]
    else:
        streams = np.zeros_like(kept) if trials.design.paired else kept
    rows = chosen.rows.with_columns({indicator.name: derived.values})
    return Selection(replace(chosen, rows=rows), indicator, request, alpha, streams)
