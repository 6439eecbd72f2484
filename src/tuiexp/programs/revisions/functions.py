"""Naming a design's functions so that each revision finds its own."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from tuiexp.design.model import MAKE_INPUT, PROGRAM_FACTOR, Design, Factor, function_named
from tuiexp.errors import InputError
from tuiexp.programs.function.definition import find_function
from tuiexp.text import label


def with_relative_functions(design: Design, root: Path) -> Design:
    """The design with each function of the repository named by its file's relative path.

    A module's name, or an absolute path, would lead every revision to the working tree.
    """
    if not design.function:
        return design

    def relative(name: str) -> str:
        with suppress(InputError):  # checking the design reports it
            found = find_function(name, design.directory) if function_named(name) else None
            if found and found.sources and found.sources[0].is_relative_to(root):
                return f"{os.path.relpath(found.sources[0], design.directory)}:{found.function}"
        return name

    def renamed(factor: Factor) -> Factor:
        if factor.name != MAKE_INPUT and not (
            factor.name == PROGRAM_FACTOR and design.races_functions
        ):
            return factor
        named = {label(level): relative(str(factor.argument(level))) for level in factor.levels}
        return replace(factor, named=named)

    return replace(
        design,
        program=design.program and relative(design.program),
        make_input=design.make_input and relative(design.make_input),
        factors=tuple(map(renamed, design.factors)),
    )
