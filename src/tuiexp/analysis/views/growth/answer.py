"""The growth view's answer."""

from typing import Any

import numpy as np

from tuiexp.analysis.answer import Answer, Column, Row, Table
from tuiexp.analysis.compute.selection import Selection, select_trials
from tuiexp.analysis.compute.sittings import sitting_notes
from tuiexp.analysis.formatting import tables
from tuiexp.analysis.formatting.notes import floor_notes, loss_notes, size_notes
from tuiexp.analysis.request import Request
from tuiexp.analysis.views.growth.curves import Curve, Curves, fit_curves
from tuiexp.analysis.views.growth.formula import fitted_formula
from tuiexp.analysis.views.growth.plots import growth_plots
from tuiexp.analysis.views.growth.sentence import exponent_text, formula_text, growth_sentence
from tuiexp.options import option
from tuiexp.stats.growth import FIT_LEVEL
from tuiexp.store.trials import Trials
from tuiexp.text import MISSING, counted, interval

_FIELDS = (
    *("model", "exponent", "ci_low", "ci_high", "levels", "cv_error", "alike"),
    *("last_exponent", "formula"),
)
_RANKED = 3


def answer(trials: Trials, request: Request) -> Answer:
    """The laws that fit each curve or, given a formula, its coefficients."""
    selection = select_trials(trials, request)
    selection.require_values()
    formula = (request.text("formula") or "").strip()
    if not formula and selection.indicator.name == selection.design.indicators[0]:
        formula = selection.design.outputs.formula or ""
    if formula and formula.lower() != "none":
        return fitted_formula(selection, formula)
    selection.refuse("factor", "without a formula each curve is fitted by itself")
    curves = fit_curves(selection)
    return Answer(
        growth_sentence(selection, curves),
        f"Laws are fitted to relative errors, and tested for lack of fit at level {FIT_LEVEL:g}. "
        "The prediction error is for a size that was left out of the fit. The slope is that of log "
        f"mean against log {curves.along}, and its {selection.confidence} interval is widened "
        "where the line bends. Any asymptotic claim from finite data is a heuristic",
        _laws(selection, curves),
        growth_plots(selection, curves),
        tuple(_notes(selection, curves)),
        (_ranking(selection, curves), _doubling(selection, curves)),
    )


def _laws(selection: Selection, curves: Curves) -> Table:
    def slope_interval(row: Row) -> str:
        if row["ci_low"] is None or not row["ci_high"] - row["ci_low"] > 1e-9:
            return MISSING
        return interval(row["ci_low"], row["ci_high"])

    def law(row: Row) -> str:
        return row["model"] or ("too few levels" if row["exponent"] is None else "none fits")

    columns = (
        Column("law", law, numeric=False),
        Column("also fits", lambda row: row["alike"] or MISSING, numeric=False),
        tables.words("fitted curve", "formula", 2),
        Column(
            "log-log slope",
            lambda row: exponent_text(row["exponent"], row["ci_low"], row["ci_high"]),
        ),
        Column(f"{selection.confidence} CI", slope_interval, spare=1),
        tables.decimals("last doubling", "last_exponent", 3),
        tables.decimals("prediction error", "cv_error", 4, ".1%"),
    )
    fields = tables.from_records([_record(curve, curves.along) for curve in curves.each], _FIELDS)
    firsts = [curve.first for curve in curves.each]
    return tables.table_by_levels(
        selection, firsts, selection.others(curves.along), fields, columns
    )


def _record(curve: Curve, along: str) -> dict[str, Any]:
    laws = curve.laws
    record: dict[str, Any] = {
        "exponent": curve.exponent,
        "ci_low": curve.low,
        "ci_high": curve.high,
        "levels": len(curve.points),
        "alike": ", ".join(found.model.law for found in laws[1:]),
        "last_exponent": curve.last_exponent,
    }
    if laws:
        best = laws[0]
        record.update(
            model=best.model.law, cv_error=best.cv_error, formula=formula_text(best, along)
        )
    return record


def _ranking(selection: Selection, curves: Curves) -> Table:
    entries = [
        (curve.first, rank, found.model.law, found.cv_error, found.fits)
        for curve in curves.each
        for rank, found in enumerate(curve.ranking[:_RANKED], 1)
    ]
    points, *values = zip(*entries, strict=True)
    fields = dict(zip(("rank", "model", "cv_error", "fits"), values, strict=True))
    columns = (
        tables.numbers("rank", "rank"),
        tables.words("law", "model"),
        tables.decimals("prediction error", "cv_error", form=",.1%"),
        Column("fits", lambda row: "yes" if row["fits"] else "no", numeric=False),
    )
    others = selection.others(curves.along)
    return tables.table_by_levels(selection, points, others, fields, columns, "The closest laws")


def _doubling(selection: Selection, curves: Curves) -> Table:
    points = np.concatenate([curve.points for curve in curves.each])
    before = np.concatenate([np.roll(curve.points, 1) for curve in curves.each])
    along = curves.along
    x, mean, unit = curves.sizes, selection.means.mean, selection.indicator.unit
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


def _notes(selection: Selection, curves: Curves) -> list[str]:
    notes = floor_notes(selection) + loss_notes(
        selection, "Their levels are left out, so the cost may grow faster than shown."
    )
    sized = ~np.isnan(curves.sizes)
    if count := int(np.count_nonzero(~sized)):
        notes.append(f"Left out: {counted(count, 'point')} where {curves.along} is not a number.")
    if count := int(np.count_nonzero(selection.estimates.complete & sized & ~curves.usable)):
        notes.append(
            f"Left out: {counted(count, 'point')} with a size or mean too small for a log."
        )
    if any(len(curve.laws) > 1 for curve in curves.fitted):
        notes.append(f"To tell the laws apart, double {curves.along} further or run more trials.")
    if unfitted := [curve for curve in curves.fitted if not curve.laws]:
        closest = ""
        if len(curves.each) == 1:
            best = unfitted[0].ranking[0]
            closest = f"The closest law is {best.model.law}, which is off by {best.cv_error:.1%}. "
        notes.append(
            f"{closest}Where no law fits, the residuals show why: a step, as when a cache fills, "
            f"or more terms. Choose a range of sizes with {option('where')}, or write the terms "
            f"with {option('formula')}."
        )
    if (selection.means.count[curves.usable] < 2).all():
        notes.append("With one trial at each size, noise can only be guessed. Run more trials.")
    return notes + sitting_notes(selection) + size_notes(selection)
