"""The summary of a text indicator: each value's count, its share with an interval, and the mode."""

from collections import Counter
from dataclasses import replace

import numpy as np

from tuiexp.analysis.answer import Answer, Axis, Column, Row
from tuiexp.analysis.compute.selection import Selection, alpha_of
from tuiexp.analysis.compute.where import apply_where
from tuiexp.analysis.formatting import tables
from tuiexp.analysis.formatting.notes import loss_notes, size_notes
from tuiexp.analysis.formatting.plots import point_plot, series_names
from tuiexp.analysis.request import Request
from tuiexp.design.status import OK
from tuiexp.stats.estimate import clopper_pearson
from tuiexp.stats.groups import Indexes
from tuiexp.store.trials import Trials
from tuiexp.text import MISSING, counted, listing

MAX_VALUES = 20
"""Rarer values than the commonest so many are counted together."""
_OTHER = "(other)"


def text_summary(trials: Trials, request: Request, name: str) -> Answer:
    """Shares are of the trials that finished."""
    selection, values, counts = _counted(trials, request, name)
    selection.require_unweighted(f"the shares of {name}")
    selection.require_values()
    finished = counts.sum(axis=1)
    shown = np.nonzero(counts)
    points, value = shown
    low, high = clopper_pearson(counts[shown], finished[points], selection.alpha)
    share = counts[shown] / finished[points]
    fields = {
        "indicator": [name] * len(points),
        "value": [values[index] for index in value],
        "count": counts[shown],
        "trials": finished[points],
        "share": share,
        "ci_low": low,
        "ci_high": high,
        "mode": [values[index] for index in counts.argmax(axis=1)[points]],
    }
    table = tables.table_by_levels(
        selection, points, selection.others(), fields, _columns(selection)
    )
    along = selection.along(selection.rivals() if request.factor else None)
    cells = series_names(selection, points, along)
    names = [", ".join(filter(None, each)) for each in zip(fields["value"], cells, strict=True)]
    title, marks = (
        f"{name}: share and {selection.confidence} CI",
        100 * np.array([share, low, high]),
    )
    return Answer(
        _sentence(name, values, counts.sum(axis=0).tolist()),
        f"Exact binomial intervals, {selection.confidence}, each for one value at one point",
        table,
        (point_plot(selection, title, along, Axis("share", "%"), points, names, marks),),
        (*loss_notes(selection, "The shares leave them out."), *size_notes(selection)),
    )


def _counted(trials: Trials, request: Request, name: str) -> tuple[Selection, list[str], Indexes]:
    """The values, commonest first, and their counts with a row for each point."""
    chosen, kept = apply_where(trials, request.where)
    rows = chosen.rows
    finished = rows.status == OK
    words = rows.columns[name][finished].tolist()
    values = [word for word, _ in Counter(words).most_common(MAX_VALUES + 1)]
    if len(values) > MAX_VALUES:
        values[-1] = _OTHER
    place = {word: index for index, word in enumerate(values)}
    codes = np.full(len(rows), np.nan)
    codes[finished] = [place.get(word, MAX_VALUES) for word in words]
    counts = np.zeros((len(kept), len(values)), np.intp)
    np.add.at(counts, (rows.point[finished], codes[finished].astype(np.intp)), 1)
    indicator = replace(chosen.indicators[name], kind="count")
    coded = replace(chosen, indicators={name: indicator}, rows=rows.with_columns({name: codes}))
    selection = Selection(coded, indicator, request, alpha_of(trials, request), kept)
    for unused in ("transform", "statistic", "resampling"):
        selection.refuse(unused, f"{name} is text")
    return selection, values, counts


def _columns(selection: Selection) -> list[Column]:
    def ends(row: Row) -> str:
        return MISSING if row["ci_low"] is None else f"[{row['ci_low']:.1%}, {row['ci_high']:.1%}]"

    return [
        tables.words(selection.indicator.name, "value"),
        Column("count", lambda row: f"{row['count']:,}/{row['trials']:,}"),
        tables.decimals("share", "share", form=".1%"),
        Column(f"{selection.confidence} CI", ends, spare=1),
        tables.words("mode", "mode", 2),
    ]


def _sentence(name: str, values: list[str], totals: list[int]) -> str:
    finished = counted(sum(totals), "finished trial")
    if len(values) == 1:
        return f"{name} is {values[0]} in all {finished}."
    shares = [f"{value} in {n / sum(totals):.0%}" for value, n in zip(values, totals, strict=True)]
    return f"{name} is {listing(shares)} of {finished}."
