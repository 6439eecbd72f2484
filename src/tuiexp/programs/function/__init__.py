"""A user's Python or numba function as a program."""

import re
from pathlib import Path

from tuiexp.design.indicator import (
    CLOCKED,
    CPU_TIME,
    LOOPS,
    MAX_RSS,
    PEAK_MEMORY,
    WALL_TIME,
    Indicator,
    infer_indicator,
)
from tuiexp.design.model import Design, function_named
from tuiexp.errors import Problem, input_error, match_name, suggest
from tuiexp.files import resolve_path
from tuiexp.programs.counters import COUNTER_NAMES, COUNTERS, needs_quiet_machine, why_unavailable
from tuiexp.programs.function.local_imports import dotted_names, local_imports
from tuiexp.programs.function.source import Signature, functions_in, read_signature
from tuiexp.programs.interface import (
    NOW_ISOLATED,
    Parameter,
    Program,
    Session,
    files_among,
    may_record_loops,
)

PROVIDED = ("rng", "seed", "trial")
"""Parameters that each trial is given without the design naming them."""
_TYPES = {kind.__name__: kind for kind in (bool, int, float, str)}
_CLOCKS = re.compile(
    r"tuiexp\.clocks.*|timeit.*|time\.(time|perf_counter|process_time|thread_time|monotonic)(_ns)?"
)


class FunctionProgram(Program):
    """A function in a Python file, as its source describes it."""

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
        self.returned = {name.casefold() for name in signature.outputs}
        optional = (
            one for one in (PEAK_MEMORY, MAX_RSS, *COUNTERS) if one.name not in self.returned
        )
        self.indicators = (*own, CPU_TIME, WALL_TIME, *optional)

    def needs_timing(self, design: Design) -> bool:
        counted_here = [name for name in self._counters(design) if not self._may_be_bare(design)]
        return self.reads_clock or needs_quiet_machine(counted_here)

    def automatic_indicators(self, design: Design) -> tuple[Indicator, ...]:
        # A function that times itself is never looped.
        loops = [LOOPS] if may_record_loops(design) and not self.signature.times_itself else []
        extras = (one for one in (MAX_RSS, *loops) if one.name not in self.returned)
        return WALL_TIME, CPU_TIME, *extras

    def check(self, design: Design) -> list[Problem]:
        if self.signature.returns_value:
            return []
        return [
            Problem("indicators", f"'{name}' can't be counted: {why}", "Remove it.")
            for name in self._counters(design)
            if (why := why_unavailable(name))
        ]

    def remarks(self, design: Design) -> list[str]:
        remarks = super().remarks(design)
        for name in self._counters(design) if self.signature.returns_value else ():
            if why := why_unavailable(name):
                remarks.append(f"The function must return '{name}' itself, because {why}.")
            elif self._may_be_bare(design):
                remarks.append(
                    f"If the function returns a bare number, that is stored as '{name}'. "
                    "To have tuiexp count them, return nothing or a dict."
                )
        return remarks

    def format_1_change(self, design: Design) -> str | None:
        from tuiexp.programs.function.global_streams import streams_used

        if design.timed:
            return NOW_ISOLATED
        for indicator in (MAX_RSS, PEAK_MEMORY):
            if indicator.name in design.indicators and not self.signature.outputs:
                return f"its {indicator.name} is what the function returned, and is now measured"
        if len(streams_used(self._sources, self.function)) > 1:
            return "its function drew the same numbers from two global random streams"
        return None

    def _counters(self, design: Design) -> list[str]:
        """The design's counters that the function is not seen to return by name."""
        return [n for n in design.indicators if n in COUNTER_NAMES and n not in self.returned]

    def _may_be_bare(self, design: Design) -> bool:
        """Whether its result may be a bare number, with only a counter to be stored as."""
        known = {indicator.name for indicator in (*self.indicators, LOOPS)}
        unnamed = self.signature.returns_value and not self.signature.outputs
        return unnamed and known.issuperset(design.indicators) and len(self._counters(design)) == 1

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
    """The program that "file.py:function" names."""
    file, function = function_named(name) or (name, "")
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
