"""The variance view's answer."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tuiexp import special
from tuiexp.analysis.answer import Answer, Axis, Column, Plot, Row, Series, Table
from tuiexp.analysis.compute.selection import Selection, select_trials
from tuiexp.analysis.formatting import tables
from tuiexp.analysis.formatting.notes import loss_notes
from tuiexp.analysis.formatting.plots import point_plot, series_names
from tuiexp.analysis.request import Request
from tuiexp.analysis.views.variance.gains import PAIRING, Gain, gains, plain_variance
from tuiexp.comparison.wording import versus
from tuiexp.errors import input_error
from tuiexp.store.trials import Trials
from tuiexp.text import MISSING, counted, listing, number

HELPS, HURTS, UNCLEAR = "helps", "hurts", "unclear"
_ROUNDING = 1e-20


def answer(trials: Trials, request: Request) -> Answer:
    selection = select_trials(trials, request)
    selection.require_values()
    found = gains(selection)
    in_use, found = bool(found), found or [plain_variance(selection)]
    if not any((gain.without > 0).any() for gain in found):
        if selection.means.df.max() < 1:
            raise input_error(
                "", "one trial has no variance", "Run 25 or more trials of each point."
            )
        what = f"{selection.indicator.name} never varies, so there is no variance to reduce"
        raise input_error("", what, "One trial of each point is enough.")
    parts = [_fields(selection, gain) for gain in found]
    return Answer(
        _sentence(selection, found, parts) if in_use else _unreduced(selection),
        "The variance per trial of each mean or, for pairing, of each difference. What it would be "
        "without a technique is estimated from the same trials. Savings are in trials per point",
        _table(selection, found, parts),
        (_plot(selection, found, parts, in_use=in_use),),
        tuple(_notes(selection, found, parts, in_use=in_use)),
    )


def _fields(selection: Selection, gain: Gain) -> dict[str, Any]:
    count = len(gain.points)
    ratio = gain.without / np.where(gain.kept <= _ROUNDING * gain.without, 0, gain.kept)
    clear = np.abs(np.log(ratio)) > -special.ndtri(selection.alpha / count / 2) * gain.error
    what = selection.names(gain.points)
    if gain.pairs:
        cells = selection.names(gain.points, selection.others(*gain.rival_factors))
        sides = zip(gain.pairs, cells, strict=True)
        what = [", ".join(filter(None, (versus(*pair), cell))) for pair, cell in sides]
    return {
        "technique": np.full(count, gain.technique, object),
        "indicator": np.full(count, gain.indicator, object),
        "estimate_of": np.array(what, object),
        "variance_without": gain.without,
        "variance_with": gain.kept,
        "gain": ratio,
        "trials": gain.trials.astype(int),
        "trials_saved": np.rint(gain.trials * (ratio - 1)),
        "verdict": np.where(clear, np.where(ratio > 1, HELPS, HURTS), UNCLEAR),
    }


def _title(gain: Gain, found: Sequence[Gain]) -> str:
    repeated = sum(other.technique == gain.technique for other in found) > 1
    return f"{gain.technique} ({gain.indicator})" if repeated else gain.technique


def _fold(gain: float) -> str:
    return f"{gain:,.0f}" if gain >= 20 else f"{gain:.{2 if gain < 2 else 1}f}"


def _table(
    selection: Selection, found: Sequence[Gain], parts: Sequence[Mapping[str, Any]]
) -> Table:
    fields = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    titles = {(gain.technique, gain.indicator): _title(gain, found) for gain in found}

    def gain(row: Row) -> str:
        if row["gain"] is None:
            return "all" if row["verdict"] == HELPS else MISSING
        return f"{_fold(row['gain'])}x{' hurts' if row['verdict'] == HURTS else ''}"

    def place(row: Row) -> str:
        return str(row["estimate_of"]).removeprefix(only)

    pairs = {pair for one in found for pair in one.pairs}
    only, varied = f"{versus(*min(pairs))}, " if len(pairs) == 1 else "", bool(selection.varied)
    columns = (
        Column("technique", lambda r: titles[r["technique"], r["indicator"]], numeric=False),
        *(
            [Column("estimate of", lambda row: row["estimate_of"], False, brief=place)]
            if varied
            else []
        ),
        tables.numbers("without", "variance_without"),
        tables.numbers("with", "variance_with"),
        Column("gain", gain),
        tables.numbers("trials saved", "trials_saved"),
    )
    points = np.concatenate([one.points for one in found])
    levels = tables.table_by_levels(selection, points, selection.others(), fields, ())
    return Table(levels.fields, levels.rows, columns)


def _plot(
    selection: Selection, found: Sequence[Gain], parts: Sequence[Mapping[str, Any]], *, in_use: bool
) -> Plot:
    key = "gain" if in_use else "variance_with"
    values = np.concatenate(
        [np.where(gain.detail, np.nan, part[key]) for gain, part in zip(found, parts, strict=True)]
    )
    title = "The factor by which the variance falls" if in_use else "Variance per trial"
    axis = Axis("gain" if in_use else "variance", log=True)
    along = selection.along(selection.rivals())
    if along is None and in_use:
        names = tuple(_title(gain, found) for gain in found)
        places = np.repeat(np.arange(len(found)), [len(gain.points) for gain in found])[:1000]
        dots = Series("", places.tolist(), values[:1000].tolist(), style="points")
        return Plot(title, Axis("technique", categories=names), axis, (dots,), y_rules=(1.0,))
    along, labels = along or selection.along(), []
    for gain in found:
        cells = series_names(selection, gain.points, along, *gain.rival_factors)
        if len(set(gain.pairs)) > 1:
            sides = zip(gain.pairs, cells, strict=True)
            cells = [", ".join(filter(None, (versus(*pair), cell))) for pair, cell in sides]
        own = _title(gain, found) if in_use and (len(found) > 1 or not any(cells)) else ""
        labels += [", ".join(filter(None, (own, cell))) for cell in cells]
    points = np.concatenate([gain.points for gain in found])
    return point_plot(
        selection, title, along, axis, points, labels, [values], (1.0,) if in_use else ()
    )


def _sentence(
    selection: Selection, found: Sequence[Gain], parts: Sequence[Mapping[str, Any]]
) -> str:
    """At the last design point that varies, which is usually the largest size."""
    rivals = [name for gain in found for name in gain.rival_factors]
    shared = selection.others(*rivals) if rivals else None
    phrases, places = list[str](), set()
    for gain, part in zip(found, parts, strict=True):
        if gain.detail or not len(known := np.flatnonzero(~np.isnan(part["gain"]))):
            continue
        places.add(selection.name(gain.points[known[-1]], shared))
        subject = f"the variance of {gain.indicator}"
        if pairs := gain.pairs:
            gap = versus(*pairs[known[-1]]) if len(set(pairs)) > 1 else "the difference"
            subject = f"the variance of {gap} in {gain.indicator}"
        change = _change(part["gain"][known[-1]], part["verdict"][known[-1]])
        phrases.append(f"with {gain.technique}, {'it' if phrases else subject} {change}")
    if not phrases:
        return "Undecided: there are too few trials to measure a gain."
    text, place = "; ".join(phrases), places.pop() if len(places) == 1 else ""
    return f"At {place}, {text}." if place else f"W{text[1:]}."


def _change(ratio: float, verdict: str) -> str:
    if verdict == UNCLEAR:
        return "is not clearly changed"
    if verdict == HURTS:
        return f"rises{f' {_fold(1 / ratio)}-fold' if ratio else ''}, so that hurts"
    if ratio < 2:
        return f"falls by {1 - 1 / ratio:.0%}"
    return f"falls {_fold(ratio)}-fold" if np.isfinite(ratio) else "falls to zero"


def _unreduced(selection: Selection) -> str:
    variance = selection.means.variance
    ends = dict.fromkeys(number(end(variance)) for end in (np.nanmin, np.nanmax))
    text = f"the variance of {selection.indicator.name} is {' to '.join(ends)} per trial"
    return f"No variance reduction is in use: {text}."


def _notes(
    selection: Selection, found: Sequence[Gain], parts: Sequence[Mapping[str, Any]], *, in_use: bool
) -> list[str]:
    notes = loss_notes(
        selection, "Variances rest on the other trials, and on timeouts at their limit."
    )
    for gain, part in zip(found, parts, strict=True):
        if len(hurt := np.flatnonzero(part["verdict"] == HURTS)):
            worst = part["estimate_of"][hurt[part["gain"][hurt].argmin()]]
            place = f" in {len(hurt):,} of {counted(len(gain.points), 'row')}, most for {worst}"
            cause = "The rivals' trials are negatively correlated. Set paired = false."
            remedy = cause if gain.technique == PAIRING else "Run without it."
            notes.append(f"Harm from {_title(gain, found)}{place if worst else ''}. {remedy}")
    if in_use:
        notes.append(
            "A reduced variance is that of the estimate, and not the program's natural variance. "
            "Do not quote it as how much single runs vary."
        )
    ideas = []
    if not selection.paired and selection.rivals() is not None:
        ideas.append("pairing (paired = true)")
    if (sharper := selection.indicator.sharper) and sharper not in selection.trials.indicators:
        ideas.append(f"{sharper}, which has the same mean")
    if selection.design.noise and not selection.design.variance.in_use:
        ideas.append("a [variance] technique on the noise parameters")
    if ideas:
        notes.append(f"To lower the variance, try {listing(ideas)}.")
    return notes
