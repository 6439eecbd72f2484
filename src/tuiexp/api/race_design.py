"""A race without a design file: from a few rivals to an ordinary run."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tuiexp.api.designs import ReadyDesign, prepare_document
from tuiexp.api.race_lines import (
    as_template,
    distinct,
    is_bare_module,
    is_function,
    rival_names,
    shell_problems,
)
from tuiexp.api.race_messages import about_option
from tuiexp.design.keys.trials import MAX_TRIALS
from tuiexp.design.revisions.reading import read_revisions, revisions_document
from tuiexp.design.strategy import GOAL_KEY, asked_strategy
from tuiexp.design.writing import Document
from tuiexp.errors import InputError, Problem, input_error
from tuiexp.options import option
from tuiexp.programs.command.shell import SHELL
from tuiexp.programs.command.template import PROVIDED
from tuiexp.store.folder import require_unused
from tuiexp.strategies.bisection import BISECT
from tuiexp.strategies.race import RACE
from tuiexp.strategies.regression_check import REGRESSION


@dataclass(frozen=True)
class Race:
    """What to race, and how. The fields are the options of `tuiexp race`."""

    rivals: Sequence[str]
    """Command lines, or functions as file.py:function or module:function."""
    goal: str = RACE
    names: Sequence[str] = ()
    """Of the first rivals."""
    settings: Sequence[str] = ()
    """NAME=VALUE, as for `tuiexp run`."""
    factors: Mapping[str, object] = field(default_factory=dict)
    make_input: str | None = None
    shell: bool = False
    setup: str | None = None
    prepare: str | None = None
    stdin: str | None = None
    ignore_failure: bool = False
    revisions: str | None = None
    margin: str | None = None
    seconds: float | None = None
    runs: int | None = None
    min_runs: int | None = None
    max_runs: int | None = None
    warmup: int | None = None
    timeout: float | None = None

    @property
    def of_functions(self) -> bool:
        return all(map(is_function, self.rivals))

    @property
    def unshelled(self) -> list[str]:
        """The command lines that are run without a shell."""
        lines = (*(() if self.of_functions else self.rivals), self.setup, self.prepare)
        return [] if self.shell else [line for line in lines if line]


def prepare_race(race: Race, out: Path | None = None, *, local: bool = True) -> ReadyDesign:
    """The checked design of a race in the current folder. Raises InputError."""
    if problems := list(_problems(race)):
        raise InputError(*problems)
    if out:
        require_unused(out)
    try:
        ready = prepare_document(race_document(race), Path(), "", race.settings, out, local=local)
    except InputError as error:
        raise InputError(*dict.fromkeys(map(about_option, error.problems))) from None
    design = ready.checked.design
    if race.goal == REGRESSION and not design.has_rivals:
        remedy = f"Give two rivals with the baseline first, or {option('revisions', 'main,.')}."
        raise input_error(option("fail_on_regression"), "there is nothing to compare", remedy)
    return ready._replace(name=f"bisect-{ready.name}") if race.goal == BISECT else ready


def race_document(race: Race) -> Document:
    """The design that a race stands for, before its `settings`."""
    parameters = {*PROVIDED, *race.factors}
    parameters |= {setting.partition("=")[0].strip().split(".")[-1] for setting in race.settings}

    def template(line: str | None) -> str | None:
        return line and as_template(line, parameters)

    setup: object = template(race.setup)
    if in_own_shell := race.of_functions and race.shell and race.setup:
        # A function's design has no key `shell`, and its build takes no parameters.
        setup = [SHELL, "-c", in_own_shell.replace("{", "{{").replace("}", "}}")]
    key = "program" if race.of_functions else "command"
    programs = [rival.strip() if race.of_functions else template(rival) for rival in race.rivals]
    names = distinct([*race.names, *rival_names(race.rivals)[len(race.names) :]])
    alone = len(programs) == 1 and not race.names
    factors = {**({} if alone else {key: dict(zip(names, programs, strict=True))}), **race.factors}
    listed = [name for name, levels in race.factors.items() if isinstance(levels, list)]
    suggested = asked_strategy({GOAL_KEY: race.goal}.get).suggested_values(race.revisions or "")
    inputs = race.make_input.split(",") if race.make_input else []
    revisions: object = race.revisions
    if revisions and race.runs and race.goal == REGRESSION:  # the design then has no goal
        revisions = list(revisions_document(read_revisions(revisions, Path.cwd(), "check")))
    return _given(
        **{key: programs[0] if alone else None},
        indicators=["wall_time"],
        trials=race.runs or race.max_runs or suggested["trials"],
        revisions=revisions,
        make_input=inputs[0] if len(inputs) == 1 else None,
        shell=(race.shell and not in_own_shell) or None,
        setup=setup,
        prepare=template(race.prepare),
        stdin=template(race.stdin),
        exit_codes=list(range(256)) if race.ignore_failure else None,
        warmup=race.warmup,
        timeout=race.timeout,
        factors=factors | ({"make_input": inputs} if len(inputs) > 1 else {}),
        stop=_stop_rules(race, suggested),
        outputs=_given(
            compare=listed[0] if listed and len(programs) == 1 and not race.revisions else None,
            margin=race.margin or suggested.get("outputs.margin"),
        ),
    )


def _stop_rules(race: Race, suggested: Mapping[str, object]) -> Document:
    if race.runs:
        return _given(seconds=race.seconds)
    fewest: object = None if race.min_runs == 1 else race.min_runs  # one round is always completed
    if race.seconds is None and not race.min_runs:
        fewest = suggested.get("stop.min_trials")
    seconds = suggested.get("stop.seconds") if race.seconds is None else race.seconds
    return _given(goal=race.goal, seconds=seconds, min_trials=fewest)


def _problems(race: Race) -> Iterator[Problem]:
    if not race.rivals or not all(rival.strip() for rival in race.rivals):
        yield Problem("", "A rival is empty", "Give a command line, or file.py:function.")
    elif not race.of_functions and any(map(is_function, race.rivals)):
        remedy = "A command's time includes starting a process, so race them separately."
        yield Problem("", "Functions and commands can't be rivals of each other", remedy)
    elif race.make_input and not race.of_functions:
        remedy = "Write functions as file.py:function, or give the command a file."
        yield Problem(option("make_input"), "only a function can use this", remedy)
    for file in filter(is_bare_module, race.rivals):
        remedy = f"Name a function, as in {file}:function, or run it as 'python3 {file}'."
        yield Problem(file, "a Python file alone is not a rival", remedy)
    if len(race.names) > len(race.rivals):
        yield Problem(option("command_name"), "there are more names than rivals", "Remove some.")
    yield from _count_problems(race)
    for line in race.unshelled:
        yield from shell_problems(line)


def _count_problems(race: Race) -> Iterator[Problem]:
    for name in ("runs", "min_runs", "max_runs"):
        if (count := getattr(race, name)) is not None and not 1 <= count <= MAX_TRIALS:
            yield Problem(option(name), f"{count} is not a number from 1 to {MAX_TRIALS:,}")
    if race.runs and race.goal == BISECT:
        yield Problem(option("runs"), "a bisection decides its own number of runs", "Remove it.")
    elif race.runs and (race.min_runs or race.max_runs):
        what = f"this can't be combined with {option('min_runs')} or {option('max_runs')}"
        yield Problem(option("runs"), what, "Keep one of them.")
    elif race.min_runs and race.max_runs and race.min_runs > race.max_runs:
        yield Problem(option("min_runs"), f"this is more than {option('max_runs')}", "Lower it.")


def _given(**entries: Any) -> Document:
    return {key: value for key, value in entries.items() if value not in (None, {})}
