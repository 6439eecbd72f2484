"""Typed access to a TOML table that gathers every problem instead of stopping at the first."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from tuiexp.design.model import Value
from tuiexp.errors import InputError, Problem, input_error, match_name, suggest

MAX_PROBLEMS = 50


def shown(raw: object) -> str:
    """A value as the user wrote it, cut short for a message."""
    if isinstance(raw, Mapping | list):
        return "a table" if isinstance(raw, Mapping) else "a list"
    text = repr(raw) if isinstance(raw, str) else str(raw).lower()
    return text if len(text) <= 60 else f"{text[:57]}..."


def is_utf8(name: str) -> bool:
    """Whether a name is valid text, as a design needs. A file's name may be any bytes."""
    return name.isascii() or not re.search("[\ud800-\udfff]", name)


def scalar(raw: object, where: str) -> Value:
    """The TOML value, if it can be a parameter's: a number, text, true or false."""
    if not isinstance(raw, bool | int | float | str):
        raise input_error(
            where, f"{shown(raw)} is not a value", "Give a number, text, true or false."
        )
    if isinstance(raw, float) and not math.isfinite(raw):
        raise input_error(where, f"{raw} is not a finite number", "Give an ordinary number.")
    if isinstance(raw, int) and not -(2**63) <= raw < 2**63:
        raise input_error(
            where, "this whole number is too large", "Keep it under 2^63, or quote it."
        )
    if isinstance(raw, str) and "\0" in raw:
        raise input_error(where, "text can't hold a NUL character", "Remove it.")
    if isinstance(raw, str) and not is_utf8(raw):
        raise input_error(where, f"{shown(raw)} is not UTF-8 text", "Rename it.")
    return raw


class TomlFields:
    """The fields of a TOML table, read by type. Each problem is added to `problems`.

    An invalid or absent field reads as None. Keys match in any letter case.
    """

    def __init__(
        self,
        table: Mapping[str, Any],
        problems: list[Problem],
        path: str = "",
        known: Iterable[str] | None = None,
    ) -> None:
        self.problems, self.path = problems, path
        self.raw: dict[str, Any] = {}
        names = None if known is None else list(known)
        for key, value in table.items():
            if len(problems) > MAX_PROBLEMS:
                break
            name = key if names is None else match_name(key, names)
            if name is None:
                self.report(key, "unknown key", suggest(key, names or ()))
            elif name in self.raw:
                self.report(key, f"'{name}' is given twice", "Keep one.")
            else:
                self.raw[name] = value

    def where(self, key: str) -> str:
        return f"{self.path}.{key}" if self.path else key

    def report(self, key: str, what: str, remedy: str) -> None:
        self.problems.append(Problem(self.where(key), what, remedy))

    @contextmanager
    def gathering(self) -> Iterator[None]:
        """Record an InputError raised inside, and go on."""
        try:
            yield
        except InputError as error:
            self.problems.extend(error.problems)

    def wrong(self, key: str, wanted: str, remedy: str) -> None:
        if key in self.raw:
            self.report(key, f"{shown(self.raw[key])} is not {wanted}", remedy)

    def table(self, key: str, known: Iterable[str] | None = None) -> "TomlFields":
        raw = self.raw.get(key)
        if not isinstance(raw, Mapping):
            self.wrong(key, "a table", f"Write [{self.where(key)}], then name = value lines.")
            raw = {}
        return TomlFields(raw, self.problems, self.where(key), known)

    def text(self, key: str) -> str | None:
        if isinstance(raw := self.raw.get(key), str) and "\0" not in raw:
            return raw
        self.wrong(key, "text", "Put it in quotes.")
        return None

    def flag(self, key: str) -> bool | None:
        if isinstance(raw := self.raw.get(key), bool):
            return raw
        self.wrong(key, "true or false", "Write true or false, without quotes.")
        return None

    def whole(self, key: str, least: int, most: int = 2**63 - 1) -> int | None:
        raw = self.raw.get(key)
        if isinstance(raw, float) and raw.is_integer():
            raw = int(raw)
        if type(raw) is int and least <= raw <= most:
            return raw
        too_large = type(raw) is int and raw > most
        wanted = f"at most {most:,}" if too_large else f"a whole number from {least}"
        self.wrong(key, wanted, f"Write a number such as {max(least, 1)}, without quotes.")
        return None

    def number(self, key: str, above: float = -math.inf, below: float = math.inf) -> float | None:
        raw = self.raw.get(key)
        numeric = isinstance(raw, int | float) and not isinstance(raw, bool)
        if numeric and raw is not None and max(above, -1e300) < raw < min(below, 1e300):
            return float(raw)
        limits = [f"{w} {v:g}" for w, v in (("above", above), ("below", below)) if math.isfinite(v)]
        wanted = f"a number {' and '.join(limits)}".strip()
        self.wrong(key, wanted, "Write such a number, without quotes or a unit.")
        return None

    def texts(self, key: str) -> tuple[str, ...]:
        """A list of text; a lone piece of text is a list of one."""
        raw = self.raw.get(key, [])
        items = [raw] if isinstance(raw, str) else raw
        if isinstance(items, list) and all(isinstance(item, str) for item in items):
            return tuple(items)
        self.report(key, "this must be a list of text", f'Write {key} = ["first", "second"].')
        return ()

    def text_table(self, key: str) -> dict[str, str]:
        table = self.table(key)
        return {name: text for name in table.raw if (text := table.text(name)) is not None}
