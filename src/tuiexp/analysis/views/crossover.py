"""The crossover view: where one rival overtakes another."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from tuiexp.analysis.answer import Answer, Column, Row
from tuiexp.analysis.compute.comparisons import Comparisons, comparisons_of
from tuiexp.analysis.compute.crossings import Crossing, RivalCurve, curves
from tuiexp.analysis.compute.selection import select_trials
from tuiexp.analysis.formatting import tables
from tuiexp.analysis.formatting.notes import (
    MORE_TRIALS,
    ahead,
    listing,
    loss_notes,
    sequence_note,
    too_few,
)
from tuiexp.analysis.formatting.plots import (
    MAX_SERIES,
    marked,
    point_plot,
    series_names,
    value_axis,
)
from tuiexp.analysis.formatting.ranking import winners
from tuiexp.analysis.views import Request
from tuiexp.errors import input_error
from tuiexp.store.trials import Trials
from tuiexp.text import MISSING, counted, number

_FIELDS = ("a", "b", "estimate", "ci_low", "ci_high", "ahead_before", "ahead_after", "finding")


def answer(trials: Trials, request: Request) -> Answer:
    selection = select_trials(trials, request)
    comparisons = comparisons_of(selection)
    along = selection.size(comparisons.factor)
    selection.require_values()
    if comparisons.differences.count.max() < 2:
        what = f"a crossover needs decided comparisons, and {too_few(selection)}"
        raise input_error("", what, selection.remedies() or "Run 25 or more trials of each point.")
    verdicts = comparisons.verdicts()
    won = winners(comparisons, verdicts)
    found = list(curves(comparisons, verdicts, along))
    records, points = [], []
    for curve in found:
        each: Sequence[Crossing | None] = curve.crossings
        for crossing in each or [None]:
            records.append(_record(comparisons, won, curve, crossing))
            points.append(int(comparisons.a[curve.pairs[0]]))
    crossings = [crossing for curve in found for crossing in curve.crossings]
    rules = tuple(crossing.estimate for crossing in crossings if len(crossings) <= MAX_SERIES)
    every = range(len(selection.trials.points))
    means = point_plot(
        selection,
        f"{selection.indicator.name}: mean and {selection.confidence} CI",
        along,
        value_axis(selection, selection.means.mean),
        every,
        marked(series_names(selection, every, along), selection.mean_is),
        (selection.means.mean, *selection.means.interval(selection.alpha)),
    )
    gaps = comparisons.difference_plot(verdicts, along)
    test = "t tests, Holm-adjusted" if trials.fixed_size else "a confidence sequence"
    return Answer(
        _sentence(comparisons, along, won, found),
        f"The {selection.confidence} interval runs between the nearest levels decided either way, "
        f"by {test}; the estimate is interpolated",
        tables.table_by_levels(
            selection,
            points,
            selection.others(comparisons.factor, along),
            tables.from_records(records, _FIELDS),
            _columns(comparisons, along),
        ),
        tuple(replace(plot, x_rules=rules) for plot in (gaps, means)),
        tuple(_notes(comparisons, along, found)),
    )


def _record(
    comparisons: Comparisons,
    won: Sequence[str | None],
    curve: RivalCurve,
    crossing: Crossing | None,
) -> dict[str, Any]:
    sides = comparisons.a[curve.pairs[0]], comparisons.b[curve.pairs[0]]
    record: dict[str, Any] = dict(
        zip("ab", comparisons.selection.levels(comparisons.factor, sides), strict=True)
    )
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


def _columns(comparisons: Comparisons, along: str) -> list[Column]:
    word = ahead(comparisons.selection.indicator)

    def reading(row: Row) -> str:
        if row["estimate"] is not None:
            return f"{row['ahead_before']}, then {row['ahead_after']}"
        return "undecided" if row["finding"] == "undecided" else f"only {row['ahead_before']}"

    def ends(row: Row) -> str:
        known = row["estimate"] is not None
        return f"[{_level(row['ci_low'])}, {_level(row['ci_high'])}]" if known else MISSING

    return [
        tables.words("a", "a"),
        tables.words("b", "b"),
        tables.estimates(f"cross at {along}", "estimate"),
        Column(f"{comparisons.selection.confidence} CI", ends),
        Column(word, reading, numeric=False),
    ]


def _near(crossing: Crossing) -> str:
    return number(crossing.estimate, (crossing.high - crossing.low) / 2)


def _sentence(
    comparisons: Comparisons, along: str, won: Sequence[str | None], found: list[RivalCurve]
) -> str:
    selection = comparisons.selection
    crossed = [curve for curve in found if curve.crossings]
    if not crossed:
        leaders = {won[pair] for curve in found for pair in curve.decided}
        if not leaders:
            return f"Undecided: the rivals can't be told apart at any level of {along}."
        if len(found) > 1 or len(leaders) > 1:
            return f"No crossover is found: no rival is shown to overtake another along {along}."
        lead = f"{leaders.pop()} is {ahead(selection.indicator)}"
        levels = f"{len(found[0].decided):,} of {counted(len(found[0].pairs), 'level')} of {along}"
        return f"No crossover is found: {lead} at {levels}, and behind at none."
    if len(crossed) > 1:
        places = sorted((c for curve in crossed for c in curve.crossings), key=lambda c: c.estimate)
        span = f"from near {along} = {_near(places[0])} to near {_near(places[-1])}"
        return f"{len(crossed):,} of the {len(found):,} pairs of curves cross, {span}."
    first, *more = crossings = crossed[0].crossings
    cell = selection.name(comparisons.a[first.before], selection.others(comparisons.factor, along))
    place = f" for {cell}" * bool(cell) + "; no other pair is shown to cross" * (len(found) > 1)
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


def _notes(comparisons: Comparisons, along: str, found: list[RivalCurve]) -> list[str]:
    selection = comparisons.selection
    notes = loss_notes(selection, "A rival with unfinished trials is never called the better one.")
    if any(curve.crossings for curve in found):
        notes.append(
            f"To narrow it, run closer levels of {along} inside the interval, with more trials."
            + " The plan view offers that design." * (not selection.design.imported)
        )
    elif all(len(curve.decided) > 0.8 * len(curve.pairs) for curve in found):
        notes.append(f"They may cross outside these levels, or between two. Try more of {along}.")
    else:
        notes.append(f"A crossover may hide among the undecided levels. {MORE_TRIALS}")
    return notes if selection.trials.fixed_size else [*notes, sequence_note(selection)]
