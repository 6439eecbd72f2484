"""What values and lists of levels mean when they are typed on one line."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tuiexp.design.levels.ranges import is_range, starts_like_range
from tuiexp.design.model import Value
from tuiexp.text import label

MAX_LINE = 10_000
_ITEM = re.compile(r"""\s*(?:"([^"]*)"|'([^']*)'|([^,]*?))\s*(?:,|$)""")
_THOUSANDS = re.compile(
    r"""(?:"[^"]*"|'[^']*')|(?<![\w])([1-9]\d{0,2}(?:,\d{3})*?(?:,0\d\d)+)(?!\w)"""
)
_WHOLE = re.compile(r"[+-]?(0|[1-9](_?\d){0,18})")
_DECIMAL = re.compile(r"[+-]?(\d*\.\d+(e[+-]?\d{1,3})?|\d+e[+-]?\d{1,2})", re.IGNORECASE)
_COMMIT_HASH = re.compile(r"(?=.{7})\d+(?<!00)e\d+")
"""Git shortens a hash to seven digits or more, and nobody writes a number as 12345e2."""
_HEXADECIMAL = re.compile(r"(?=.*\d)[0-9a-f]{4,}")
_VERSION = re.compile(r"(\d{1,4})\.(\d|[1-9]\d)")


class Item(NamedTuple):
    """One of the entries between a line's commas."""

    text: str
    quoted: bool

    @property
    def is_pattern(self) -> bool:
        wild = "*" in self.text or "?" in self.text
        return wild and not (self.quoted or is_range(self.text))

    @property
    def expands(self) -> bool:
        """Whether it is a range or a file pattern."""
        return self.is_pattern or (not self.quoted and starts_like_range(self.text))


def items_of(line: str) -> list[Item]:
    def found() -> Iterator[Item]:
        for item in _ITEM.finditer(" ".join(line.split("\n"))):
            if item.start() < end:
                yield Item(item[item.lastindex or 3], item[3] is None)

    end = len(line.rstrip())
    return list(found())


def is_decimal(text: str) -> bool:
    """Whether the text is spelled as a decimal number, whatever it is meant as."""
    return bool(_DECIMAL.fullmatch(text))


def typed_value(text: str) -> Value:
    """What typed text means: a number, true or false, or else itself. Quotes keep it text."""
    text = text.strip()
    if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'":
        return text[1:-1]
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    if _WHOLE.fullmatch(text):
        return int(text)
    if is_decimal(text) and not _COMMIT_HASH.fullmatch(text):
        return float(text)
    return text


def typed_values(items: list[Item]) -> list[Value]:
    """Each item's value. Its neighbours may show that what looks like a number is a word."""
    words = [item.text for item in items]
    values = [item.text if item.quoted else typed_value(item.text) for item in items]
    hashes = all(map(_HEXADECIMAL.fullmatch, words)) and str in map(type, values)
    return list(words) if hashes or are_versions(words) else values


def are_versions(words: Sequence[str]) -> bool:
    """Whether these hold a version such as 3.10, which as a number would become 3.1.

    That shows in a neighbouring version, 3.9 or 3.11, or in the order: 0.8, 0.10, 0.12.
    """
    if any(re.fullmatch(r"\d+\.0\d", word) for word in words):
        return False  # 1.09, 1.10, 1.11
    found = list(filter(None, map(_VERSION.fullmatch, words)))
    versions = [(int(version[1]), int(version[2])) for version in found]
    rounded = [(major, minor) for major, minor in set(versions) if minor and minor % 10 == 0]
    if any(
        major and {(major, minor + 1), (major, minor - 1)} & {*versions} for major, minor in rounded
    ):
        return True
    numbers = [float(version[0]) for version in found]
    return bool(rounded) and versions == sorted(versions) and numbers != sorted(set(numbers))


def typed_levels(text: str) -> list[Value] | str:
    """The TOML value for levels typed on one line: a list, or the line if it needs expanding."""
    items = items_of(text)
    if grouped_number(text) or any(item.expands for item in items):
        return text.strip()
    return typed_values(items)


def as_typed(value: Value, *, listed: bool = False) -> str:
    """The text that `typed_value`, or in a list `typed_levels`, reads back as `value`."""
    if not isinstance(value, str):
        return label(value)
    bare = typed_levels(value) == [value] if listed else typed_value(value) == value
    return value if bare and not value.startswith(("'", '"')) else in_quotes(value)


def in_quotes(text: str) -> str:
    return f"'{text}'" if '"' in text else f'"{text}"'


def grouped_number(text: str) -> str:
    """The line's first number such as 10,000, which would otherwise be read as two levels."""
    return next(filter(None, _THOUSANDS.findall(text[:MAX_LINE])), "")
