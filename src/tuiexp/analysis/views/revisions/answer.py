"""The revisions view's answer."""

import copy
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from tuiexp.analysis.answer import Answer, Axis, Column, Plot, Row, Series, Table
from tuiexp.analysis.compute.comparisons import estimates_of
from tuiexp.analysis.compute.selection import Selection, select_trials
from tuiexp.analysis.formatting.values import finite_or_none, mean_cells
from tuiexp.analysis.formatting.verdicts import verdict_method
from tuiexp.analysis.merge_runs import MergedTrials
from tuiexp.analysis.request import Request
from tuiexp.comparison.engine import Comparison
from tuiexp.comparison.estimates import PairEstimates
from tuiexp.comparison.layout import layout_of
from tuiexp.comparison.rivals import Rivals
from tuiexp.comparison.settings import point_setting
from tuiexp.comparison.wording import Wording
from tuiexp.design.revisions.revision import REVISION_FACTOR, Revision, short_subject
from tuiexp.errors import input_error
from tuiexp.store.trials import Trials
from tuiexp.strategies.policy import policy_class
from tuiexp.text import MISSING, counted, interval, label, listing

_MOST_STEPS, _BRIEF_SUBJECT = 5, 22
_FIELDS = ("commit", "subject", "trials", "mean", "ci_low", "ci_high")
_STEP_FIELDS = ("ratio", "ratio_low", "ratio_high", "verdict")


class Steps(Comparison):
    """Each revision as a, against the last one before it that has values as b."""

    @property
    def against_leaders(self) -> bool:
        return False

    @cached_property
    def pairs(self) -> PairEstimates:
        measured = self.estimates.points.capped.count > 0
        chains = ([point for point in one if measured[point]] for one in self.rivals.members)
        sides = [(newer, older) for chain in chains for older, newer in pairwise(chain)]
        return self.estimates.pairs(*np.array(sides, np.intp).reshape(-1, 2).T)


def answer(trials: Trials, request: Request) -> Answer:
    merged = isinstance(trials, MergedTrials)
    if merged and not trials.design.program.revisions:
        what = "these runs don't all have git revisions, or one name stands for different commits"
        raise input_error("", what, "Analyze them one at a time, or use the compare view.")
    if not trials.design.program.revisions:
        remedy = 'Run a design with revisions = "v1.0..HEAD".'
        raise input_error("", "This run has no git revisions", remedy)
    selection = select_trials(trials, request)
    selection.require_values()
    rivals = Rivals(layout_of(selection.design, selection.trials.points), REVISION_FACTOR)
    steps = Steps(estimates_of(selection, rivals), selection.alpha)
    if not merged and (finding := policy_class(trials.design).finding(trials)):
        table = _table(selection, steps, compared=False)
        plot = _plot(selection, rivals, [] if request.where else list(finding.points))
        return Answer(finding.sentence, finding.method, table, (plot,), finding.notes)
    changed = np.flatnonzero(steps.verdicts.winner >= 0).tolist()
    plot = _plot(selection, rivals, steps.pairs.a[changed].tolist())
    method = f"Each revision against the one before it: {verdict_method(steps)}"
    sentence = _sentence(selection, steps, changed)
    return Answer(sentence, method, _table(selection, steps, compared=True), (plot,))


def _revision(selection: Selection, point: int) -> Revision:
    (name,) = selection.levels(REVISION_FACTOR, [point])
    return next(one for one in selection.design.program.revisions if one.name == name)


def _sentence(selection: Selection, steps: Steps, changed: list[int]) -> str:
    rivals, gaps = steps.rivals, np.abs(np.log(steps.verdicts.ratio[0]))
    largest = sorted(sorted(changed, key=lambda pair: -np.nan_to_num(gaps[pair]))[:_MOST_STEPS])
    parts = [_step(selection, steps, pair) for pair in largest]
    if more := len(changed) - len(largest):
        parts.append(f"the table has {counted(more, 'more step')}")
    parts = parts or ["No revision is shown to differ from the one before it", *_drift(steps)]
    points = steps.estimates.points
    broken = (
        rivals.name(p) for p in np.flatnonzero((points.ok == 0) & (points.failed > 0)).tolist()
    )
    if names := list(dict.fromkeys(broken)):
        parts.append(f"{listing(names)} failed every trial")
    rounds = counted(int(points.trials.max()), "round")
    return f"{'; '.join(parts)} ({selection.indicator.name}, {rounds})."


def _step(selection: Selection, steps: Steps, pair: int) -> str:
    """One change in words: "7e290c1 'Cache' is 9.5% slower than its parent [8%, 11%]"."""
    newer, older = int(steps.pairs.a[pair]), int(steps.pairs.b[pair])
    rivals = copy.copy(steps.rivals)
    if _revision(selection, newer).parent == _revision(selection, older).commit:
        rivals.names = ["its parent"] * len(rivals.names)
    renamed = replace(steps, estimates=replace(steps.estimates, rivals=rivals))
    claim = Wording(renamed).claim(pair, newer, steps.rivals.name(newer))
    return f"{claim} {point_setting(steps.rivals, newer)}".rstrip()


def _drift(steps: Steps) -> list[str]:
    """A change between the ends, where no single step shows it."""
    ends = Comparison(steps.estimates, steps.alpha, baseline=0)
    last = ends.rivals.rival[ends.pairs.a] == len(ends.rivals.names) - 1
    pairs = np.flatnonzero(last & (ends.verdicts.winner >= 0)).tolist()[:1]
    claims = (Wording(ends).claim(pair, int(ends.pairs.a[pair])) for pair in pairs)
    return [f"but {claim}, so the change is gradual or needs more rounds" for claim in claims]


def _table(selection: Selection, steps: Steps, *, compared: bool) -> Table:
    estimates, indicator = selection.estimates, selection.indicator
    others = [name for name in steps.rivals.others if name in selection.varied]
    low, high = estimates.means.interval(selection.alpha)
    pair_of = {point: pair for pair, point in enumerate(steps.pairs.a.tolist())} if compared else {}
    rows = []
    for point in (p for members in steps.rivals.members for p in members if estimates.trials[p]):
        revision, pair = _revision(selection, point), pair_of.get(point)
        values: list[Any] = [revision.commit, revision.subject, int(estimates.trials[point])]
        values += [float(column[point]) for column in (estimates.means.mean, low, high)]
        step: list[Any] = [None] * len(_STEP_FIELDS)
        if pair is not None:
            step = [*steps.verdicts.ratio[:, pair].tolist(), str(steps.verdicts.verdict[pair])]
        row = dict(zip((*_FIELDS, *_STEP_FIELDS), map(finite_or_none, values + step), strict=True))
        levels = {name: selection.levels(name, [point])[0] for name in (REVISION_FACTOR, *others)}
        rows.append({**levels, **row, "": point})

    mean = mean_cells(indicator, estimates, selection.alpha)

    def words(name: str) -> Column:
        return Column(name, lambda row: label(row[name]), numeric=False)

    columns = [
        *map(words, (*others, REVISION_FACTOR)),
        Column(
            "subject",
            lambda row: short_subject(row["subject"]),
            numeric=False,
            brief=lambda row: short_subject(row["subject"], _BRIEF_SUBJECT),
        ),
        Column("trials", lambda row: f"{row['trials']:,}", spare=2 if compared else 0),
        Column(indicator.name, lambda row: mean(row[""])),
        Column(
            f"{selection.confidence} CI",
            lambda row: interval(row["ci_low"], row["ci_high"], indicator.unit),
            spare=1,
        ),
    ]
    if compared:
        columns.append(Column("step", _step_cell))
    return Table((REVISION_FACTOR, *others, *_FIELDS, *_STEP_FIELDS), rows, tuple(columns))


def _step_cell(row: Row) -> str:
    """The change from the revision before, where one is shown."""
    if row["verdict"] not in ("lower", "higher"):
        return ""
    return MISSING if row["ratio"] is None else f"{row['ratio'] - 1:+.1%}"


def _plot(selection: Selection, rivals: Rivals, changed: list[int]) -> Plot:
    means, indicator = selection.estimates.means, selection.indicator
    low, high = means.interval(selection.alpha)
    series = []
    for members in rivals.members:
        points = [point for point in members if np.isfinite(means.mean[point])]
        name = selection.name(members[0], rivals.others) or indicator.name
        marks = (column[points].tolist() for column in (rivals.rival, means.mean, low, high))
        series.append(Series(name, *marks))
    return Plot(
        f"{indicator.name}: mean and {selection.confidence} CI, oldest revision first",
        Axis(REVISION_FACTOR, categories=tuple(map(label, rivals.levels))),
        Axis(indicator.name, indicator.unit),
        tuple(series),
        x_rules=tuple(sorted({float(rivals.rival[point]) - 0.5 for point in changed})),
    )
