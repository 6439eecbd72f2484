"""The keys that say how a command is run, read and checked."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from tuiexp.design.keys.key import Key, grouped
from tuiexp.design.keys.scopes import COMMANDS, has, runs_commands, runs_statements
from tuiexp.design.keys.types import (
    Entry,
    Names,
    ValueType,
    command_line,
    flag,
    number,
    table_of,
    text,
)
from tuiexp.design.model import COMMAND_FACTOR, CommandLine, Design
from tuiexp.design.model.program import Step
from tuiexp.design.value_syntax import COMMAND, LEVELS
from tuiexp.errors import Problem, input_error
from tuiexp.text import label

TITLE = "Options of commands"
_CAN_BE_SET_UP = COMMANDS._replace(
    noun="a command, a statement or a design with revisions",
    holds=lambda document: (
        runs_commands(document) or runs_statements(document) or has(document, "revisions")
    ),
)


def _read_exit_codes(entry: Entry) -> tuple[int, ...]:
    codes = entry.raw if isinstance(entry.raw, list) else [entry.raw]
    if not codes or not all(type(code) is int and 0 <= code < 256 for code in codes):
        raise input_error(entry.where, "these must be numbers from 0 to 255", "Write [0, 10, 20].")
    return tuple(codes)


def _read_pattern(entry: Entry) -> str | Mapping[str, str] | None:
    """One pattern, or a table with one for each rival."""
    if entry.raw and isinstance(entry.raw, Mapping):
        return entry.table.text_table(entry.name)
    return entry.table.text(entry.name)


def _read_setup(entry: Entry) -> CommandLine | None:
    if entry.design.statements:  # a list has a line in each item
        return "\n".join(entry.table.texts(entry.name))
    return command_line().read(entry)


def _setup_field(design: Design) -> str:
    if design.program.command:
        return "program.command.setup"
    return "program.code_setup" if design.statements else "program.build"


def _read_step(entry: Entry) -> Step | None:
    """One command, or a table with one for any of the rival commands."""
    if not isinstance(entry.raw, Mapping):
        return command_line().read(entry)
    return table_of(command_line(), _RIVAL).read(entry) or None


def _rival_commands(design: Design) -> list[str]:
    factors = (factor for factor in design.factors if factor.name == COMMAND_FACTOR)
    return [label(level) for factor in factors for level in factor.levels]


def _teardown_conflicts(design: Design) -> Iterator[Problem]:
    if design.program.revisions:
        what = "each revision is built in a folder of its own, which is kept for later runs"
        yield Problem("teardown", what, "Remove this, since nothing is built in your folder.")


_RIVAL = Names("rival command", _rival_commands, "Give one command, as text.")
_STEP = ValueType(_read_step, COMMAND)
SETUP = Key(
    "setup",
    ValueType(_read_setup, COMMAND),
    "Set up",
    "A command that runs before the trials, once for each filling of its placeholders. With git "
    "revisions, it builds each. For statements, it is Python code.",
    example="make",
    manual="commands.md#set-up-and-clean-up",
    group=TITLE,
    applies=_CAN_BE_SET_UP,
    field=_setup_field,
)
OPTIONS = grouped(
    TITLE,
    Key(
        "prepare",
        _STEP,
        "Prepare",
        "An untimed command that runs before each trial. If it fails, so does the trial. Rival "
        "commands can each have their own, in a table by their names.",
        manual="commands.md#several-commands-as-rivals",
    ),
    Key("cleanup", _STEP, "Clean up", "Like `prepare`, but it runs after each trial."),
    Key(
        "teardown",
        command_line(),
        "Tear down",
        "A command that runs when the run ends or stops, once for each filling of its "
        "placeholders.",
        example="make clean",
        check=_teardown_conflicts,
        changes_trials=False,
    ),
    Key(
        "shell",
        flag(),
        "Shell",
        "Run the commands through sh, so that pipes, `&&` and `$VARIABLES` work. A level still "
        "arrives as plain text.",
        manual="commands.md#through-a-shell",
    ),
    Key(
        "stdin",
        text(),
        "Input file",
        "A file for the command's standard input, or a `{name}`. Without it, the input is empty.",
    ),
    Key(
        "exit_codes",
        ValueType(_read_exit_codes, LEVELS),
        "Exit codes",
        "The exit codes that mean success.",
        example=[0, 10, 20],
        recorded=True,
    ),
    Key(
        "environment",
        table_of(text()),
        "Variables",
        "Environment variables, which may hold placeholders. They are saved with the run, so "
        "export a secret in your shell instead.",
        unset="add NAME = value",
        example={"OMP_NUM_THREADS": "{threads}"},
    ),
    Key(
        "patterns",
        replace(table_of(ValueType(_read_pattern)), shape="patterns"),
        "Patterns",
        "An indicator, and a regular expression whose group finds it in the output. For one rival, "
        "add its name, as in `nodes.minisat`.",
        unset="add indicator = pattern",
        example={"nodes": r"nodes: (\d+)"},
        manual="commands.md#patterns",
        changes_trials=False,
    ),
    Key(
        "verify",
        command_line(),
        "Verify",
        "An untimed checker, where `{output}` is a file with what the trial printed. If the "
        "checker fails, the trial counts as wrong.",
        example="./check {file} {output}",
        manual="designs.md#checking-answers",
    ),
    Key(
        "keep_output",
        flag(),
        "Keep output",
        "Store what each trial prints. On the Run screen, `U` then shows it.",
        manual="commands.md#keeping-the-output",
        changes_trials=False,
    ),
    Key(
        "details",
        flag(),
        "Details",
        "Also measure `user_time`, `system_time` and `exit_code`.",
        manual="commands.md#indicators",
        changes_trials=False,
    ),
    Key(
        "grace",
        number(0, 1e6, or_zero=True),
        "Grace",
        "At a time limit, the seconds between SIGTERM and SIGKILL, in which a solver can print its "
        "best answer. With 0 it is killed at once.",
        manual="designs.md#limits",
    ),
    Key(
        "accept_last_answer",
        flag(),
        "Last answer",
        "Count a trial as `ok` if it has printed its values by the end of the time limit's grace. "
        "This compares solvers that search until they are stopped.",
        manual="designs.md#limits",
    ),
    applies=COMMANDS,
)
