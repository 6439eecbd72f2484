"""What a batch run prints as it ends."""

import shlex
from dataclasses import replace

from tuiexp.analysis.answer import Answer, Heatmap, Plot
from tuiexp.analysis.formatting.appearance import styled_plot
from tuiexp.analysis.formatting.winner_map import has_rows, winner_maps
from tuiexp.analysis.live.headline import cautions_on, headline_of
from tuiexp.analysis.live.plot_layout import PlotLayout, first_choice
from tuiexp.analysis.live.plots import means_plot
from tuiexp.analysis.live.reading import RunReading
from tuiexp.analysis.live.tables import indicators_table, summary_table
from tuiexp.analysis.views import VIEWS, analyze, default_views
from tuiexp.comparison.rivals import rivals_of
from tuiexp.design.roles import MIN_INSTANCES
from tuiexp.design.strategy import strategy_of
from tuiexp.errors import InputError
from tuiexp.options import as_flag
from tuiexp.store.folder import Run

_QUICKLY_READ = 1_000_000


def batch_summary(run: Run) -> Answer:
    """The summary of each indicator that was asked for, with the first one's plot and verdict."""
    reading = RunReading(run, run.state())
    run = reading.run
    if answer := reading.own_answer:
        if strategy_of(run.design).repeats_points:
            return answer
        note = f"To write the design that runs it: tuiexp plan {shlex.quote(str(run.path))}"
        return replace(answer, plots=answer.plots[:1], notes=(*answer.notes, note))
    if _is_suite(reading) and (answer := _view_answer("suite", reading)):
        return _suite_summary(reading, answer)
    asked = [name for name, indicator in run.indicators.items() if not indicator.automatic]
    texts = {name: found for name in asked if (found := reading.text_summary(name))}
    text_tables = tuple(replace(found.table, title=name) for name, found in texts.items())
    if numeric := [name for name in asked if name not in texts]:
        answer = _numeric_summary(reading, numeric)
        return replace(answer, more_tables=(*answer.more_tables, *text_tables))
    return replace(texts[asked[0]], more_tables=text_tables[1:])


def _suite_summary(reading: RunReading, suite: Answer) -> Answer:
    """The suite view's tables and cactus plot, with the live screen's verdict."""
    run = reading.run
    rivals = rivals_of(run.design, run.points, run.design.rivals)
    note = f"For the other plots and tables: tuiexp analyze suite {shlex.quote(str(run.path))}"
    return replace(
        suite,
        sentence=headline_of(reading, reading.watched, rivals).sentence,
        plots=tuple(plot for plot in suite.plots if plot.name == "cactus"),
        notes=(*suite.notes, note),
    )


def _numeric_summary(reading: RunReading, asked: list[str]) -> Answer:
    run, first = reading.run, asked[0]
    log_x, log_y = run.design.outputs.log_x, run.design.outputs.log_y
    choice = replace(first_choice(run), indicator=first, log_x=log_x, log_y=log_y)
    layout = PlotLayout(run, choice.x, choice.series)
    rivals = rivals_of(run.design, run.points, choice.rivals)
    tables = [replace(summary_table(layout, reading, n, rivals), title=n) for n in asked]
    means = means_plot(layout, choice, run.indicators[first], reading.summaries(first)).plot
    plots: list[Plot | Heatmap] = [styled_plot(means, run.design)]
    comparison = reading.comparison(first, rivals) if rivals else None
    if comparison and has_rows(comparison):
        plots = [styled_plot(plot, run.design) for plot in winner_maps(comparison, 0)]
    if len(run.points) == 1 < len(run.indicators):
        tables, plots = [indicators_table(layout, reading)], []
    if run.design.trace and (traced := _view_answer("anytime", reading)):
        plots = list(traced.plots[:1])
    headline = headline_of(reading, first, rivals)
    notes, folder = list(headline.cautions), shlex.quote(str(run.path))
    for other in asked[1:]:
        cautions = cautions_on(reading, other)
        notes += [f"{other}: {caution}" for caution in cautions if caution not in headline.cautions]
    untold = (v for v in default_views(run.design) if v not in ("summary", "compare", "plan"))
    own = _own_answer(reading)
    if headline.undecided and not own:
        notes.append(f"To size a run that can decide it: tuiexp plan {folder}")
    if (view := next(untold, "")) in VIEWS:
        given = own and view == run.design.outputs.views[0]
        lead = (
            "The table and plots behind this answer" if given else VIEWS[view].question.rstrip(".")
        )
        notes.append(f"{lead}: tuiexp analyze {view} {folder}")
    last = own or headline
    return Answer(
        last.sentence, last.method, tables[0], tuple(plots), tuple(notes), tuple(tables[1:])
    )


def _is_suite(reading: RunReading) -> bool:
    """Whether the run is of so many instances that a row for each point would bury the result."""
    design = reading.run.design
    return (
        "suite" in default_views(design)[: 1 + bool(design.hypotheses)]
        and len(design.instance_levels) >= MIN_INSTANCES
    )


def _own_answer(reading: RunReading) -> Answer | None:
    """That of the design's first view, if the design asks for no comparison."""
    views = reading.run.design.outputs.views
    if reading.hypotheses or not views or {"compare", "crossover"} & {*views}:
        return None
    return _view_answer(views[0], reading)


def _view_answer(view: str, reading: RunReading) -> Answer | None:
    """None if the trials can't support the view, or are too many to read quickly."""
    if reading.state.done > _QUICKLY_READ:
        return None
    try:
        return analyze(view, reading.trials, spelling=as_flag)
    except InputError:
        return None
