"""The growth view's answer."""

from dataclasses import replace
from typing import Any

import numpy as np

from tuiexp.analysis.answer import Answer, Column, Row, Table
from tuiexp.analysis.compute.selection import Selection, select_trials
from tuiexp.analysis.compute.separate_runs import reused_time_notes
from tuiexp.analysis.formatting import tables
from tuiexp.analysis.formatting.notes import floor_notes, loss_notes, size_notes
from tuiexp.analysis.formatting.values import half_width
from tuiexp.analysis.request import Request
from tuiexp.analysis.views.growth.curves import Curve, Curves, fit_curves, size_candidates
from tuiexp.analysis.views.growth.formula import fitted_formula
from tuiexp.analysis.views.growth.plots import growth_plots
from tuiexp.analysis.views.growth.prediction import TOO_WIDE, asked_size
from tuiexp.analysis.views.growth.sentence import (
    exponent_text,
    formula_text,
    growth_sentence,
    prediction_sentence,
)
from tuiexp.options import option
from tuiexp.stats.growth import FIT_LEVEL
from tuiexp.store.trials import Trials
from tuiexp.text import MISSING, counted, interval, listing, number

_FIELDS = (
    *("model", "exponent", "ci_low", "ci_high", "levels", "cv_error", "alike"),
    *("last_exponent", "formula"),
)
_RANKED, _HIDDEN = 3, f"{tables.HIDDEN}law is hidden"


def answer(trials: Trials, request: Request) -> Answer:
    """The laws that fit each curve or, given a formula, its coefficients."""
    selection = select_trials(trials, request)
    selection.require_values()
    formula = (request.text("formula") or "").strip()
    size = asked_size(selection)
    if not (formula or size) and selection.indicator.name == selection.design.indicators[0]:
        formula = selection.design.outputs.formula or ""
    if formula and formula.lower() != "none":
        selection.refuse("predict", "only growth laws are tested for prediction")
        return fitted_formula(selection, formula)
    selection.refuse("factor", "without a formula each curve is fitted by itself")
    curves = fit_curves(selection)
    sentence = growth_sentence(selection, curves)
    method = (
        f"Laws are fitted to relative errors, and tested for lack of fit at level {FIT_LEVEL:g}. "
        "The slope is that of log "
        f"mean against log {curves.along}, and its {selection.confidence} interval is widened "
        "where the line bends. Any asymptotic claim from finite data is a heuristic"
    )
    if size:
        sentence = prediction_sentence(selection, curves, size)
        method += (
            ". To predict, a law must first predict the largest third of the sizes from the rest. "
            "The interval spans those of all the laws that do"
        )
    more_tables = _ranking(selection, curves), _doubling(selection, curves)
    return Answer(
        sentence,
        method,
        _laws(selection, curves, size),
        growth_plots(selection, curves, size),
        tuple(_notes(selection, curves, size)),
        more_tables,
    )


def _laws(selection: Selection, curves: Curves, size: float | None) -> Table:
    def slope_interval(row: Row) -> str:
        if row["ci_low"] is None or not row["ci_high"] - row["ci_low"] > 1e-9:
            return MISSING
        return interval(row["ci_low"], row["ci_high"])

    def law(row: Row) -> str:
        if row["exponent"] is None:
            return "too few levels"
        return row["model"] or ("hidden" if row[_HIDDEN] else "none fits")

    def prediction(row: Row) -> str:
        error = half_width(row, "prediction_low", "prediction_high")
        return "withheld" if row["withheld"] else selection.indicator.show(row["prediction"], error)

    columns: tuple[Column, ...] = (
        Column("law", law, numeric=False),
        Column("also fits", lambda row: row["alike"] or MISSING, numeric=False),
        tables.words("fitted curve", "formula", 2),
        Column(
            "log-log slope",
            lambda row: exponent_text(row["exponent"], row["ci_low"], row["ci_high"]),
        ),
        Column(f"{selection.confidence} CI", slope_interval, spare=1),
        tables.decimals("last doubling", "last_exponent", 3),
        tables.decimals("leave-one-out error", "cv_error", 4, ".1%"),
    )
    fields = tables.from_records([_record(curve, curves.along) for curve in curves.each], _FIELDS)
    if size:
        found, unit = [curve.prediction for curve in curves.each], selection.indicator.unit
        fields |= {
            "prediction": [one.value for one in found],
            "prediction_low": [one.low for one in found],
            "prediction_high": [one.high for one in found],
            "withheld": [one.withheld for one in found],
        }
        predicted = Column(f"at {number(size)}", prediction)
        ends = tables.intervals(f"{selection.confidence} interval", unit, stem="prediction")
        columns = (
            columns[0],
            predicted,
            ends,
            *(replace(c, spare=c.spare + 1) for c in columns[1:]),
        )
    firsts = [curve.first for curve in curves.each]
    fields[_HIDDEN] = [curve.hidden for curve in curves.each]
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
        "alike": ", ".join(found.name for found in laws[1:]),
        "last_exponent": curve.last_exponent,
    }
    if laws:
        best = laws[0]
        record.update(model=best.name, cv_error=best.cv_error, formula=formula_text(best, along))
    return record


def _ranking(selection: Selection, curves: Curves) -> Table:
    entries = [
        (curve.first, rank, found.name, found.cv_error, found.fits)
        for curve in curves.each
        for rank, found in enumerate(curve.ranking[:_RANKED], 1)
    ]
    points, *values = zip(*entries, strict=True) if entries else [()] * 5
    fields = dict(zip(("rank", "model", "cv_error", "fits"), values, strict=True))
    columns = (
        tables.numbers("rank", "rank"),
        tables.words("law", "model"),
        tables.decimals("leave-one-out error", "cv_error", form=",.1%"),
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


def _notes(selection: Selection, curves: Curves, size: float | None) -> list[str]:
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
    if any(curve.prediction.withheld == TOO_WIDE for curve in curves.fitted):
        notes.append(
            "For a prediction, run a larger size or more trials, or ask for a nearer size."
        )
    if any(curve.hidden for curve in curves.fitted):
        notes.append(
            "A fixed cost, such as a program's start-up, hides any growth. Run larger sizes, until "
            "the largest costs several times as much as the smallest."
        )
    if (
        size
        and any(not curve.prediction.withheld for curve in curves.each)
        and selection.indicator.timed
    ):
        notes.append(
            "A prediction can't foresee that a cache or the memory fills at a larger size."
        )
    if not selection.request.along and (rest := set(size_candidates(selection)) - {curves.along}):
        notes.append(
            f"{curves.along} is taken as the size. For {listing(sorted(rest))}, use "
            f"{option('along', min(rest))}."
        )
    if unfitted := [curve for curve in curves.fitted if not (curve.laws or curve.hidden)]:
        closest = ""
        if len(curves.each) == 1 and unfitted[0].ranking:
            best = unfitted[0].ranking[0]
            closest = f"The closest law is {best.name}, which is off by {best.cv_error:.1%}. "
        notes.append(
            f"{closest}Where no law fits, the residuals show why: a step, as when a cache fills, "
            f"or more terms. Choose a range of sizes with {option('where')}, or write the terms "
            f"with {option('formula')}."
        )
    if (selection.means.count[curves.usable] < 2).all():
        notes.append("With one trial at each size, noise can only be guessed. Run more trials.")
    return notes + reused_time_notes(selection) + size_notes(selection)
