"""The anytime view without a target: the quality along the way, and at the end."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tuiexp.analysis.answer import Answer, Row, Table
from tuiexp.analysis.compute.best_so_far import Progress
from tuiexp.analysis.formatting import tables
from tuiexp.analysis.formatting.notes import with_interval
from tuiexp.analysis.formatting.trace_plots import thinned, trace_axis
from tuiexp.analysis.formatting.verdicts import verdict_method
from tuiexp.analysis.views.anytime.samples import TracedSamples
from tuiexp.comparison.sentence import verdict_sentence
from tuiexp.options import option
from tuiexp.stats.quantiles import quantile, quantile_interval
from tuiexp.text import counted, quantity

_FIELDS = ("trials", "median", "ci_low", "ci_high", "p25", "p75", "best", "length")
_PARTS = (0.01, 0.03, 0.1, 0.3, 1.0)
"""The shares of the longest trial at which the second table gives the median."""


def quality_answer(traced: TracedSamples) -> Answer:
    selection, indicator, samples = traced.selection, traced.indicator, traced.samples
    records = [_record(progress, selection.alpha) for progress in traced.each]
    x, unit = trace_axis(selection.design), indicator.unit
    columns = (
        tables.numbers("trials", "trials", 2),
        tables.estimates(f"final {indicator.name}", "median", unit),
        tables.intervals(f"{selection.confidence} CI", unit),
        tables.numbers("p25", "p25", 3, unit),
        tables.numbers("p75", "p75", 3, unit),
        tables.numbers("best", "best", 1, unit),
        tables.numbers(x.label, "length", 2, x.unit),
    )
    fields = tables.from_records(records, _FIELDS)
    method = (
        f"Medians of each trial's best value, and of its {x.label}; {selection.confidence} "
        "order-statistic intervals"
    )
    sentence = _medians(traced, records)
    final = replace(indicator, name=f"final {indicator.name}")
    if comparison := traced.comparison(final, traced.whole.sign * traced.whole.final_costs):
        sentence = verdict_sentence(comparison)
        method += f". The verdict is on the means: {verdict_method(comparison)}"
    hint = f"To see how soon the trials reach a value of {indicator.name}, give {option('target')}."
    return Answer(
        sentence,
        method,
        tables.table_by_levels(selection, samples.first, samples.factors, fields, columns),
        tuple(traced.quality_plots()),
        (*traced.notes(), hint),
        (_along_the_way(traced),),
    )


def _record(progress: Progress, alpha: float) -> dict[str, Any]:
    if not len(progress):
        return {"trials": 0}
    values = np.sort(progress.sign * progress.final_costs)[None]
    low, high = quantile_interval(values, 0.5, alpha)
    return {
        "trials": len(progress),
        "median": quantile(values, 0.5)[0],
        "ci_low": low[0],
        "ci_high": high[0],
        "p25": quantile(values, 0.25)[0],
        "p75": quantile(values, 0.75)[0],
        "best": progress.sign * progress.final_costs.min(),
        "length": np.median(progress.lengths),
    }


def _along_the_way(traced: TracedSamples) -> Table:
    selection, samples, indicator = traced.selection, traced.samples, traced.indicator
    axis, longest = trace_axis(selection.design), traced.whole.lengths.max()
    x = np.unique([*(float(f"{part * longest:.2g}") for part in _PARTS[:-1]), longest])
    medians = np.array(
        [thinned(one).quartiles(x)[0] if len(one) else x * np.nan for one in traced.each]
    )
    fields = {f"{axis.label}={at:g}": values for at, values in zip(x, medians.T, strict=True)}
    columns = [
        tables.numbers(quantity(at, axis.unit), key, unit=indicator.unit)
        for at, key in zip(x, fields, strict=True)
    ]
    title = f"Median best {indicator.name} so far, by {axis.label}"
    return tables.table_by_levels(selection, samples.first, samples.factors, fields, columns, title)


def _medians(traced: TracedSamples, records: Sequence[Row]) -> str:
    """The sentence where there are no rivals."""
    indicator, subject = traced.indicator, f"The median final {traced.indicator.name}"
    known = [at for at, record in enumerate(records) if np.isfinite(record.get("median", np.nan))]
    if not known:
        return f"{subject} is not known, as half of the trials or more reported nothing."
    if len(records) == 1:
        (only,) = records
        median = with_interval(indicator, only["median"], only["ci_low"], only["ci_high"])
        return f"{subject} is {median}, from {counted(only['trials'], 'trial')}."
    known.sort(key=lambda at: records[at]["median"])
    least, most = (
        f"{indicator.show(records[at]['median'])} ({traced.samples.name(at)})"
        for at in (known[0], known[-1])
    )
    return f"{subject} runs from {least} to {most}."
