"""A user's Python or numba function as a program."""

import re
from pathlib import Path

from tuiexp.design.indicator import CLOCKED, CPU_TIME, WALL_TIME, infer_indicator
from tuiexp.design.model import Design
from tuiexp.errors import input_error, match_name, suggest
from tuiexp.files import resolve_path
from tuiexp.programs.function.local_imports import dotted_names, local_imports
from tuiexp.programs.function.source import Signature, functions_in, read_signature
from tuiexp.programs.interface import Parameter, Program, Session, files_among

PROVIDED = ("rng", "seed", "trial")
"""Parameters that each trial is given without the design naming them."""
_TYPES = {kind.__name__: kind for kind in (bool, int, float, str)}
_CLOCKS = re.compile(
    r"tuiexp\.clocks.*|timeit.*|time\.(time|perf_counter|process_time|thread_time|monotonic)(_ns)?"
)


class FunctionProgram(Program):
    any_indicators = True

    def __init__(self, name: str, sources: list[Path], function: str, signature: Signature) -> None:
        self.name, self.function, self.signature = name, function, signature
        self.help = signature.docstring or "A function of your own."
        self.parameters = tuple(
            Parameter(
                argument.name,
                "algorithm",
                _TYPES.get(argument.annotation),
                argument.default,
                argument.help,
                choices=argument.choices,
                required=argument.required,
            )
            for argument in signature.arguments
            if argument.name not in PROVIDED
        )
        self.any_parameters = signature.takes_more
        self._sources = sources
        self.mentions = dotted_names(self._sources)
        self.reads_clock = any(map(_CLOCKS.fullmatch, self.mentions))
        own = (infer_indicator(name) for name in signature.outputs if name not in CLOCKED)
        self.indicators = (*own, CPU_TIME, WALL_TIME)

    def sources(self) -> list[Path]:
        return self._sources

    def files(self, design: Design) -> list[Path]:
        names = (*design.factor_names, *design.fixed)
        words = (value for name in names for value in design.arguments(name))
        return [*self._sources, *files_among(words, design.directory)]

    def open(self, design: Design) -> Session:
        from tuiexp.programs.function.session import open_function

        return open_function(design, self)


def function_program(name: str, directory: Path) -> Program:
    file, colon, function = name.rpartition(":")
    if not colon:
        file, function = name, ""
    path = resolve_path(file, directory)
    if path.suffix != ".py":
        raise input_error("program", f"'{file}' is not a Python file", "Write file.py:function.")
    defined = functions_in(path)
    function = function.strip()
    if (signature := read_signature(path, function)) is None:
        function = match_name(function, defined) or function
        signature = read_signature(path, function)
    if signature is None:
        what = f"{file} has no function '{function}'" if function else "no function is named"
        choice = suggest(function, defined) if defined else "Define one at the file's top level."
        raise input_error("program", what, f"Write {file}:function. {choice}")
    return FunctionProgram(
        f"{file}:{function}", local_imports(path, directory), function, signature
    )
