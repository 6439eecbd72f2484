"""The table of means. A row is made only when it is looked at, so its size costs nothing."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, replace
from typing import Any, TypeVar

from tuiexp.analysis.answer import Column, Row, Table
from tuiexp.analysis.formatting.values import (
    best_ratio_text,
    best_ratio_title,
    mean_cells,
    spread_columns,
)
from tuiexp.analysis.live.plot_layout import PlotLayout
from tuiexp.analysis.live.reading import RunReading
from tuiexp.comparison.estimates import Flags
from tuiexp.comparison.rivals import Rivals
from tuiexp.comparison.running_stats import numeric_names
from tuiexp.design.strategy import strategy_of
from tuiexp.store.headings import factor_heading
from tuiexp.store.summary_columns import SUMMARY_COLUMNS
from tuiexp.strategies.policy import policy_class
from tuiexp.text import label, number

T = TypeVar("T")
_POINT = ""
"""The key under which a row keeps the number of its point. No factor has this name."""


class LazyRows(Sequence[Row]):
    """The rows of a table, each made from its item when it is asked for."""

    def __init__(self, items: Sequence[T], row: Callable[[T], Row]) -> None:
        self._items, self._row = items, row

    def __len__(self) -> int:
        return len(self._items)

    def __getitem__(self, index: Any) -> Any:
        found = self._items[index]
        return list(map(self._row, found)) if isinstance(index, slice) else self._row(found)


def summary_table(
    layout: PlotLayout, reading: RunReading, name: str, rivals: Rivals | None = None
) -> Table:
    """A row for each point, with one indicator's mean and, in a race, whether it is still in."""
    indicator, summaries = reading.run.indicators[name], reading.summaries(name)
    keys = headings(layout.design.factor_names, SUMMARY_COLUMNS)
    mean = mean_cells(indicator, reading.estimates(name)) if summaries else str

    def row(point: int) -> Row:
        levels = dict(zip(keys.values(), layout.points[point], strict=True))
        return asdict(summaries[point]) | {"indicator": indicator.name, _POINT: point} | levels

    ends, variance, sd = spread_columns(reading.run.indicators, "95%")
    columns = [*factor_columns(layout, keys), _count("trials")]
    if (still_in := _still_in(reading, rivals)) is not None:
        columns.append(Column("race", lambda row: "in" if still_in[row[_POINT]] else "out", False))
    if any(summary.failed for summary in summaries):
        columns.append(_count("failed"))
    if any(summary.timeouts for summary in summaries):
        columns.append(_count("timeouts"))
    if (calls := reading.calls(name)) is not None and (calls > 1).any() and len(summaries) > 1:
        columns.append(
            Column("calls", lambda row: number(calls.round().item(row[_POINT])), spare=2)
        )
    if layout.design.variance.importance:
        columns.append(Column("effective", lambda row: number(round(row["effective_trials"] or 0))))
    columns += [
        Column("mean", lambda row: mean(row[_POINT])),
        replace(variance, spare=3),
        sd,
        replace(ends, spare=1),
    ]
    if rivals and summaries:
        ratios = reading.ranking(name, rivals).ratios
        title = best_ratio_title(indicator)
        columns.append(
            Column(
                title, lambda row: best_ratio_text(ratios.item(row[_POINT])), spare=5, extra=True
            )
        )
    rows = LazyRows(listed_points(layout, reading, name), row)
    return Table((*keys.values(), *SUMMARY_COLUMNS), rows, tuple(columns))


def listed_points(layout: PlotLayout, reading: RunReading, name: str) -> list[int]:
    """The table's points, in order. A search through commits lists only those that it has run."""
    if not reading.summaries(name):
        return []
    if not strategy_of(layout.design).follows_history:
        return layout.order
    trials = reading.estimates(name).trials
    return [point for point in layout.order if trials[point]]


def _still_in(reading: RunReading, rivals: Rivals | None) -> Flags | None:
    """If the run drops rivals, the points that it has not dropped."""
    design = reading.run.design
    if not (strategy_of(design).steers and rivals and rivals.factor == design.rivals):
        return None
    comparison = reading.comparison(reading.watched, rivals)
    return policy_class(design).still_in(comparison) if comparison else None


def indicators_table(layout: PlotLayout, reading: RunReading) -> Table:
    """For a lone point: a row for each indicator, in its own unit."""
    own = {
        name: summary_table(layout, reading, name) for name in numeric_names(reading.run.indicators)
    }
    first = next(iter(own.values()))

    def column(at: int, model: Column) -> Column:
        def show(row: Row) -> str:
            return own[row["indicator"]].columns[at].show(row)

        return replace(model, show=show, brief=None)

    name = Column("indicator", lambda row: row["indicator"], numeric=False)
    columns = (name, *(column(at, model) for at, model in enumerate(first.columns)))
    return Table(first.fields, [row for table in own.values() for row in table.rows], columns)


def headings(factors: Iterable[str], taken: Sequence[str]) -> dict[str, str]:
    """Each factor's key in a row, which differs from its name where a result has that name."""
    return {name: factor_heading(name, taken) for name in factors}


def factor_columns(layout: PlotLayout, keys: dict[str, str]) -> list[Column]:
    def column(name: str, key: str) -> Column:
        factor = layout.design.factor(name)
        spare = 4 if len(factor.levels) == 1 else 0
        return Column(name, lambda row: label(row[key]), factor.numeric, spare)

    return [column(name, key) for name, key in keys.items()]


def _count(key: str) -> Column:
    return Column(key, lambda row: f"{row[key]:,}")
