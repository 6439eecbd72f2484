"""The anytime view with a target: the share of trials that reached it, and how soon."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tuiexp.analysis.answer import Answer, Axis, Column, Plot, Row, Series, Table
from tuiexp.analysis.compute.best_so_far import Progress
from tuiexp.analysis.formatting import tables
from tuiexp.analysis.formatting.plots import spread_over
from tuiexp.analysis.formatting.trace_plots import trace_axis
from tuiexp.analysis.formatting.values import two_digits
from tuiexp.analysis.formatting.verdicts import verdict_method
from tuiexp.analysis.views.anytime.samples import TracedSamples
from tuiexp.comparison.sentence import verdict_sentence
from tuiexp.design.indicator import infer_indicator
from tuiexp.design.status import is_failure
from tuiexp.stats.estimate import clopper_pearson
from tuiexp.stats.quantiles import quantile, quantile_interval
from tuiexp.stats.running_time import expected_running_time
from tuiexp.text import MISSING, counted, interval, quantity

_FIELDS = (
    *("target", "trials", "successes", "reached", "reached_low", "reached_high"),
    *("ert", "ert_low", "ert_high", "median_time", "median_time_low", "median_time_high"),
)
_WIDE_RANGE = 100


def target_answer(traced: TracedSamples, target: float) -> Answer:
    selection, samples, whole = traced.selection, traced.samples, traced.whole
    records = [_record(progress, target, selection.alpha) for progress in traced.each]
    fields = tables.from_records(records, _FIELDS)
    table = tables.table_by_levels(
        selection, samples.first, samples.factors, fields, _columns(traced, fields)
    )
    method = (
        "The expected running time (ERT) is all that the trials spent until they reached the "
        f"target or ended, over the number that reached it; {selection.confidence} intervals, "
        "exact for the share"
    )
    sentence, notes = _sentence(traced, target, table), traced.notes()
    x, times = trace_axis(selection.design), whole.first_reaching(target)
    if missed := int(np.isinf(times[np.isfinite(whole.final_costs)]).sum()):
        notes.append(
            f"{missed:,} of {counted(len(whole), 'trial')} ended short of the target. They are "
            "censored: the ERT counts what they spent, as if each were followed by a restart."
        )
    to_target = replace(infer_indicator(x.label, x.unit), name=f"{x.label} needed", better="lower")
    longest = whole.lengths.max()
    capped = np.where(is_failure(whole.rows.status), np.nan, np.minimum(times, longest))
    if np.isfinite(times).any() and (comparison := traced.comparison(to_target, capped)):
        notes += filter(None, [comparison.estimates.margin_note])
        sentence += f" {verdict_sentence(comparison)}"
        method += (
            f". The verdict is on the mean {to_target.name}, in which a miss counts as "
            f"{quantity(longest, x.unit)}: {verdict_method(comparison)}"
        )
    quality = (replace(plot, y_rules=(target,)) for plot in traced.quality_plots())
    plots = (*_distributions(traced, target), *quality) if np.isfinite(times).any() else quality
    return Answer(sentence, method, table, tuple(plots), tuple(notes))


def _record(progress: Progress, target: float, alpha: float) -> dict[str, Any]:
    if not len(progress):
        return {"target": target, "trials": 0, "successes": 0}
    times, count = progress.first_reaching(target), len(progress)
    reached, ordered = np.isfinite(times), np.sort(times)[None]
    successes, spent = int(reached.sum()), np.minimum(times, progress.lengths)
    share = successes / count, *clopper_pearson(successes, count, alpha)
    ert = expected_running_time(spent, reached, progress.lengths.max(), alpha)
    median = np.concatenate([quantile(ordered, 0.5), *quantile_interval(ordered, 0.5, alpha)])
    values = target, count, successes, *map(float, (*share, *ert, *median))
    return dict(zip(_FIELDS, values, strict=True))


def _columns(traced: TracedSamples, fields: dict[str, Any]) -> list[Column]:
    x, confidence = trace_axis(traced.selection.design), f"{traced.selection.confidence} CI"

    def share_interval(row: Row) -> str:
        low, high = row["reached_low"], row["reached_high"]
        return MISSING if low is None else f"[{low:.0%}, {high:.0%}]"

    ert = Column("ERT" if x.unit else f"ERT ({x.label})", lambda row: _ert(row, x.unit))
    if len(traced.settings) == 1:
        ert = tables.with_best(ert, "ert", fields["ert"], highest=False)
    return [
        Column("reached", lambda row: f"{row['successes']:,}/{row['trials']:,}"),
        Column(confidence, share_interval, spare=1),
        ert,
        tables.intervals(confidence, x.unit, stem="ert"),
        tables.numbers("median", "median_time", 2, x.unit),
    ]


def _ert(row: Row, unit: str) -> str:
    """Where no trial reached the target, only a lower bound is known."""
    if row["ert"] is not None:
        half = None if row["ert_high"] is None else (row["ert_high"] - row["ert_low"]) / 2
        return quantity(row["ert"], unit, half)
    return f"> {two_digits(row['ert_low'], unit)}" if row["ert_low"] else MISSING


def _goal(traced: TracedSamples, target: float) -> str:
    sign = ">=" if traced.whole.higher else "<="
    return f"{traced.indicator.name} {sign} {target:,.12g} {traced.indicator.unit}".rstrip()


def _sentence(traced: TracedSamples, target: float, table: Table) -> str:
    rows: Sequence[Row] = table.rows
    whole, goal, x = traced.whole, _goal(traced, target), trace_axis(traced.selection.design)
    if not (successes := sum(row["successes"] for row in rows)):
        best = traced.indicator.show(whole.sign * whole.final_costs.min())
        return f"No trial reached {goal}; the best was {best}. Choose an easier target."
    start = f"{successes:,} of {counted(len(whole), 'trial')} reached {goal}."
    if len(rows) > 1:
        return start
    (only,) = rows
    ends = interval(only["ert_low"], only["ert_high"], x.unit) if only["ert_high"] else ""
    size = " ".join(filter(None, (_ert(only, x.unit), "" if x.unit else x.label, ends)))
    return f"{start} The expected running time is {size}."


def _distributions(traced: TracedSamples, target: float) -> list[Plot]:
    """The share of trials that have reached the target by each x, with its exact interval."""
    selection, plots = traced.selection, []
    for place, curves in traced.plotted.items():
        times = {n: np.sort(traced.each[at].first_reaching(target)) for n, at in curves.items()}
        first = min(own[0] for own in times.values())
        series = []
        for name, own in times.items():
            hits, end = own[np.isfinite(own)], traced.each[curves[name]].lengths.max()
            x = np.unique([min(first, end), *hits[spread_over(len(hits))], end])
            counts = np.searchsorted(hits, x, "right")
            shares = counts / len(own), *clopper_pearson(counts, len(own), selection.alpha)
            y, low, high = (100 * np.array(shares)).tolist()
            series.append(Series(name, x.tolist(), y, low, high, "band"))
        log = bool(0 < _WIDE_RANGE * first < max(one.x[-1] for one in series))
        title = f"Trials that reached {_goal(traced, target)}, and {selection.confidence} CI"
        axes = trace_axis(selection.design, log=log), Axis("trials", "%")
        title += f"; {place}" if place else ""
        plots.append(Plot(title, *axes, tuple(series), y_rules=(100.0,), name="rtd"))
    return plots
