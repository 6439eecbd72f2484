"""The traces that a request selects, in samples, with what both of the view's answers need."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tuiexp.analysis.answer import Plot
from tuiexp.analysis.compute.best_so_far import TRACE, Progress, higher_is_better
from tuiexp.analysis.compute.comparisons import comparison_of, has_pairs
from tuiexp.analysis.compute.samples import Samples, samples_of
from tuiexp.analysis.compute.selection import Selection, select_trials
from tuiexp.analysis.formatting.notes import size_notes
from tuiexp.analysis.formatting.plots import MAX_SERIES, series_remark
from tuiexp.analysis.formatting.trace_plots import MAX_TRACES, quality_plot, traced_indicator
from tuiexp.analysis.request import Request
from tuiexp.analysis.views.anytime.gaps import FOUND, NONE, as_gaps, default_best
from tuiexp.comparison.engine import Comparison
from tuiexp.design.indicator import Indicator
from tuiexp.design.status import OK, TIMEOUT
from tuiexp.errors import input_error
from tuiexp.options import option
from tuiexp.stats.estimate import Floats
from tuiexp.store.trials import Trials
from tuiexp.text import counted

_MAX_SETTINGS = 12


@dataclass(frozen=True)
class TracedSamples:
    """A selection's traces, with a sample for each row of the view's table."""

    samples: Samples
    whole: Progress
    """Of all the selected trials."""
    guessed: str | None
    """The better direction, if it was taken from the traces."""
    gap_note: str
    """What the values are, if they are gaps to each instance's best."""

    @property
    def selection(self) -> Selection:
        return self.samples.selection

    @property
    def indicator(self) -> Indicator:
        return self.selection.indicator

    @cached_property
    def each(self) -> list[Progress]:
        rows = self.samples.of(np.arange(len(self.whole)))
        return [self.whole[rows[sample].astype(np.intp)] for sample in range(len(rows))]

    @cached_property
    def settings(self) -> dict[str, dict[str, int]]:
        """The samples that are drawn together, by their setting and then by their own name."""
        selection, factors = self.selection, self.samples.factors
        own = [name for name in factors if name == selection.rivals()]
        others = [name for name in factors if name not in own]
        found: dict[str, dict[str, int]] = {}
        settings, names = (selection.names(self.samples.first, some) for some in (others, own))
        for sample, setting in enumerate(settings):
            if len(self.each[sample]):
                found.setdefault(setting, {})[names[sample]] = sample
        return found

    @property
    def plotted(self) -> dict[str, dict[str, int]]:
        """As many of the `settings`, and of their samples, as can be told apart."""
        settings = list(self.settings.items())[:_MAX_SETTINGS]
        return {place: dict(list(curves.items())[:MAX_SERIES]) for place, curves in settings}

    def quality_plots(self) -> list[Plot]:
        design, plots = self.selection.design, []
        for place, curves in self.plotted.items():
            progress = {name: self.each[sample] for name, sample in curves.items()}
            caption = (place + series_remark(len(self.settings[place]))).strip()
            plots.append(quality_plot(design, self.indicator, progress, caption))
        return plots

    def comparison(self, indicator: Indicator, values: Floats) -> Comparison | None:
        """Of the design's rivals, if it has any, on a value for each trial."""
        trials = _with_indicator(self.selection.trials, indicator, values)
        selection = select_trials(trials, Request(indicator.name, alpha=self.selection.alpha))
        if not (trials.design.rivals in selection.varied and has_pairs(selection)):
            return None
        return comparison_of(selection)

    def notes(self) -> list[str]:
        notes = [self.gap_note] if self.gap_note else []
        if self.guessed:
            trace = self.selection.design.trace
            notes.append(
                f"{self.guessed.capitalize()} {trace and trace.y} was taken as better, since most "
                f"traces go that way. If it is not, say so with {option('better')}."
            )
        if lost := int(np.isinf(self.whole.final_costs).sum()):
            notes.append(
                f"{lost:,} of {counted(len(self.whole), 'trial')} failed or reported nothing. "
                "They rank as the worst, and reach no target."
            )
        rows = self.selection.trials.rows
        if lost and self.selection.design.function and (rows.status == TIMEOUT).any():
            notes.append(
                "A function keeps its trace through a timeout only if it yields the values."
            )
        if sum(map(len, self.plotted.values())) < sum(map(len, self.settings.values())):
            notes.append(f"Only the first rows are plotted. Choose others with {option('where')}.")
        if max(map(len, self.each)) > MAX_TRACES:
            notes.append(f"A curve of quality rests on up to {MAX_TRACES:,} of its trials.")
        if self.samples.mixed and not self.gap_note:
            notes.append("Each row pools several design points, whose values must be comparable.")
        return notes + size_notes(self.selection)


def traced_samples(trials: Trials, request: Request) -> TracedSamples:
    """The trials must have their traces. Raises InputError if none of those is selected."""
    indicator = traced_indicator(trials.design, trials.indicators)
    guessed = not (indicator.better or request.better)
    better = "higher" if higher_is_better(indicator, trials.rows) else "lower"
    higher = (request.better or better) == "higher"
    usual = NONE if request.number("target") is not None else default_best(trials, higher)
    note = ""
    if (best := request.text("best") or usual) != NONE:
        trials = as_gaps(trials, higher, best)
        source = "that any trial found" if best == FOUND else f"that is known ({best}) or was found"
        note = (
            f"A gap is how far {indicator.name} is from the best {source} for its instance. "
            f"For the values themselves, give {option('best', NONE)}."
        )
        indicator = Indicator(f"{indicator.name} gap", "%", better="lower")
        request = replace(request, better="lower", factor=request.factor or trials.design.rivals)
    # The values are filled in where they are needed, once the direction is settled.
    blank = replace(
        trials,
        indicators={**trials.indicators, indicator.name: replace(indicator, kind="count")},
        rows=trials.rows.with_columns({indicator.name: np.zeros(len(trials.rows))}),
    )
    request = replace(request, indicator=indicator.name, better=request.better or better)
    selection = select_trials(blank, request)
    selection.require_unweighted("the anytime view")
    rows = selection.trials.rows
    if not any(map(len, rows.columns[TRACE])):
        remedy = selection.remedies() or "Have the program report it as it goes."
        raise input_error("", f"no trial has a trace of {indicator.name}", remedy)
    whole = Progress(trials.design, rows, selection.indicator.better == "higher")
    samples = samples_of(selection)
    if not samples.factors and trials.design.rivals:  # however few their trials, rivals stay apart
        samples = Samples(selection, [trials.design.rivals])
    return TracedSamples(samples, whole, better if guessed else None, note)


def _with_indicator(trials: Trials, indicator: Indicator, values: Floats) -> Trials:
    """The trials with just this indicator. A timeout that has a value is a whole trial here."""
    rows, known = trials.rows, np.isfinite(values)
    status = np.where((rows.status == TIMEOUT) & known, OK, rows.status)
    status[(status == OK) & ~known] = TIMEOUT  # which, without a value, can't win
    rows = rows.with_columns({indicator.name: np.where(known, values, np.nan)})
    return replace(
        trials, indicators={indicator.name: indicator}, rows=replace(rows, status=status)
    )
