"""The plan view's answer."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tuiexp.analysis.answer import Answer, Axis, Column, Plot, Row, Table
from tuiexp.analysis.compute.selection import select_trials
from tuiexp.analysis.formatting import tables
from tuiexp.analysis.formatting.notes import ONE_TRIAL, loss_notes, too_few
from tuiexp.analysis.formatting.pair_plots import pair_plot
from tuiexp.analysis.formatting.plots import point_plot, series_names
from tuiexp.analysis.request import Request
from tuiexp.analysis.views.plan.after_tuning import designs_after_tuning
from tuiexp.analysis.views.plan.pilot import EASY, HARD, Pilot, pilot_of
from tuiexp.analysis.views.plan.suggestions import Suggestion, next_steps
from tuiexp.analysis.views.tuning.answer import answer as tuning_answer
from tuiexp.comparison.engine import Comparison
from tuiexp.design.strategy import strategy_of
from tuiexp.options import option
from tuiexp.stats.estimate import Floats
from tuiexp.store.trials import Trials
from tuiexp.text import MISSING, duration, label, listing, size

_TRIALS = Axis("trials", log=True)
_USELESS = {
    EASY: "they tie there, or are too quick to time",
    HARD: "most trials of every rival are unfinished there",
}


def next_designs(trials: Trials, request: Request) -> list[Suggestion]:
    """The designs to run next, best first. Imported and merged runs have none."""
    with np.errstate(all="ignore"):
        if not strategy_of(trials.design).repeats_points:
            return designs_after_tuning(trials)
        return next_steps(pilot_of(select_trials(trials, request)))


def answer(trials: Trials, request: Request) -> Answer:
    if not strategy_of(trials.design).repeats_points:
        tuned = tuning_answer(trials, request)
        return replace(tuned, more_tables=(_suggestions(designs_after_tuning(trials)),))
    pilot = pilot_of(select_trials(trials, request))
    selection, comparison, found = pilot.selection, pilot.comparison, next_steps(pilot)
    parts, shared = [], ""
    if comparison and (request.text("difference") or not request.text("precision")):
        shared = ", shared among the comparisons" if len(comparison.pairs.a) > 1 else ""
        parts.append(_for_difference(pilot, comparison))
    if request.text("precision") or not parts:
        parts.append(_for_precision(pilot))
    sized, plots, claims = zip(*parts, strict=True)
    claim = "; ".join([claims[0], *map(_lowered, claims[1:])])
    if found:
        claim = f"{found[0].finding or claim}; best next: {_lowered(found[0].title)}"
    return Answer(
        f"{claim}.",
        f"Sizes for t tests and intervals at alpha {selection.alpha:g}{shared}, from this run's "
        "variance; time and disk are for the whole design, at this run's pace",
        sized[0],
        plots,
        tuple(_notes(pilot, found)),
        (*sized[1:], _suggestions(found)) if found else sized[1:],
    )


def _lowered(text: str) -> str:
    return text[0].lower() + text[1:]


def _needs(pilot: Pilot, needed: Floats) -> tuple[dict[str, Floats], list[Column]]:
    """Time and disk are those of the whole design at that many trials."""
    total = needed * len(pilot.selection.trials.points)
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
    if pilot.seconds:
        columns += [Column("time", time, spare=1), Column("disk", disk, spare=2)]
    return fields, columns


def _takes(pilot: Pilot, trials: float) -> str:
    cost = pilot.cost(trials * len(pilot.selection.trials.points))
    return f"{trials:,.0f} trials of each point" + (f" ({cost})" if cost else "")


def _for_difference(pilot: Pilot, comparison: Comparison) -> tuple[Table, Plot, str]:
    selection, gaps, unit = (
        pilot.selection,
        comparison.pairs.difference,
        pilot.selection.indicator.unit,
    )
    needed = pilot.for_difference(pilot.sought)
    needs, columns = _needs(pilot, needed)
    fields = {
        "a": comparison.rivals.levels_of(comparison.pairs.a),
        "b": comparison.rivals.levels_of(comparison.pairs.b),
        "verdict": np.where(comparison.verdicts.tied, "tie", comparison.verdicts.verdict),
        "difference": pilot.sought,
        "sd": np.sqrt(gaps.variance * selection.design.variance.block),
        **needs,
    }
    several = len(comparison.rivals.names) > 2
    shown = [
        *([tables.words("a", "a"), tables.words("b", "b")] if several else []),
        tables.words("so far", "verdict", 4),
        tables.numbers("to detect", "difference", unit=unit),
        tables.numbers("sd", "sd", 3, unit),
    ]
    others, asked = comparison.rivals.others, selection.request.text("difference")
    table = tables.table_by_levels(
        selection, comparison.pairs.a, others, fields, (*shown, *columns)
    )
    title = f"Trials to detect each difference with {pilot.power:.0%} power"
    plot = pair_plot(
        selection, comparison, title, _TRIALS, needed[None, :], selection.design.trials, "-"
    )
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
    selection, needed, means = pilot.selection, pilot.for_precision, pilot.selection.means
    needs, columns = _needs(pilot, needed)
    fields = {
        "trials": means.count.astype(int) * selection.design.variance.block,
        "mean": means.mean,
        "precision": means.half_width(selection.alpha) / np.abs(means.mean),
        **needs,
    }
    shown = (
        tables.numbers("trials", "trials", 3),
        tables.numbers("mean", "mean", 4, selection.indicator.unit),
        tables.decimals("within", "precision", form=",.2%"),
    )
    points, along = np.arange(len(needed)), selection.along(selection.rivals()) or selection.along()
    aim = f"each mean of {selection.indicator.name} to within {100 * pilot.precision:g}%"
    names, rule = series_names(selection, points, along), (float(selection.design.trials),)
    plot = point_plot(
        selection, f"Trials to get {aim}", along, _TRIALS, points, names, [needed], rule
    )
    claim = f"This pilot can't size an interval: {_why_not(pilot)}"
    if np.isfinite(needed).any():
        claim = f"Getting {aim} takes {_takes(pilot, np.nanmax(needed))}"
    table = tables.table_by_levels(
        selection, points, selection.others(), fields, (*shown, *columns)
    )
    return table, plot, claim


def _why_not(pilot: Pilot) -> str:
    selection = pilot.selection
    if selection.means.df.max() < 1:
        return too_few(selection)
    return selection.losses() or "what it would be measured against is zero"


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
    selection = pilot.selection
    notes = loss_notes(selection, "Their points can't be sized.")
    if idle := pilot.idle_factors:
        notes.append(
            f"Too little depends on {listing(idle)} to keep {'it' if len(idle) == 1 else 'them'} "
            "varied: under 1% of the variation. Hold one level, or draw it as noise."
        )
    for reason, meaning in _USELESS.items():
        levels = [f"{n} = {label(v)}" for n, v, why in pilot.useless_levels if why == reason]
        if levels:
            notes.append(f"The rivals can't be told apart at {listing(levels)}: {meaning}.")
    if selection.means.df.max() < 1:
        notes.append(ONE_TRIAL)
    elif pilot.undecided.sum() > 1 and not (
        selection.request.text("difference") or selection.request.text("precision")
    ):
        notes.append(
            "The observed size of an undecided difference is mostly noise. Give the least one that "
            f"matters with {option('difference')}."
        )
    alone = "A next design is offered only for one run that tuiexp itself measured."
    return [*notes, f"Why design 1: {found[0].reason}" if found else alone]
