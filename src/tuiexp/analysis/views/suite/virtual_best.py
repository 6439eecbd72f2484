"""The virtual best solver, which takes the best rival's result on each benchmark."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tuiexp.analysis.answer import Answer, Axis, Column, Plot, Series, Table
from tuiexp.analysis.formatting import tables
from tuiexp.analysis.formatting.plots import MAX_CATEGORIES, MAX_SERIES, series_remark
from tuiexp.analysis.views.suite.ranking_table import ranked_fields
from tuiexp.analysis.views.suite.scores import SuiteScores
from tuiexp.comparison.rivals import level_name
from tuiexp.design.model import Value
from tuiexp.design.status import FAILED, MEMOUT, TIMEOUT, WRONG
from tuiexp.store.headings import factor_heading
from tuiexp.text import label

_WIDE_RANGE = 50
_LOSSES = {"timeouts": TIMEOUT, "memouts": MEMOUT, "wrong": WRONG, "failed": FAILED}


def virtual_name(scores: SuiteScores) -> str:
    return "virtual best" if scores.ranking.indicator.better else "virtual lowest"


def virtual_best_table(scores: SuiteScores, ranked: Mapping[str, Any]) -> Table:
    """The rivals in rank, then the virtual best: what each finishes, alone too, and its score."""
    table, finished, order, sign = scores.table, scores.finished, scores.order, scores.score.sign
    best_values = sign * (sign * table.values[:, scores.common]).min(axis=0, keepdims=True)
    best_costs = np.fmin.reduce(table.costs[:, scores.shared])
    alone = finished & (finished.sum(axis=0) == 1)
    virtual = {
        "benchmarks": finished.shape[1],
        "finished": finished.any(axis=0).sum(),
        "unique": None,
        "wins": None,
        "par": scores.par[:, scores.shared].min(axis=0).mean(),
        "mean": scores.mean(scores.mean_name, best_values)[0],
        "score": scores.score.value(best_costs.mean(), len(best_costs)),
    }
    if scores.score.kind == "rank":  # it took no part in the ranking
        virtual["score"] = None
    rivals = {**ranked, "unique": alone.sum(axis=1)[order]}
    fields: dict[str, Any] = {key: [*rivals[key], value] for key, value in virtual.items()}
    for key, status in _LOSSES.items():
        trials = table.sums(scores.selection.with_status(status)) * table.counted
        fields[key] = [*trials.sum(axis=1).astype(int)[order], None]
    among, heading = [*scores.may_be_best, False], factor_heading(scores.rivals.factor, fields)

    def marked(column: Column, key: str, *, highest: bool = True) -> Column:
        return tables.with_best(column, key, fields[key][:-1], among[:-1], highest=highest)

    score = tables.numbers(scores.score_heading, "score", unit=scores.score_unit)
    columns = (
        tables.words(scores.rivals.factor, heading),
        marked(tables.share("finished", "finished", "benchmarks"), "finished"),
        marked(tables.numbers("uniquely solved", "unique"), "unique"),
        marked(tables.numbers(scores.wins_title, "wins", 1), "wins"),
        *(tables.numbers(lost, lost) for lost in _LOSSES if any(fields[lost])),
        marked(score, "score", highest=scores.score.highest_first),
    )
    names = [*scores.rivals.levels_of(order), virtual_name(scores)]
    fields = {heading: names, **fields, tables.MAY_BE_BEST: among}
    return tables.table(fields, columns, f"With the {names[-1]}")


def scores_by(
    name: str, scores: SuiteScores, subsets: Mapping[Value, Answer]
) -> tuple[Table, Plot]:
    """Each rival's score for each value of an attribute, side by side, and over all of them."""
    whole, title = virtual_best_table(scores, ranked_fields(scores, 0)), scores.score_heading
    heading, unit, among = whole.fields[0], scores.score_unit, scores.may_be_best
    names = [row[heading] for row in whole.rows]
    parts = {f"{name}={label(v)}": (label(v), one.more_tables[0]) for v, one in subsets.items()}
    fields, columns = {heading: names}, [whole.columns[0]]
    for field, (value, table) in (parts | {"all": ("all", whole)}).items():
        own = {row[table.fields[0]]: row["score"] for row in table.rows}
        fields[field] = [own.get(rival) for rival in names]
        column, highest = tables.numbers(value, field, unit=unit), scores.score.highest_first
        columns.append(tables.with_best(column, field, fields[field][:-1], among, highest=highest))
    shown = list(parts)[:MAX_CATEGORIES]
    cells = np.array([fields[field][:-1][:MAX_SERIES] for field in shown], float).T
    known = cells[np.isfinite(cells)]
    wide = bool(len(known) and 0 < _WIDE_RANGE * known.min() < known.max())
    series = tuple(
        Series(
            level_name(scores.rivals.factor, rival),
            range(len(shown)),
            values.tolist(),
            style="points" if wide else "bars",
        )
        for rival, values in zip(names, cells, strict=False)
    )
    x_axis = Axis(name, categories=tuple(parts[field][0] for field in shown))
    caption = f"{title} of {scores.selection.indicator.name} by {name}"
    plot = Plot(
        caption + series_remark(len(names)), x_axis, Axis(title, unit, wide), series, name="by"
    )
    fields[tables.MAY_BE_BEST] = [*among, False]
    return tables.table(fields, columns, caption), plot
