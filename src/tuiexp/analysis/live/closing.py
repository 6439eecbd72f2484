"""What a batch run prints as it ends."""

import shlex
from collections.abc import Sequence
from dataclasses import replace

from tuiexp.analysis.answer import Answer, Column, Table
from tuiexp.analysis.live.layout import Layout, first_choice
from tuiexp.analysis.live.plots import means_plot
from tuiexp.analysis.live.remarks import remarks_on
from tuiexp.analysis.live.tables import summary_table
from tuiexp.analysis.views import VIEWS, default_views
from tuiexp.store.folder import Run
from tuiexp.store.snapshot import Snapshot


def closing_answer(run: Run, snapshot: Snapshot) -> Answer:
    """The summary of every indicator, with the first one's plot and verdict."""
    state, choice = run.state(), first_choice(run)
    layout, name = Layout(run, choice.x, choice.series), choice.indicator
    tables = [
        replace(summary_table(layout, indicator, snapshot.summaries[title]), title=title)
        for title, indicator in run.indicators.items()
    ]
    plots = [means_plot(layout, choice, run.indicators[name], snapshot.summaries[name]).plot]
    if len(run.points) == 1 and len(tables) > 1:
        tables, plots = [_stacked(tables)], []
    said = remarks_on(run, snapshot, state, name)
    notes, folder = list(said.cautions), shlex.quote(str(run.path))
    for other in run.design.indicators[1:]:
        cautions = remarks_on(run, snapshot, state, other).cautions
        notes += [f"{other}: {caution}" for caution in cautions if caution not in said.cautions]
    untold = (v for v in default_views(run.design) if v not in ("summary", "compare", "plan"))
    if said.undecided:
        notes.append(f"To size a run that can decide it: tuiexp plan {folder}")
    if (view := next(untold, "")) in VIEWS:
        notes.append(f"{VIEWS[view].help.rstrip('.')}: tuiexp analyze {view} {folder}")
    first, *more = tables
    return Answer(said.sentence, said.method, first, tuple(plots), tuple(notes), tuple(more))


def _stacked(tables: Sequence[Table]) -> Table:
    """One point's tables as one, with a row for each indicator, still in its own unit."""
    own = {table.title: table.columns for table in tables}

    def column(at: int, first: Column) -> Column:
        return replace(first, show=lambda row: own[row["indicator"]][at].show(row), brief=None)

    name = Column("indicator", lambda row: row["indicator"], numeric=False)
    columns = (name, *(column(at, first) for at, first in enumerate(tables[0].columns)))
    return Table(tables[0].fields, [row for table in tables for row in table.rows], columns)
