"""Typed access to a tool's JSON, which names the place of whatever is wrong."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tuiexp.design.toml_fields import shown
from tuiexp.errors import InputError, input_error
from tuiexp.text import label, printable


@dataclass(frozen=True)
class JsonNode:
    """A value in a JSON file, with its path there for messages."""

    value: Any
    file: Path
    place: str = ""

    def has(self, key: str) -> bool:
        return isinstance(self.value, dict) and self.value.get(key) is not None

    def __getitem__(self, key: str) -> "JsonNode":
        """An object's member. One that is absent has the value None."""
        return JsonNode(self.table().get(key), self.file, f"{self.place}.{key}".lstrip("."))

    def table(self) -> dict[str, Any]:
        if not isinstance(self.value, dict | None):
            raise self._wrong("an object")
        return self.value or {}

    def entries(self) -> list["JsonNode"]:
        if not isinstance(self.value, list):
            raise self._wrong("a list")
        if not self.value:
            raise self.problem("this list is empty")
        return [
            JsonNode(item, self.file, f"{self.place}[{i}]") for i, item in enumerate(self.value)
        ]

    def first_has(self, key: str) -> bool:
        """Whether this is a list whose first entry has this member."""
        return isinstance(self.value, list) and replace(self, value=self.value[:1]).entries()[
            0
        ].has(key)

    def number(self) -> float:
        if not _is_number(self.value):
            raise self._wrong("a finite number")
        return float(self.value)

    def numbers(self) -> list[float]:
        """A list of numbers. Only a wrong one gets a node, since there may be millions."""
        if isinstance(self.value, list) and self.value and all(map(_is_number, self.value)):
            return list(map(float, self.value))
        return [entry.number() for entry in self.entries()]

    def text(self) -> str:
        """The value as one line of text that is safe to show."""
        if not isinstance(self.value, str | int | float):
            raise self._wrong("text")
        return printable(label(self.value).strip())

    def scale(self, units: Mapping[str, float]) -> float:
        """The size of the unit that this value names."""
        if (unit := self.text()) not in units:
            raise self.problem(f"'{unit}' is none of {', '.join(units)}")
        return units[unit]

    def texts(self) -> dict[str, str]:
        """An object's members as text. Python's tools write None as null."""
        members = {printable(key).strip(): self[key] for key in self.table()}
        return {key: "None" if node.value is None else node.text() for key, node in members.items()}

    def facts(self, **own_names: str) -> dict[str, Any]:
        """An object's plain values, as environment.toml can hold them, some under new names."""
        return {
            own_names.get(key, printable(key)): printable(value)
            if isinstance(value, str)
            else value
            for key, value in self.table().items()
            if isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value))
        }

    def problem(self, what: str, remedy: str = "Export the file again.") -> InputError:
        return input_error(f"{self.file}, {self.place}".removesuffix(", "), what, remedy)

    def only_summaries(self, trials: str, remedy: str) -> InputError:
        return self.problem(f"this holds only summaries, not single {trials}", remedy)

    def _wrong(self, wanted: str) -> InputError:
        if self.value is None:
            return self.problem(f"{wanted} is missing here")
        return self.problem(f"{shown(self.value)} is not {wanted}")


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e300
