"""The answers in a report, and which of their figures and tables stand in its main part."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime

from tuiexp.analysis.answer import Answer, Heatmap, Plot, Table
from tuiexp.analysis.merge_runs import load_merged
from tuiexp.analysis.views import Request, analyze, default_views
from tuiexp.errors import InputError
from tuiexp.options import as_flag
from tuiexp.store.folder import Run
from tuiexp.store.origin import read_origin
from tuiexp.store.pins import Pin, read_pins
from tuiexp.store.trials import Trials

_MAIN_ROWS = 12
"""A longer table stands in the appendix."""


@dataclass(frozen=True)
class Finding:
    """A view's answer, with the plots and tables of it that stand in the main part."""

    view: str
    request: Request
    answer: Answer
    main: tuple[Plot | Heatmap | Table, ...] = ()
    pinned: bool = False
    note: str = ""
    """What the user wrote on pinning it."""

    @property
    def tables(self) -> tuple[Table, ...]:
        return (self.answer.table, *self.answer.more_tables)


@dataclass
class Study:
    """The findings from the trials of one run, or of several runs side by side."""

    name: str
    trials: Trials
    findings: list[Finding] = field(default_factory=list)
    refused: dict[str, str] = field(default_factory=dict)
    """The views that the trials can't support, each with the reason."""

    def ask(self, view: str, request: Request) -> Finding | None:
        try:
            return Finding(view, request, analyze(view, self.trials, request, as_flag))
        except InputError as error:
            self.refused[view] = " ".join(problem.advice(as_flag) for problem in error.problems)
            return None


def studies_of(runs: Sequence[Run], views: Mapping[str, Request]) -> list[Study]:
    """A study for each run, by its own design. Views that are asked for compare the runs."""
    side_by_side = "The runs side by side"
    if len(runs) > 1 and views:
        return [_study(side_by_side, load_merged(runs), views, (), 2)]
    leading = 2 if len(runs) == 1 else 1
    studies = [
        _study(run.name, load_merged([run]), views, read_pins(run.path), leading)
        for run in in_order_of_time(runs)
    ]
    if len(runs) > 1 and all(_repeats(runs[0], run) for run in runs):
        with suppress(InputError):
            studies.insert(
                0, _study(side_by_side, load_merged(runs), {"compare": Request()}, (), 1)
            )
    return studies


def in_order_of_time(runs: Sequence[Run]) -> list[Run]:
    """The runs as they were started or, if that is not known of all, as they are given."""
    if not all(isinstance(run.environment().get("started"), datetime) for run in runs):
        return list(runs)
    # The start is known only to the second, and a run may follow another sooner than that.
    paths = [run.path for run in runs]
    return sorted(
        runs,
        key=lambda run: (run.environment()["started"].timestamp(), read_origin(run.path) in paths),
    )


def _repeats(first: Run, other: Run) -> bool:
    """Whether two runs are one experiment made twice, as before and after a change."""
    same_size = first.design.trials == other.design.trials
    return same_size and not other.design.hypotheses and set(first.points) == set(other.points)


def _study(
    name: str, trials: Trials, views: Mapping[str, Request], pins: Sequence[Pin], leading: int
) -> Study:
    """The first `leading` views and the pinned ones stand in the main part."""
    study = Study(name, trials)
    requests = views or dict.fromkeys(default_views(trials.design), Request())
    pinned = [
        _pinned(found, pin)
        for pin in pins
        if (found := study.ask(pin.view, Request.of(**pin.options)))
    ]
    leading = 1 if pinned else leading
    for view, request in requests.items():
        if any((view, request) == (one.view, one.request) for one in pinned):
            study.findings += [one for one in pinned if (view, request) == (one.view, one.request)]
        elif found := study.ask(view, request):
            place = sum(bool(one.answer.plots) for one in study.findings)
            leads = place < leading
            study.findings.append(_leading(found, study.findings) if leads else found)
    study.findings += [one for one in pinned if all(one is not own for own in study.findings)]
    return study


def plot_contents(plot: Plot | Heatmap) -> str:
    """What a plot shows, without the lines that a view has added to it."""
    return repr((plot.y, plot.cells if isinstance(plot, Heatmap) else plot.series))


def _leading(finding: Finding, earlier: Sequence[Finding]) -> Finding:
    """With its first plot or, if that has been shown, with the next that these views have."""
    answer = finding.answer
    shown = [
        plot_contents(one) for own in earlier for one in own.main if not isinstance(one, Table)
    ]
    others = (plot for own in earlier for plot in own.answer.plots)
    new = [p for p in (*answer.plots[:1], *others, *answer.plots) if plot_contents(p) not in shown]
    with_table = not answer.plots or (not earlier and len(answer.table.rows) <= _MAIN_ROWS)
    plots = new[:1] if answer.plots else []
    return replace(finding, main=(*plots, *([answer.table] if with_table else [])))


def _pinned(finding: Finding, pin: Pin) -> Finding:
    plots = finding.answer.plots[pin.plot - 1 : pin.plot]
    tables = finding.tables[pin.table - 1 : pin.table]
    chosen = pin.table > 1 or not plots
    main = (*plots, *(table for table in tables if chosen or len(table.rows) <= _MAIN_ROWS))
    return replace(finding, main=main, pinned=True, note=pin.note)
