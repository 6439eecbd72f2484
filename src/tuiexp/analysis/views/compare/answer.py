"""The compare view's answer."""

from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np

from tuiexp.analysis.answer import Answer, Column, Plot, Row, Table
from tuiexp.analysis.compute.comparisons import comparison_of
from tuiexp.analysis.compute.selection import Selection, select_trials
from tuiexp.analysis.formatting import tables
from tuiexp.analysis.formatting.calls import other_call_notes
from tuiexp.analysis.formatting.notes import MORE_TRIALS, floor_notes, loss_notes, sequence_note
from tuiexp.analysis.formatting.pair_plots import pair_plots, speedups
from tuiexp.analysis.formatting.values import STARRED, half_width
from tuiexp.analysis.formatting.verdicts import (
    MORE_INSTANCES,
    direction_notes,
    verdict_cell,
    verdict_method,
    verdict_notes,
)
from tuiexp.analysis.formatting.winner_map import has_rows, winner_maps
from tuiexp.analysis.request import Request
from tuiexp.analysis.views.compare.other_tests import TEST_NAMES, other_test
from tuiexp.comparison.engine import Comparison
from tuiexp.comparison.gate import checked_comparisons, doubts, regressions
from tuiexp.comparison.regions import regions_sentence
from tuiexp.comparison.running_stats import checked_names
from tuiexp.comparison.sentence import verdict_sentence
from tuiexp.comparison.wording import versus
from tuiexp.design.indicator import CLOCKED
from tuiexp.options import option
from tuiexp.stats.estimate import Floats
from tuiexp.store.headings import factor_heading
from tuiexp.store.trials import Trials
from tuiexp.text import MISSING, confidence_level, counted, listing, number

_PAIR = f"{tables.HIDDEN}pair"
"""The key under which a row keeps the number of its pair."""


def answer(trials: Trials, request: Request) -> Answer:
    selection = select_trials(trials, request)
    test = request.text("test") or "t"
    comparison = _tested(selection, comparison_of(selection), test)
    checked = cache(partial(_checked, trials, request, test))
    more_tables = []
    if comparison.conclusive.sample:
        more_tables.append(_instances_table(comparison.conclusive))
    brief, whole = regions_sentence(comparison), verdict_sentence(comparison)
    details = [f"In detail: {whole}"] if brief else []
    return Answer(
        brief or whole,
        _method(comparison, test),
        _table(selection, comparison, test),
        _plots(selection, comparison),
        (*_notes(selection, comparison, test), *details),
        tuple(more_tables),
        lambda: regressions(*checked()),
        lambda: doubts(*checked()),
    )


def _plots(selection: Selection, comparison: Comparison) -> tuple[Plot, ...]:
    """The map comes first where it has rows as well as columns. It needs every pair of rivals."""
    plots, every_pair = pair_plots(selection, comparison), len(comparison.rivals.names) == 2
    maps = winner_maps(comparison) if every_pair or comparison.baseline is None else []
    return (*maps, *plots) if has_rows(comparison) else (*plots, *maps)


def _other_calls(selection: Selection) -> list[str]:
    """Where a rival keeps state, the verdict on the other kind of call."""
    trials = selection.trials
    if not (trials.calls.other_time and selection.indicator.name in CLOCKED):
        return []
    other = select_trials(trials, replace(selection.request, indicator=trials.calls.other_time))
    return other_call_notes(comparison_of(other))


def _tested(selection: Selection, comparison: Comparison, test: str) -> Comparison:
    selection.require_values()
    if test == "t" or not selection.trials.fixed_size:
        return comparison
    return replace(comparison, test=other_test(selection, comparison, test))


@np.errstate(all="ignore")
def _checked(trials: Trials, request: Request, test: str) -> list[Comparison]:
    """For the regression check: each indicator that is asked for, against the baseline.

    Without one, the first rival is the baseline.
    """
    first = select_trials(trials, request)
    selections = [first]
    if not (request.indicator or request.transform):
        # The other options are about the first indicator, but a margin in percent suits any.
        share = request.margin if str(request.margin).strip().endswith("%") else None
        general = replace(request, better=None, score=None, margin=share)
        others = (n for n in checked_names(trials.indicators) if n != first.indicator.name)
        selections += [select_trials(trials, replace(general, indicator=name)) for name in others]
    by_name = {one.indicator.name: one for one in selections}
    checked = checked_comparisons(map(comparison_of, selections))
    return [_tested(by_name[one.estimates.indicator.name], one, test) for one in checked]


def _with_interval(name: str, marks: Floats) -> dict[str, Floats]:
    return dict(zip((name, f"{name}_low", f"{name}_high"), marks, strict=True))


def _table(selection: Selection, comparison: Comparison, test: str) -> Table:
    rivals, pairs, verdicts = comparison.rivals, comparison.pairs, comparison.verdicts
    gaps, block = pairs.difference, selection.design.variance.block
    speedup, mean_is = speedups(comparison), selection.estimates.mean_is
    fields: dict[str, Any] = {
        "a": rivals.levels_of(pairs.a),
        "b": rivals.levels_of(pairs.b),
        "trials": gaps.count.astype(int) * block,
        "difference": gaps.mean,
        "variance": gaps.variance * block,
        "ci_low": verdicts.low,
        "ci_high": verdicts.high,
        "p": verdicts.p,
        "verdict": verdicts.verdict,
        "p_unadjusted": verdicts.p_unadjusted,
        "p_one_sided": verdicts.p_unadjusted / (np.nan if test == "ks" else 2),
        "a_mean_is": mean_is[pairs.a],
        "b_mean_is": mean_is[pairs.b],
        **_with_interval("ratio", verdicts.ratio),
        **_with_interval("speedup", speedup),
        **_with_interval("relative_change", speedup - 1),
        "wins": pairs.a_lower / pairs.rounds,
        "verdict_on": verdicts.basis,
        _PAIR: np.arange(len(pairs.a)),
    }
    return tables.table_by_levels(selection, pairs.a, rivals.others, fields, _columns(comparison))


def _columns(comparison: Comparison) -> list[Column]:
    indicator, complete = comparison.estimates.indicator, comparison.complete
    stem = "speedup" if indicator.timed else "ratio"
    size = tables.estimates("", "difference", indicator.unit, sign=True)

    def difference(row: Row) -> str:
        partial = not complete[row[_PAIR]] and row["difference"] is not None
        return f"{size.show(row)}*" if partial else size.show(row)

    def ratio(row: Row) -> str:
        return number(row[stem], half_width(row, f"{stem}_low", f"{stem}_high"))

    first = comparison.pair_names[0]
    title, heading, columns = versus(*first), stem, []
    if len(comparison.rivals.names) > 2 or len(title) > 24:
        title, first, columns = (
            "a - b",
            ("a", "b"),
            [tables.words("a", "a"), tables.words("b", "b")],
        )
    if indicator.timed and len(first[0]) <= 10:
        heading = f"speedup of {first[0]}"
    confidence = f"{confidence_level(comparison.alpha)} CI"
    columns += [
        tables.numbers("trials", "trials", 3),
        Column(title, difference),
        tables.intervals(confidence, indicator.unit, sign=True, symmetric=True),
        Column(heading, ratio, spare=1),
        tables.intervals(f"CI of {stem}", spare=4, stem=stem),
    ]
    if indicator.timed:
        columns.append(_change_column(comparison, first))
    return [*columns, tables.p_values("p", "p", 2), _verdict_column(comparison)]


def _change_column(comparison: Comparison, names: tuple[str, str]) -> Column:
    """The change from the baseline, or else from the earlier rival, as in the revisions view."""
    from_b = comparison.baseline is not None or comparison.against_leaders

    def show(row: Row) -> str:
        if row["ratio"] is None:
            return MISSING
        return f"{(row['ratio'] if from_b else 1 / row['ratio']) - 1:+z.1%}"

    return Column(f"change from {names[from_b]}", show, spare=5)


def _verdict_column(comparison: Comparison) -> Column:
    def show(row: Row) -> str:
        return verdict_cell(comparison, row[_PAIR], comparison.pair_names[row[_PAIR]])

    def briefly(row: Row) -> str:
        return verdict_cell(comparison, row[_PAIR], ("a", "b"))

    several = len(comparison.rivals.names) > 2  # the table then has the columns a and b
    return Column("verdict", show, numeric=False, brief=briefly if several else None)


def _instances_table(over: Comparison) -> Table:
    """The scores and ratios over instances, which the sentence rests on."""
    rivals, pairs, verdicts = over.rivals, over.pairs, over.verdicts
    fields = {
        "a": rivals.levels_of(pairs.a),
        "b": rivals.levels_of(pairs.b),
        "instances": pairs.difference.count.astype(int),
        **_with_interval("ratio", verdicts.ratio),
        "p": verdicts.p,
        "verdict": verdicts.verdict,
        "a_score": over.ranking.score[pairs.a],
        "b_score": over.ranking.score[pairs.b],
    }
    levels, columns = {}, []
    unit = over.estimates.rules.score.unit(over.estimates.indicator)
    for name in rivals.varied_others:
        heading = factor_heading(name, fields)
        levels[heading] = [rivals.layout.level(point, name) for point in pairs.a]
        columns.append(tables.words(name, heading))
    columns += [
        tables.words("a", "a"),
        tables.words("b", "b"),
        tables.numbers("instances", "instances", 2),
        *(tables.numbers(f"score of {side}", f"{side}_score", 3, unit) for side in "ab"),
        tables.decimals("a / b", "ratio", form="#.3g"),
        tables.intervals("CI", stem="ratio"),
        tables.p_values("p", "p", 1),
        _verdict_column(over),
    ]
    fields = {**levels, **fields, _PAIR: np.arange(len(pairs.a))}
    return tables.table(fields, columns, "Over the instances")


def _method(comparison: Comparison, test: str) -> str:
    if not comparison.estimates.fixed_size:
        return verdict_method(comparison)
    kinds = set(comparison.pairs.paired.tolist()) if comparison.test else ()
    name = " or ".join(dict.fromkeys(TEST_NAMES[test, paired] for paired in kinds))
    return f"{verdict_method(comparison, name)}. Each interval is for one row alone"


def _notes(selection: Selection, comparison: Comparison, test: str) -> list[str]:
    pairs, verdicts = comparison.pairs, comparison.conclusive.verdicts
    notes = _other_calls(selection) + floor_notes(selection)
    notes += loss_notes(selection, STARRED)
    notes += filter(None, [comparison.estimates.margin_note])
    notes += verdict_notes(comparison)
    if len(alone := np.setdiff1d(np.arange(len(selection.trials.points)), [pairs.a, pairs.b])):
        names = listing(selection.names(alone[:3]), 3)
        notes.append(
            f"Left out, with no rival at the same levels: {counted(len(alone), 'point')}, "
            f"{'such as' if len(alone) > 3 else 'at'} {names}."
        )
    if not selection.trials.fixed_size:
        ignored = f" The {test} test needs a fixed size." if test != "t" else ""
        notes.append(sequence_note(selection) + ignored)
    elif test in ("rank", "ks"):
        notes.append(
            "This test compares distributions; the intervals are still t intervals of the means. "
            "A verdict needs both to point the same way."
        )
    if (verdicts.open & ~verdicts.tied).any():
        notes.append(_next_step(comparison))
    if verdicts.tied.any() and not comparison.estimates.margin:
        notes.append(f"To call rivals that always tie equivalent, give {option('margin')}.")
    if selection.losses():
        effect = "a comparison with unfinished trials is never decided"
        return notes + direction_notes(selection.indicator, effect)
    if comparison.baseline is not None:
        notes += direction_notes(selection.indicator, "a change either way counts as a regression")
    return notes


def _next_step(comparison: Comparison) -> str:
    """What could settle the undecided comparisons."""
    if comparison.conclusive.sample:
        return MORE_INSTANCES
    if comparison.pairs.difference.count.max() < 2:
        return "Run more trials of each point, or rank over benchmarks with the suite view."
    return MORE_TRIALS
