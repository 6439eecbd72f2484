"""The migration of a line of levels that was stored in run folder format 1."""

from tuiexp.design.levels.ranges import starts_with_suffix
from tuiexp.design.levels.typed_text import (
    Item,
    in_quotes,
    is_decimal,
    items_of,
    typed_value,
    typed_values,
)
from tuiexp.design.model import Value


def migrated_levels(line: str) -> str | list[Value]:
    """The line, or the levels that it stood for in format 1 if it now means others.

    There, `1k..16M x4` was one word, and `12345e2` and `3.10` were always numbers.
    """
    items = [
        Item(item.text, quoted=True) if starts_with_suffix(item.text) else item
        for item in items_of(line)
    ]
    values = list(map(_value, items))
    if items == items_of(line) and repr(values) == repr(typed_values(items)):
        return line
    if not any(item.expands for item in items):
        return values
    return ", ".join(
        in_quotes(item.text) if item.quoted else str(value) if type(value) is float else item.text
        for item, value in zip(items, values, strict=True)
    )


def _value(item: Item) -> Value:
    if item.quoted:
        return item.text
    return float(item.text) if is_decimal(item.text) else typed_value(item.text)
