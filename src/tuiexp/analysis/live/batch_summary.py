"""What a batch run prints as it ends."""

import shlex
from dataclasses import replace

from tuiexp.analysis.answer import Answer
from tuiexp.analysis.live.headline import headline_of
from tuiexp.analysis.live.plot_layout import PlotLayout, first_choice
from tuiexp.analysis.live.plots import means_plot
from tuiexp.analysis.live.tables import indicators_table, summary_table
from tuiexp.analysis.views import VIEWS, analyze, default_views
from tuiexp.errors import InputError
from tuiexp.store.folder import Run
from tuiexp.store.snapshot import Snapshot
from tuiexp.store.state import State

_QUICKLY_READ = 1_000_000


def batch_summary(run: Run, snapshot: Snapshot) -> Answer:
    """The summary of every indicator, with the first one's plot and verdict."""
    state, choice = run.state(), first_choice(run)
    layout, name = PlotLayout(run, choice.x, choice.series), choice.indicator
    tables = [
        replace(summary_table(layout, indicator, snapshot.summaries[title]), title=title)
        for title, indicator in run.indicators.items()
    ]
    plots = [means_plot(layout, choice, run.indicators[name], snapshot.summaries[name]).plot]
    if len(run.points) == 1 and len(tables) > 1:
        tables, plots = [indicators_table(layout, run.indicators, snapshot.summaries)], []
    said = headline_of(run, snapshot, state, name)
    notes, folder = list(said.cautions), shlex.quote(str(run.path))
    for other in run.design.indicators[1:]:
        cautions = headline_of(run, snapshot, state, other).cautions
        notes += [f"{other}: {caution}" for caution in cautions if caution not in said.cautions]
    untold = (v for v in default_views(run.design) if v not in ("summary", "compare", "plan"))
    own = _own_answer(run, state)
    if said.undecided and not own:
        notes.append(f"To size a run that can decide it: tuiexp plan {folder}")
    if (view := next(untold, "")) in VIEWS:
        given = own and view == run.design.outputs.views[0]
        lead = "The table and plots behind this answer" if given else VIEWS[view].help.rstrip(".")
        notes.append(f"{lead}: tuiexp analyze {view} {folder}")
    first, *more = tables
    last = own or said
    return Answer(last.sentence, last.method, first, tuple(plots), tuple(notes), tuple(more))


def _own_answer(run: Run, state: State) -> Answer | None:
    """That of the design's first view, if it asks for no contest and the run is quickly read."""
    views = run.design.outputs.views
    if not views or {"compare", "crossover"} & {*views} or state.done > _QUICKLY_READ:
        return None
    from tuiexp.analysis.merge_runs import load_merged

    try:
        return analyze(views[0], load_merged([run]))
    except InputError:
        return None
