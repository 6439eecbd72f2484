"""The crossover view's answer."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tuiexp.analysis.answer import Answer, Column, Row
from tuiexp.analysis.compute.comparisons import comparison_of
from tuiexp.analysis.compute.selection import Selection, select_trials
from tuiexp.analysis.formatting import tables
from tuiexp.analysis.formatting.notes import (
    MORE_TRIALS,
    loss_notes,
    sequence_note,
    too_few,
)
from tuiexp.analysis.formatting.pair_plots import pair_plots
from tuiexp.analysis.formatting.plots import (
    MAX_SERIES,
    marked,
    point_plot,
    series_names,
    value_axis,
)
from tuiexp.analysis.request import Request
from tuiexp.comparison.crossings import (
    Crossing,
    RivalCurve,
    along_curves,
    other_factors,
    rival_curves,
)
from tuiexp.comparison.engine import Comparison
from tuiexp.comparison.wording import lead_word
from tuiexp.design.strategy import strategy_of
from tuiexp.errors import input_error
from tuiexp.store.trials import Trials
from tuiexp.text import MISSING, counted, listing, number

_FIELDS = ("a", "b", "estimate", "ci_low", "ci_high", "ahead_before", "ahead_after", "finding")


def answer(trials: Trials, request: Request) -> Answer:
    selection = select_trials(trials, request)
    comparison = along_curves(comparison_of(selection))
    along = selection.size(*comparison.rivals.factors)
    selection.require_values()
    if comparison.pairs.difference.count.max() < 2:
        what = f"a crossover needs decided comparisons, and {too_few(selection)}"
        raise input_error("", what, selection.remedies() or "Run 25 or more trials of each point.")
    name = comparison.rivals.name
    won = [name(point) if point >= 0 else None for point in comparison.verdicts.winner.tolist()]
    found = list(rival_curves(comparison, along))
    records, points = [], []
    for curve in found:
        each: Sequence[Crossing | None] = curve.crossings
        for crossing in each or [None]:
            records.append(_record(comparison, won, curve, crossing))
            points.append(int(comparison.pairs.a[curve.pairs[0]]))
    crossings = [crossing for curve in found for crossing in curve.crossings]
    rules = tuple(crossing.estimate for crossing in crossings if len(crossings) <= MAX_SERIES)
    every = range(len(selection.trials.points))
    means = point_plot(
        selection,
        f"{selection.indicator.name}: mean and {selection.confidence} CI",
        along,
        value_axis(selection, selection.means.mean),
        every,
        marked(series_names(selection, every, along), selection.estimates.mean_is),
        (selection.means.mean, *selection.means.interval(selection.alpha)),
    )
    gaps = pair_plots(selection, comparison, along)[0]
    test = "t tests, Holm-adjusted" if trials.fixed_size else "a confidence sequence"
    return Answer(
        _sentence(selection, comparison, along, won, found),
        f"The {selection.confidence} interval runs between the nearest levels decided either way, "
        f"by {test}; the estimate is interpolated",
        tables.table_by_levels(
            selection,
            points,
            other_factors(comparison, along),
            tables.from_records(records, _FIELDS),
            _columns(selection, along),
        ),
        tuple(replace(plot, x_rules=rules) for plot in (gaps, means)),
        (*filter(None, [comparison.estimates.margin_note]), *_notes(selection, along, found)),
    )


def _record(
    comparison: Comparison, won: Sequence[str | None], curve: RivalCurve, crossing: Crossing | None
) -> dict[str, Any]:
    sides = np.array([comparison.pairs.a[curve.pairs[0]], comparison.pairs.b[curve.pairs[0]]])
    record: dict[str, Any] = dict(zip("ab", comparison.rivals.levels_of(sides), strict=True))
    if crossing is None:
        leaders = {won[pair] for pair in curve.decided}
        if len(leaders) != 1:
            return record | {"finding": "undecided"}
        return (
            record | dict.fromkeys(("ahead_before", "ahead_after"), *leaders) | {"finding": "none"}
        )
    return record | {
        "estimate": crossing.estimate,
        "ci_low": crossing.low,
        "ci_high": crossing.high,
        "ahead_before": won[crossing.before],
        "ahead_after": won[crossing.after],
        "finding": "one" if len(curve.crossings) == 1 else "several",
    }


def _level(value: float) -> str:
    return f"{value:,.12g}"


def _columns(selection: Selection, along: str) -> list[Column]:
    word = lead_word(selection.indicator)

    def reading(row: Row) -> str:
        if row["estimate"] is not None:
            return f"{row['ahead_before']}, then {row['ahead_after']}"
        if row["finding"] == "undecided":
            return "undecided"
        return f"{row['ahead_before']}; no crossing"

    def ends(row: Row) -> str:
        known = row["estimate"] is not None
        return f"[{_level(row['ci_low'])}, {_level(row['ci_high'])}]" if known else MISSING

    return [
        tables.words("a", "a"),
        tables.words("b", "b"),
        tables.estimates(f"cross at {along}", "estimate"),
        Column(f"{selection.confidence} CI", ends),
        Column(f"which is {word}", reading, numeric=False),
    ]


def _near(crossing: Crossing) -> str:
    return number(crossing.estimate, (crossing.high - crossing.low) / 2)


def _sentence(
    selection: Selection,
    comparison: Comparison,
    along: str,
    won: Sequence[str | None],
    found: list[RivalCurve],
) -> str:
    crossed = [curve for curve in found if curve.crossings]
    if not crossed:
        leaders = {won[pair] for curve in found for pair in curve.decided}
        if not leaders:
            return f"Undecided: the rivals can't be told apart at any level of {along}."
        if len(found) > 1 or len(leaders) > 1:
            return f"No crossover is found: no rival is shown to overtake another along {along}."
        lead = f"{leaders.pop()} is {lead_word(selection.indicator)}"
        levels = f"{len(found[0].decided):,} of {counted(len(found[0].pairs), 'level')} of {along}"
        return f"No crossover is found: {lead} at {levels}, and behind at none."
    if len(crossed) > 1:
        places = sorted((c for curve in crossed for c in curve.crossings), key=lambda c: c.estimate)
        span = f"the first near {along} = {_near(places[0])} and the last near {_near(places[-1])}"
        return f"{len(crossed):,} of the {len(found):,} pairs of curves cross, {span}."
    first, *more = crossings = crossed[0].crossings
    cell = selection.name(comparison.pairs.a[first.before], other_factors(comparison, along))
    place = f" for {cell}" if cell else ""
    if len(found) > 1:
        place += "; no other pair is shown to cross"
    if more:
        places_text = listing([_near(crossing) for crossing in crossings])
        rivals = f"{won[first.before]} and {won[first.after]}"
        return f"{rivals} cross {len(crossings):,} times, near {along} = {places_text}{place}."
    # Without a known direction, the lower rival need not be the one ahead.
    verb = "overtakes" if selection.indicator.better else "falls below"
    return (
        f"{won[first.after]} {verb} {won[first.before]} near {along} = {_near(first)}, "
        f"between {_level(first.low)} and {_level(first.high)}{place}."
    )


def _notes(selection: Selection, along: str, found: list[RivalCurve]) -> list[str]:
    notes = loss_notes(
        selection, "A timeout counts as the limit, and a rival with failures can't win."
    )
    crossed = any(curve.crossings for curve in found)
    if crossed and strategy_of(selection.design).adds_points:
        notes.append("Each level was chosen before its own trials, so the interval stays valid.")
    elif crossed:
        note = f"To narrow it, run closer levels of {along} inside the interval, with more trials."
        offer = " The plan view offers that design, and stop.crossover does it all in one run."
        notes.append(note if selection.design.program.imported else note + offer)
    elif all(len(curve.decided) > 0.8 * len(curve.pairs) for curve in found):
        notes.append(f"They may cross at other levels of {along}. Run more of them.")
    else:
        notes.append(f"A crossover may hide among the undecided levels. {MORE_TRIALS}")
    return notes if selection.trials.fixed_size else [*notes, sequence_note(selection)]
