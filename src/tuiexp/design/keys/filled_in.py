"""The defaults that checking filled in. A run records them, and a design made from it has none."""

from collections.abc import Iterable
from typing import Any

from tuiexp.design.document import FIXED, Document, get, put, table
from tuiexp.design.keys.key import Key
from tuiexp.design.keys.scopes import Scope, has
from tuiexp.design.keys.types import ValueType, table_of
from tuiexp.design.model import Design
from tuiexp.design.value_syntax import VALUE

FILLED_IN = Key(
    "filled_in",
    table_of(ValueType(lambda entry: entry.raw, VALUE)),
    "Filled in",
    "The values that were defaults when the run began. A design that is saved from the run leaves "
    "them out.",
    unset="add key = value",
    applies=Scope("a run's design", lambda document: has(document, "filled_in")),
    changes_trials=False,
)


def with_defaults_noted(design: Design, written: Document, keys: Iterable[Key[Any]]) -> Design:
    """The checked design, with a note of each value that its `written` document left out."""
    filled = {
        key.path: value
        for key in keys
        if (value := key.written(key.get(design))) is not None
        and get(written, *key.place) is None
        and key.applies.holds(written)
    }
    given = {name.casefold() for name in table(written, FIXED)}
    filled |= {f"{FIXED}.{n}": v for n, v in design.fixed.items() if n.casefold() not in given}
    return FILLED_IN.set(design, {**(FILLED_IN.get(design) or {}), **filled} or None)


def drop_defaults(document: Document) -> None:
    """Take out the values that were filled in, unless they have been changed since."""
    for path, value in table(document, FILLED_IN.path).items():
        place = tuple(path.split(".", 1))
        if repr(get(document, *place)) == repr(value):
            put(document, place, None)
            if get(document, place[0]) == {}:
                put(document, place[:1], None)
    put(document, FILLED_IN.place, None)
