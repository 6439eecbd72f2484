"""What a batch run prints as it ends."""

import shlex
from dataclasses import replace

from tuiexp.analysis.answer import Answer
from tuiexp.analysis.live.headline import cautions_on, headline_of
from tuiexp.analysis.live.plot_layout import PlotLayout, first_choice
from tuiexp.analysis.live.plots import means_plot
from tuiexp.analysis.live.reading import RunReading
from tuiexp.analysis.live.steering import points_still_in
from tuiexp.analysis.live.tables import indicators_table, summary_table
from tuiexp.analysis.views import VIEWS, analyze, default_views
from tuiexp.comparison.rivals import rivals_of
from tuiexp.errors import InputError
from tuiexp.store.folder import Run
from tuiexp.store.state import State

_QUICKLY_READ = 1_000_000


def batch_summary(run: Run) -> Answer:
    """The summary of each indicator that was asked for, with the first one's plot and verdict."""
    reading = RunReading(run, run.state())
    run = reading.run
    if run.design.tuned and (answer := reading.tuning):
        note = f"To write the design that runs it: tuiexp plan {shlex.quote(str(run.path))}"
        return replace(answer, plots=answer.plots[:1], notes=(*answer.notes, note))
    asked = [name for name, indicator in run.indicators.items() if not indicator.automatic]
    texts = {name: found for name in asked if (found := reading.text_summary(name))}
    text_tables = tuple(replace(found.table, title=name) for name, found in texts.items())
    if numeric := [name for name in asked if name not in texts]:
        answer = _numeric_summary(reading, numeric)
        return replace(answer, more_tables=(*answer.more_tables, *text_tables))
    return replace(texts[asked[0]], more_tables=text_tables[1:])


def _numeric_summary(reading: RunReading, asked: list[str]) -> Answer:
    run, first = reading.run, asked[0]
    log_x, log_y = run.design.outputs.log_x, run.design.outputs.log_y
    choice = replace(first_choice(run), indicator=first, log_x=log_x, log_y=log_y)
    layout = PlotLayout(run, choice.x, choice.series)
    rivals = rivals_of(run.design, run.points, choice.rivals)
    still_in = points_still_in(reading, rivals)
    tables = [replace(summary_table(layout, reading, n, still_in), title=n) for n in asked]
    plots = [means_plot(layout, choice, run.indicators[first], reading.summaries(first)).plot]
    if len(run.points) == 1 < len(run.indicators):
        tables, plots = [indicators_table(layout, reading)], []
    headline = headline_of(reading, first, rivals)
    notes, folder = list(headline.cautions), shlex.quote(str(run.path))
    for other in asked[1:]:
        cautions = cautions_on(reading, other)
        notes += [f"{other}: {caution}" for caution in cautions if caution not in headline.cautions]
    untold = (v for v in default_views(run.design) if v not in ("summary", "compare", "plan"))
    own = _own_answer(run, reading.state)
    if headline.undecided and not own:
        notes.append(f"To size a run that can decide it: tuiexp plan {folder}")
    if (view := next(untold, "")) in VIEWS:
        given = own and view == run.design.outputs.views[0]
        lead = "The table and plots behind this answer" if given else VIEWS[view].help.rstrip(".")
        notes.append(f"{lead}: tuiexp analyze {view} {folder}")
    last = own or headline
    return Answer(
        last.sentence, last.method, tables[0], tuple(plots), tuple(notes), tuple(tables[1:])
    )


def _own_answer(run: Run, state: State) -> Answer | None:
    """That of the design's first view, if it asks for no comparison and the run is quickly read."""
    views = run.design.outputs.views
    if not views or {"compare", "crossover"} & {*views} or state.done > _QUICKLY_READ:
        return None
    from tuiexp.analysis.merge_runs import load_merged

    try:
        return analyze(views[0], load_merged([run]))
    except InputError:
        return None
