"""The summary view's answer."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from operator import itemgetter
from typing import Any

import numpy as np

from tuiexp.analysis.answer import Answer, Axis, Column, Plot, Row, Table
from tuiexp.analysis.compute.selection import Selection, select_trials
from tuiexp.analysis.compute.separate_runs import reused_time_notes
from tuiexp.analysis.formatting import tables
from tuiexp.analysis.formatting.calls import call_notes, counts_calls
from tuiexp.analysis.formatting.notes import (
    ONE_TRIAL,
    floor_notes,
    loss_notes,
    size_notes,
    skew_notes,
    with_interval,
)
from tuiexp.analysis.formatting.plots import marked, point_plot, series_names, value_axis
from tuiexp.analysis.formatting.values import (
    best_ratio_text,
    best_ratio_title,
    half_width,
    mean_cells,
    mean_text,
    spread_columns,
)
from tuiexp.analysis.request import Request
from tuiexp.analysis.views.summary.statistic import Statistic, chosen_statistic, descriptives
from tuiexp.analysis.views.summary.text import text_summary
from tuiexp.comparison.estimates import LOWER_BOUND, PLAIN_MEAN
from tuiexp.comparison.ranking import Ranking, rank_points
from tuiexp.comparison.rivals import Rivals, rivals_of
from tuiexp.design.indicator import LOOPS, Indicator
from tuiexp.design.status import MEMOUT, WRONG
from tuiexp.errors import match_name
from tuiexp.store.summary_columns import summary_columns
from tuiexp.store.trials import Trials
from tuiexp.text import counted, interval

Indicators = Mapping[str, Indicator]
_BEST, _RATIO, _POINT = (f"{tables.HIDDEN}{name}" for name in ("best", "ratio", "point"))
"""Hidden fields: whether a row is the best, its ratio to that, and its point."""


def answer(trials: Trials, request: Request) -> Answer:
    """Of the indicator that is asked for, or else of all that the design asks for."""
    names = [match_name(request.indicator or "", trials.indicators) or request.indicator]
    if not (request.indicator or request.transform or _asks_for_statistic(request)):
        names = [name for name, one in trials.indicators.items() if not one.automatic]
    text = [name for name, one in trials.indicators.items() if name in names and one.kind == "text"]
    answers = [text_summary(trials, request, name) for name in text]
    if numeric := [name for name in names if name not in text]:
        answers.insert(0, _numeric_summary(trials, request, numeric))
    first, *rest = answers
    more_tables = (replace(one.table, title=one.sentence.rstrip(".")) for one in rest)
    return replace(
        first,
        plots=tuple(plot for one in answers for plot in one.plots),
        more_tables=(*first.more_tables, *more_tables),
    )


def _asks_for_statistic(request: Request) -> bool:
    return bool(request.text("statistic") or request.text("resampling"))


def _numeric_summary(trials: Trials, request: Request, names: Sequence[str | None]) -> Answer:
    selections = [select_trials(trials, replace(request, indicator=name)) for name in names]
    selection = max(selections, key=lambda one: bool(one.means.count.any()))
    selection.require_values()
    parts = [_fields(one) for one in selections]
    chosen = [chosen_statistic(one, part) for one, part in zip(selections, parts, strict=True)]
    statistic = chosen[[one is selection for one in selections].index(True)]
    fields = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    indicators = {one.indicator.name: one.indicator for one in selections}
    columns = _mean_columns(selection, selections, indicators)
    if _asks_for_statistic(request):
        fields |= statistic.fields()
        columns = _statistic_columns(selection, statistic)
    points = list(range(len(selection.trials.points))) * len(selections)
    fields[_POINT] = np.array(points)
    rivals = _rivals(selection)
    if rivals and statistic.shown_as is selection.indicator:
        rankings = [_ranking(rivals, *each) for each in zip(selections, chosen, strict=True)]
        fields[_BEST] = np.concatenate([ranking.best for ranking in rankings])
        columns[1] = replace(columns[1], is_best=itemgetter(_BEST))
    if rivals and statistic.name == "mean":
        fields[_RATIO] = np.concatenate([one.ratios for one in rankings])
        title = best_ratio_title(selection.indicator)
        columns.append(Column(title, lambda row: best_ratio_text(row[_RATIO]), spare=3, extra=True))
    for title, status in (("memouts", MEMOUT), ("wrong", WRONG)):
        if (counts := selection.with_status(status)).any():
            fields[key := tables.HIDDEN + title] = np.tile(counts, len(selections))
            columns.append(tables.numbers(title, key))
    leading = [tables.words("indicator", "indicator")] if len(selections) > 1 else []
    main = tables.table_by_levels(
        selection, points, selection.others(), fields, (*leading, *columns)
    )
    return Answer(
        _sentence(selection, statistic),
        _method(selection, statistic),
        main,
        tuple(map(_plot, selections, chosen)),
        tuple(_notes(selection, selections)),
        ()
        if selection.design.variance.importance
        else (_shape_table(main, len(columns), indicators),),
    )


def _rivals(selection: Selection) -> Rivals | None:
    factor = selection.rivals() if selection.request.factor else selection.design.rivals
    return rivals_of(selection.design, selection.trials.points, factor)


def _ranking(rivals: Rivals, selection: Selection, statistic: Statistic) -> Ranking:
    """The study's ranking or, for another statistic than the mean, the same by that."""
    ranking = rank_points(rivals, selection.indicator, selection.estimates, selection.score)
    if statistic.name == "mean":
        return ranking
    return replace(ranking, score=statistic.value, cost=selection.score.sign * statistic.value)


def _method(selection: Selection, statistic: Statistic) -> str:
    method = f"{statistic.method}, {selection.confidence}, each for one point alone"
    if (
        len(statistic.value) > 1
        and statistic.name == "mean"
        and not selection.request.text("resampling")
    ):
        method += ". Those in the sentence also allow for picking the lowest and the highest"
    return method


def _fields(selection: Selection) -> dict[str, Any]:
    return {
        "indicator": np.full(len(selection.trials.points), selection.indicator.name, object),
        **summary_columns(selection.design, selection.estimates, selection.alpha),
        **descriptives(selection),
    }


def _trials_column(selection: Selection) -> Column:
    if selection.complete.all():
        return tables.numbers("trials", "trials")
    return Column("finished", lambda r: f"{r['ok']:,}/{r['ok'] + r['failed'] + r['timeouts']:,}")


def _value(title: str, key: str, indicators: Indicators, spare: int = 0) -> Column:
    return Column(title, lambda row: indicators[row["indicator"]].show(row[key]), spare=spare)


def _mean_columns(
    selection: Selection, shown: Sequence[Selection], indicators: Indicators
) -> list[Column]:
    cells = {
        one.indicator.name: mean_cells(one.indicator, one.estimates, one.alpha) for one in shown
    }
    mean = Column("mean", lambda row: cells[row["indicator"]](row[_POINT]))
    ends, *spread = spread_columns(indicators, selection.confidence)
    if selection.design.variance.importance:
        last = tables.decimals("effective trials", "effective_trials", 1, ",.0f")
    else:
        last = _value("median", "median", indicators, 2)
    return [_trials_column(selection), mean, ends, last, *spread]


def _statistic_columns(selection: Selection, statistic: Statistic) -> list[Column]:
    shown = statistic.shown_as

    def value(row: Row) -> str:
        error = half_width(row, "estimate_low", "estimate_high")
        kind = row["mean_is"] if statistic.name == "mean" else PLAIN_MEAN
        return mean_text(shown, row["estimate"], error, kind)

    columns = [
        _trials_column(selection),
        Column(statistic.name, value),
        tables.intervals(f"{selection.confidence} CI", shown.unit, stem="estimate"),
    ]
    if np.isfinite(statistic.error).any():
        columns.append(tables.numbers("std. error", "standard_error", 1, shown.unit))
        columns.append(tables.numbers("bias", "bias", 2, shown.unit))
    return columns


def _shape_table(main: Table, own_columns: int, indicators: Indicators) -> Table:
    def ends(row: Row) -> str:
        return interval(row["median_low"], row["median_high"], indicators[row["indicator"]].unit)

    columns = (
        _value("min", "min", indicators, 3),
        _value("p25", "p25", indicators),
        Column("CI of median", ends, spare=1),
        _value("p75", "p75", indicators),
        _value("max", "max", indicators, 3),
        _value("mode", "mode", indicators, 4),
        tables.decimals("skewness", "skewness"),
        tables.decimals("kurtosis", "kurtosis", 2),
    )
    leading = next((i for i, c in enumerate(main.columns) if c.title == "trials"), -own_columns)
    return replace(main, columns=(*main.columns[:leading], *columns), title="Quantiles and shape")


def _plot(selection: Selection, statistic: Statistic) -> Plot:
    along = selection.along(selection.rivals() if selection.request.factor else None)
    points = np.arange(len(selection.trials.points))
    names = series_names(selection, points, along)
    if statistic.name == "mean":
        names = marked(names, selection.estimates.mean_is)
    shown = statistic.shown_as
    axis = (
        value_axis(selection, statistic.value) if shown is selection.indicator else Axis(shown.name)
    )
    title = f"{selection.indicator.name}: {statistic.name} and {selection.confidence} CI"
    marks = statistic.value, statistic.low, statistic.high
    return point_plot(selection, title, along, axis, points, names, marks)


def _sentence(selection: Selection, statistic: Statistic) -> str:
    subject = f"{statistic.name} of {selection.indicator.name}"
    usable = np.isfinite(statistic.value) & (selection.complete | (statistic.name != "mean"))
    points, total = np.flatnonzero(usable), len(usable)
    if not len(points):
        if (
            total == 1
            and statistic.name == "mean"
            and selection.estimates.mean_is[0] == LOWER_BOUND
        ):
            least = selection.indicator.show(statistic.value[0])
            return f"The {subject} is at least {least}: {selection.losses()}."
        return f"The {subject} is not known: {selection.losses() or 'the trials vary too little'}."

    # The least and the greatest of many are picked by the data, so their intervals are wider.
    low, high = statistic.low, statistic.high
    if statistic.name == "mean" and not selection.request.text("resampling"):
        low, high = selection.means.interval(selection.alpha / len(points))

    def at(point: int) -> str:
        marks = statistic.value[point], low[point], high[point]
        return with_interval(statistic.shown_as, *marks)

    values = statistic.value[points]
    least, most = points[values.argmin()], points[values.argmax()]
    if total == 1:
        return f"The {subject} is {at(0)}, from {counted(selection.values.sizes[0], 'trial')}."
    rest = (
        f"; at {counted(total - len(points), 'point')} it is not known"
        if len(points) < total
        else ""
    )
    if least == most:
        place = f"at {selection.name(least)}" if len(points) == 1 else f"at {len(points):,} points"
        return f"The {subject} is {at(least)} {place}{rest}."
    ends = f"{at(least)} ({selection.name(least)}) to {at(most)} ({selection.name(most)})"
    return f"The {subject} runs from {ends}{rest}."


def _notes(selection: Selection, shown: Sequence[Selection]) -> Sequence[str]:
    reduction = selection.design.variance
    notes = floor_notes(selection) + loss_notes(
        selection,
        "A mean marked >= counts timeouts at their limit, and one marked (survivors) leaves "
        "trials out. Quantiles rank unfinished trials as the worst.",
    )
    if selection.means.count.max() < 2:
        notes.append(ONE_TRIAL)
    if reduction.importance:
        notes.append(
            "Under importance sampling, quantiles and shape are left out, as they would be biased."
        )
    elif reduction.block > 1:
        notes.append("With antithetic pairs or strata, quantiles have no confidence interval.")
    if reduction.in_use:
        notes.append("The variance is that of the estimate, per trial, and not the program's own.")
    if not _asks_for_statistic(selection.request):
        notes += [note for one in shown for note in skew_notes(one.indicator, one.means)]
    looped = not selection.trials.calls.first
    if looped and counts_calls(selection.trials.indicators, selection.indicator.name):
        calls = select_trials(selection.trials, Request(LOOPS.name)).means.mean
        if (calls > 1).any():
            ends = " to ".join(
                dict.fromkeys(f"{end(calls):,.0f}" for end in (np.nanmin, np.nanmax))
            )
            notes.append(f"Times are of one call. Each trial timed a loop of {ends} calls.")
        notes += call_notes(selection.means.mean, calls)
    return notes + reused_time_notes(selection) + size_notes(selection)
