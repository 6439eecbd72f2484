"""Changing one key or parameter of a design from typed text, as `--set NAME=VALUE` does."""

import copy
import re
from collections.abc import Callable, Mapping
from typing import Any

from tuiexp.design.distributions import FORMS
from tuiexp.design.document import FACTORS, FIXED, NOISE, PARAMETER_TABLES, Document, put, table
from tuiexp.design.file import parse_document
from tuiexp.design.keys.catalogue import RESERVED_NAMES, all_keys, top_level_names
from tuiexp.design.levels.typed_text import is_decimal, items_of, typed_levels, typed_value
from tuiexp.design.model import MAKE_INPUT, PYTHON
from tuiexp.design.value_syntax import COMMAND, TEXT
from tuiexp.errors import input_error, match_name
from tuiexp.options import option
from tuiexp.text import label

_DRAWN = re.compile(rf"({'|'.join(FORMS)})\s*\(.*\)", re.IGNORECASE)
_TOML_STRUCTURE = re.compile(r"\[|\{\s*[\w-]+\s*=")


def with_setting(
    document: Mapping[str, Any],
    assignment: str,
    is_parameter: Callable[[str], bool] = lambda name: False,
) -> Document:
    """A copy of the document with `NAME=VALUE` applied to a key, a dotted key or a parameter.

    `is_parameter` tells whether the design's program takes a name that the document leaves out.
    It is asked only about names that are also keys.
    """
    word, equals, text = (part.strip() for part in assignment.partition("="))
    if not (word and equals):
        remedy = f"Write {option('set', 'trials=100')}."
        raise input_error(option("set"), f"'{assignment}' is not NAME=VALUE", remedy)
    changed = copy.deepcopy(dict(document))
    *tables, word = word.split(".")
    tables = [name.lower() for name in tables[:1]] + tables[1:]
    if len(tables) == 1 and tables[0] in PARAMETER_TABLES:
        _set_parameter(changed, word, text, tables[0])
    elif not tables and (_section_of(changed, word) or not _is_key(word, is_parameter)):
        _set_parameter(changed, word, text, None)
    elif not tables and word.lower() in (MAKE_INPUT, PYTHON) and "," in text:
        put(changed, (word.lower(),), None)
        _set_parameter(changed, word.lower(), text, FACTORS)
    else:
        name = match_name(word, table(changed, *tables)) or word
        put(changed, (*tables, name), _key_value(".".join([*tables, word]).lower(), text))
    return changed


def _is_key(word: str, is_parameter: Callable[[str], bool]) -> bool:
    name = match_name(word, top_level_names())
    return name is not None and (name in RESERVED_NAMES or not is_parameter(word))


def _section_of(document: Document, word: str) -> str | None:
    return next(
        (section for section in PARAMETER_TABLES if match_name(word, table(document, section))),
        None,
    )


def _key_value(path: str, text: str) -> object:
    """The value of a key, or of an entry in its table. Lists and tables may be typed as TOML."""
    key = next((key for key in all_keys() if f"{path}.".startswith(f"{key.path}.")), None)
    if key is None:  # a whole table, or a name that checking the design will refuse
        return _typed_or_toml(text)
    syntax, shape = key.type.syntax, key.type.shape
    only_text = syntax is TEXT and shape == ("line" if path == key.path else "table")
    if _TOML_STRUCTURE.match(text) and not only_text:
        return _typed_or_toml(text)
    value = typed_value(text)
    if syntax in (TEXT, COMMAND):
        return value if isinstance(value, str) else text
    if isinstance(value, bool) or (isinstance(value, str) and value != text):  # it was quoted
        return value
    return [syntax.parse(text)] if shape == "list" else syntax.parse(text)


def _set_parameter(document: Document, word: str, text: str, section: str | None) -> None:
    """Give a parameter its value, in this section or else in the one that the value suits."""
    old_section = _section_of(document, word)
    old_table = table(document, old_section) if old_section else {}
    name = match_name(word, old_table) or word
    old = old_table.get(name)
    value = _typed_or_toml(text)
    levels = value if isinstance(value, list | dict) else _levels_like(old, text)
    if section is None:
        lone = isinstance(levels, list) and len(levels) <= 1 and not isinstance(value, list)
        section = FIXED if lone and old_section != FACTORS else FACTORS
        section = NOISE if _DRAWN.fullmatch(text) else section
    if section == FACTORS:
        value = _with_names(old, levels)
    elif isinstance(old, dict) and (level := match_name(label(value), old)):
        value = old[level]
    elif isinstance(value, float) and _holds_words(old):
        value = text
    if section != old_section:
        old_table.pop(name, None)
    put(document, (section, name), value)


def _holds_words(raw: object) -> bool:
    """Whether a parameter's TOML value is made of words that look like numbers, such as "3.10"."""
    values = list(raw) if isinstance(raw, list | dict) else [raw]
    return any(isinstance(value, str) and is_decimal(value) for value in values)


def _levels_like(old: object, text: str) -> object:
    """Typed levels. Where the parameter's old ones are words such as "3.10", so are these."""
    levels = typed_levels(text)
    if isinstance(levels, list) and _holds_words(
        typed_levels(old) if isinstance(old, str) else old
    ):
        return [item.text for item in items_of(text)]
    return levels


def _with_names(old: object, levels: object) -> object:
    """The levels, with each name that the factor has defined still standing for its value."""
    if not (isinstance(old, dict) and isinstance(levels, list)):
        return levels
    names = [match_name(label(level), old) for level in levels]
    if not any(names) or len(set(map(label, levels))) < len(levels):
        return levels
    return {
        name or label(level): old[name] if name else level
        for name, level in zip(names, levels, strict=True)
    }


def _typed_or_toml(text: str) -> object:
    if _TOML_STRUCTURE.match(text):
        return parse_document(f"value = {text}", option("set"))["value"]
    return typed_value(text)
