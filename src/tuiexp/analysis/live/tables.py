"""The live tables. A row is made only when it is looked at, so their size costs nothing."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from typing import Any, TypeVar

from tuiexp.analysis.answer import Column, Row, Table
from tuiexp.analysis.live.layout import Layout
from tuiexp.analysis.live.plots import readings, rival_names, squared_scale, verdict_interval
from tuiexp.analysis.live.verdict import is_tie
from tuiexp.design.indicator import Indicator
from tuiexp.store.snapshot import (
    DIFFERENCE_COLUMNS,
    LOWER_BOUND,
    SUMMARY_COLUMNS,
    SURVIVORS,
    Difference,
    PointSummary,
)
from tuiexp.text import MISSING, interval, label, number, quantity

T = TypeVar("T")


class _Rows(Sequence[Row]):
    def __init__(self, items: Sequence[T], row: Callable[[T], Row]) -> None:
        self._items, self._row = items, row

    def __len__(self) -> int:
        return len(self._items)

    def __getitem__(self, index: Any) -> Any:
        found = self._items[index]
        return list(map(self._row, found)) if isinstance(index, slice) else self._row(found)


def summary_table(layout: Layout, indicator: Indicator, summaries: Sequence[PointSummary]) -> Table:
    keys = _keys(layout.design.factor_names, SUMMARY_COLUMNS)

    def row(point: int) -> Row:
        levels = dict(zip(keys.values(), layout.points[point], strict=True))
        return asdict(summaries[point]) | {"indicator": indicator.name} | levels

    def interval_text(row: Row) -> str:
        unresolved = row["mean"] is not None and 0 <= row["mean"] < indicator.resolution
        return MISSING if unresolved else interval(row["ci_low"], row["ci_high"], indicator.unit)

    columns = [*_factor_columns(layout, keys), _count("trials", "trials")]
    if any(summary.failed for summary in summaries):
        columns.append(_count("failed", "failed"))
    if any(summary.timeouts for summary in summaries):
        columns.append(_count("timeouts", "timeouts"))
    if layout.design.variance.importance:
        columns.append(Column("effective", lambda row: number(round(row["effective_trials"] or 0))))
    columns += [
        Column("mean", lambda row: mean_text(indicator, row["mean"], _half(row), row["mean_is"])),
        _variance(indicator),
        Column("95% CI", interval_text, spare=1),
    ]
    rows = _Rows(layout.order if summaries else [], row)
    return Table((*keys.values(), *SUMMARY_COLUMNS), rows, tuple(columns))


def mean_text(indicator: Indicator, mean: float | None, error: float | None, kind: str) -> str:
    text = indicator.show(mean, error)
    if mean is None:
        return text
    return {LOWER_BOUND: f">= {text}", SURVIVORS: f"{text} (survivors)"}.get(kind, text)


def difference_table(
    layout: Layout,
    indicator: Indicator,
    differences: Sequence[Difference],
    summaries: Sequence[PointSummary],
    interval_title: str,
) -> Table:
    design = layout.design
    keys = _keys((n for n in design.factor_names if n != design.rivals), DIFFERENCE_COLUMNS)

    def row(difference: Difference) -> Row:
        a, b = (layout.levels(p, [design.rivals])[0] for p in (difference.a, difference.b))
        levels = dict(zip(keys.values(), layout.levels(difference.a, keys), strict=True))
        reading = readings(*rival_names(layout, difference), indicator)
        verdict = "tie" if is_tie(difference, summaries) else difference.verdict
        if any(summaries[p].failed or summaries[p].timeouts for p in (difference.a, difference.b)):
            reading["undecided"] = "undecided: unfinished trials"
        more = {"a": a, "b": b, "indicator": indicator.name}
        shown = {"reading": reading.get(verdict, verdict), "ends": verdict_interval(difference)}
        return asdict(difference) | more | levels | {"": shown}

    def size(row: Row) -> str:
        return quantity(row["difference"], indicator.unit, _half(row), sign=True)

    def ends(row: Row) -> str:
        low, high = row[""]["ends"]
        return interval(low, high, indicator.unit, sign=True)

    rivals = design.factor(design.rivals).levels if design.rivals else ()
    columns = _factor_columns(layout, keys)
    heading = " - ".join(map(label, rivals))
    if len(rivals) > 2 or len(heading) > 20:
        heading = "a - b"
        columns += [_level("a", "a", numeric=False), _level("b", "b", numeric=False)]
    columns += [
        Column("pairs" if design.paired else "trials", lambda r: f"{r['trials']:,}", spare=1),
        Column(heading, size),
        Column(interval_title, ends, spare=2),
        _variance(indicator),
        Column("verdict", lambda row: row[""]["reading"], numeric=False),
    ]
    return Table((*keys.values(), *DIFFERENCE_COLUMNS), _Rows(differences, row), tuple(columns))


def _keys(factors: Iterable[str], taken: Sequence[str]) -> dict[str, str]:
    return {name: f"factor_{name}" if name in taken else name for name in factors}


def _factor_columns(layout: Layout, keys: dict[str, str]) -> list[Column]:
    return [_level(n, key, numeric=layout.design.factor(n).numeric) for n, key in keys.items()]


def _level(title: str, key: str, *, numeric: bool) -> Column:
    return Column(title, lambda row: label(row[key]), numeric)


def _count(title: str, key: str) -> Column:
    return Column(title, lambda row: f"{row[key]:,}")


def _variance(indicator: Indicator) -> Column:
    def show(row: Row) -> str:
        if row["variance"] is None:
            return MISSING
        divisor, unit = squared_scale(indicator.unit, row["variance"])
        return f"{number(row['variance'] / divisor)} {unit}".rstrip()

    return Column("variance", show, spare=3)


def _half(row: Row) -> float | None:
    return None if row["ci_low"] is None else (row["ci_high"] - row["ci_low"]) / 2
