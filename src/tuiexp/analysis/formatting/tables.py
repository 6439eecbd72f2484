"""Building an answer's tables from columns of numbers."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tuiexp.analysis.answer import Column, Row, Table
from tuiexp.analysis.compute.selection import Selection
from tuiexp.analysis.formatting.values import finite_or_none, half_width, reach_text
from tuiexp.stats.estimate import equal_but_for_rounding
from tuiexp.store.headings import factor_heading
from tuiexp.text import MISSING, interval, label, number, quantity

HIDDEN = "\0"
"""No factor's name starts with this."""
MAY_BE_BEST = f"{HIDDEN}may be best"


def table(fields: Mapping[str, Any], columns: Iterable[Column], title: str = "") -> Table:
    """Each field is a list or an array. One whose name starts with HIDDEN stays out of CSV."""
    lists = map(_listed, fields.values())
    rows = [dict(zip(fields, values, strict=True)) for values in zip(*lists, strict=True)]
    return Table(tuple(n for n in fields if not n.startswith(HIDDEN)), rows, tuple(columns), title)


def table_by_levels(
    selection: Selection,
    points: Iterable[int],
    factors: Sequence[str],
    fields: Mapping[str, Any],
    columns: Iterable[Column],
    title: str = "",
) -> Table:
    """A table whose rows start with each point's levels. Only factors that vary are shown."""
    points = list(points)
    headings = {name: factor_heading(name, fields) for name in factors}
    levels = {heading: selection.levels(name, points) for name, heading in headings.items()}
    shown = [
        words(name, heading, numeric=selection.design.factor(name).numeric)
        for name, heading in headings.items()
        if name in selection.varied
    ]
    return table({**levels, **fields}, (*shown, *columns), title)


def from_records(records: Sequence[Mapping[str, Any]], names: Iterable[str]) -> dict[str, Any]:
    return {name: [record.get(name) for record in records] for name in names}


def _listed(values: Any) -> list[Any]:
    if isinstance(values, np.ndarray):
        if values.dtype.kind == "f" and not np.isfinite(values).all():
            values = np.where(np.isfinite(values), values, np.array(None))
        return list(values.tolist())
    plain = (value.item() if isinstance(value, np.generic) else value for value in values)
    return list(map(finite_or_none, plain))


def words(title: str, key: str, spare: int = 0, *, numeric: bool = False) -> Column:
    return Column(
        title, lambda row: MISSING if row[key] is None else label(row[key]), numeric, spare
    )


def numbers(title: str, key: str, spare: int = 0, unit: str = "") -> Column:
    return Column(title, lambda row: quantity(row[key], unit), spare=spare, plain=(key, unit))


def decimals(title: str, key: str, spare: int = 0, form: str = "z,.2f") -> Column:
    return Column(
        title, lambda row: MISSING if row[key] is None else format(row[key], form), spare=spare
    )


def estimates(title: str, key: str, unit: str = "", *, sign: bool = False) -> Column:
    """With the digits that the row's ci_low and ci_high support."""
    return Column(title, lambda row: quantity(row[key], unit, half_width(row), sign=sign))


def intervals(
    title: str,
    unit: str = "",
    spare: int = 0,
    *,
    stem: str = "ci",
    sign: bool = False,
    symmetric: bool = False,
) -> Column:
    """An interval that is `symmetric` about its estimate has a brief form."""
    low, high = f"{stem}_low", f"{stem}_high"
    return Column(
        title,
        lambda row: interval(row[low], row[high], unit, sign=sign),
        spare=spare,
        brief=(lambda row: reach_text(row[low], row[high], unit)) if symmetric else None,
    )


def share(title: str, key: str, whole: str) -> Column:
    return Column(title, lambda row: f"{row[key]:,}/{row[whole]:,}")


def with_best(column: Column, key: str, values: Any, among: Any = True, *, highest: bool) -> Column:
    """The column, with the rows marked whose field is the best of those values that are `among`.

    A row that is not among them says so in its field MAY_BE_BEST. Equal values get no mark.
    """
    numbers = np.array(values, float)
    known = numbers[np.isfinite(numbers) & among]
    if not len(known) or equal_but_for_rounding(numbers, known[0]).all():
        return column
    best = known.max() if highest else known.min()

    def is_best(row: Row) -> bool:
        valid = row.get(MAY_BE_BEST, True) and row[key] is not None
        return bool(valid and equal_but_for_rounding(row[key], best))

    return replace(column, is_best=is_best)


def p_values(title: str, key: str, spare: int = 0) -> Column:
    return Column(title, lambda row: p_text(row[key]), spare=spare)


def p_text(p: float | None) -> str:
    return number(p) if p is None else "<0.001" if p < 0.001 else f"{p:.{3 if p < 0.1 else 2}f}"
