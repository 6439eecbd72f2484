"""The correlation view's answer."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tuiexp.analysis.answer import Answer, Axis, Plot, Series
from tuiexp.analysis.compute.derived import DerivedIndicator, derive
from tuiexp.analysis.compute.samples import Samples
from tuiexp.analysis.compute.selection import Selection, select_trials
from tuiexp.analysis.formatting import tables
from tuiexp.analysis.formatting.notes import loss_notes
from tuiexp.analysis.formatting.plots import (
    MAX_MARKS,
    MAX_SERIES,
    geometric,
    series_remark,
    value_axis,
)
from tuiexp.analysis.formatting.turns import turn_phrase
from tuiexp.analysis.request import Request
from tuiexp.comparison.running_stats import numeric_names
from tuiexp.design.status import OK
from tuiexp.errors import input_error, match_name
from tuiexp.options import option
from tuiexp.stats.correlation import MAX_PERMUTED, METHODS, correlations
from tuiexp.stats.groups import Groups, Indexes
from tuiexp.stats.significance import holm
from tuiexp.store.trials import Trials
from tuiexp.text import counted

MAX_PAIRS = 100_000
"""Of more trials than this, a seeded sample is ranked."""
MAX_POOLS = 200
_MOST_LEVELS, _BINS = 40, 12
"""To look for a turn, more distinct values than this are put into so many bins."""


def answer(trials: Trials, request: Request) -> Answer:
    selection = select_trials(trials, request)
    selection.require_unweighted("a correlation")
    selection.require_values()
    other, pools, rows = (
        other_value(selection),
        Samples(selection, selection.pool()),
        selection.trials.rows,
    )
    if len(pools.first) > MAX_POOLS:
        what = f"{pools.factors[0]} has over {MAX_POOLS} levels"
        raise input_error(
            option("factor"),
            what,
            f"Choose some with {option('where')}, or leave {option('factor')} out.",
        )
    x, y = other.values, selection.values.values
    usable = used = np.flatnonzero((rows.status == OK) & ~np.isnan(x) & ~np.isnan(y))
    if len(usable) > MAX_PAIRS:
        used = np.sort(np.random.default_rng(0).choice(usable, MAX_PAIRS, replace=False))
    owner = pools.owner[rows.point[used]]
    samples = [used[owner == pool] for pool in range(len(pools.first))]
    found = np.array(
        [
            correlations(x[each], y[each], _units(selection, each), selection.alpha)
            for each in samples
        ]
    )
    if np.isnan(found[:, :, 0]).all():
        names = f"{selection.indicator.name} and {other.indicator.name}"
        what = f"a correlation needs three finished trials in which both {names} vary"
        raise input_error(
            "",
            what,
            selection.remedies() or f"Run more trials, or choose with {option('against')}.",
        )
    fields = {
        "method": list(METHODS) * len(samples),
        **dict(zip(("coefficient", "ci_low", "ci_high"), found.reshape(-1, 4).T, strict=False)),
        "p": np.transpose([holm(p) for p in found[:, :, 3].T]).ravel(),
        "trials": np.repeat([len(each) for each in samples], len(METHODS)),
    }
    columns = (
        tables.words("method", "method"),
        tables.decimals("coefficient", "coefficient", form="+z.3f"),
        tables.intervals(f"{selection.confidence} CI", sign=True),
        tables.p_values("p", "p"),
        tables.numbers("trials", "trials", 1),
    )
    notes = loss_notes(selection, "They are left out, which may weaken or invent a correlation.")
    if len(used) < len(usable):
        notes.append(f"This uses {len(used):,} trials, drawn at random from {len(usable):,}.")
    points = np.repeat(pools.first, len(METHODS))
    sentence = _sentence(selection, other, pools, fields)
    turns = {
        pool: turn for pool, each in enumerate(samples) if (turn := _turn(selection, other, each))
    }
    if turns:
        told = [
            f"{f'For {pools.name(pool)}, ' * (len(samples) > 1)}{selection.indicator.name} {turn}."
            for pool, turn in list(turns.items())[:2]
        ]
        if len(turns) > len(told):
            told.append(f"It also turns at {counted(len(turns) - len(told), 'other level')}.")
        sentence = " ".join(told if len(turns) == len(samples) else [*told, sentence])
        notes.append(
            "A correlation measures a trend in one direction, so it can't describe a turn."
        )
    return Answer(
        sentence,
        _method(selection, samples),
        tables.table_by_levels(selection, points, pools.factors, fields, columns),
        (_scatter(selection, other, pools, samples),),
        (*notes, *_within_points(selection, other, pools, used)),
    )


def _turn(selection: Selection, other: DerivedIndicator, rows: Indexes) -> str:
    """How the mean turns as the other value grows, if it does."""
    if not len(rows):
        return ""
    rows = rows[np.argsort(other.values[rows], kind="stable")]
    x, y = other.values[rows], selection.values.values[rows]
    starts = np.unique(x, return_index=True)[1]
    if binned := len(starts) > _MOST_LEVELS:
        starts = np.unique(np.searchsorted(x, x[np.arange(_BINS) * len(x) // _BINS]))
    starts = np.append(starts, len(x))
    middles = x[(starts[:-1] + starts[1:]) // 2]
    means = Groups(y, starts).estimate()
    return turn_phrase(selection, other.indicator.name, middles, means, binned=binned)


def _method(selection: Selection, samples: list[Indexes]) -> str:
    text = "Spearman's and Kendall's rank correlations and Pearson's linear one; Fisher intervals"
    if selection.paired:
        text += ", widened where shared rounds demand"
    if min(map(len, samples)) <= MAX_PERMUTED:
        text += "; permutation tests of the ranks"
    if len(samples) > 1:
        text += f"; p Holm-adjusted over {len(samples):,} levels"
    return text


def other_value(selection: Selection) -> DerivedIndicator:
    """The second value: as asked, or another indicator, a noise parameter or a numeric factor."""
    design, request = selection.design, selection.request
    if against := request.text("against"):
        selection.refuse("along", f"{option('against')} names the other value")
    if text := against or request.along:
        return derive(selection.trials, text, option("against" if against else "along"))
    names = numeric_names(selection.trials.indicators)
    names += [name for name, drawn in design.noise.items() if drawn.numeric]
    sizes = [name for name in selection.varied if design.factor(name).numeric]
    names += sorted(sizes, key=lambda name: name != design.x)
    own = match_name(request.indicator or selection.indicator.name, names)
    for name in (name for name in names if name != own):
        found = derive(selection.trials, name, option("against"))
        if np.fmin.reduce(found.values) < np.fmax.reduce(found.values):
            return found
    what = f"there is no other varying number to correlate {selection.indicator.name} with"
    raise input_error(
        option("against"), what, "Measure a second indicator, or vary a numeric factor."
    )


def _units(selection: Selection, chosen: Indexes) -> Indexes:
    rows = selection.trials.rows
    rounds = (rows.trial[chosen] - 1) // selection.design.variance.block
    units: Indexes = rounds * len(selection.streams) + selection.streams[rows.point[chosen]]
    return units


def _scatter(
    selection: Selection, other: DerivedIndicator, pools: Samples, samples: list[Indexes]
) -> Plot:
    x, y, rng = other.values, selection.values.values, np.random.default_rng(0)
    drawn = [rng.permutation(each)[: 2 * MAX_MARKS] for each in samples[:MAX_SERIES]]
    series = tuple(
        Series(pools.name(pool), x[each].tolist(), y[each].tolist(), style="points")
        for pool, each in enumerate(drawn)
    )
    every = np.concatenate(drawn)
    y_axis, least = value_axis(selection, y[every]), x[every].min(initial=np.inf)
    wide = 0 < (20 if y_axis.log else 200) * least < x[every].max(initial=0)
    log = geometric(x[every]) if other.indicator.name in selection.varied else bool(wide)
    x_axis = Axis(other.indicator.name, other.indicator.unit, log)
    return Plot(
        f"{y_axis.label} against {x_axis.label}{series_remark(len(samples))}",
        x_axis,
        y_axis,
        series,
    )


def _sentence(
    selection: Selection, other: DerivedIndicator, pools: Samples, fields: Mapping[str, Any]
) -> str:
    rho, low, high, p = (
        fields[k][:: len(METHODS)] for k in ("coefficient", "ci_low", "ci_high", "p")
    )
    y, x = selection.indicator.name, other.indicator.name
    if len(rho) > 1:
        ends = (
            f"{rho[i]:+z.2f} for {pools.name(i)}" for i in (np.nanargmin(rho), np.nanargmax(rho))
        )
        shown = f"{np.count_nonzero(p < selection.alpha):,} of {counted(len(rho), 'level')}"
        return f"{y} moves with {x} at {shown}; Spearman's rho runs from {' to '.join(ends)}."
    figure = f"Spearman's rho is {rho[0]:+z.2f}"
    if high[0] - low[0] > 0.01:
        figure += f" [{low[0]:+z.2f}, {high[0]:+z.2f}]"
    significant, excludes_zero = p[0] < selection.alpha, low[0] * high[0] > 0
    if not (significant and excludes_zero):
        test = f"p {'= ' if p[0] >= 0.001 else ''}{tables.p_text(p[0])}"
        figure += f", with {test} from {counted(fields['trials'][0], 'trial')}"
        if significant or excludes_zero:
            figure += ", so the test and the approximate interval disagree"
        return f"Undecided: {y} is not shown to move with {x}; {figure}."
    strength = "closely " if abs(rho[0]) > 0.8 else "" if abs(rho[0]) > 0.3 else "faintly "
    return f"{y} {'rises' if rho[0] > 0 else 'falls'} {strength}with {x}: {figure}."


def _within_points(
    selection: Selection, other: DerivedIndicator, pools: Samples, used: Indexes
) -> list[str]:
    """A note with the correlation within points, since factors can make or hide one."""
    point = selection.trials.rows.point[used]
    starts = np.searchsorted(point, np.arange(len(selection.trials.points) + 1))
    scores = []
    for values in (other.values[used], selection.values.values[used]):
        means = Groups(values, starts).estimate()
        scores.append((values - means.mean[point]) / np.sqrt(means.variance)[point])
    x, y = np.array(scores)[:, np.isfinite(scores).all(axis=0)]
    if not pools.mixed or len(x) < 10:
        return []
    return [
        "Design points are pooled, so factors that drive both values count too. Within points, "
        f"Pearson's r is {x @ y / np.sqrt((x @ x) * (y @ y)):+z.2f}. Separate them with "
        f"{option('factor')} or {option('where')}."
    ]
