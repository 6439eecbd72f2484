"""What `tuiexp race` prints as it ends: a compact table, perhaps a plot, and the verdict."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tuiexp.analysis.answer import Answer, Column, Row, Table
from tuiexp.analysis.change_table import change_table, is_new
from tuiexp.analysis.formatting.values import mean_cells, sd_text, shown_ends, two_digits
from tuiexp.analysis.live.headline import headline_of
from tuiexp.analysis.live.reading import RunReading
from tuiexp.analysis.views import analyze
from tuiexp.comparison.engine import Comparison
from tuiexp.comparison.gate import GateResult, checked_comparisons, gate_result, gate_sentence
from tuiexp.comparison.ranking import ratios_of_means
from tuiexp.comparison.rivals import Rivals, level_name, rivals_of
from tuiexp.comparison.rules import score_of
from tuiexp.comparison.running_stats import checked_names
from tuiexp.comparison.sentence import verdict_sentence
from tuiexp.design.indicator import CPU_TIME, MAX_RSS
from tuiexp.design.keys.suite import LEFT_OUT
from tuiexp.design.model import ABSENT, BENCHMARK_FACTOR, Design, Value
from tuiexp.design.revisions.revision import REVISION_FACTOR, WORKING_TREE, is_history
from tuiexp.errors import InputError
from tuiexp.harness.job import UNUSABLE
from tuiexp.store.failures import read_failures
from tuiexp.store.folder import Run
from tuiexp.text import MISSING, interval, label, listing

_BAR_CELLS = 10
_MOST_COLUMNS, _MOST_NAMED = 6, 3
_FEWEST_SIZES, _NARROWEST_SPAN = 3, 8
_TITLES = {CPU_TIME.name: "cpu", MAX_RSS.name: "memory"}


class RaceResult(NamedTuple):
    """A race's answer and, if it was a regression check, how that ended."""

    answer: Answer
    gate: GateResult | None = None
    changes: Table | None = None
    """Where there is a baseline, the short table of the changes from it."""


def race_result(
    run: Run, *, gate: bool = False, baseline: bool = False, bar: str = "#"
) -> RaceResult:
    """The result of a run that has trials. `bar` is the character that bars are drawn with.

    The first rival is the `baseline` also in a regression check, and where it is a revision.
    """
    design = run.design
    reading, name = RunReading(run, run.state()), design.indicators[0]
    rivals = rivals_of(design, run.points, design.rivals)
    headline = headline_of(reading, name, rivals)
    ranked = design.rivals not in (None, REVISION_FACTOR) and not (gate or baseline)
    table = _table(reading, name, rivals, bar, ranked=ranked)
    notes = (*headline.cautions, *_left_out_notes(design))
    result = RaceResult(Answer(headline.sentence, "", table, (), notes))
    if rivals and not ranked:
        result = _against_baseline(reading, rivals, result.answer, gate=gate)
    answer = result.answer
    with suppress(InputError):  # the trials may not support these views
        if is_history(design.program.revisions):
            view = replace(_view(run, "revisions"), notes=answer.notes)
            answer = replace(view, sentence=answer.sentence) if gate else view
            return RaceResult(answer, result.gate)
        if _shows_growth(design):
            growth = _view(run, "growth")
            sentence = f"{growth.sentence} {answer.sentence}" if rivals else growth.sentence
            sentence = answer.sentence if gate else sentence
            answer = replace(answer, plots=growth.plots, sentence=sentence)
    return result._replace(answer=answer)


def _against_baseline(
    reading: RunReading, rivals: Rivals, answer: Answer, *, gate: bool
) -> RaceResult:
    """The answer for a comparison of each rival with the first."""
    run = reading.run
    names = checked_names(run.indicators) if gate else run.design.indicators[:1]
    ran = not any(failure.lines[0].startswith(UNUSABLE) for failure in read_failures(run))
    comparisons = (reading.comparison(name, rivals) for name in names)
    if not (each := checked_comparisons(comparisons, baseline_ran=ran)):
        return RaceResult(answer)  # a text indicator
    sentence = gate_sentence(*each) if gate else verdict_sentence(each[0])
    changes, others = change_table(each)
    table = changes if len(rivals.members) > 1 or len(each) > 1 else answer.table
    answer = replace(answer, table=table, sentence=f"{sentence} {others}".strip())
    answer = replace(answer, notes=(*answer.notes, *_new_notes(each[0])))
    return RaceResult(answer, gate_result(*each) if gate else None, changes)


def _left_out_notes(design: Design) -> Iterator[str]:
    if left_out := [f"{name} ({why})" for name, why in (LEFT_OUT.get(design) or {}).items()]:
        yield f"The suite has benchmarks that were not run: {listing(left_out, _MOST_NAMED)}."


def _new_notes(comparison: Comparison) -> Iterator[str]:
    level, points = comparison.rivals.layout.level, comparison.pairs.a[is_new(comparison)]
    if new := list(dict.fromkeys(label(level(point, BENCHMARK_FACTOR)) for point in points)):
        verb, they = ("is", "it") if len(new) == 1 else ("are", "them")
        yield f"{listing(new, _MOST_NAMED)} {verb} new: the baseline can't run {they}."


def _shows_growth(design: Design) -> bool:
    """Whether the sizes are many enough, and far enough apart, to tell growth laws apart."""
    levels = design.factor(design.roles.size).levels if design.roles.size else ()
    sizes = sorted(map(float, levels))
    return len(sizes) >= _FEWEST_SIZES and 0 < sizes[0] * _NARROWEST_SPAN <= sizes[-1]


def _view(run: Run, view: str) -> Answer:
    from tuiexp.store.trials import load_trials  # polars is slow to load

    return replace(analyze(view, load_trials(run)), method="")


def _table(
    reading: RunReading, name: str, rivals: Rivals | None, bar: str, *, ranked: bool
) -> Table:
    summaries = reading.summaries(name)
    if not summaries:  # a text indicator
        found = reading.text_summary(name)
        return found.table if found else Table((), (), ())
    if rivals and len(rivals.members) > 1 and len(rivals.names) <= _MOST_COLUMNS:
        return _by_setting(reading, name, rivals)
    groups = rivals.members if rivals else [list(range(len(summaries)))]
    if rivals and ranked:
        places = np.argsort(reading.ranking(name, rivals).order)
        groups = [sorted(members, key=places.__getitem__) for members in groups]
    rows = _rows(reading, name, groups, rivals, bar)
    spare = {"sd": 3, "cpu": 2, "memory": 5, "": 4, "95% CI": 1}
    columns = (
        _column(title, spare.get(title, 0), first=not at) for at, title in enumerate(rows[0])
    )
    return Table((), rows, tuple(columns))


def _rows(
    reading: RunReading, name: str, groups: Sequence[list[int]], rivals: Rivals | None, bar: str
) -> list[Row]:
    """The cells of groups of points, by their columns' titles. Ratios are to a group's first."""
    run, indicator, points = reading.run, reading.run.indicators[name], reading.estimates(name)
    extras = [one for one in run.design.indicators if one != name and one in _TITLES]
    first, longest = np.zeros(len(points.ok), np.intp), np.zeros(len(points.ok))
    for group in groups:
        first[group], longest[group] = group[0], np.fmax.reduce(points.means.mean[group])
    ratios, mean = ratios_of_means(indicator, points, first), mean_cells(indicator, points)
    score, rows = score_of(run.design, indicator, points.limit), list[Row]()
    penalised = points.penalised(score.limit, score.penalty)
    for point in (point for group in groups for point in group):
        summary, shown = reading.summaries(name)[point], mean(point)
        low, high = shown_ends(indicator, summary.mean, summary.ci_low, summary.ci_high)
        ends = interval(low, high, indicator.unit)
        row = {
            " ": point_name(run, point, rivals),
            name: shown,
            "95% CI": ends.removesuffix(f" {shown.split()[-1]}"),  # the mean shows the unit
            "sd": sd_text(indicator, summary.variance, summary.mean),
        }
        for extra in extras:
            value, unit = reading.summaries(extra)[point].mean, run.indicators[extra].unit
            row[_TITLES[extra]] = MISSING if value is None else two_digits(value, unit)
        if score.penalty > 1 and points.timeouts.any():
            row[score.title] = indicator.show(penalised[point])
        if len(groups) < len(first):
            share = (summary.mean or 0.0) / longest[point] if longest[point] > 0 else 0.0
            row["ratio"] = f"{ratios[point]:.2f}" if ratios[point] > 0 else MISSING
            row[""] = bar * math.ceil(_BAR_CELLS * share)
        rows.append(row)
    return rows


def _by_setting(reading: RunReading, name: str, rivals: Rivals) -> Table:
    """A row for each setting, with a column of means for each rival."""
    run, mean = reading.run, mean_cells(reading.run.indicators[name], reading.estimates(name))
    others = [factor.name for factor in run.design.varied if factor.name in rivals.others]
    titles = [_level_title(rivals.factor, level) for level in rivals.levels]
    rows: list[Row] = []
    for members in rivals.members:
        levels = dict(zip(run.design.factor_names, run.points[members[0]], strict=True))
        row = {other: label(levels[other]) for other in others}
        row |= {f" {title}": MISSING for title in titles}
        row |= {f" {titles[rivals.rival[p]]}": mean(p) for p in members}
        rows.append(row)
    return Table((), rows, tuple(_column(title, 0, first=False) for title in rows[0]), name)


def _column(title: str, spare: int, *, first: bool) -> Column:
    return Column(title, lambda row: row[title], numeric=bool(title) and not first, spare=spare)


def point_name(run: Run, point: int, rivals: Rivals | None = None) -> str:
    """A design point by its varying levels. With `rivals`, a revision has its subject too."""
    design = run.design
    levels = zip(design.factors, run.points[point], strict=True)
    shown = design.varied or design.factors[:1]
    if rivals:  # a rival's name has its own parameters
        shown = [f for f in shown if f.name in (*rivals.merged, *rivals.others)]
    names = [
        rivals.name(point)
        if rivals and factor.name == rivals.factor
        else _level_title(factor.name, v)
        for factor, v in levels
        if factor in shown and v != ABSENT
    ]
    return ", ".join(names) or design.program.name or ""


def _level_title(factor: str, level: Value) -> str:
    is_dot = (factor, level) == (REVISION_FACTOR, WORKING_TREE)
    return "the working tree" if is_dot else level_name(factor, level)
