"""From a race's rivals and options to an ordinary design."""

import os
import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from tuiexp.api.designs import ReadyDesign, prepare_document
from tuiexp.api.race.checks import race_problems
from tuiexp.api.race.messages import about_option
from tuiexp.api.race.options import Race
from tuiexp.api.race.rivals import as_template, names_in_race, python_names, rival_key
from tuiexp.design.document import Document
from tuiexp.design.indicator import WALL_TIME
from tuiexp.design.levels.typed_text import typed_value
from tuiexp.design.model import BENCHMARK_FACTOR, PYTHON
from tuiexp.design.model.factors import is_number
from tuiexp.design.revisions.reading import read_revisions, revisions_document
from tuiexp.design.strategy import GOAL_KEY, asked_strategy
from tuiexp.design.writing import to_document
from tuiexp.errors import InputError, input_error
from tuiexp.options import option
from tuiexp.programs.command.shell import SHELL
from tuiexp.programs.command.template import DOUBLED_BRACES, PROVIDED
from tuiexp.store.folder import require_unused
from tuiexp.strategies.bisection import BISECT
from tuiexp.strategies.race import RACE
from tuiexp.strategies.regression_check import REGRESSION, SECONDS, SECONDS_PER_BENCHMARK


def prepare_race(race: Race, *, local: bool = True, detach: bool = False) -> ReadyDesign:
    """The checked design of a race in the current folder. Raises InputError."""
    try:
        if problems := race_problems(race, detach=detach):
            raise InputError(*problems)
        if race.out:
            require_unused(race.out)
        ready = prepare_document(race_document(race), Path(), "", race.set, race.out, local=local)
        ready = _with_time_for_suite(race, ready, local=local)
    except InputError as error:
        raise InputError(*dict.fromkeys(map(about_option, error.problems))) from None
    design = ready.checked.design
    if race.fail_on_regression and not design.has_rivals:
        remedy = f"Give two rivals with the baseline first, or {option('revisions', 'main,.')}."
        raise input_error(option("fail_on_regression"), "there is nothing to compare", remedy)
    if _exports_times(race) and WALL_TIME.name not in design.indicators:
        what = f"hyperfine's formats hold {WALL_TIME.name}, which this race doesn't measure"
        raise input_error(option(_exports_times(race)), what, "Add it to the indicators.")
    return ready._replace(name=f"bisect-{ready.name}") if race.bisect else ready


def _with_time_for_suite(race: Race, ready: ReadyDesign, *, local: bool) -> ReadyDesign:
    """Unless a time was given, a check of a large suite gets one that grows with the suite."""
    design = ready.checked.design
    seconds = SECONDS_PER_BENCHMARK * len(design.arguments(BENCHMARK_FACTOR))
    is_given = race.seconds is not None or any("seconds" in one for one in race.set)
    if is_given or race.runs or seconds <= SECONDS:
        return ready
    if not (race.fail_on_regression and design.program.benchmarks):
        return ready
    settings = [f"stop.seconds={seconds}"]
    return prepare_document(
        to_document(design), Path(), ready.name, settings, race.out, local=local
    )


def race_document(race: Race) -> Document:
    """The design that a race stands for, before what `set` changes."""
    key, names, varied = rival_key(race), names_in_race(race), _parameter_factors(race)
    parameters = {*PROVIDED, *varied}
    parameters |= {setting.partition("=")[0].strip().split(".")[-1] for setting in race.set}
    programs = [
        as_template(rival, parameters) if key == "command" else rival.strip()
        for rival in race.all_rivals
    ]
    alone = len(programs) == 1 and not race.command_name
    rivals = {} if alone or race.benchmarks else {key: dict(zip(names, programs, strict=True))}
    factors = {**rivals, **varied}
    if len(race.python) > 1:
        factors[PYTHON] = dict(zip(python_names(race.python), race.python, strict=True))
    listed = [name for name, levels in varied.items() if isinstance(levels, list)]
    goal = BISECT if race.bisect else REGRESSION if race.fail_on_regression else RACE
    suggested = asked_strategy({GOAL_KEY: goal}.get).suggested_values(race.revisions or "")
    inputs = race.make_input.split(",") if race.make_input else []
    revisions: object = race.revisions
    if race.revisions and race.runs and race.fail_on_regression:  # the design then has no goal
        revisions = list(revisions_document(read_revisions(race.revisions, Path.cwd(), "check")))
    return _given(
        **{key: programs[0] if alone else None},
        indicators=[WALL_TIME.name],
        trials=race.runs or race.max_runs or suggested["trials"],
        revisions=revisions,
        benchmarks=[os.path.relpath(path or ".") for path in race.benchmarks] or None,
        benchmark_pattern=race.benchmark_pattern,
        benchmark_files=list(race.benchmark_file) or None,
        tested_files=list(race.tested_file) or None,
        make_input=inputs[0] if len(inputs) == 1 else None,
        python=race.python[0] if len(race.python) == 1 else None,
        **_command_keys(race, names, parameters),
        warmup=race.warmup,
        timeout=race.timeout,
        factors=factors | ({"make_input": inputs} if len(inputs) > 1 else {}),
        stop=_stop_rules(race, goal, suggested),
        outputs=_given(
            compare=listed[0] if listed and len(programs) == 1 and not race.revisions else None,
            margin=race.margin or suggested.get("outputs.margin"),
        ),
    )


def _command_keys(race: Race, names: Sequence[str], parameters: Collection[str]) -> Document:
    """The keys for how commands run. With functions, checking the design refuses most of them."""

    def step(lines: Sequence[str]) -> object:
        """One command for all rivals, or a table with one for each. An empty one is left out."""
        templates = [as_template(line, parameters).strip() or None for line in lines]
        if len(set(templates)) > 1:
            return {name: own for name, own in zip(names, templates, strict=True) if own}
        return templates[0] if templates else None

    of_commands = rival_key(race) == "command"
    keys = {"setup": step(race.setup[:1]), "shell": race.shell or None}
    if race.code:
        keys["setup"] = "\n".join(race.setup) or None
    elif race.shell and race.setup and not of_commands:
        # A function's design has no key `shell`, and its build takes no parameters.
        keys = {"setup": [SHELL, "-c", race.setup[0].translate(DOUBLED_BRACES)]}
    return keys | {
        "prepare": step(race.prepare),
        "cleanup": step(race.conclude),
        "teardown": step(race.cleanup),
        "stdin": race.input and as_template(race.input, parameters),
        "exit_codes": list(range(256)) if race.ignore_failure else None,
        "keep_output": race.show_output or None,
        "details": (of_commands and bool(race.ignore_failure or _exports_times(race))) or None,
    }


def _exports_times(race: Race) -> str:
    """The option, if any, that asks for one of hyperfine's formats."""
    return next((name for name in race.exports if name != "export_markdown"), "")


def _parameter_factors(race: Race) -> Document:
    step = race.parameter_step_size or 1
    return {
        **{name: _listed(v) if isinstance(v, str) else v for name, v in race.parameter_list},
        **{name: f"{low}..{high} step {step}" for name, low, high in race.parameter_scan},
    }


def _listed(text: str) -> object:
    r"""A list's values, where \, is a plain comma. They are numbers if none changes by that."""
    words = [word.replace("\\,", ",") for word in re.split(r"(?<!\\),", text)]
    if "" in words:
        return {word or "none": word or [] for word in words}
    values = list(map(typed_value, words))
    numbers = all(map(is_number, values))
    return values if numbers and list(map(str, values)) == words else words


def _stop_rules(race: Race, goal: str, suggested: Mapping[str, object]) -> Document:
    if race.runs:
        return _given(seconds=race.seconds)
    fewest: object = None if race.min_runs == 1 else race.min_runs  # one round is always completed
    if race.seconds is None and not race.min_runs:
        fewest = suggested.get("stop.min_trials")
    seconds = suggested.get("stop.seconds") if race.seconds is None else race.seconds
    return _given(goal=goal, seconds=seconds, min_trials=fewest)


def _given(**entries: Any) -> Document:
    return {key: value for key, value in entries.items() if value not in (None, {})}
