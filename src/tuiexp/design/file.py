"""Design files: reading them, changing a value, and saving with their comments kept."""

import copy
import re
import tomllib
from collections.abc import Callable, Mapping, MutableMapping
from pathlib import Path
from typing import Any

from tuiexp.design.distributions import FORMS
from tuiexp.design.levels import typed_levels, typed_value
from tuiexp.design.levels.typed_text import is_decimal, items_of
from tuiexp.design.model import MAKE_INPUT
from tuiexp.design.reading import KEYS
from tuiexp.design.writing import Document
from tuiexp.errors import InputError, Problem, input_error, match_name
from tuiexp.files import replace_file
from tuiexp.options import option
from tuiexp.text import label

MAX_BYTES = 1_000_000
EXAMPLES = Path(__file__).parent.parent / "examples"
PARAMETER_TABLES = ("factors", "fixed", "noise")
_TEXT_KEYS = ("question", "directory", "stdin", "revisions")
_LIST_KEYS = ("indicators", "views", "exit_codes", "versions")
FORMAT_1_KEYS = (
    *("format", "question", "program", "command", "indicators", "trials", "seed", "paired"),
    *("factors", "fixed", "noise", "points", "outputs", "stop", "variance", "units"),
    *("timeout", "timed", "warmup", "pin", "agree", "directory", "imported"),
    *("setup", "prepare", "cleanup", "stdin", "exit_codes", "environment", "patterns"),
)
"""The keys of format 1. A later key never takes a name from a program's parameter."""
_DRAWN = re.compile(rf"({'|'.join(FORMS)})\s*\(.*\)", re.IGNORECASE)


def read_text(path: Path, limit: int | None = MAX_BYTES) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(-1 if limit is None else limit + 1)
        if limit is not None and len(data) > limit:
            remedy = "Write long lists of levels as ranges or file patterns."
            raise input_error(str(path), "a design is at most 1 MB", remedy)
        return data.decode("utf-8-sig")
    except OSError as error:
        raise input_error(
            str(path), f"can't be read: {error.strerror}", "Check the path."
        ) from None
    except UnicodeDecodeError:
        raise input_error(str(path), "this is not UTF-8 text", "Save it as UTF-8.") from None


def parse_document(text: str, where: str) -> Document:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        remedy = 'Each line is name = value, with text and ranges in plain quotes: m = "1..9".'
        place = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1].strip()[:60] if place else ""
        what = f"this is not TOML: {error}" + (f": {line}" if line else "")
        number = int(place[1]) if place else None
        raise InputError(Problem(where, what, remedy, line=number)) from None


def read_document(path: Path, limit: int | None = MAX_BYTES) -> Document:
    return parse_document(read_text(path, limit), str(path))


def find_design(name: str) -> Path:
    """The design file at a path or, where there is none, the example of that name."""
    example = EXAMPLES / f"{name.removesuffix('.toml')}.toml"
    return (
        example if not Path(name).exists() and "/" not in name and example.exists() else Path(name)
    )


def document_text(document: Mapping[str, Any], original: str = "") -> str:
    """The document as TOML, in the layout and with the comments of the text it was read from."""
    if not original.strip():
        return _generated(document)
    import tomlkit

    edited = tomlkit.parse(original.replace("\r\n", "\n"))
    _update(edited, tomllib.loads(original), document)
    return edited.as_string().replace("\n", "\r\n" if "\r\n" in original else "\n")


def _generated(document: Mapping[str, Any]) -> str:
    import tomli_w

    factors = document.get("factors")
    if not (isinstance(factors, dict) and any(isinstance(f, dict) and f for f in factors.values())):
        return tomli_w.dumps(document)
    # As tables, named levels would move behind the other factors, and the order matters.
    lines = [tomli_w.dumps({k: v for k, v in document.items() if k != "factors"}), "\n[factors]\n"]
    for name, levels in factors.items():
        key = tomli_w.dumps({name: 0}).rpartition(" = ")[0]
        for entry in levels.items() if isinstance(levels, dict) else ():
            lines.append(f"{key}.{tomli_w.dumps(dict([entry]))}")
        if not isinstance(levels, dict):
            lines.append(tomli_w.dumps({name: levels}))
    return "".join(lines)


def save_document(path: Path, document: Mapping[str, Any], original: str = "") -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(path, document_text(document, original))
    except OSError as error:
        remedy = "Choose a place you can write to."
        raise input_error(str(path), f"can't be saved: {error.strerror}", remedy) from None


def _update(
    target: MutableMapping[str, Any], old: Mapping[str, Any], new: Mapping[str, Any]
) -> None:
    for key in old.keys() - new.keys():
        del target[key]
    for key, value in new.items():
        if isinstance(value, Mapping) and isinstance(old.get(key), Mapping):
            _update(target[key], old[key], value)
        elif repr(old.get(key)) != repr(value):  # 1, 1.0 and true are equal, yet not the same
            target[key] = value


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
        raise input_error(
            option("set"),
            f"'{assignment}' is not NAME=VALUE",
            f"Write {option('set', 'trials=100')}.",
        )
    changed = copy.deepcopy(dict(document))
    *tables, word = word.split(".")
    tables = [name.lower() for name in tables[:1]] + tables[1:]
    if len(tables) == 1 and tables[0] in PARAMETER_TABLES:
        _set_parameter(changed, word, text, tables[0])
    elif not tables and (_section_of(changed, word) or not _is_key(word, is_parameter)):
        _set_parameter(changed, word, text, None)
    elif not tables and word.lower() == MAKE_INPUT and "," in text:
        changed.pop(match_name(MAKE_INPUT, changed) or MAKE_INPUT, None)
        _set_parameter(changed, MAKE_INPUT, text, "factors")
    else:
        target = changed
        for name in tables:
            target = _table(target, name, create=True)
        target[match_name(word, target) or word] = _key_value(tables, word.lower(), text)
    return changed


def _is_key(word: str, is_parameter: Callable[[str], bool]) -> bool:
    key = match_name(word, KEYS)
    return key is not None and (key in FORMAT_1_KEYS or not is_parameter(word))


def _section_of(document: Document, word: str) -> str | None:
    return next(
        (section for section in PARAMETER_TABLES if match_name(word, _table(document, section))),
        None,
    )


def _key_value(tables: list[str], key: str, text: str) -> object:
    if tables == ["environment"] or (key in _TEXT_KEYS and not tables):
        return _text(text)
    value = _typed_or_toml(text)
    return typed_levels(text) if key in _LIST_KEYS and isinstance(value, str) else value


def _set_parameter(document: Document, word: str, text: str, section: str | None) -> None:
    """Give a parameter its value, in this section or else in the one that the value suits."""
    old_section = _section_of(document, word)
    old_table = _table(document, old_section) if old_section else {}
    name = match_name(word, old_table) or word
    old = old_table.get(name)
    value = _typed_or_toml(text)
    levels = value if isinstance(value, list | dict) else _levels_like(old, text)
    if section is None:
        lone = isinstance(levels, list) and len(levels) <= 1 and not isinstance(value, list)
        section = "fixed" if lone and old_section != "factors" else "factors"
        section = "noise" if _DRAWN.fullmatch(text) else section
    if section == "factors":
        value = _with_names(old, levels)
    elif isinstance(old, dict) and (level := match_name(label(value), old)):
        value = old[level]
    elif isinstance(value, float) and _holds_words(old):
        value = text
    if section != old_section:
        old_table.pop(name, None)
    _table(document, section, create=True)[name] = value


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


def _table(parent: Document, name: str, *, create: bool = False) -> Document:
    key = match_name(name, parent) or name
    if create and not isinstance(parent.get(key), dict):
        parent[key] = {}
    table = parent.get(key)
    return table if isinstance(table, dict) else {}


def _text(text: str) -> str:
    return value if isinstance(value := typed_value(text), str) else text


def _typed_or_toml(text: str) -> object:
    if re.match(r"\[|\{\s*[\w-]+\s*=", text):
        return parse_document(f"value = {text}", option("set"))["value"]
    return typed_value(text)
