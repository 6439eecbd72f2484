"""The types of keys' values: how each is read and checked, written back, typed and edited."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from tuiexp.design.model import CommandLine, Design
from tuiexp.design.parameters import MAX_NAMES, Vocabulary
from tuiexp.design.toml_fields import TomlFields
from tuiexp.design.value_syntax import AMOUNT, COMMAND, LEVELS, NUMBER, TEXT, ValueSyntax
from tuiexp.errors import input_error, require_name

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)
Shape = Literal["line", "one", "some", "list", "table", "tables", "patterns"]
"""How the form edits a value: on a line, as boxes to tick, or with a row for each entry."""


class Entry(NamedTuple):
    """A value that a document gives, with what is needed to read it."""

    table: TomlFields
    name: str
    design: Design
    """Its indicators and parameters, and the keys that are declared before this one."""
    words: Vocabulary

    @property
    def raw(self) -> Any:
        return self.table.raw[self.name]

    @property
    def where(self) -> str:
        return self.table.where(self.name)


@dataclass(frozen=True)
class ValueType(Generic[T_co]):
    """The type and limits of a key's value."""

    read: Callable[[Entry], T_co | None]
    """For a wrong value it raises InputError, or reports to the entry's table and returns None."""
    syntax: ValueSyntax = TEXT
    """How the value, or one entry of a list or table, is typed in the form and after `--set`."""
    shape: Shape = "line"
    write: Callable[[Any], object] = lambda value: value
    """The TOML value that `read` reads back."""
    choices: Callable[[Design], Sequence[object]] = lambda _: ()
    limits: str = ""
    """The limits of a number, in words."""
    apart: bool = False
    """Whether `read_design` reads it by itself, since the other keys refer to it."""


class Names(NamedTuple):
    """The words that a value is chosen from."""

    noun: str
    among: Callable[[Design], Sequence[str]]
    lacking: str = ""
    """The remedy for a design that has none."""

    def spelled(self, word: str, entry: Entry) -> str:
        """The name that the word spells in any letter case. Raises InputError if there is none."""
        if not (known := self.among(entry.design)) and self.lacking:
            raise input_error(entry.where, f"this needs a {self.noun}", self.lacking)
        return require_name(word, known, entry.where, self.noun)


INDICATOR = Names("indicator", lambda design: design.asked_indicators)
FACTOR = Names("factor", lambda design: [f.name for f in design.factors if not f.search])


def choices(noun: str, *words: str) -> Names:
    """Names that are the same in every design."""
    return Names(noun, lambda _: words)


def read_apart(syntax: ValueSyntax = TEXT, shape: Shape = "line") -> ValueType[None]:
    return ValueType(lambda _: None, syntax, shape, apart=True)


def text() -> ValueType[str]:
    return ValueType(lambda entry: entry.table.text(entry.name))


def texts() -> ValueType[tuple[str, ...]]:
    """A list of text. A lone piece of text is a list of one."""
    return ValueType(lambda entry: entry.table.texts(entry.name), TEXT, "list")


def flag() -> ValueType[bool]:
    return ValueType(
        lambda entry: entry.table.flag(entry.name), NUMBER, "one", choices=lambda _: (True, False)
    )


def whole(least: int, most: int = 2**63 - 1) -> ValueType[int]:
    """A whole number, which may be at either limit."""
    limits = f"from {least:,}" + (f" to {most:,}" if most < 10**9 else "")
    return ValueType(
        lambda entry: entry.table.whole(entry.name, least, most), NUMBER, limits=limits
    )


def number(
    above: float = -math.inf, below: float = math.inf, *, or_zero: bool = False
) -> ValueType[float]:
    """A number strictly between the limits."""

    def read(entry: Entry) -> float | None:
        return 0.0 if or_zero and entry.raw == 0 else entry.table.number(entry.name, above, below)

    limits = "from 0" if or_zero else f"above {above:g}"
    limits += f" and below {below:g}" if below < 1e6 else ""
    # Only a share may be typed as a percentage.
    return ValueType(read, NUMBER if below <= 1 else AMOUNT, limits=limits)


def command_line() -> ValueType[CommandLine]:
    """A command as one line, or as a list of its arguments."""

    def read(entry: Entry) -> CommandLine | None:
        raw = entry.raw
        if isinstance(raw, list) and raw and all(type(word) in (str, int, float) for word in raw):
            return tuple(map(str, raw))
        if isinstance(raw, str) and raw.strip():
            return raw
        entry.table.wrong(entry.name, "a command", "Give a line of text, or a list of arguments.")
        return None

    return ValueType(read, COMMAND)


def one_of(names: Names) -> ValueType[str]:
    def read(entry: Entry) -> str | None:
        word = entry.table.text(entry.name)
        return names.spelled(word, entry) if word else None

    return ValueType(read, TEXT, "one", choices=names.among)


def some_of(names: Names) -> ValueType[tuple[str, ...]]:
    def read(entry: Entry) -> tuple[str, ...]:
        chosen = []
        for word in entry.table.texts(entry.name)[:MAX_NAMES]:
            with entry.table.gathering():
                chosen.append(names.spelled(word, entry))
        return tuple(dict.fromkeys(chosen))

    return ValueType(read, LEVELS, "some", choices=names.among)


def table_of(values: ValueType[T], names: Names | None = None) -> ValueType[dict[str, T]]:
    """A table of values of one type, under any names or under those of `names`."""

    def read(entry: Entry) -> dict[str, T]:
        table, found = entry.table.table(entry.name), {}
        for word in table.raw:
            with table.gathering():
                inner = entry._replace(table=table, name=word)
                name = names.spelled(word, inner) if names else word
                if (value := values.read(inner)) is not None:
                    found[name] = value
        return found

    def write(table: dict[str, T]) -> dict[str, object]:
        return {name: values.write(value) for name, value in table.items()}

    return ValueType(read, values.syntax, "table", write, limits=values.limits)
