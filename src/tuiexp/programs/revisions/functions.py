"""Naming a design's functions so that each revision finds its own."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from tuiexp.design.model import MAKE_INPUT, PROGRAM_FACTOR, Argument, Design, Factor, function_named
from tuiexp.errors import InputError
from tuiexp.programs.function.definition import find_function
from tuiexp.text import label

V = TypeVar("V")
_CHOOSERS = (PROGRAM_FACTOR, MAKE_INPUT)
"""The parameters whose values may name functions."""


class RelativeNames:
    """Renames each function of the repository to its file's path from the design's folder.

    A module's name, or an absolute path, would lead every revision to the working tree.
    """

    def __init__(self, design: Design, root: Path) -> None:
        chosen = [str(value) for name in _CHOOSERS for value in design.arguments(name)]
        names = (design.program.name, design.program.make_input, *chosen) if design.function else ()
        self._relative: dict[object, str] = {}
        for name in filter(None, names):
            with suppress(InputError):  # checking the design reports it
                found = find_function(name, design.directory) if function_named(name) else None
                if found and found.sources and found.sources[0].is_relative_to(root):
                    file = os.path.relpath(found.sources[0], design.directory)
                    self._relative[name] = f"{file}:{found.function}"

    def in_design(self, design: Design) -> Design:
        program = replace(
            design.program,
            name=self._relative.get(design.program.name, design.program.name),
            make_input=self._relative.get(design.program.make_input, design.program.make_input),
        )
        return replace(
            design,
            program=program,
            factors=tuple(map(self._in_factor, design.factors)),
            fixed={name: self._value(name, value) for name, value in design.fixed.items()},
        )

    def in_settings(self, settings: Mapping[str, Argument]) -> dict[str, Argument]:
        return {name: self._value(name, value) for name, value in settings.items()}

    def _in_factor(self, factor: Factor) -> Factor:
        if not (self._relative and factor.name in _CHOOSERS):
            return factor
        named = {
            label(one): self._value(factor.name, factor.argument(one)) for one in factor.levels
        }
        return replace(factor, named=named)

    def _value(self, name: str, value: V) -> V | str:
        return self._relative.get(value, value) if name in _CHOOSERS else value
