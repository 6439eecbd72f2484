"""The virtual best solver, which takes the best rival's result on each benchmark."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tuiexp.analysis.answer import Answer, Axis, Column, Plot, Row, Series, Table
from tuiexp.analysis.formatting import tables
from tuiexp.analysis.formatting.plots import MAX_CATEGORIES, MAX_SERIES
from tuiexp.analysis.views.suite.scores import SuiteScores, mean_over
from tuiexp.comparison.rivals import level_name
from tuiexp.design.model import Value
from tuiexp.design.status import FAILED, MEMOUT, TIMEOUT, WRONG
from tuiexp.store.headings import factor_heading
from tuiexp.text import label

VIRTUAL_BEST = "virtual best"
_WIDE_RANGE = 50
_LOSSES = {"timeouts": TIMEOUT, "memouts": MEMOUT, "wrong": WRONG, "failed": FAILED}


def virtual_best_table(scores: SuiteScores) -> Table:
    """The rivals in rank, then the virtual best: what each finishes, alone too, and its score."""
    complete, order, common = scores.complete, scores.order, scores.values[scores.common]
    best = common.max(axis=0) if scores.higher_wins else common.min(axis=0)
    alone = complete & (complete.sum(axis=0) == 1)
    fields: dict[str, Any] = {
        "benchmarks": np.full(len(order) + 1, complete.shape[1]),
        "finished": [*complete.sum(axis=1)[order], complete.any(axis=0).sum()],
        "unique": [*alone.sum(axis=1)[order], None],
        "wins": [*scores.wins[order], None],
        "par": [*scores.penalised.mean(axis=1)[order], scores.penalised.min(axis=0).mean()],
        "mean": [*scores.score[order], *mean_over(best[None], scores.mean_name)],
    }
    for key, status in _LOSSES.items():
        trials = scores.selection.with_status(status)[scores.points].sum(axis=1)
        fields[key] = [*trials[order], None]
    factor, unit = scores.rivals.factor, scores.selection.indicator.unit
    heading = factor_heading(factor, fields)
    names = [*(scores.rivals.levels[rival] for rival in order), VIRTUAL_BEST]

    def marked(column: Column, key: str, *, highest: bool) -> Column:
        return tables.with_best(column, key, fields[key][:-1], highest=highest, rows=_is_rival)

    finished = Column("finished", lambda row: f"{row['finished']:,}/{row['benchmarks']:,}")
    key, title = score_column(scores)
    happened = [lost for lost in _LOSSES if any(fields[lost])]
    columns = (
        tables.words(factor, heading),
        marked(finished, "finished", highest=True),
        marked(tables.numbers("uniquely solved", "unique"), "unique", highest=True),
        marked(tables.numbers("wins", "wins", 1), "wins", highest=True),
        *(tables.numbers(lost, lost) for lost in _LOSSES if lost in happened),
        marked(tables.numbers(title, key, unit=unit), key, highest=scores.higher_wins),
    )
    return tables.table({heading: names, **fields}, columns, "With the virtual best")


def score_column(scores: SuiteScores) -> tuple[str, str]:
    """The field that scores a rival, and its title."""
    if scores.shows_penalty:
        return "par", scores.penalty_name
    return "mean", "common mean" if scores.shows_losses else "mean"


def _is_rival(row: Row) -> bool:
    return row["unique"] is not None


def scores_by(
    name: str, scores: SuiteScores, subsets: Mapping[Value, Answer]
) -> tuple[Table, Plot]:
    """Each rival's score for each value of an attribute, side by side, and over all of them."""
    whole, (key, title) = virtual_best_table(scores), score_column(scores)
    heading, unit = whole.fields[0], scores.selection.indicator.unit
    names = [row[heading] for row in whole.rows]
    parts = {f"{name}={label(v)}": (label(v), one.more_tables[0]) for v, one in subsets.items()}
    fields, columns = {heading: names}, [whole.columns[0]]
    for field, (value, table) in (parts | {"all": ("all", whole)}).items():
        own = {row[table.fields[0]]: row[key] for row in table.rows}
        fields[field] = [own.get(rival) for rival in names]
        column = tables.numbers(value, field, unit=unit)
        columns.append(
            tables.with_best(
                column,
                field,
                fields[field][:-1],
                highest=scores.higher_wins,
                rows=lambda row: row[heading] != VIRTUAL_BEST,
            )
        )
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
    plot = Plot(caption, x_axis, Axis(title, unit, wide), series, name="by")
    return tables.table(fields, columns, caption), plot
