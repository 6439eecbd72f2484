"""The growth view: how a cost grows with a size."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuiexp.analysis.answer import Answer, Axis, Column, Plot, Row, Table
from tuiexp.analysis.compute.selection import Selection, select_trials
from tuiexp.analysis.formatting import tables
from tuiexp.analysis.formatting.notes import floor_notes, listing, loss_notes, size_notes
from tuiexp.analysis.formatting.plots import point_plot, series_names
from tuiexp.analysis.formatting.values import half_width
from tuiexp.analysis.views import Request
from tuiexp.analysis.views.growth.formula import fitted_formula
from tuiexp.errors import input_error
from tuiexp.options import option
from tuiexp.stats.estimate import Floats
from tuiexp.stats.groups import Indexes
from tuiexp.stats.growth import MODELS, POOR_FIT, fit_growth
from tuiexp.store.trials import Trials
from tuiexp.text import MISSING, counted, interval, number

LEAST_LEVELS = 3
_FIELDS = ("model", "exponent", "ci_low", "ci_high", "levels", "cv_error", "alike")


@dataclass(frozen=True)
class GrowthCurve:
    first: int
    """A point of the curve, which names it."""
    points: Indexes
    """Those that can be fitted, by size."""
    record: dict[str, Any]


def answer(trials: Trials, request: Request) -> Answer:
    selection = select_trials(trials, request)
    selection.require_values()
    formula = (request.formula or "").strip()
    if not formula and selection.indicator.name == selection.design.indicators[0]:
        formula = selection.design.outputs.formula or ""
    if formula and formula.lower() != "none":
        return fitted_formula(selection, formula)
    along = selection.size()
    x, mean = selection.numbers(along), selection.means.mean
    usable = selection.whole & (x > 0) & (mean > 0) & (mean >= selection.indicator.resolution)
    curves = _curves(selection, along, usable)
    residuals = _fit(selection, x, curves)
    others = selection.others(along)
    fields = tables.from_records([curve.record for curve in curves], _FIELDS)
    firsts = [curve.first for curve in curves]
    return Answer(
        _sentence(selection, along, curves),
        f"Slope of log mean against log {along}, {selection.confidence} interval by resampling "
        "rounds, "
        "widened where the line bends; models ranked by leaving out each level; a heuristic, as "
        "any asymptotic claim from finite data is",
        tables.table_by_levels(selection, firsts, others, fields, _columns(selection)),
        _plots(selection, along, usable, residuals),
        tuple(_notes(selection, along, curves, usable)),
        (_ranking(selection, others, curves), _doubling(selection, along, curves)),
    )


def _curves(selection: Selection, along: str, usable: NDArray[np.bool_]) -> list[GrowthCurve]:
    x, curves = selection.numbers(along), []
    for cell in selection.cells(selection.others(along)):
        points = np.array(cell)[usable[cell]]
        record = {"model": "too few levels", "levels": len(points)}
        curves.append(GrowthCurve(cell[0], points[np.argsort(x[points])], record))
    if all(len(curve.points) < LEAST_LEVELS for curve in curves):
        what = f"growth needs {LEAST_LEVELS} or more levels of {along} on one curve"
        remedy = f"Run more sizes, such as {along} = 64..4096 x2, or fit a {option('formula')}."
        if not selection.whole.all():
            what, remedy = (
                f"{what} whose trials all finished: {selection.losses()}",
                selection.remedies(),
            )
        elif not usable.all():
            what += ", with sizes and means above zero and the clock's resolution, for their logs"
        raise input_error("", what, remedy)
    return curves


def _fit(selection: Selection, x: Floats, curves: Sequence[GrowthCurve]) -> Floats:
    """Fill in each curve's record, and give each point's residual."""
    alike: dict[bytes, list[GrowthCurve]] = {}
    for curve in curves:
        if len(curve.points) >= LEAST_LEVELS:
            alike.setdefault(x[curve.points].tobytes(), []).append(curve)
    residuals = np.full(len(x), np.nan)
    for batch in alike.values():
        points = np.array([curve.points for curve in batch])
        found = fit_growth(x[points[0]], points, selection.joint, selection.alpha)
        residuals[points] = found.residuals
        low, high = found.exponent.interval(selection.alpha)
        for row, curve in enumerate(batch):
            errors, close = found.errors[row].tolist(), found.alike[row].tolist()
            ranking = sorted((e, m, c) for e, m, c in zip(errors, MODELS, close, strict=True))
            curve.record.update(
                model=MODELS[found.model[row]],
                exponent=found.exponent.mean[row],
                ci_low=low[row],
                ci_high=high[row],
                cv_error=errors[found.model[row]],
                alike=", ".join(model for _, model, close in ranking if close),
                ranking=[(model, error) for error, model, _ in ranking if error < np.inf],
                rough=found.misfit[row],
            )
    return residuals


def _half(row: Row) -> float:
    """An exponent's digits stop at the fourth decimal, however exact it is."""
    return max(half_width(row) or 0, 1e-3)


def _ends(row: Row) -> str:
    if row["ci_low"] is None or not row["ci_high"] - row["ci_low"] > 1e-9:
        return MISSING
    return interval(row["ci_low"], row["ci_high"])


def _columns(selection: Selection) -> list[Column]:
    return [
        tables.words("model", "model"),
        Column("exponent", lambda row: number(row["exponent"], _half(row))),
        Column(f"{selection.confidence} CI", _ends),
        tables.decimals("CV error", "cv_error", 1, ".1%"),
        Column("can't be told from", lambda row: row["alike"] or MISSING, numeric=False),
    ]


def _ranking(selection: Selection, others: Sequence[str], curves: Sequence[GrowthCurve]) -> Table:
    entries = [
        (curve.first, place, *entry)
        for curve in curves
        for place, entry in enumerate(curve.record.get("ranking", ())[:3], 1)
    ]
    points, *values = zip(*entries, strict=True)
    columns = (
        tables.numbers("rank", "rank"),
        tables.words("model", "model"),
        tables.decimals("CV error", "cv_error", form=",.1%"),
    )
    fields = dict(zip(("rank", "model", "cv_error"), values, strict=True))
    return tables.table_by_levels(selection, points, others, fields, columns, "The closest models")


def _doubling(selection: Selection, along: str, curves: Sequence[GrowthCurve]) -> Table:
    points = np.concatenate([curve.points for curve in curves])
    before = np.concatenate([np.roll(curve.points, 1) for curve in curves])
    x, mean, unit = selection.numbers(along), selection.means.mean, selection.indicator.unit
    earlier = np.where(x[before] < x[points], mean[before], np.nan)
    fields = {
        "mean": mean[points],
        "ratio": mean[points] / earlier,
        "increment": mean[points] - earlier,
        "per_size": mean[points] / x[points],
        "local_exponent": np.log(mean[points] / earlier) / np.log(x[points] / x[before]),
    }
    columns = (
        tables.numbers("mean", "mean", unit=unit),
        tables.decimals("ratio", "ratio"),
        tables.numbers("increment", "increment", 1, unit),
        tables.numbers(f"mean/{along}", "per_size", unit=unit),
        tables.decimals("slope", "local_exponent", 2),
    )
    factors = [*selection.others(along), along]
    return tables.table_by_levels(selection, points, factors, fields, columns, "Doubling table")


def _plots(
    selection: Selection, along: str, usable: NDArray[np.bool_], residuals: Floats
) -> tuple[Plot, ...]:
    points, indicator = np.flatnonzero(usable), selection.indicator
    names, means = series_names(selection, points, along), selection.means[points]
    marks = np.array([means.mean, *means.interval(selection.alpha)])
    each = f"{indicator.name}/{along}"
    off = 100 * (residuals[points] + marks / means.mean - 1)
    drawn = (
        (f"{indicator.name}: mean", Axis(indicator.name, indicator.unit, True), marks, ()),
        ("Residuals of each curve's model", Axis("residual", "%"), off, (0.0,)),
        (f"{each}: mean", Axis(each, indicator.unit), marks / selection.numbers(along)[points], ()),
    )
    return tuple(
        point_plot(
            selection, f"{title} and {selection.confidence} CI", along, axis, points, names, *rest
        )
        for title, axis, *rest in drawn
    )


def _sentence(selection: Selection, along: str, curves: Sequence[GrowthCurve]) -> str:
    fitted = [curve for curve in curves if "exponent" in curve.record]
    start, others = f"As {along} grows, {selection.indicator.name} looks", selection.others(along)
    end = "; levels with unfinished trials are left out." if not selection.whole.all() else "."

    def kind(curve: GrowthCurve) -> str:
        record = curve.record
        rivals = record["alike"].split(", ") if record["alike"] else []
        if len(rivals) > 2:
            return "like any of several models"
        models = " or ".join([record["model"], *rivals]).replace("power law", "like a power law")
        return "roughly " * bool(record["rough"]) + models

    if len(curves) == 1:
        record = fitted[0].record
        if record["model"] == "exponential" and not record["alike"]:
            points = fitted[0].points
            rate = np.polyfit(
                selection.numbers(along)[points], np.log2(selection.means.mean[points]), 1
            )
            step = f"doubling each time {along} grows by about {1 / rate[0]:,.3g}"
            return f"{start} {kind(fitted[0])}, {step}{end}"
        exponent = f"{number(record['exponent'], _half(record))} {_ends(record)}"
        return f"{start} {kind(fitted[0])}, with exponent {exponent.removesuffix(' -')}{end}"
    if len(fitted) <= 4:
        alike: dict[str, list[str]] = {}
        for curve in fitted:
            exponent = f"{'exponent ' * (not alike)}{curve.record['exponent']:z.2f}"
            alike.setdefault(kind(curve), []).append(
                f"{selection.name(curve.first, others)} ({exponent})"
            )
        parts = [f"{words} for {listing(names)}" for words, names in alike.items()]
        return f"{start} {'; '.join(parts)}{end}"
    kinds = Counter(curve.record["model"] for curve in fitted).most_common()
    exponents = [curve.record["exponent"] for curve in fitted]
    parts = [f"{model} on {count:,}" for model, count in kinds]
    span = f"exponents from {min(exponents):z.2f} to {max(exponents):z.2f}"
    return f"{start} {listing(parts)} of {len(fitted):,} curves, with {span}{end}"


def _notes(
    selection: Selection, along: str, curves: Sequence[GrowthCurve], usable: NDArray[np.bool_]
) -> list[str]:
    notes = floor_notes(selection) + loss_notes(
        selection, "Their levels are left out, so the cost may grow faster than shown."
    )
    if count := np.count_nonzero(selection.whole & ~usable):
        notes.append(
            f"Left out: {counted(int(count), 'point')} with a size or mean too small for a log."
        )
    if any(curve.record.get("alike") for curve in curves):
        notes.append(f"To tell the models apart, double {along} further or run more trials.")
    if any(curve.record.get("rough") for curve in curves):
        notes.append(
            f"On some curves even the closest model misses a level by over {POOR_FIT:.0%}: see "
            f"the residuals. Leave small sizes out with {option('where')}, or fit more terms "
            f"with {option('formula')}."
        )
    return notes + size_notes(selection)
