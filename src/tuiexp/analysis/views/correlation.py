"""The correlation view: whether two values move together."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tuiexp.analysis.answer import Answer, Axis, Plot, Series
from tuiexp.analysis.compute.derived import Derived, derive
from tuiexp.analysis.compute.samples import Pools
from tuiexp.analysis.compute.selection import Study, study_of
from tuiexp.analysis.formatting import tables
from tuiexp.analysis.formatting.notes import loss_notes
from tuiexp.analysis.formatting.plots import MAX_MARKS, MAX_SERIES, geometric, value_axis
from tuiexp.analysis.views import Request
from tuiexp.design.status import OK
from tuiexp.errors import match_name, refusal
from tuiexp.stats.correlation import METHODS, associations
from tuiexp.stats.groups import Groups, Indexes
from tuiexp.stats.verdicts import holm
from tuiexp.store.trials import Trials
from tuiexp.text import counted

MAX_PAIRS = 100_000
"""Of more trials than this, a seeded sample is ranked."""
MAX_POOLS = 200


def answer(trials: Trials, request: Request) -> Answer:
    study = study_of(trials, request)
    study.require_unweighted("a correlation")
    study.require_values()
    other, pools, rows = _other(study), Pools(study, study.pool()), study.trials.rows
    if len(pools.first) > MAX_POOLS:
        what = f"{pools.factors[0]} has over {MAX_POOLS} levels"
        raise refusal("--factor", what, "Choose some with --where, or leave --factor out.")
    x, y = other.values, study.values.values
    usable = used = np.flatnonzero((rows.status == OK) & ~np.isnan(x) & ~np.isnan(y))
    if len(usable) > MAX_PAIRS:
        used = np.sort(np.random.default_rng(0).choice(usable, MAX_PAIRS, replace=False))
    owner = pools.owner[rows.point[used]]
    samples = [used[owner == pool] for pool in range(len(pools.first))]
    found = np.array(
        [associations(x[each], y[each], _units(study, each), study.alpha) for each in samples]
    )
    if np.isnan(found[:, :, 0]).all():
        names = f"{study.indicator.name} and {other.indicator.name}"
        what = f"a correlation needs three finished trials in which both {names} vary"
        raise refusal("", what, study.mending() or "Run more trials, or choose with --against.")
    fields = {
        "method": list(METHODS) * len(samples),
        **dict(zip(("coefficient", "ci_low", "ci_high"), found.reshape(-1, 4).T, strict=False)),
        "p": np.transpose([holm(p) for p in found[:, :, 3].T]).ravel(),
        "trials": np.repeat([len(each) for each in samples], len(METHODS)),
    }
    columns = (
        tables.words("method", "method"),
        tables.decimals("coefficient", "coefficient", form="+z.3f"),
        tables.intervals(f"{study.confidence} CI", sign=True),
        tables.p_values("p", "p"),
        tables.numbers("trials", "trials", 1),
    )
    notes = loss_notes(study, "They are left out, which may weaken or invent a correlation.")
    if len(used) < len(usable):
        notes.append(f"This is of {len(used):,} trials drawn at random from {len(usable):,}.")
    adjusted = f"; p Holm-adjusted over {len(samples):,} levels" * (len(samples) > 1)
    points = np.repeat(pools.first, len(METHODS))
    return Answer(
        _sentence(study, other, pools, fields),
        "Spearman's and Kendall's rank correlations and Pearson's linear one; Fisher intervals"
        f"{', widened where shared rounds demand' * study.paired}{adjusted}",
        tables.table_by_levels(study, points, pools.factors, fields, columns),
        (_scatter(study, other, pools, samples),),
        (*notes, *_within_points(study, other, pools, used)),
    )


def _other(study: Study) -> Derived:
    """As asked; or else another indicator, a noise parameter, or a numeric factor."""
    design, request = study.design, study.request
    if text := request.against or request.along:
        return derive(study.trials, text, "--against" if request.against else "--along")
    names = list(study.trials.indicators)
    names += [name for name, drawn in design.noise.items() if drawn.numeric]
    sizes = [name for name in study.varied if design.factor(name).numeric]
    names += sorted(sizes, key=lambda name: name != design.x)
    own = match_name(request.indicator or names[0], names)
    for name in (name for name in names if name != own):
        found = derive(study.trials, name, "--against")
        if np.fmin.reduce(found.values) < np.fmax.reduce(found.values):
            return found
    what = f"there is no other varying number to correlate {study.indicator.name} with"
    raise refusal("--against", what, "Measure a second indicator, or vary a numeric factor.")


def _units(study: Study, chosen: Indexes) -> Indexes:
    rows = study.trials.rows
    rounds = (rows.trial[chosen] - 1) // study.design.variance.block
    units: Indexes = rounds * len(study.streams) + study.streams[rows.point[chosen]]
    return units


def _scatter(study: Study, other: Derived, pools: Pools, samples: list[Indexes]) -> Plot:
    x, y, rng = other.values, study.values.values, np.random.default_rng(0)
    drawn = [rng.permutation(each)[: 2 * MAX_MARKS] for each in samples[:MAX_SERIES]]
    series = tuple(
        Series(pools.name(pool), x[each].tolist(), y[each].tolist(), style="points")
        for pool, each in enumerate(drawn)
    )
    every = np.concatenate(drawn)
    y_axis, least = value_axis(study, y[every]), x[every].min(initial=np.inf)
    wide = 0 < (20 if y_axis.log else 200) * least < x[every].max(initial=0)
    log = bool(wide or (other.indicator.name in study.varied and geometric(x[every])))
    x_axis = Axis(other.indicator.name, other.indicator.unit, log)
    return Plot(f"{y_axis.label} against {x_axis.label}", x_axis, y_axis, series)


def _sentence(study: Study, other: Derived, pools: Pools, fields: Mapping[str, Any]) -> str:
    rho, low, high, p = (
        fields[k][:: len(METHODS)] for k in ("coefficient", "ci_low", "ci_high", "p")
    )
    y, x = study.indicator.name, other.indicator.name
    if len(rho) > 1:
        ends = (
            f"{rho[i]:+z.2f} for {pools.name(i)}" for i in (np.nanargmin(rho), np.nanargmax(rho))
        )
        shown = f"{np.count_nonzero(p < study.alpha):,} of {counted(len(rho), 'level')}"
        return f"{y} moves with {x} at {shown}; Spearman's rho runs from {' to '.join(ends)}."
    figure = f"Spearman's rho is {rho[0]:+z.2f}"
    figure += f" [{low[0]:+z.2f}, {high[0]:+z.2f}]" * bool(high[0] - low[0] > 0.01)
    if not (p[0] < study.alpha and low[0] * high[0] > 0):
        return f"Undecided: {y} is not shown to move with {x}; {figure}."
    strength = "closely " if abs(rho[0]) > 0.8 else "" if abs(rho[0]) > 0.3 else "faintly "
    return f"{y} {'rises' if rho[0] > 0 else 'falls'} {strength}with {x}: {figure}."


def _within_points(study: Study, other: Derived, pools: Pools, used: Indexes) -> list[str]:
    """Factors that drive both values can make, or hide, a correlation."""
    point = study.trials.rows.point[used]
    starts = np.searchsorted(point, np.arange(len(study.trials.points) + 1))
    scores = []
    for values in (other.values[used], study.values.values[used]):
        means = Groups(values, starts).estimate()
        scores.append((values - means.mean[point]) / np.sqrt(means.variance)[point])
    x, y = np.array(scores)[:, np.isfinite(scores).all(axis=0)]
    if not pools.mixed or len(x) < 10:
        return []
    return [
        "Design points are pooled, so factors that drive both values count too. Within points, "
        f"Pearson's r is {x @ y / np.sqrt((x @ x) * (y @ y)):+z.2f}. Part them with --factor or "
        "--where."
    ]
