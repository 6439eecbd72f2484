"""The rows that say what is run and what is measured, and changing the program."""

from collections.abc import Iterator
from pathlib import Path

from tuiexp.design.command_keys import COMMAND_KEYS
from tuiexp.design.file import PARAMETER_TABLES
from tuiexp.design.model import COMMAND_FACTOR, function_named
from tuiexp.design.writing import Document
from tuiexp.errors import match_name
from tuiexp.programs.interface import Program
from tuiexp.programs.validation import validate_design
from tuiexp.tui.design.document_paths import get, listed, put, table
from tuiexp.tui.design.parameters import FACTORS, assign, is_race
from tuiexp.tui.design.row import Checkbox, FormRow, setting, text_row, toggled
from tuiexp.tui.design.tuning import TUNE
from tuiexp.tui.design.value_syntax import COMMAND, LEVELS, TEXT

ONE_COMMAND, RACE = "a command", "several commands"
_COMMAND_HELP = (
    "Each {name} in it becomes a parameter: gzip -{level} -c {file}. {seed} and {trial} are "
    "provided. No shell is involved. Lines it prints as name=value can be indicators."
)
_OWN_HELP = (
    "Name an indicator of your own: the number that a function returns, a key of the dict it "
    "returns, or the name in a name=value line that a command prints."
)


def runs_commands(document: Document) -> bool:
    return get(document, "command") is not None or is_race(document)


def program_rows(document: Document, program: Program | None) -> Iterator[FormRow]:
    name = TEXT.text(get(document, "program"))
    command = get(document, "command") is not None
    row = FormRow(
        ("program",),
        "Program",
        name or (ONE_COMMAND if command else RACE if is_race(document) else ""),
        "What is measured: a built-in algorithm, a Python function of your own, or a command.",
        placeholder="choose a built-in, a function or a command",
        fields=("program",),
        action="choose_program",
    )
    row.needed = not row.text
    if name and program:
        row.help = program.help or row.help
        row.aside = "function" if function_named(name) else "built in"
    yield row
    if command:
        row = text_row(document, ("command",), "Command", COMMAND, _COMMAND_HELP, depth=1)
        row.needed = not row.text
        row.placeholder = "such as gzip -{level} -c {file}"
        if not name:  # an empty command keeps its row
            row.write = lambda document, text: put(
                document, ("command",), COMMAND.value(text) or ""
            )
            row.clear = setting(("command",), "")
        yield row


def indicator_row(document: Document, program: Program | None) -> FormRow:
    place = ("indicators",)
    help = "What each trial measures. The first one ticked is plotted and decides verdicts."
    row = text_row(document, place, "Indicators", LEVELS, help)
    row.needed = not listed(document, *place)
    row.placeholder = "what each trial measures"
    given = listed(document, *place)
    if not program or not all(isinstance(word, str) for word in given):
        return row
    declared = {indicator.name: indicator for indicator in program.indicators}
    chosen = [match_name(word, declared) or word for word in given]
    boxes = []
    for name in dict.fromkeys([*declared, *chosen]):
        about = declared[name].help if name in declared else ""
        change = setting(place, toggled(chosen, name))
        boxes.append(Checkbox(name, name in chosen, change, about and f"{name}: {about}.\n{help}"))
    if program.any_indicators:
        boxes.append(Checkbox("your own", False, None, _OWN_HELP))
    row.boxes, row.text, row.adds = boxes, "", True
    row.write = lambda document, text: put(
        document, place, [*dict.fromkeys([*chosen, *filter(None, map(str.strip, text.split(",")))])]
    )
    return row


def set_program(document: Document, choice: str, folder: Path, start: Path | None = None) -> None:
    """Run a named program, ONE_COMMAND or RACE, and drop what only the former one could use.

    From now on relative paths begin at `start`, if it is given.
    """
    before = validate_design(document, folder)[1]
    put(document, ("imported",), None)
    if start:
        put(document, ("directory",), str(start))
    commands = choice in (ONE_COMMAND, RACE)
    if commands and runs_commands(document):
        _convert_commands(document, racing=choice == RACE)
        return
    if is_race(document):
        assign(document, COMMAND_FACTOR, None)
    for key in () if commands else COMMAND_KEYS:
        put(document, (key,), None)
    put(document, ("program",), None if commands else choice)
    put(document, ("command",), "" if choice == ONE_COMMAND else None)
    program = None if commands else validate_design(document, folder)[1]
    if before and (program or commands):
        _drop_unsupported(document, before, program)
    if choice == RACE:
        put(document, (FACTORS, COMMAND_FACTOR), [])
    if not listed(document, "indicators"):
        first = program.indicators[0].name if program and program.indicators else "wall_time"
        put(document, ("indicators",), [first])


def _convert_commands(document: Document, *, racing: bool) -> None:
    if racing and not is_race(document):
        command = get(document, "command")
        put(document, ("command",), None)
        levels = {"first": command} if isinstance(command, list) else [command] if command else []
        put(document, (FACTORS, COMMAND_FACTOR), levels)
    elif is_race(document) and not racing:
        named = table(document, FACTORS, COMMAND_FACTOR).values()
        commands = [*named] or listed(document, FACTORS, COMMAND_FACTOR)
        assign(document, COMMAND_FACTOR, None)
        put(document, ("command",), next(iter(commands), None) or "")


def _drop_unsupported(document: Document, before: Program, program: Program | None) -> None:
    """Drop what the new program doesn't take. Levels such as those of `n` carry over."""
    was = {parameter.name: parameter.choices for parameter in before.parameters}
    now = {parameter.name: parameter.choices for parameter in program.parameters} if program else {}
    for name in [name for mode in (*PARAMETER_TABLES, TUNE) for name in table(document, mode)]:
        known = match_name(name, now)
        if not known or now[known] != was.get(known, ()):
            assign(document, name, None)
    offered = [indicator.name for indicator in program.indicators] if program else []
    kept = [word for word in listed(document, "indicators") if match_name(str(word), offered)]
    put(document, ("indicators",), kept or None)
