"""The table of means. A row is made only when it is looked at, so its size costs nothing."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from typing import Any, TypeVar

from tuiexp.analysis.answer import Column, Row, Table
from tuiexp.analysis.live.layout import Layout
from tuiexp.analysis.live.plots import squared_scale, unresolved
from tuiexp.design.indicator import Indicator
from tuiexp.store.snapshot import LOWER_BOUND, SUMMARY_COLUMNS, SURVIVORS, PointSummary
from tuiexp.text import MISSING, interval, label, number, quantity

T = TypeVar("T")
Ends = tuple[float | None, float | None]


class LazyRows(Sequence[Row]):
    def __init__(self, items: Sequence[T], row: Callable[[T], Row]) -> None:
        self._items, self._row = items, row

    def __len__(self) -> int:
        return len(self._items)

    def __getitem__(self, index: Any) -> Any:
        found = self._items[index]
        return list(map(self._row, found)) if isinstance(index, slice) else self._row(found)


def summary_table(layout: Layout, indicator: Indicator, summaries: Sequence[PointSummary]) -> Table:
    keys = headings(layout.design.factor_names, SUMMARY_COLUMNS)

    def row(point: int) -> Row:
        levels = dict(zip(keys.values(), layout.points[point], strict=True))
        return asdict(summaries[point]) | {"indicator": indicator.name} | levels

    def mean(row: Row) -> str:
        if row["mean"] is None and not row["ok"] and (row["failed"] or row["timeouts"]):
            return "failed" if row["failed"] else "timed out"
        return mean_text(indicator, row["mean"], half_width(row), row["mean_is"])

    def ends(row: Row) -> Ends:
        return (
            (None, None) if unresolved(indicator, row["mean"]) else (row["ci_low"], row["ci_high"])
        )

    columns = [*factor_columns(layout, keys), _count("trials")]
    columns += [_count("failed")] * any(summary.failed for summary in summaries)
    columns += [_count("timeouts")] * any(summary.timeouts for summary in summaries)
    if layout.design.variance.importance:
        columns.append(Column("effective", lambda row: number(round(row["effective_trials"] or 0))))
    columns += [
        Column("mean", mean),
        variance_column(indicator, "mean"),
        interval_column("95% CI", indicator, ends),
    ]
    rows = LazyRows(layout.order if summaries else [], row)
    return Table((*keys.values(), *SUMMARY_COLUMNS), rows, tuple(columns))


def mean_text(indicator: Indicator, mean: float | None, error: float | None, kind: str) -> str:
    text = indicator.show(mean, error)
    if mean is None:
        return text
    return {LOWER_BOUND: f">= {text}", SURVIVORS: f"{text} (survivors)"}.get(kind, text)


def headings(factors: Iterable[str], taken: Sequence[str]) -> dict[str, str]:
    """Each factor's key in a row, which differs from its name where a result has that name."""
    return {name: f"factor_{name}" if name in taken else name for name in factors}


def factor_columns(layout: Layout, keys: dict[str, str]) -> list[Column]:
    def column(name: str, key: str) -> Column:
        factor = layout.design.factor(name)
        spare = 4 * (len(factor.levels) == 1)
        return Column(name, lambda row: label(row[key]), factor.numeric, spare)

    return [column(name, key) for name, key in keys.items()]


def _count(key: str) -> Column:
    return Column(key, lambda row: f"{row[key]:,}")


def variance_column(indicator: Indicator, estimate: str) -> Column:
    """In the square of the unit that the row's estimate is shown in."""

    def show(row: Row) -> str:
        variance, size = row["variance"], row[estimate]
        if variance is None or (estimate == "mean" and unresolved(indicator, size)):
            return MISSING
        if not variance:
            return "0"
        divisor, unit = squared_scale(indicator.unit, size or variance**0.5)
        value = variance / divisor
        return f"{number(value) if value < 1e7 else f'{value:.3e}'} {unit}".rstrip()

    return Column("variance", show, spare=3)


def interval_column(
    title: str, indicator: Indicator, ends: Callable[[Row], Ends], *, sign: bool = False
) -> Column:
    def brief(row: Row) -> str:
        low, high = ends(row)
        if low is None or high is None:
            return MISSING
        half = (high - low) / 2
        return f"+/-{quantity(half, indicator.unit, half)}"

    return Column(title, lambda row: interval(*ends(row), indicator.unit, sign=sign), spare=1)


def half_width(row: Row) -> float | None:
    return None if row["ci_low"] is None else (row["ci_high"] - row["ci_low"]) / 2
