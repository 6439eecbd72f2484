"""The crossover view: where one rival overtakes another."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from tuiexp.analysis.answer import Answer, Column, Row
from tuiexp.analysis.compute.comparisons import Contest, contest_of
from tuiexp.analysis.compute.crossings import Crossing, Curve, curves
from tuiexp.analysis.compute.selection import study_of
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
from tuiexp.errors import refusal
from tuiexp.store.trials import Trials
from tuiexp.text import MISSING, counted, number

_FIELDS = ("a", "b", "estimate", "ci_low", "ci_high", "ahead_before", "ahead_after", "finding")


def answer(trials: Trials, request: Request) -> Answer:
    study = study_of(trials, request)
    contest = contest_of(study)
    along = study.size(contest.factor)
    study.require_values()
    if contest.differences.count.max() < 2:
        what = f"a crossover needs decided comparisons, and {too_few(study)}"
        raise refusal("", what, study.mending() or "Run 25 or more trials of each point.")
    verdicts = contest.verdicts()
    won = winners(contest, verdicts)
    found = list(curves(contest, verdicts, along))
    records, points = [], []
    for curve in found:
        each: Sequence[Crossing | None] = curve.crossings
        for crossing in each or [None]:
            records.append(_record(contest, won, curve, crossing))
            points.append(int(contest.a[curve.pairs[0]]))
    crossings = [crossing for curve in found for crossing in curve.crossings]
    rules = tuple(crossing.estimate for crossing in crossings if len(crossings) <= MAX_SERIES)
    every = range(len(study.trials.points))
    means = point_plot(
        study,
        f"{study.indicator.name}: mean and {study.confidence} CI",
        along,
        value_axis(study, study.means.mean),
        every,
        marked(series_names(study, every, along), study.mean_is),
        (study.means.mean, *study.means.interval(study.alpha)),
    )
    gaps = contest.difference_plot(verdicts, along)
    test = "t tests, Holm-adjusted" if trials.fixed_size else "a confidence sequence"
    return Answer(
        _sentence(contest, along, won, found),
        f"The {study.confidence} interval runs between the nearest levels decided either way, by "
        f"{test}; the estimate is interpolated",
        tables.table_by_levels(
            study,
            points,
            study.others(contest.factor, along),
            tables.from_records(records, _FIELDS),
            _columns(contest, along),
        ),
        tuple(replace(plot, x_rules=rules) for plot in (gaps, means)),
        tuple(_notes(contest, along, found)),
    )


def _record(
    contest: Contest, won: Sequence[str | None], curve: Curve, crossing: Crossing | None
) -> dict[str, Any]:
    sides = contest.a[curve.pairs[0]], contest.b[curve.pairs[0]]
    record: dict[str, Any] = dict(
        zip("ab", contest.study.levels(contest.factor, sides), strict=True)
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


def _columns(contest: Contest, along: str) -> list[Column]:
    word = ahead(contest.study.indicator)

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
        Column(f"{contest.study.confidence} CI", ends),
        Column(word, reading, numeric=False),
    ]


def _near(crossing: Crossing) -> str:
    return number(crossing.estimate, (crossing.high - crossing.low) / 2)


def _sentence(contest: Contest, along: str, won: Sequence[str | None], found: list[Curve]) -> str:
    study = contest.study
    crossed = [curve for curve in found if curve.crossings]
    if not crossed:
        leaders = {won[pair] for curve in found for pair in curve.decided}
        if not leaders:
            return f"Undecided: the rivals can't be told apart at any level of {along}."
        if len(found) > 1 or len(leaders) > 1:
            return f"No crossover is found: no rival is shown to overtake another along {along}."
        lead = f"{leaders.pop()} is {ahead(study.indicator)}"
        levels = f"{len(found[0].decided):,} of {counted(len(found[0].pairs), 'level')} of {along}"
        return f"No crossover is found: {lead} at {levels}, and behind at none."
    if len(crossed) > 1:
        places = sorted((c for curve in crossed for c in curve.crossings), key=lambda c: c.estimate)
        span = f"from near {along} = {_near(places[0])} to near {_near(places[-1])}"
        return f"{len(crossed):,} of the {len(found):,} pairs of curves cross, {span}."
    first, *more = crossings = crossed[0].crossings
    cell = study.name(contest.a[first.before], study.others(contest.factor, along))
    place = f" for {cell}" * bool(cell) + "; no other pair is shown to cross" * (len(found) > 1)
    if more:
        places_text = listing([_near(crossing) for crossing in crossings])
        rivals = f"{won[first.before]} and {won[first.after]}"
        return f"{rivals} cross {len(crossings):,} times, near {along} = {places_text}{place}."
    # Without a known direction, the lower rival need not be the one ahead.
    verb = "overtakes" if study.indicator.better else "falls below"
    return (
        f"{won[first.after]} {verb} {won[first.before]} near {along} = {_near(first)}, "
        f"between {_level(first.low)} and {_level(first.high)}{place}."
    )


def _notes(contest: Contest, along: str, found: list[Curve]) -> list[str]:
    study = contest.study
    notes = loss_notes(study, "A rival with unfinished trials is never called the better one.")
    if any(curve.crossings for curve in found):
        notes.append(
            f"To narrow it, run closer levels of {along} inside the interval, with more trials."
            + " The plan view offers that design." * (not study.design.imported)
        )
    elif all(len(curve.decided) > 0.8 * len(curve.pairs) for curve in found):
        notes.append(f"They may cross outside these levels, or between two. Try more of {along}.")
    else:
        notes.append(f"A crossover may hide among the undecided levels. {MORE_TRIALS}")
    return notes if study.trials.fixed_size else [*notes, sequence_note(study)]
