"""The user's Python or numba functions as a program."""

import shutil
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

from tuiexp.design.indicator import (
    CALL_TIMES,
    CLOCKED,
    COUNTERS,
    CPU_TIME,
    LOOPS,
    MAX_RSS,
    PEAK_MEMORY,
    WALL_TIME,
    Indicator,
    infer_indicator,
)
from tuiexp.design.model import (
    CODE,
    MAKE_INPUT,
    PROGRAM_FACTOR,
    PYTHON,
    Argument,
    Design,
    function_named,
)
from tuiexp.design.toml_fields import MAX_PROBLEMS
from tuiexp.errors import InputError, Problem, input_error
from tuiexp.harness.counters import COUNTER_NAMES, needs_quiet_machine, why_unavailable
from tuiexp.harness.functions.inputs import LISTS, READY_MADE
from tuiexp.harness.functions.signatures import INPUT_REMEDY, UNKNOWN_SIGNATURE, ParameterSharing
from tuiexp.harness.job import Source
from tuiexp.harness.session import Session
from tuiexp.programs.function.arguments import (
    declared_parameters,
    input_problems,
)
from tuiexp.programs.function.definition import Definition, find_function, find_input_maker
from tuiexp.programs.function.interpreters import default_python, find_python
from tuiexp.programs.function.local_imports import name_clash
from tuiexp.programs.function.statements import StatementDefinition, find_statement
from tuiexp.programs.interface import (
    Parameter,
    Program,
    files_among,
    may_record_loops,
)


class FunctionProgram(Program):
    """A design's functions and the makers of their input, as their source describes them."""

    any_indicators = True

    def __init__(
        self,
        functions: Mapping[Argument, Definition],
        makers: Mapping[Argument, Definition],
        selectors: Sequence[str] = (),
        named: Collection[str] = (),
    ) -> None:
        """Functions and makers are keyed by the values that choose them.

        Those are of the `selectors`, `program` and `make_input`, where these are among the
        parameters that the design has `named`.
        """
        self.functions, self.makers, self._selectors = functions, makers, selectors
        self.name = " / ".join(one.name for one in functions.values())
        statements = any(isinstance(one, StatementDefinition) for one in functions.values())
        self.as_written = bool(makers) or PROGRAM_FACTOR in selectors or statements
        """Whether its functions are taken as they were written, rather than for tuiexp."""
        self.records_defaults = not self.as_written  # each function has defaults of its own
        self._definitions = [*functions.values(), *makers.values()]
        signatures = [one.signature for one in functions.values()]
        self.help = signatures[0].docstring or "A function of your own."
        if len(functions) > 1:
            self.help = f"{'Statements' if statements else 'Functions'} that are rivals."
        self.parameters = declared_parameters(
            list(functions.values()), list(makers.values()), selectors, named
        )
        self.any_parameters = any(one.signature.takes_more for one in self._definitions)
        sharing = ParameterSharing([*named], (), ())
        self.wants_input = bool(makers) or any(
            s == UNKNOWN_SIGNATURE or sharing.waiting(s) for s in signatures
        )
        lacking = (one for one in self.parameters if one.required and one.name not in named)
        self._likely_input = next((one.name for one in lacking if one.type in (None, str)), None)
        self._sources = list(dict.fromkeys(p for one in self._definitions for p in one.sources))
        self._outputs = list(dict.fromkeys(name for s in signatures for name in s.outputs))
        self._returns_value = any(signature.returns_value for signature in signatures)
        self.may_return_bare_value = self._returns_value and not (self._outputs or self.as_written)
        self._times_itself = all(signature.times_itself for signature in signatures)
        self.reads_clock = any(signature.reads_clock for signature in signatures)
        own = (infer_indicator(name) for name in self._outputs if name not in (*CLOCKED, "trace"))
        self.returned = {name.casefold() for name in self._outputs}
        optional = (
            one
            for one in (PEAK_MEMORY, MAX_RSS, *COUNTERS, *CALL_TIMES)
            if one.name not in self.returned
        )
        self.indicators = (*own, CPU_TIME, WALL_TIME, *optional)

    def needs_timing(self, design: Design) -> bool:
        counted_here = [name for name in self._counters(design) if not self._may_be_bare(design)]
        return self.reads_clock or needs_quiet_machine(counted_here)

    def automatic_indicators(self, design: Design) -> tuple[Indicator, ...]:
        # A function that times itself is never repeated.
        repeats = [*CALL_TIMES, *([LOOPS] if may_record_loops(design) else [])]
        free = (MAX_RSS, *(() if self._times_itself or design.trace else repeats))
        extras = (one for one in free if one.name not in self.returned)
        return WALL_TIME, CPU_TIME, *extras

    def check(self, design: Design) -> list[Problem]:
        problems = [
            Problem("indicators", f"'{name}' can't be counted: {why}", "Remove it.")
            for name in self._counters(design)
            if not self._returns_value and (why := why_unavailable(name))
        ]
        problems += python_problems(design, self.pythons)
        sharing = self._sharing(design)
        for function in self.functions.values():
            found = (
                problem
                for maker in self.makers.values()
                for problem in input_problems(function, maker, sharing, _input_field(design))
            )
            problems += islice(found, 1)
        if clash := name_clash([definition.sources for definition in self._definitions]):
            what = "{} and {} would be one module, so only one of them could run".format(*clash)
            remedy = "Rename one, or compare two versions of the same code as git revisions."
            problems.append(Problem(f"factors.{PROGRAM_FACTOR}", what, remedy))
        return problems

    def missing_parameter(self, parameter: Parameter, where: str) -> Problem:
        needing = next(
            definition
            for definition in reversed(self._definitions)
            for argument in definition.signature.arguments
            if argument.name == parameter.name and argument.required
        )
        name = f"the input '{needing.name}'" if needing.ready_made else needing.name
        remedy = "Give it a value or levels."
        if isinstance(needing, StatementDefinition):
            remedy += " Or define it in the 'setup'."
        if not self.makers and parameter.name == self._likely_input:
            remedy += f" {INPUT_REMEDY}"
        return Problem(where, f"{name} needs '{parameter.name}'", remedy)

    def remarks(self, design: Design) -> list[str]:
        remarks = super().remarks(design)
        if any(maker.ready_made and maker.name in LISTS for maker in self.makers.values()):
            remarks += [
                f"numba converts a list in each call of {function.name}, and that is timed. "
                "The input 'array' needs no conversion."
                for function in self.functions.values()
                if function.signature.compiled
            ]
        for name in self._counters(design) if self._returns_value else ():
            if why := why_unavailable(name):
                remarks.append(f"The function must return '{name}' itself, because {why}.")
            elif self._may_be_bare(design):
                remarks.append(
                    f"If the function returns a bare number, that is stored as '{name}'. "
                    "To have tuiexp count them, return nothing or a dict."
                )
        return remarks

    def _counters(self, design: Design) -> list[str]:
        """The design's counters that the function is not seen to return by name."""
        return [n for n in design.indicators if n in COUNTER_NAMES and n not in self.returned]

    def _may_be_bare(self, design: Design) -> bool:
        """Whether its result may be a bare number, with only a counter to be stored as."""
        known = {indicator.name for indicator in (*self.indicators, LOOPS)}
        only_counter = known.issuperset(design.indicators) and len(self._counters(design)) == 1
        return self.may_return_bare_value and only_counter

    def _sharing(self, design: Design) -> ParameterSharing:
        declared = {name for one in self._definitions for name in one.signature.names}
        of_makers = {name for one in self.makers.values() for name in one.signature.names}
        return ParameterSharing(self.given(design), declared, of_makers)

    def given(self, design: Design) -> list[str]:
        """The design's parameters that are arguments."""
        return [name for name in _parameter_names(design) if name not in self._selectors]

    def sources(self) -> list[Path]:
        return self._sources

    def files(self, design: Design) -> list[Path]:
        names = (*design.factor_names, *design.fixed)
        words = (value for name in names for value in design.arguments(name))
        return [*self._sources, *files_among(words, design.directory)]

    def point_files(self, design: Design, settings: Mapping[str, Argument]) -> list[Path]:
        code: list[Path] = []
        rivals = CODE if design.statements else PROGRAM_FACTOR
        for name, choices in ((rivals, self.functions), (MAKE_INPUT, self.makers)):
            used = [choices[settings[name]]] if name in self._selectors else choices.values()
            code += (path for definition in used for path in definition.sources)
        inputs = super().point_files(design, settings)
        return [*dict.fromkeys(code), *inputs] if self.as_written else inputs

    def uses_directory(self, design: Design) -> bool:
        return True

    def worker_source(self, design: Design) -> Source:
        from tuiexp.programs.function.targets import functions_source
        from tuiexp.programs.jobs import function_outputs

        outputs = function_outputs(design, self.returned, as_written=self.as_written)
        given = self.given(design)
        return functions_source(
            design, self.functions, self.makers, given, outputs, self.as_written
        )

    def open(self, design: Design) -> Session:
        from tuiexp.programs.jobs import job_of

        return self.worker_source(design).open(job_of(design))


def function_program(name: str, directory: Path) -> Program:
    """The program that "file.py:function" or "module:function" names, on its own."""
    return FunctionProgram({name: find_function(name, directory)}, {})


def functions_of(design: Design) -> Program:
    """The program of a design that runs one function or several."""
    selectors = [PROGRAM_FACTOR] if design.races_functions else []
    names: Sequence[Argument] = (
        design.arguments(PROGRAM_FACTOR) if selectors else [design.program.name or ""]
    )
    where = f"factors.{PROGRAM_FACTOR}" if selectors else "program"
    rivals = {one: find_python(str(one), design.directory) for one in design.arguments(PYTHON)}
    pythons = [*rivals.values()] or [default_python(design)]
    find: Callable[[str, Path, str], Definition] = partial(find_function, pythons=pythons)
    if design.statements:
        find, names = partial(find_statement, design), design.statements
        selectors, where = ([], CODE) if design.program.code else ([CODE], f"factors.{CODE}")
    functions = _each(find, names, design.directory, where)
    inputs: Sequence[Argument] = [design.program.make_input] if design.program.make_input else []
    if (levels := design.arguments(MAKE_INPUT)) and not _is_own_parameter(
        MAKE_INPUT, functions, any(one in READY_MADE or function_named(str(one)) for one in levels)
    ):
        if inputs:
            raise input_error(
                MAKE_INPUT, "this is given both as a key and as a parameter", "Keep one of the two."
            )
        inputs, selectors = levels, [*selectors, MAKE_INPUT]
    find_maker = partial(find_input_maker, pythons=pythons)
    makers = _each(find_maker, inputs, design.directory, _input_field(design))
    if rivals and _is_own_parameter(PYTHON, functions | makers, any(map(shutil.which, pythons))):
        rivals = {}
    selectors += [PYTHON] if rivals else []
    program = FunctionProgram(functions, makers, selectors, _parameter_names(design))
    program.pythons = rivals
    return program


def _each(
    find: Callable[[str, Path, str], Definition],
    names: Sequence[Argument],
    directory: Path,
    where: str,
) -> dict[Argument, Definition]:
    """The definition that each name leads to, or an error about all that lead to none."""
    found, problems = {}, list[Problem]()
    for name in names:
        try:
            found[name] = find(str(name), directory, where)
        except InputError as error:
            problems += error.problems
    if problems:
        raise InputError(*list(dict.fromkeys(problems))[:MAX_PROBLEMS])
    return found


def _is_own_parameter(name: str, functions: Mapping[Argument, Definition], fitting: bool) -> bool:
    """Whether a function takes a parameter that has a key's name like any other.

    `fitting` is whether its values would suit the key.
    """
    signatures = [definition.signature for definition in functions.values()]
    if any(name in signature.names for signature in signatures):
        return True
    return not fitting and len(signatures) == 1 and signatures[0].takes_more


def python_problems(design: Design, rivals: Mapping[Argument, str]) -> Iterator[Problem]:
    key, where = design.program.python, PYTHON
    if rivals:
        where = f"{'factors' if PYTHON in design.factor_names else 'fixed'}.{PYTHON}"
    if key and rivals:
        yield Problem(PYTHON, "this is given both as a key and as a parameter", "Keep one.")
    for name, path in (rivals or ({key: default_python(design)} if key else {})).items():
        if not shutil.which(path):
            remedy = "Give an interpreter's path, an environment's folder, or a command on PATH."
            yield Problem(
                where, f"there is no Python '{name}', in {design.directory} or on PATH", remedy
            )


def _input_field(design: Design) -> str:
    if design.program.make_input:
        return MAKE_INPUT
    return f"{'factors' if MAKE_INPUT in design.factor_names else 'fixed'}.{MAKE_INPUT}"


def _parameter_names(design: Design) -> list[str]:
    return list(dict.fromkeys([*design.fixed, *design.factor_names, *design.noise]))
