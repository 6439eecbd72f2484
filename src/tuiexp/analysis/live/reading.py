"""One reading of a run's folder: its state, and its estimates at that moment."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import TYPE_CHECKING

from tuiexp.analysis.answer import Answer
from tuiexp.analysis.formatting.calls import counts_calls
from tuiexp.analysis.formatting.values import finite_or_none
from tuiexp.analysis.views import Request, analyze
from tuiexp.comparison.engine import Comparison
from tuiexp.comparison.estimates import Estimates, PointEstimates
from tuiexp.comparison.hypotheses.evidence import Evidence
from tuiexp.comparison.hypotheses.results import HypothesisResult, judge_hypotheses
from tuiexp.comparison.layout import layout_of
from tuiexp.comparison.ranking import Ranking, rank_points
from tuiexp.comparison.rivals import Rivals, rivals_of
from tuiexp.comparison.rules import rules_of, score_of
from tuiexp.comparison.running_stats import follows_pairs, watched_name
from tuiexp.comparison.score import suited_mean
from tuiexp.design.indicator import LOOPS
from tuiexp.design.model import Attribute
from tuiexp.design.strategy import strategy_of
from tuiexp.errors import InputError
from tuiexp.stats.estimate import Floats
from tuiexp.store.call_record import read_call_record
from tuiexp.store.folder import Run
from tuiexp.store.reuse_record import REUSE
from tuiexp.store.saved_estimates import read_estimates
from tuiexp.store.state import State
from tuiexp.store.summary_columns import summary_columns

if TYPE_CHECKING:
    from tuiexp.analysis.compute.selection import Selection
    from tuiexp.store.trials import Trials


@dataclass(frozen=True, slots=True)
class PointSummary:
    """A row of summary.csv. None stands for what the trials can't give."""

    point: int
    trials: int
    """How many trials the mean rests on."""
    mean: float | None
    variance: float | None
    """Per trial. Under variance reduction it is the estimator's, not the program's own."""
    ci_low: float | None
    ci_high: float | None
    ok: int
    failed: int
    timeouts: int
    mean_is: str
    effective_trials: float | None


class RunReading:
    """A run's estimates, from those that its runner saved or else from its trials.

    The trials are read only if the saved estimates are stale or lost, or for a comparison that the
    runner doesn't follow. Its methods remember their results.
    """

    def __init__(self, run: Run, state: State) -> None:
        self.run = run = run.current()
        """It keeps the points that it has now, whatever the runner adds."""
        self.state = state
        run.reread_indicators()
        self.call_record = read_call_record(run)
        self._saved = read_estimates(run, state)
        self.summaries = cache(self._summaries)
        self.comparison = cache(self._comparison)
        self.text_summary = cache(self._text_summary)
        self._selection = cache(self._select)

    @cached_property
    def has_trials(self) -> bool:
        if self._saved:
            return bool(next(iter(self._saved.points.values())).trials.any())
        starting = self.state.live and not self.state.done
        return not starting and len(self.trials.rows) > 0

    @property
    def watched(self) -> str:
        """The indicator that the run's policy follows."""
        return watched_name(self.run.indicators)

    @cached_property
    def own_answer(self) -> Answer | None:
        """For a search or a range of commits, the answer of its own view, once there is one."""
        strategy = strategy_of(self.run.design)
        if (strategy.follows_history or not strategy.repeats_points) and self.has_trials:
            with suppress(InputError):
                return analyze((*strategy.views, "revisions")[0], self.trials)
        return None

    @cached_property
    def anytime(self) -> Answer | None:
        """For a traced run with timeouts, the anytime view's answer, which keeps their values."""
        design = self.run.design
        if design.trace and self.state.timeouts and not strategy_of(design).steers:
            with suppress(InputError):
                return analyze("anytime", self.trials)
        return None

    @cached_property
    def hypotheses(self) -> list[HypothesisResult]:
        """The results of the design's hypotheses so far."""
        design, points = self.run.design, self.run.points
        if not (design.hypotheses and self.has_trials):
            return []
        layout, rivals = layout_of(design, points), rivals_of(design, points, design.rivals)

        def evidence_of(name: str) -> Evidence:
            comparison = self.comparison(name, rivals) if rivals else None
            indicator, of_rivals = (
                self.run.indicators[name],
                comparison.estimates if comparison else None,
            )
            found = design, layout, indicator, self.estimates(name), self.state.fixed_size
            return Evidence(*found, of_rivals)

        return judge_hypotheses(design, points, evidence_of)

    def estimates(self, indicator: str) -> PointEstimates:
        """Of every point. There must be trials."""
        return (
            self._saved.points[indicator] if self._saved else self._selection(indicator).estimates
        )

    def ranking(self, name: str, rivals: Rivals) -> Ranking:
        """Of these rivals on this indicator. There must be trials."""
        indicator, points = self.run.indicators[name], self.estimates(name)
        score = score_of(self.run.design, indicator, points.limit)
        return rank_points(rivals, indicator, points, score)

    @cached_property
    def reported_attributes(self) -> dict[str, Attribute]:
        """The further indicators that are constant for each instance, but differ between them."""
        design, found = self.run.design, dict[str, Attribute]()
        if not (factor := design.roles.instances) or not self.has_trials:
            return found
        from tuiexp.analysis.attributes import constant_attribute

        place = design.factor_names.index(factor)
        for name, indicator in list(self.run.indicators.items())[1:]:
            if indicator.kind == "text" or indicator.timed or indicator.automatic:
                continue
            estimates = self.estimates(name)
            means = estimates.means.mean.tolist()
            done = (estimates.complete & (estimates.means.count > 0)).nonzero()[0].tolist()
            reports = ((self.run.points[point][place], means[point]) for point in done)
            with suppress(InputError):
                if not (estimates.means.variance > 0).any():
                    found[name] = constant_attribute(name, factor, reports)
        return {name: one for name, one in found.items() if len({*one.values.values()}) > 1}

    def calls(self, indicator: str) -> Floats | None:
        """For the time of a function, each point's mean number of calls in a trial."""
        looped = self.has_trials and not self.call_record.first
        looped = looped and counts_calls(self.run.indicators, indicator)
        return self.estimates(LOOPS.name).means.mean if looped else None

    def _summaries(self, indicator: str) -> Sequence[PointSummary]:
        """One for every point, in order, or none before the first trial, and none for text."""
        if not self.has_trials or self.run.indicators[indicator].kind == "text":
            return []
        columns = summary_columns(self.run.design, self.estimates(indicator))
        rows = zip(*(map(finite_or_none, c.tolist()) for c in columns.values()), strict=True)
        return [PointSummary(point, *row) for point, row in enumerate(rows)]

    def _text_summary(self, indicator: str) -> Answer | None:
        """The counts of a text indicator's values; None for any other indicator."""
        if self.run.indicators[indicator].kind != "text" or not self.has_trials:
            return None
        from tuiexp.analysis.views.summary.text import text_summary

        return text_summary(self.trials, Request(), indicator)

    def _comparison(self, name: str, rivals: Rivals) -> Comparison | None:
        """Of these rivals on this indicator; None before the first trial."""
        if not self.has_trials:
            return None
        design, indicator, saved = self.run.design, self.run.indicators[name], self._saved
        # The margin for reused times is known only now, so the rounds must be counted again.
        reused = indicator.timed and (self.run.path / REUSE).exists()
        # The saved means are arithmetic, and a score over instances may need another kind.
        other_mean = design.roles.instances and suited_mean(indicator) != "arithmetic"
        followed = rivals.factor == design.rivals and follows_pairs(design, rivals)
        if saved and followed and not (reused or other_mean):
            points, pairs = saved.points[name], saved.pairs[name].select
            rules = rules_of(design, indicator, points.limit)
            found = Estimates(rivals, indicator, rules, points, pairs, self.state.fixed_size)
        else:
            from tuiexp.analysis.compute.comparisons import estimates_of

            found = estimates_of(self._selection(name), rivals)
        return Comparison(found, design.outputs.alpha)

    @cached_property
    def trials(self) -> Trials:
        from tuiexp.store.trials import load_trials  # polars is slow to load

        trials, run = load_trials(self.run), self.run
        if len(trials.points) == len(run.points):
            return trials
        rows = trials.rows[trials.rows.point < len(run.points)]
        return replace(trials, design=run.design, points=run.points, rows=rows)

    def _select(self, indicator: str) -> Selection:
        from tuiexp.analysis.compute.selection import select_trials

        return select_trials(self.trials, Request(indicator))
