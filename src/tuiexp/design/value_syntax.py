"""TOML values as one line that people type, and back."""

import re
import tomllib
from collections.abc import Callable
from typing import Any, NamedTuple

from tuiexp.design.levels.typed_text import as_typed, typed_levels, typed_value
from tuiexp.text import label

_MAX_TYPED = 1000
"""A longer list is shown as TOML, which is much quicker to write out."""


class ValueSyntax(NamedTuple):
    """How one kind of value is shown on a line, and read from what is typed there."""

    show: Callable[[Any], str]
    parse: Callable[[str], object]
    """Never refuses: what makes no sense is kept as text, and checking the design says why."""

    def text(self, raw: object) -> str:
        return "" if raw is None else self.show(raw)

    def value(self, text: str) -> object:
        return self.parse(text.strip()) if text.strip() else None


def inline(raw: object) -> str:
    """Any value, as TOML on one line."""
    import json

    if isinstance(raw, dict):
        pairs = (f"{_key(key)} = {inline(value)}" for key, value in raw.items())
        return f"{{ {', '.join(pairs)} }}"
    if isinstance(raw, list):
        return f"[{', '.join(map(inline, raw))}]"
    return json.dumps(raw, ensure_ascii=False) if isinstance(raw, str) else label(raw)


def _key(key: str) -> str:
    return key if re.fullmatch(r"[\w-]+", key, re.ASCII) else inline(key)


def _structure(text: str) -> object:
    """The list or table that the text is in TOML, if it is one."""
    try:
        return tomllib.loads(f"value = {text}")["value"] if text.startswith(("[", "{")) else None
    except (ValueError, RecursionError):
        return None


def _is_scalar(raw: object) -> bool:
    return isinstance(raw, bool | int | float | str)


def _show_value(raw: Any) -> str:
    if not _is_scalar(raw) or raw == "" or (isinstance(raw, str) and _structure(raw)):
        return inline(raw)
    return as_typed(raw)


def _parse_number(text: str) -> object:
    if re.fullmatch(r"[1-9]\d{0,2}([, ]\d{3})+", text):
        text = re.sub("[, ]", "", text)
    if share := re.fullmatch(r"(\d*\.?\d+) ?%", text):
        return float(f"{share[1]}e-2")
    return typed_value(text)


def _show_levels(raw: Any) -> str:
    if isinstance(raw, str):
        return raw
    items = raw if isinstance(raw, list) else [raw]
    if 0 < len(items) <= _MAX_TYPED and all(map(_is_scalar, items)):
        text = ", ".join(as_typed(item, listed=True) for item in items)
        if repr(_parse_levels(text)) == repr(items):
            return text
    return inline(raw)


def _parse_levels(text: str) -> object:
    return _structure(text) or typed_levels(text)


def _show_point(raw: Any) -> str:
    if isinstance(raw, dict) and all(map(_is_scalar, raw.values())):
        text = ", ".join(f"{name} = {as_typed(level)}" for name, level in raw.items())
        if _parse_point(text) == raw:
            return text
    return inline(raw)


def _parse_point(text: str) -> object:
    pairs = [item.partition("=") for item in re.split(r",(?=[^,=]*=)", text)]
    if all(equals for _, equals, _ in pairs):
        return _structure(text) or {name.strip(): typed_value(level) for name, _, level in pairs}
    return text


def _show_text(raw: object) -> str:
    return raw if isinstance(raw, str) else inline(raw)


TEXT = ValueSyntax(_show_text, str)
VALUE = ValueSyntax(_show_value, lambda text: _structure(text) or typed_value(text))
NUMBER = ValueSyntax(_show_value, _parse_number)
AMOUNT = ValueSyntax(_show_text, lambda text: text if text.endswith("%") else _parse_number(text))
"""A number in some unit, or a percentage that stays one."""
COMMAND = ValueSyntax(_show_text, lambda text: _structure(text) or text)
LEVELS = ValueSyntax(_show_levels, _parse_levels)
POINT = ValueSyntax(_show_point, _parse_point)
