"""What a batch run prints as it ends."""

import shlex
from dataclasses import replace

from tuiexp.analysis.answer import Answer
from tuiexp.analysis.live.layout import Layout, first_choice
from tuiexp.analysis.live.plots import means_plot
from tuiexp.analysis.live.remarks import remarks_on
from tuiexp.analysis.live.tables import summary_table
from tuiexp.store.folder import Run
from tuiexp.store.snapshot import Snapshot


def closing_answer(run: Run, snapshot: Snapshot) -> Answer:
    """The summary of every indicator, with the first one's plot and verdict."""
    state, choice = run.state(), first_choice(run)
    layout = Layout(run, choice.x, choice.series)
    first, *others = (
        replace(summary_table(layout, indicator, snapshot.summaries[name]), title=name)
        for name, indicator in run.indicators.items()
    )
    name = choice.indicator
    plot = means_plot(layout, choice, run.indicators[name], snapshot.summaries[name]).plot
    said = remarks_on(run, snapshot, state, name)
    notes = list(said.cautions)
    for other in run.design.indicators[1:]:
        cautions = remarks_on(run, snapshot, state, other).cautions
        notes += [f"{other}: {caution}" for caution in cautions if caution not in said.cautions]
    if said.undecided:
        notes.append(f"To size a run that can decide it: tuiexp plan {shlex.quote(str(run.path))}")
    return Answer(said.sentence, said.method, first, (plot,), tuple(notes), tuple(others))
