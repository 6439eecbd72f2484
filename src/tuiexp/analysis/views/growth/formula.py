"""The coefficients of a user's own formula, for the growth view."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from tuiexp.analysis.answer import Answer, Axis, Column, Plot, Series
from tuiexp.analysis.compute.derived import FUNCTIONS, column, evaluate
from tuiexp.analysis.compute.samples import Samples
from tuiexp.analysis.compute.selection import Selection
from tuiexp.analysis.formatting import tables
from tuiexp.analysis.formatting.notes import loss_notes, size_notes
from tuiexp.analysis.formatting.plots import MAX_SERIES, series_remark, spread_over, value_axis
from tuiexp.analysis.views.growth.plots import PlottedCurve, curve_labels, fit_plot
from tuiexp.design.expression import Expression
from tuiexp.design.formula import read_formula
from tuiexp.errors import input_error, match_name
from tuiexp.options import option
from tuiexp.stats.estimate import Floats
from tuiexp.stats.groups import Indexes
from tuiexp.stats.regression import Fit, FitError, least_squares
from tuiexp.text import interval, listing, quantity

MAX_FITS = 1000
_WHERE = option("formula")


@dataclass(frozen=True)
class _Data:
    """The values to fit, with each one's design point, independent unit and formula inputs."""

    y: Floats
    point: Indexes
    units: Indexes
    inputs: Mapping[str, Any]


def fitted_formula(selection: Selection, text: str) -> Answer:
    """Fit the formula to each curve or, if it names measured values, to all the trials."""
    term, unknowns = read_formula(text, _WHERE, selection.design, FUNCTIONS)
    measured = term.names & {*selection.trials.indicators, *selection.design.noise}
    if not match_name(selection.request.along or "", term.names & {*selection.varied}):
        selection.refuse("along", "the formula names no such factor")
    # Counts carry a cost model from one point to another; sizes alone describe one curve.
    unnamed = [] if measured or selection.design.points.latin else selection.others(*term.names)
    apart = selection.pool() or unnamed
    pools = Samples(selection, apart)
    if (count := len(pools.first)) > MAX_FITS:
        what = f"this asks for {count:,} separate fits, and the limit is {MAX_FITS:,}"
        raise input_error(
            _WHERE, what, f"Name more factors in it, or choose points with {option('where')}."
        )
    data = _data(selection, term.names - set(unknowns), per_trial=bool(measured))
    owner = pools.owner[data.point]
    ends = np.cumsum(np.bincount(owner, minlength=count))
    fits, failures = {}, []
    for first, rows in zip(
        pools.first, np.split(np.argsort(owner, kind="stable"), ends), strict=False
    ):
        try:
            fits[first] = _fit(selection, term, unknowns, data, rows), data.y[rows]
        except FitError as error:
            place = selection.name(first, apart)
            failures.append(
                f"for {place}, the formula {error}" if place else f"the formula {error}"
            )
    if not fits:
        remedy = selection.remedies() or "Use fewer terms, or run more levels of what it names."
        raise input_error(_WHERE, failures[0], remedy)
    notes = loss_notes(selection, "Their points are left out of the fit.")
    if failures:
        notes.append(f"Not fitted: {listing(failures, 2)}.")
    found = _answer(selection, text, unknowns, apart, fits, notes + size_notes(selection))
    if measured:
        return found
    curves = _curve_plots(selection, term, unknowns, data, np.array(pools.first)[pools.owner], fits)
    return replace(found, plots=(*curves, *found.plots))


def _data(selection: Selection, names: set[str], *, per_trial: bool) -> _Data:
    trials = selection.trials
    inputs = {name: column(trials, name) for name in names}
    if per_trial:
        selection.require_unweighted("a fit to single trials")
        y, point = selection.values.values, trials.rows.point.astype(np.intp)
        rounds = (trials.rows.trial - 1) // selection.design.variance.block
    else:
        groups, rounds = selection.observed.groups, selection.observed.rounds
        y, point = groups.values, np.repeat(np.arange(len(groups)), groups.sizes)
        inputs = {name: values[trials.starts[point]] for name, values in inputs.items()}
    kept = selection.estimates.complete[point] & ~np.isnan(y)
    for values in inputs.values():
        kept &= values == values
    units = rounds + selection.streams[point] * (rounds.max(initial=0) + 1)
    return _Data(y[kept], point[kept], units[kept], {n: v[kept] for n, v in inputs.items()})


def _fit(
    selection: Selection, term: Expression, unknowns: Sequence[str], data: _Data, rows: Indexes
) -> Fit:
    inputs, y = {name: values[rows] for name, values in data.inputs.items()}, data.y[rows]

    def model(coefficients: Floats, chosen: slice) -> Floats:
        values = {name: each[chosen] for name, each in inputs.items()}
        values |= dict(zip(unknowns, coefficients, strict=True))
        return evaluate(term, values, len(y[chosen]), _WHERE)

    return least_squares(model, len(unknowns), y, data.units[rows], selection.alpha)


def _answer(
    selection: Selection,
    text: str,
    unknowns: Sequence[str],
    apart: Sequence[str],
    fits: Mapping[int, tuple[Fit, Floats]],
    notes: Sequence[str],
) -> Answer:
    each = [fit for fit, _ in fits.values()]
    value, error, half = (
        np.concatenate([getattr(fit, name) for fit in each])
        for name in ("coefficients", "errors", "half_widths")
    )
    fields = {
        "coefficient": list(unknowns) * len(each),
        "estimate": value,
        "ci_low": value - half,
        "ci_high": value + half,
        "standard_error": error,
        "residual_sd": np.repeat([fit.residual_sd for fit in each], len(unknowns)),
        "r_squared": np.repeat([fit.r_squared for fit in each], len(unknowns)),
    }
    # Only a coefficient that multiplies counts and sizes is in the indicator's own unit.
    unit = selection.indicator.unit if all(fit.linear for fit in each) else ""
    half = np.where(half > 1e-9 * np.abs(value), half, 0)
    columns = (
        tables.words("coefficient", "coefficient"),
        tables.estimates("estimate", "estimate", unit),
        Column(
            f"{selection.confidence} CI", lambda row: interval(row["ci_low"], row["ci_high"], unit)
        ),
        tables.numbers("residual sd", "residual_sd", 2, selection.indicator.unit),
        tables.decimals("R^2", "r_squared", 1, "z.4f"),
    )
    shown = [
        f"{n} = {quantity(v, unit, h)}" for n, v, h in zip(unknowns, value, half, strict=False)
    ]
    shares = [max(fit.r_squared, 0) for fit in each if np.isfinite(fit.r_squared)]
    explained = " to ".join(dict.fromkeys(f"{f(shares):z.1%}" for f in (min, max) if shares))
    sentence = f"{selection.indicator.name} = {text} fits best with {listing(shown, 6)}"
    if place := selection.name(next(iter(fits)), apart):
        sentence += f" for {place}, one of {len(fits):,} fits" if len(fits) > 1 else f" for {place}"
    sentence += f"; it explains {explained} of the variance." if shares else "."
    points = np.repeat(list(fits), len(unknowns))
    return Answer(
        sentence,
        f"Least squares; each {selection.confidence} interval is the wider of the classical one "
        f"and the jackknife's over {'rounds' if selection.paired else 'trials'}",
        tables.table_by_levels(selection, points, apart, fields, columns),
        _residual_plots(selection, apart, fits),
        tuple(notes),
    )


def _curve_plots(
    selection: Selection,
    term: Expression,
    unknowns: Sequence[str],
    data: _Data,
    fit_of: Indexes,
    fits: Mapping[int, tuple[Fit, Floats]],
) -> list[Plot]:
    """The fitted curves along the richest numeric factor that the formula names, if any.

    `fit_of` gives each design point's key in `fits`.
    """
    named = [selection.design.factor(name) for name in selection.varied if name in term.names]
    if not (numeric := [factor for factor in named if factor.numeric]):
        return []
    along = max(numeric, key=lambda f: (f.name == selection.request.along, len(f.levels))).name
    sizes, others = selection.numbers(along), selection.others(along)
    row_of = np.full(len(sizes), -1)
    row_of[data.point] = np.arange(len(data.point))

    def predict(point: int, x: Floats) -> Floats:
        values = {name: each[np.full(len(x), row_of[point])] for name, each in data.inputs.items()}
        values |= dict(zip(unknowns, fits[fit_of[point]][0].coefficients, strict=True))
        return evaluate(term, {**values, along: x}, len(x), _WHERE)

    curves = []
    for cell in selection.cells(others):
        points = np.array([point for point in cell if row_of[point] >= 0], np.intp)
        if len(points) > 1 and len({*fit_of[points]}) == 1 and fit_of[points[0]] in fits:
            points = points[np.argsort(sizes[points])][spread_over(len(points))]
            curves.append(PlottedCurve("", points, sizes[points], partial(predict, points[0])))
    y_axis = value_axis(selection, selection.means.mean)
    labels, remark = curve_labels(selection, [curve.points[0] for curve in curves], along)
    curves = [curves[at]._replace(name=name, panel=panel) for at, (name, panel) in labels.items()]
    return [fit_plot(selection, along, curves, y_axis, remark)] if curves else []


def _residual_plots(
    selection: Selection, apart: Sequence[str], fits: Mapping[int, tuple[Fit, Floats]]
) -> tuple[Plot, ...]:
    name, unit = selection.indicator.name, selection.indicator.unit
    residuals, observed, predictions = [], [], []
    for point, (fit, y) in list(fits.items())[:MAX_SERIES]:
        rows, label = spread_over(len(y)), selection.name(point, apart)
        predicted = (y - fit.residuals)[rows].tolist()
        residuals.append(Series(label, predicted, fit.residuals[rows].tolist(), style="points"))
        observed.append(Series(label, predicted, y[rows].tolist(), style="points"))
        predictions += predicted
    ends = [min(predictions), max(predictions)]
    remark = series_remark(len(fits))
    log = bool(0 < 200 * ends[0] < ends[1])
    x, equal = Axis("predicted", unit, log), Series("", ends, ends, style="curve")
    return (
        Plot(
            f"{name}: residuals{remark}",
            x,
            Axis("residual", unit),
            tuple(residuals),
            y_rules=(0.0,),
        ),
        Plot(
            f"{name} against its prediction{remark}", x, Axis(name, unit, log), (equal, *observed)
        ),
    )
