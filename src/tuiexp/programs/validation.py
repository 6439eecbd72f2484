"""Checking a design against its program's declarations, and filling in their defaults."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from tuiexp.design.distributions import Distribution
from tuiexp.design.formula import read_formula
from tuiexp.design.indicator import MEASURED_BY_NAME, Indicator, infer_indicator
from tuiexp.design.keys.catalogue import MISPLACED, all_keys, top_level_names
from tuiexp.design.keys.filled_in import with_defaults_noted
from tuiexp.design.keys.scopes import has, races_statements
from tuiexp.design.levels.search_ranges import with_number_type
from tuiexp.design.levels.typed_text import typed_value
from tuiexp.design.model import PYTHON, Argument, Design, Factor
from tuiexp.design.parameters import MAX_NAMES, Vocabulary
from tuiexp.design.reading import read_design, read_directory
from tuiexp.design.score_name import penalty_in
from tuiexp.design.strategy import strategy_of
from tuiexp.design.toml_fields import TomlFields, is_utf8, shown
from tuiexp.errors import InputError, Problem, input_error, suggest
from tuiexp.programs.interface import Parameter, Program
from tuiexp.programs.lookup import program_of
from tuiexp.programs.named import named_program

_PYTHON_PLACES = PYTHON, f"factors.{PYTHON}", f"fixed.{PYTHON}"
_TYPE_WORDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


def validate_design(
    document: Mapping[str, Any], folder: Path
) -> tuple[Design, Program | None, list[Problem]]:
    """The design with defaults filled in, its program if that can be found, and all problems."""
    top = TomlFields(document, [], known=top_level_names())
    program, unfound = None, []
    try:
        # Where a function is looked for depends on its Python, which may be a factor.
        if (name := top.text("program")) and not has(top.raw, *_PYTHON_PLACES):
            program = named_program(name, read_directory(top, folder))
    except InputError as error:
        unfound = list(error.problems)
    words = _vocabulary(program)
    design, problems = read_design(document, folder, words)
    if unfound or (problems and races_statements(top.raw) and not design.statements):
        return design, None, unfound + problems
    try:
        if not program or design.runs_users_code or design.program.revisions:
            program = program_of(design)
        # Only the design as a whole names its rival functions, and what makes their input.
        if design.function and (fuller := _vocabulary(program)) != words:
            design, problems = read_design(document, folder, fuller)
            program = program_of(design)
    except InputError as error:
        return design, None, _joined(problems, list(error.problems))
    found = _unknown_names(design, program)
    if design.runs_users_code and not is_utf8(str(design.directory)):
        found.append(Problem("directory", f"{design.directory} is not UTF-8 text", "Rename it."))
    design = _with_parameters(design, program, found)
    if design.outputs.formula and not (problems or found):
        try:
            read_formula(design.outputs.formula, "outputs.formula", design)
        except InputError as error:
            found += error.problems
    timed = design.timing.timed
    if timed is None:
        timed = program.needs_timing(design) or any(i.timed for i in indicators_of(design, program))
        timed = timed or bool(design.trace and not design.trace.x)
    warmup = design.timing.warmup
    if warmup is None:
        # Nearly every trial of a tuned command is the first at its point.
        warmup = int(
            timed and not (design.program.command and not strategy_of(design).repeats_points)
        )
    design = replace(
        design,
        program=replace(design.program, name=design.program.name and program.name),
        timing=replace(design.timing, timed=timed, warmup=warmup),
    )
    problems = _joined(_joined(problems, found), program.check(design))
    problems += [] if problems else _scoring_problems(design, program)
    design = with_defaults_noted(design, top.raw, all_keys())
    return _with_automatic_indicators(design, program), program, problems


def indicators_of(design: Design, program: Program) -> list[Indicator]:
    """The descriptions of a design's indicators, in its order."""
    known = (*program.automatic_indicators(design), *program.indicators)
    declared = {indicator.name: indicator for indicator in known}
    if program.any_indicators:
        # What is known of a user's own indicator is a guess from its name, and a unit beats that.
        guessed = {name for name, one in declared.items() if one == infer_indicator(name)}
        own = (guessed | design.units.keys()) - MEASURED_BY_NAME.keys()
        declared = {name: one for name, one in declared.items() if name not in own}
    described = (
        declared.get(name) or infer_indicator(name, design.units.get(name, ""))
        for name in design.indicators
    )
    found = [replace(one, automatic=one.name in design.automatic) for one in described]
    return design.outputs.with_directions(found)


def _scoring_problems(design: Design, program: Program) -> Iterator[Problem]:
    """What keeps the first numeric indicator from ranking the rivals as the design asks."""
    numeric = (one for one in indicators_of(design, program) if one.kind != "text")
    if not (first := next(numeric, None)):
        return
    if strategy_of(design).needs_direction and not first.better:
        what = f"this run seeks the best {first.name}, and it isn't known which way that is"
        yield Problem("outputs.better", what, 'Set it to "lower" or "higher".')
    limited = first.kind == "time" and design.time_limit(first.name)
    if penalty_in(design.outputs.score or "") and not limited:
        what = f"{design.outputs.score} charges time limits, so it needs a time and a limit"
        yield Problem("outputs.score", what, "Set timeout and measure a time, or use mean.")


def describe_accepted(parameter: Parameter) -> str:
    """What a parameter takes, in words: "a whole number from 1"."""
    if parameter.choices:
        return ", ".join(parameter.choices) + (", or a file" if parameter.file else "")
    words = "a file" if parameter.file else _TYPE_WORDS.get(parameter.type or object, "any value")
    limits = (("from", parameter.minimum), ("up to", parameter.maximum))
    return " ".join([words, *(f"{word} {limit:,}" for word, limit in limits if limit is not None)])


def _vocabulary(program: Program | None) -> Vocabulary:
    if program is None:
        return Vocabulary({}, list(MEASURED_BY_NAME), [])
    return Vocabulary(
        {parameter.name: parameter.choices for parameter in program.parameters},
        [indicator.name for indicator in program.indicators],
        [parameter.name for parameter in program.parameters if parameter.kind == "algorithm"],
    )


def _joined(first: list[Problem], second: list[Problem]) -> list[Problem]:
    """Both lists. A parameter that couldn't be read is not reported again as missing."""
    reported = {problem.where.rpartition(".")[2] for problem in first}

    def repeated(problem: Problem) -> bool:
        named = {problem.where.rpartition(".")[2], problem.parameter} - {""}
        return not reported.isdisjoint(named)

    return first + [problem for problem in second if not repeated(problem)]


def _with_automatic_indicators(design: Design, program: Program) -> Design:
    """A timed design, with what it can record for free under names that it doesn't use."""
    if not (design.timing.timed and design.indicators):
        return design
    parameters = [parameter.name for parameter in program.parameters]
    taken = {name.casefold() for name in (*design.names, *parameters, design.checks.agree or "")}
    automatic = tuple(
        one.name for one in program.automatic_indicators(design) if one.name not in taken
    )
    if len(design.names) + len(automatic) > MAX_NAMES:
        return design
    return replace(design, indicators=(*design.indicators, *automatic), automatic=automatic)


def _section(design: Design, name: str) -> str:
    if name in [factor.name for factor in design.tuned]:
        return "tune"
    return (
        "factors" if name in design.factor_names else "noise" if name in design.noise else "fixed"
    )


def _unknown_names(design: Design, program: Program) -> list[Problem]:
    problems = []
    parameters = [parameter.name for parameter in program.parameters]
    factors = design.factor_names[1:] if design.program.revisions else design.factor_names
    for name in (*factors, *design.fixed, *design.noise):
        if name not in parameters and not program.any_parameters:
            remedy = suggest(name, parameters)
            if name in top_level_names():
                remedy = MISPLACED
            what = f"{program.name} has no parameter '{name}'"
            problems.append(Problem(f"{_section(design, name)}.{name}", what, remedy))
    indicators = [indicator.name for indicator in program.indicators]
    asked = [("indicators", name) for name in design.indicators]
    for where, name in (*asked, *([("agree", design.checks.agree)] if design.checks.agree else [])):
        if name not in indicators and not program.any_indicators:
            what = f"{program.name} has no indicator '{name}'"
            problems.append(Problem(where, what, suggest(name, indicators)))
    traced = {"y": design.trace.y, "x": design.trace.x} if design.trace else {}
    if traced and not (program.any_indicators or program.traced):
        problems.append(Problem("trace", f"{program.name} reports no trace", "Remove this table."))
    for key, word in traced.items() if program.traced else ():
        if word and word not in program.traced:
            what = f"{program.name} doesn't trace '{word}'"
            problems.append(Problem(f"trace.{key}", what, suggest(word, program.traced)))
    for name in design.units.keys() - {*design.indicators, *traced.values()}:
        remedy = suggest(name, design.indicators)
        problems.append(Problem(f"units.{name}", "this is not among the indicators", remedy))
    return problems


def _with_parameters(design: Design, program: Program, problems: list[Problem]) -> Design:
    factors, fixed = {factor.name: factor for factor in design.factors}, dict(design.fixed)
    for parameter in program.parameters:
        name = parameter.name
        where = f"{_section(design, name)}.{name}"
        try:
            if name in factors:
                factors[name] = _checked_factor(factors[name], parameter, where, design.directory)
                if factors[name].search or factors[name].when:
                    if name in fixed:
                        where = f"fixed.{name}"
                        fixed[name] = _checked(fixed[name], parameter, where, design.directory)
                    elif parameter.default is not None:
                        fixed[name] = parameter.default
                if factors[name].search:
                    factors[name] = with_number_type(factors[name], parameter.type, fixed.get(name))
            elif name in design.noise:
                _check_noise(design.noise[name], parameter, where, design.directory)
                if proposal := design.variance.importance.get(name):
                    where = f"variance.importance.{name}"
                    _check_noise(proposal, parameter, where, design.directory)
            elif name in fixed:
                fixed[name] = _checked(fixed[name], parameter, where, design.directory)
            elif parameter.required:
                problems.append(program.missing_parameter(parameter, where))
            elif program.records_defaults and name not in design.indicators:
                fixed |= {} if parameter.default is None else {name: parameter.default}
        except InputError as error:
            problems.extend(error.problems)
    return replace(design, factors=tuple(factors.values()), fixed=fixed)


def _checked_factor(factor: Factor, parameter: Parameter, where: str, directory: Path) -> Factor:
    if factor.named:
        named = {k: _checked(v, parameter, where, directory) for k, v in factor.named.items()}
        return replace(factor, named=named)
    levels = tuple(_checked(level, parameter, where, directory) for level in factor.levels)
    same = all(type(new) is type(old) for new, old in zip(levels, factor.levels, strict=True))
    return factor if same else replace(factor, levels=levels, written=None)


def _check_noise(drawn: Distribution, parameter: Parameter, where: str, directory: Path) -> None:
    if parameter.type is int and not drawn.discrete:
        what = f"'{parameter.name}' is a whole number, and {drawn} draws decimals"
        raise input_error(where, what, "Use integer, zipf or choice.")
    for value in drawn.extremes:
        try:
            _checked(value, parameter, where, directory)
        except InputError:
            accepted = describe_accepted(parameter)
            remedy = f"It takes {accepted}: choose a distribution that stays within that."
            raise input_error(where, f"{drawn} can draw {shown(value)}", remedy) from None


def _checked(value: Argument, parameter: Parameter, where: str, directory: Path) -> Any:
    """The value in the parameter's type: 1e3 and "50" are fine whole numbers."""
    wanted = parameter.type
    if wanted in (bool, int, float) and isinstance(value, str) and not parameter.choices:
        value = typed_value(value)
    if wanted is int and isinstance(value, float) and value.is_integer() and abs(value) < 2**63:
        value = int(value)
    if isinstance(value, str) and value in parameter.choices:
        return value
    if isinstance(value, str) and parameter.file:
        if (directory / value).is_file():
            return value
        remedy = f"Paths start at {directory}."
        if parameter.choices:
            remedy = f"{suggest(value, parameter.choices)} {remedy}"
        raise input_error(where, f"there is no file {shown(value)}", remedy)
    if parameter.choices:
        what = f"{shown(value)} is not a choice of '{parameter.name}'"
        raise input_error(where, what, suggest(str(value), parameter.choices))
    fits = wanted is None or type(value) is wanted or (wanted is float and type(value) is int)
    if fits and isinstance(value, int | float):
        least = -math.inf if parameter.minimum is None else parameter.minimum
        fits = least <= value <= (math.inf if parameter.maximum is None else parameter.maximum)
    if not fits:
        raise input_error(
            where, f"{shown(value)} is not a valid value", f"Give {describe_accepted(parameter)}."
        )
    return value
