"""The rows of the form that show a key, made from its declaration."""

import copy
from collections.abc import Callable, Iterator
from typing import Any

from tuiexp.analysis.views import VIEWS
from tuiexp.design.document import Document, get, listed, put
from tuiexp.design.keys.catalogue import all_keys
from tuiexp.design.keys.key import Key, as_toml
from tuiexp.design.keys.scopes import Scope
from tuiexp.design.model import Design
from tuiexp.design.value_syntax import COMMAND, LEVELS, NUMBER, TEXT
from tuiexp.errors import match_name
from tuiexp.text import label
from tuiexp.tui.design.patterns import pattern_rows
from tuiexp.tui.design.row import (
    Checkbox,
    FormRow,
    dotted_rows,
    list_rows,
    setting,
    table_rows,
    text_row,
    toggled,
)

_ROWS_OF_SHAPE = {
    "list": list_rows,
    "table": table_rows,
    "tables": dotted_rows,
    "patterns": pattern_rows,
}


def key_rows(key: Key[Any], document: Document, design: Design) -> Iterator[FormRow]:
    """The key's rows. One that the design has no use for has them only while it is set."""
    place, syntax, shape = key.place, key.type.syntax, key.type.shape
    if not key.applies.holds(document) and get(document, *place) is None:
        return
    # In a list of lists, a lone inner list may be written without the outer one.
    lone = syntax is LEVELS and isinstance(get(document, *place, 0), str)
    if (rows := _ROWS_OF_SHAPE.get(shape)) and not lone:
        yield from rows(document, place, key.label, syntax, key_help(key), key.unset or "add one")
        return
    row = key_row(key, document)
    if shape in ("one", "some"):
        row.boxes, row.one_of = _boxes(key, document, design), shape == "one"
    if key.in_use and not row.text:
        row.aside = "default"
    if after := key.after_edit:
        row.write, row.clear = _followed_by(row.write, after), _followed_by(row.clear, after)
        row.boxes = [box._replace(change=_followed_by(box.change, after)) for box in row.boxes]
    yield row


def key_row(key: Key[Any], document: Document, depth: int = 1) -> FormRow:
    """The row on which the key's whole value is typed."""
    row = text_row(document, key.place, key.label, key.type.syntax, key_help(key), depth)
    row.placeholder = _default_words(key)
    return row


def key_help(key: Key[Any]) -> str:
    """The key's help as plain text, with its example as it would be typed."""
    help, example, name = key.help.replace("`", ""), key.example, ""
    if example is None:
        return help
    if key.type.shape == "list" and isinstance(example, list):
        example = example[0]
    elif key.type.shape in _ROWS_OF_SHAPE:
        while isinstance(example, dict):
            inner, example = next(iter(example.items()))
            name = f"{name}.{inner}" if name else inner
    return f"{help} For example: {name and f'{name} = '}{key.type.syntax.text(example)}"


def key_summary(key: Key[Any], document: Document) -> str:
    """A few words for the closed section, if the key is set."""
    raw, name = get(document, *key.place), key.label.lower()
    if raw is None or raw == {}:
        return ""
    if key.type.shape in _ROWS_OF_SHAPE or key.type.syntax is COMMAND:
        return name
    return f"{name} {_word(raw) if isinstance(raw, bool) else key.type.syntax.text(raw)}"


def drop_keys(document: Document, *scopes: Scope) -> None:
    """Remove the keys of these scopes, unless the design still has a use for them."""
    for key in all_keys():
        if key.applies in scopes and not key.applies.holds(document):
            put(document, key.place, None)


def _default_words(key: Key[Any]) -> str:
    if key.unset or isinstance(key.default, bool):
        return key.unset or _word(key.default)
    return key.type.syntax.text(as_toml(key.default)) if key.default else "none"


def _followed_by(
    change: Callable[..., None] | None, after: Callable[[Document, Document], None]
) -> Callable[..., None]:
    def adjusted(document: Document, *typed: str) -> None:
        before = copy.deepcopy(document)
        if change:
            change(document, *typed)
            after(before, document)

    return adjusted


def _boxes(key: Key[Any], document: Document, design: Design) -> list[Checkbox]:
    """The row's boxes. There are none for a value that they can't show: it is then typed."""
    place, unset = key.place, _default_words(key)
    options: list[object] = [*(VIEWS if key.path == "outputs.views" else key.type.choices(design))]
    given = listed(document, *place)
    if key.type.shape == "some" and given in ([True], [False]):
        given = options if given[0] else []
    words = [option for option in options if isinstance(option, str)]
    chosen = [match_name(item, words) if isinstance(item, str) else item for item in given]
    if not options or any(repr(item) not in map(repr, options) for item in chosen):
        return []
    if key.type.shape == "some":
        return [
            Checkbox(_word(o), o in chosen, setting(place, toggled(chosen, o) or None))
            for o in options
        ]
    if key.in_use:
        # The default is shown as the option that it comes to. Pressing a set option unsets it.
        current = chosen[0] if chosen else key.in_use(design)
        boxes = [
            Checkbox(_word(o), o == current, setting(place, None if o in chosen else o))
            for o in options
        ]
        return [Checkbox(unset, True, setting(place, None)), *boxes] if current is None else boxes
    others = [option for option in options if _word(option) != unset]
    usual = not any(option in chosen for option in others)
    return [
        Checkbox(unset, usual, setting(place, None)),
        *(Checkbox(_word(o), o in chosen, setting(place, o)) for o in others),
        # Where the choices are not all that can be typed, the last box opens the line.
        *([] if key.type.syntax in (TEXT, NUMBER) else [Checkbox("other", False, None)]),
    ]


def _word(option: object) -> str:
    return ("yes" if option else "no") if isinstance(option, bool) else label(option)
