"""Naming a design's functions so that each revision finds its own."""

import ast
import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from tuiexp.design.model import MAKE_INPUT, PROGRAM_FACTOR, Design, Factor, function_named
from tuiexp.errors import InputError
from tuiexp.programs.function.definition import find_function
from tuiexp.programs.revisions.newest_files import NewestFiles
from tuiexp.text import label

V = TypeVar("V")
_CHOOSERS = (PROGRAM_FACTOR, MAKE_INPUT)
"""The parameters whose values may name functions."""


class RelativeNames:
    """Renames each function of the repository to its file's path from the design's folder.

    A module's name, or an absolute path, would lead every revision to the working tree.
    """

    def __init__(self, design: Design, root: Path) -> None:
        self._root = root
        self._relative: dict[object, str] = {}
        rivals = self._files(design, design.program.name, PROGRAM_FACTOR)
        makers = self._files(design, design.program.make_input, MAKE_INPUT)
        self.rival_files = list(rivals)
        self.maker_files = [file for file in makers if file not in rivals]
        """The files that define only makers of input, and so are part of the benchmark."""
        self.makers_beside_rivals = {file: makers[file] for file in makers if file in rivals}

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

    def newest_makers(self, newest: NewestFiles) -> dict[str, dict[str, str]]:
        """The text of each maker that shares its file with a rival, by file and function."""
        found = {}
        for file, functions in self.makers_beside_rivals.items():
            with suppress(OSError, SyntaxError):
                texts = _definitions(newest.read(name := str(file.relative_to(self._root))))
                found[name] = {one: texts[one] for one in functions if one in texts}
        return found

    def update_makers(self, folder: Path, newest: NewestFiles) -> None:
        """Add those makers to an export's files, where they differ. The rest is under test."""
        for name, makers in self.newest_makers(newest).items():
            with suppress(OSError, SyntaxError):
                own = _definitions((folder / name).read_bytes())
                changed = [text for function, text in makers.items() if own.get(function) != text]
                with (folder / name).open("a", encoding="utf-8") as source:
                    source.writelines(f"\n\n{text}\n" for text in changed)

    def _files(self, design: Design, key: str | None, factor: str) -> dict[Path, list[str]]:
        """The repository's files that a key or a factor names, each with its functions."""
        files: dict[Path, list[str]] = {}
        names = (key, *map(str, design.arguments(factor))) if design.function else ()
        pythons = [design.program.python] if design.program.python else []
        for name in filter(None, names):
            with suppress(InputError):  # checking the design reports it
                found = function_named(name) and find_function(
                    name, design.directory, pythons=pythons
                )
                if found and found.sources and found.sources[0].is_relative_to(self._root):
                    file = os.path.relpath(found.sources[0], design.directory)
                    self._relative[name] = f"{file}:{found.function}"
                    files.setdefault(found.sources[0], []).append(found.function)
        return files

    def _in_factor(self, factor: Factor) -> Factor:
        if not (self._relative and factor.name in _CHOOSERS):
            return factor
        named = {
            label(one): self._value(factor.name, factor.argument(one)) for one in factor.levels
        }
        return replace(factor, named=named)

    def _value(self, name: str, value: V) -> V | str:
        return self._relative.get(value, value) if name in _CHOOSERS else value


def _definitions(source: bytes) -> dict[str, str]:
    """The text of each function at the top of a module, without its comments."""
    functions = (node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef))
    return {function.name: ast.unparse(function) for function in functions}
