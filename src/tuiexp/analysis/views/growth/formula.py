"""The coefficients of a user's own formula, for the growth view."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tuiexp.analysis.answer import Answer, Axis, Column, Plot, Series
from tuiexp.analysis.compute.derived import FUNCTIONS, column, evaluate
from tuiexp.analysis.compute.samples import Pools
from tuiexp.analysis.compute.selection import Study
from tuiexp.analysis.formatting import tables
from tuiexp.analysis.formatting.notes import listing, loss_notes, size_notes
from tuiexp.analysis.formatting.plots import MAX_SERIES, spread_over
from tuiexp.design.expression import Expression
from tuiexp.design.formula import read_formula
from tuiexp.errors import refusal
from tuiexp.stats.estimate import Floats
from tuiexp.stats.groups import Indexes
from tuiexp.stats.regression import Fit, Unfittable, least_squares
from tuiexp.text import interval, quantity

MAX_FITS = 1000
_WHERE = "--formula"


@dataclass(frozen=True)
class _Data:
    y: Floats
    point: Indexes
    units: Indexes
    inputs: Mapping[str, Any]


def fitted_formula(study: Study, text: str) -> Answer:
    term, unknowns = read_formula(text, _WHERE, study.design, FUNCTIONS)
    measured = term.names & {*study.trials.indicators, *study.design.noise}
    # Counts carry a cost model from one point to another; sizes alone describe one curve.
    unnamed = [] if measured or study.design.points.latin else study.others(*term.names)
    apart = study.pool() or unnamed
    pools = Pools(study, apart)
    if (count := len(pools.first)) > MAX_FITS:
        what = f"this asks for {count:,} separate fits, and the limit is {MAX_FITS:,}"
        raise refusal(_WHERE, what, "Name more factors in it, or choose points with --where.")
    data = _data(study, term.names - set(unknowns), per_trial=bool(measured))
    owner = pools.owner[data.point]
    ends = np.cumsum(np.bincount(owner, minlength=count))
    fits, failures = {}, []
    for first, rows in zip(
        pools.first, np.split(np.argsort(owner, kind="stable"), ends), strict=False
    ):
        try:
            fits[first] = _fit(study, term, unknowns, data, rows), data.y[rows]
        except Unfittable as error:
            place = study.name(first, apart)
            failures.append(f"{f'for {place}, ' * bool(place)}the formula {error}")
    if not fits:
        remedy = study.mending() or "Use fewer terms, or run more levels of what it names."
        raise refusal(_WHERE, failures[0], remedy)
    notes = loss_notes(study, "Their points are left out of the fit.")
    notes += [f"Not fitted: {listing(failures, 2)}."] * bool(failures)
    return _answer(study, text, unknowns, apart, fits, notes + size_notes(study))


def _data(study: Study, names: set[str], *, per_trial: bool) -> _Data:
    trials = study.trials
    inputs = {name: column(trials, name) for name in names}
    if per_trial:
        study.require_unweighted("a fit to single trials")
        y, point = study.values.values, trials.rows.point.astype(np.intp)
        rounds = (trials.rows.trial - 1) // study.design.variance.block
    else:
        groups, rounds = study.observed.groups, study.observed.rounds
        y, point = groups.values, np.repeat(np.arange(len(groups)), groups.sizes)
        inputs = {name: values[trials.starts[point]] for name, values in inputs.items()}
    kept = study.whole[point] & ~np.isnan(y)
    for values in inputs.values():
        kept &= values == values
    units = rounds + study.streams[point] * (rounds.max(initial=0) + 1)
    return _Data(y[kept], point[kept], units[kept], {n: v[kept] for n, v in inputs.items()})


def _fit(
    study: Study, term: Expression, unknowns: Sequence[str], data: _Data, rows: Indexes
) -> Fit:
    inputs, y = {name: values[rows] for name, values in data.inputs.items()}, data.y[rows]

    def model(coefficients: Floats, chosen: slice) -> Floats:
        values = {name: each[chosen] for name, each in inputs.items()}
        values |= dict(zip(unknowns, coefficients, strict=True))
        return evaluate(term, values, len(y[chosen]), _WHERE)

    return least_squares(model, len(unknowns), y, data.units[rows], study.alpha)


def _answer(
    study: Study,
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
    unit = study.indicator.unit if all(fit.linear for fit in each) else ""
    half = np.where(half > 1e-9 * np.abs(value), half, 0)
    columns = (
        tables.words("coefficient", "coefficient"),
        tables.estimates("estimate", "estimate", unit),
        Column(f"{study.confidence} CI", lambda row: interval(row["ci_low"], row["ci_high"], unit)),
        tables.numbers("residual sd", "residual_sd", 2, study.indicator.unit),
        tables.decimals("R^2", "r_squared", 1, "z.4f"),
    )
    shown = [
        f"{n} = {quantity(v, unit, h)}" for n, v, h in zip(unknowns, value, half, strict=False)
    ]
    shares = [max(fit.r_squared, 0) for fit in each if np.isfinite(fit.r_squared)]
    explained = " to ".join(dict.fromkeys(f"{f(shares):z.1%}" for f in (min, max) if shares))
    sentence = f"{study.indicator.name} = {text} fits best with {listing(shown, 6)}"
    if place := study.name(next(iter(fits)), apart):
        sentence += f" for {place}" + f", one of {len(fits):,} fits" * (len(fits) > 1)
    sentence += f"; it explains {explained} of the variance." if shares else "."
    points = np.repeat(list(fits), len(unknowns))
    return Answer(
        sentence,
        f"Least squares; each {study.confidence} interval is the wider of the classical one and "
        f"the jackknife's over {'rounds' if study.paired else 'trials'}",
        tables.table_by_levels(study, points, apart, fields, columns),
        _plots(study, apart, fits),
        tuple(notes),
    )


def _plots(
    study: Study, apart: Sequence[str], fits: Mapping[int, tuple[Fit, Floats]]
) -> tuple[Plot, ...]:
    name, unit = study.indicator.name, study.indicator.unit
    residuals, observed, predictions = [], [], []
    for point, (fit, y) in list(fits.items())[:MAX_SERIES]:
        rows, label = spread_over(len(y)), study.name(point, apart)
        predicted = (y - fit.residuals)[rows].tolist()
        residuals.append(Series(label, predicted, fit.residuals[rows].tolist(), style="points"))
        observed.append(Series(label, predicted, y[rows].tolist(), style="points"))
        predictions += predicted
    ends = [min(predictions), max(predictions)]
    log = bool(0 < 200 * ends[0] < ends[1])
    x, equal = Axis("predicted", unit, log), Series("", ends, ends, style="curve")
    return (
        Plot(f"{name}: residuals", x, Axis("residual", unit), tuple(residuals), y_rules=(0.0,)),
        Plot(f"{name} against its prediction", x, Axis(name, unit, log), (equal, *observed)),
    )
