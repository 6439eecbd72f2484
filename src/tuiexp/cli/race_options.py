"""The options that `race` and `bisect` share. Those that hyperfine has keep its spelling."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tuiexp.cli.batch import F, running_options
from tuiexp.errors import input_error
from tuiexp.options import option

if TYPE_CHECKING:
    from tuiexp.api.race_design import Race


def _once(_: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> str | None:
    """hyperfine takes one for each rival, and using only the last would measure something else."""
    if len(set(values)) > 1:
        raise click.BadParameter("give it once; it then applies to every rival.", param=parameter)
    return values[0] if values else None


def _command_option(*names: str, help: str) -> Any:
    return click.option(*names, metavar="CMD", multiple=True, callback=_once, help=help)


_OPTIONS = (
    click.option(
        "--set",
        "settings",
        multiple=True,
        metavar="NAME=LEVELS",
        help="Give a parameter a value or levels, or set a key of the design: 'n=64..4096 x2'.",
    ),
    click.option(
        "--make-input",
        metavar="NAME",
        help="The input of functions: random, sorted, reversed, few-unique, array, string, or your "
        "own file.py:function.",
    ),
    click.option("--shell", is_flag=True, help="Run commands through sh, for pipes, ~ and globs."),
    click.option("-N", "no_shell", is_flag=True, hidden=True),
    _command_option(
        "--setup", "-s", help="Run this once before the trials, or once in each revision."
    ),
    _command_option("--prepare", "-p", help="Run this before each trial, untimed."),
    click.option("--input", "stdin", metavar="FILE", help="The commands' standard input."),
    click.option("--ignore-failure", "-i", is_flag=True, help="Accept any exit status."),
    click.option(
        "--parameter-list",
        "-L",
        "lists",
        nargs=2,
        multiple=True,
        metavar="NAME A,B,...",
        help="Run with each of these values in place of {NAME}.",
    ),
    click.option(
        "--parameter-scan",
        "-P",
        "scans",
        nargs=3,
        multiple=True,
        metavar="NAME MIN MAX",
        help="Run with each number from MIN to MAX in place of {NAME}.",
    ),
    click.option("--parameter-step-size", "-D", "step", metavar="STEP", help="The step of -P."),
    click.option(
        "--command-name", "-n", "names", multiple=True, metavar="NAME", help="Name the next rival."
    ),
    click.option("--seconds", type=float, metavar="S", help="Spend at most this long on trials."),
    click.option("--runs", "-r", type=int, metavar="N", help="Run exactly N rounds."),
    click.option("--min-runs", "-m", type=int, metavar="N", help="Run at least N rounds."),
    click.option("--max-runs", "-M", type=int, metavar="N", help="Run at most N rounds."),
    click.option(
        "--warmup", "-w", type=int, metavar="N", help="Begin with N unrecorded runs. By default 1."
    ),
    click.option("--timeout", type=float, metavar="S", help="End any trial after this long."),
    click.option(
        "--margin",
        metavar="M",
        help="Smaller differences don't count. By default 2%, or 5% with --fail-on-regression.",
    ),
    click.option(
        "--out",
        "-o",
        type=click.Path(path_type=Path),
        metavar="RUN",
        help="The new run folder. By default it is under results/, named after the rivals.",
    ),
)


def race_options(function: F) -> F:
    function = running_options(function)
    for add in reversed(_OPTIONS):
        function = add(function)
    return function


def where_to_run(options: dict[str, Any]) -> dict[str, Any]:
    """Take out the options that say where a race runs, and leave those that describe it."""
    return {name: options.pop(name) for name in ("out", "jobs", "detach", "scheduler", "wait")}


def race_of(
    rivals: Sequence[str],
    *,
    lists: Sequence[tuple[str, str]],
    scans: Sequence[tuple[str, str, str]],
    step: str | None,
    no_shell: bool,
    **options: Any,
) -> Race:
    """The race that the options describe."""
    from tuiexp.api.race_design import Race
    from tuiexp.design.levels import typed_value

    if step and not scans:
        raise input_error(
            "-D", "this is the step of -P, which is not given", "Add -P, or remove it."
        )
    if no_shell and options["shell"]:
        raise input_error(option("shell"), "-N asks for no shell", "Keep one of the two.")
    for word in (*(end for _, *ends in scans for end in ends), step or "1"):
        if type(typed_value(word)) not in (int, float):
            raise input_error("-P", f"'{word}' is not a number", "For a list of words, use -L.")
    factors: dict[str, object] = {name: _listed(text) for name, text in lists}
    factors |= {name: f"{low}..{high} step {step or 1}" for name, low, high in scans}
    if len(factors) < len(lists) + len(scans):
        raise input_error("", "-L and -P name a parameter twice", "Give each its values once.")
    return Race(rivals, factors=factors, **options)


def _listed(text: str) -> object:
    r"""The values of -L, where \, is a plain comma. They are numbers if none changes by that."""
    import re

    from tuiexp.design.levels import typed_value

    words = [word.replace("\\,", ",") for word in re.split(r"(?<!\\),", text)]
    if "" in words:
        return {word or "none": word or [] for word in words}
    values = list(map(typed_value, words))
    numbers = all(type(value) in (int, float) for value in values)
    return values if numbers and list(map(str, values)) == words else words
