"""The plan view: how many trials an answer needs, and what to run next."""

from collections.abc import Sequence

import numpy as np

from tuiexp.analysis.answer import Answer, Axis, Column, Plot, Row, Table
from tuiexp.analysis.compute.comparisons import Contest
from tuiexp.analysis.compute.selection import study_of
from tuiexp.analysis.formatting import tables
from tuiexp.analysis.formatting.notes import ONE_TRIAL, listing, loss_notes, too_few
from tuiexp.analysis.formatting.plots import point_plot, series_names
from tuiexp.analysis.views import Request
from tuiexp.analysis.views.plan.next_designs import Suggestion, next_steps
from tuiexp.analysis.views.plan.pilot import EASY, HARD, Pilot, pilot_of
from tuiexp.stats.estimate import Floats
from tuiexp.store.trials import Trials
from tuiexp.text import MISSING, duration, label, size

__all__ = ["Suggestion", "answer", "next_designs"]

_TRIALS = Axis("trials", log=True)
_USELESS = {
    EASY: "where they tie or are too quick to time",
    HARD: "where most trials of every rival are unfinished",
}


def next_designs(trials: Trials, request: Request) -> list[Suggestion]:
    """Best first. There are none for imported trials, or for several runs together."""
    with np.errstate(all="ignore"):
        return next_steps(pilot_of(study_of(trials, request)))


def answer(trials: Trials, request: Request) -> Answer:
    pilot = pilot_of(study_of(trials, request))
    study, contest, found = pilot.study, pilot.contest, next_steps(pilot)
    parts, shared = [], ""
    if contest and (request.difference or not request.precision):
        shared = ", shared among the comparisons" * (len(contest.a) > 1)
        parts.append(_for_difference(pilot, contest))
    if request.precision or not parts:
        parts.append(_for_precision(pilot))
    sized, plots, claims = zip(*parts, strict=True)
    claim = "; ".join([claims[0], *map(_lowered, claims[1:])])
    if found:
        claim = f"{found[0].finding or claim}; best next: {_lowered(found[0].title)}"
    return Answer(
        f"{claim}.",
        f"Sizes for t tests and intervals at alpha {study.alpha:g}{shared}, from this run's "
        "variance; time and disk are for the whole design, at this run's pace",
        sized[0],
        plots,
        tuple(_notes(pilot, found)),
        (*sized[1:], *[_suggestions(found)] * bool(found)),
    )


def _lowered(text: str) -> str:
    return text[0].lower() + text[1:]


def _needs(pilot: Pilot, needed: Floats) -> tuple[dict[str, Floats], list[Column]]:
    """Time and disk are those of the whole design at that many trials."""
    total = needed * len(pilot.study.trials.points)
    fields = {
        "trials_needed": needed,
        "seconds": total * (pilot.seconds or np.nan),
        "bytes": total * (pilot.disk or np.nan),
    }

    def time(row: Row) -> str:
        return MISSING if row["seconds"] is None else duration(row["seconds"])

    def disk(row: Row) -> str:
        return MISSING if row["bytes"] is None else size(row["bytes"])

    columns = [tables.numbers("trials needed", "trials_needed")]
    columns += [Column("time", time, spare=1), Column("disk", disk, spare=2)] * bool(pilot.seconds)
    return fields, columns


def _takes(pilot: Pilot, trials: float) -> str:
    cost = pilot.cost(trials * len(pilot.study.trials.points))
    return f"{trials:,.0f} trials of each point" + f" ({cost})" * bool(cost)


def _for_difference(pilot: Pilot, contest: Contest) -> tuple[Table, Plot, str]:
    study, gaps, unit = pilot.study, contest.differences, pilot.study.indicator.unit
    needed = pilot.for_difference(pilot.sought)
    needs, columns = _needs(pilot, needed)
    fields = {
        "a": study.levels(contest.factor, contest.a),
        "b": study.levels(contest.factor, contest.b),
        "verdict": np.where(contest.tied, "tie", pilot.verdicts.verdict),
        "difference": pilot.sought,
        "sd": np.sqrt(gaps.variance * study.design.variance.block),
        **needs,
    }
    several = len(set(zip(*contest.names, strict=True))) > 1
    shown = [
        *[tables.words("a", "a"), tables.words("b", "b")] * several,
        tables.words("so far", "verdict", 4),
        tables.numbers("to detect", "difference", unit=unit),
        tables.numbers("sd", "sd", 3, unit),
    ]
    others, asked = study.others(contest.factor), study.request.difference
    table = tables.table_by_levels(study, contest.a, others, fields, (*shown, *columns))
    title = f"Trials to detect each difference with {pilot.power:.0%} power"
    plot = contest.plot(title, _TRIALS, needed[None, :], study.design.trials, "-")
    power, count = f"with {pilot.power:.0%} power", int(pilot.undecided.sum())
    wanted = needed[np.isfinite(needed) & (pilot.undecided | bool(asked))]
    if not np.isfinite(needed).any():
        claim = f"This pilot can't size a comparison: {_why_not(pilot)}"
    elif asked:
        claim = f"Detecting a difference of {asked} {power} takes {_takes(pilot, wanted.max())}"
    elif len(wanted):
        which = f"{count:,} of {len(needed):,} comparisons are undecided, and settling half of them"
        if count == 1:
            which = (
                f"{'One' if len(needed) > 1 else 'The'} comparison is undecided, and settling it"
            )
        claim = f"{which} {power} takes {_takes(pilot, np.quantile(wanted, 0.5, method='lower'))}"
    else:
        claim = "No comparison is left that more trials would settle"
    return table, plot, claim


def _for_precision(pilot: Pilot) -> tuple[Table, Plot, str]:
    study, needed, means = pilot.study, pilot.for_precision, pilot.study.means
    needs, columns = _needs(pilot, needed)
    fields = {
        "trials": means.count.astype(int) * study.design.variance.block,
        "mean": means.mean,
        "precision": means.half_width(study.alpha) / np.abs(means.mean),
        **needs,
    }
    shown = (
        tables.numbers("trials", "trials", 3),
        tables.numbers("mean", "mean", 4, study.indicator.unit),
        tables.decimals("within", "precision", form=",.2%"),
    )
    points, along = np.arange(len(needed)), study.along(study.rivals()) or study.along()
    aim = f"each mean of {study.indicator.name} to within {100 * pilot.precision:g}%"
    names, rule = series_names(study, points, along), (float(study.design.trials),)
    plot = point_plot(study, f"Trials to get {aim}", along, _TRIALS, points, names, [needed], rule)
    claim = f"This pilot can't size an interval: {_why_not(pilot)}"
    if np.isfinite(needed).any():
        claim = f"Getting {aim} takes {_takes(pilot, np.nanmax(needed))}"
    table = tables.table_by_levels(study, points, study.others(), fields, (*shown, *columns))
    return table, plot, claim


def _why_not(pilot: Pilot) -> str:
    study = pilot.study
    if study.means.df.max() < 1:
        return too_few(study)
    return study.losses() or "what it would be measured against is zero"


def _suggestions(found: Sequence[Suggestion]) -> Table:
    fields = {
        "choice": range(1, len(found) + 1),
        "design": [one.title for one in found],
        "cost": [one.cost for one in found],
        "reason": [one.reason for one in found],
    }
    columns = (
        tables.numbers("", "choice"),
        tables.words("design", "design"),
        tables.words("cost", "cost"),
    )
    return tables.table(fields, columns, "What to run next")


def _notes(pilot: Pilot, found: Sequence[Suggestion]) -> list[str]:
    study = pilot.study
    notes = loss_notes(study, "Their points can't be sized.")
    if idle := pilot.idle_factors:
        notes.append(
            f"Too little depends on {listing(idle)} to keep {'it' if len(idle) == 1 else 'them'} "
            "varied: under 1% of the variation. Hold one level, or draw it as noise."
        )
    for reason, meaning in _USELESS.items():
        levels = [f"{n} = {label(v)}" for n, v, why in pilot.useless_levels if why == reason]
        if levels:
            notes.append(f"{reason.capitalize()} to part the rivals: {listing(levels)}, {meaning}.")
    if study.means.df.max() < 1:
        notes.append(ONE_TRIAL)
    elif pilot.undecided.sum() > 1 and not (study.request.difference or study.request.precision):
        notes.append(
            "The observed size of an undecided difference is mostly noise. Give the least one that "
            "matters with --difference."
        )
    alone = "A next design is offered only for one run that tuiexp itself measured."
    return [*notes, f"Why design 1: {found[0].reason}" if found else alone]
