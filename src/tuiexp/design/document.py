"""A design's TOML document as it was written: keys may be in any letter case, and hold any type."""

from collections.abc import Iterator, Mapping
from typing import Any

from tuiexp.errors import match_name

Document = dict[str, Any]
Place = tuple[str | int, ...]
"""Keys of tables and indexes of lists, from the top of the document."""
PARAMETER_TABLES = FACTORS, FIXED, NOISE = "factors", "fixed", "noise"
TUNE = "tune"


def get(document: Document, *place: str | int) -> Any:
    """The value at a place, or None where there is nothing."""
    found: Any = document
    for depth, step in enumerate(place):
        if isinstance(step, str) and isinstance(found, dict):
            found = found.get(_spelled(step, found, place[:depth]))
        elif isinstance(step, int) and isinstance(found, list) and step < len(found):
            found = found[step]
        else:
            return None
    return found


def table(document: Document, *place: str | int) -> Document:
    found = get(document, *place)
    return found if isinstance(found, dict) else {}


def listed(document: Document, *place: str | int) -> list[Any]:
    """The list at a place. A lone value is a list of one."""
    found = get(document, *place)
    return [] if found is None else list(found) if isinstance(found, list) else [found]


def put(document: Document, place: Place, value: object) -> None:
    """Set a value. None removes what is there. An index past the end of a list appends."""
    step, above = place[-1], place[:-1]
    if isinstance(step, int):
        items = listed(document, *above)
        items[step : step + 1] = [] if value is None else [value]
        put(document, above, items or None)
    elif value is None:
        parent = table(document, *above)
        parent.pop(_spelled(step, parent, above), None)
    else:
        if not isinstance(get(document, *above), dict):
            put(document, above, {})
        parent = table(document, *above)
        parent[_spelled(step, parent, above)] = value


def leaves(document: Mapping[str, Any], *above: str) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Every value that is not a table, with the keys that lead to it."""
    for key, value in document.items():
        if isinstance(value, Mapping):
            yield from leaves(value, *above, key)
        else:
            yield (*above, key), value


def _spelled(name: str, keys: Document, above: Place) -> str:
    """The key as the document spells it. Parameters match exactly: n and N may both exist."""
    exact = name in keys or (above and above[0] in (*PARAMETER_TABLES, TUNE))
    return name if exact else match_name(name, keys) or name
