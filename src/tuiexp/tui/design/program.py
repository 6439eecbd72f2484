"""The rows that say what is run and what is measured, and changing the program."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from tuiexp.design.document import (
    FACTORS,
    PARAMETER_TABLES,
    TUNE,
    Document,
    get,
    listed,
    put,
    table,
)
from tuiexp.design.keys import program as keys
from tuiexp.design.keys.commands import SETUP
from tuiexp.design.keys.scopes import (
    COMMANDS,
    has,
    races_commands,
    races_functions,
    runs_commands,
    runs_statements,
)
from tuiexp.design.keys.suite import PATHS, SUITES
from tuiexp.design.model import (
    BENCHMARK_FACTOR,
    BENCHMARKS,
    CODE,
    COMMAND_FACTOR,
    PROGRAM_FACTOR,
    Design,
    function_named,
)
from tuiexp.design.value_syntax import COMMAND, TEXT
from tuiexp.errors import match_name
from tuiexp.programs.counters import COUNTER_NAMES
from tuiexp.programs.interface import Program
from tuiexp.programs.validation import validate_design
from tuiexp.tui.design.inputs import chosen_inputs, set_inputs
from tuiexp.tui.design.key_rows import drop_keys, key_help, key_row, key_rows
from tuiexp.tui.design.parameters import assign
from tuiexp.tui.design.row import Checkbox, FormRow, setting, toggled

ONE_COMMAND, RACE, FUNCTIONS = "a command", "several commands", "several functions"
STATEMENTS, SUITE = "Python statements", "a benchmark suite"
_SETUP_HELP = (
    "Python that runs once before the statements, untimed, as in: import re; items = [1] * n"
)
_RESULT, _RESULT_HELP = "result", "the number that the function returns"
_OWN_HELP = (
    "Type a key of the dict that a function returns, a name for its bare result, the name in a "
    "name=value line that a command prints, or a counter such as instructions or cache_misses."
)


def current_programs(document: Document) -> list[str]:
    """What the design runs, as `set_program` takes it."""
    if races_functions(document):
        named = table(document, FACTORS, PROGRAM_FACTOR).values()
        return [*map(TEXT.text, [*named] or listed(document, FACTORS, PROGRAM_FACTOR))]
    if name := TEXT.text(get(document, "program")):
        return [name]
    if runs_statements(document):
        return [STATEMENTS]
    if has(document, BENCHMARKS):
        return [SUITE]
    return [RACE] if races_commands(document) else [ONE_COMMAND] if runs_commands(document) else []


def program_rows(document: Document, program: Program | None) -> Iterator[FormRow]:
    name = TEXT.text(get(document, "program"))
    command = get(document, "command") is not None
    row = FormRow(
        ("program",),
        keys.NAME.label,
        FUNCTIONS if races_functions(document) else "".join(current_programs(document)),
        key_help(keys.NAME),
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
        row = key_row(keys.COMMAND, document)
        row.needed = not row.text
        row.placeholder = "such as gzip -{level} -c {file}"
        if not name:  # an empty command keeps its row
            row.write = lambda document, text: put(
                document, ("command",), COMMAND.value(text) or ""
            )
            row.clear = setting(("command",), "")
        yield row
        if row.text and not name:
            yield _second_command_row()
    if has(document, BENCHMARKS):
        *paths, more = key_rows(PATHS, document, Design())
        yield from (*paths, replace(more, needed=not listed(document, BENCHMARKS)))
    if has(document, CODE):
        yield key_row(keys.STATEMENT, document)
    if runs_statements(document):
        yield replace(key_row(SETUP, document), help=_SETUP_HELP, placeholder="imports and data")


def _second_command_row() -> FormRow:
    def write(document: Document, text: str) -> None:
        if (second := COMMAND.value(text)) is None:
            return
        _convert_commands(document, racing=True)
        commands = (FACTORS, COMMAND_FACTOR)
        put(document, (*commands, "second" if table(document, *commands) else 1), second)

    return FormRow(
        ("command", "add"),
        "",
        help="Another command, to race against this one. They take turns in each round.",
        placeholder="+ add a command to race",
        depth=1,
        write=write,
        adds=True,
        invites_more=True,
    )


def indicator_row(document: Document, program: Program | None) -> FormRow:
    row = key_row(keys.INDICATORS, document, depth=0)
    place, help = keys.INDICATORS.place, row.help
    row.needed = not listed(document, *place)
    row.placeholder = "what each trial measures"
    given = listed(document, *place)
    if not program or not all(isinstance(word, str) for word in given):
        return row
    declared = {indicator.name: indicator for indicator in program.indicators}
    chosen = [match_name(word, declared) or word for word in given]
    boxes = []
    usual = [name for name in declared if not (program.any_indicators and name in COUNTER_NAMES)]
    own = [name for name in chosen if name not in declared]
    helps = {name: indicator.help for name, indicator in declared.items()}
    if program.may_return_bare_value and own in ([], [_RESULT]):
        own, helps[_RESULT] = [_RESULT], _RESULT_HELP
    for name in dict.fromkeys([*own, *usual, *chosen]):
        about = helps.get(name, "")
        change = setting(place, toggled(chosen, name))
        boxes.append(Checkbox(name, name in chosen, change, about and f"{name}: {about}.\n{help}"))
    if program.any_indicators:
        boxes.append(Checkbox("other", False, None, _OWN_HELP))
    row.boxes, row.text, row.adds = boxes, "", True
    row.write = lambda document, text: put(
        document, place, [*dict.fromkeys([*chosen, *filter(None, map(str.strip, text.split(",")))])]
    )
    return row


def set_program(
    document: Document,
    chosen: Sequence[str],
    folder: Path,
    start: Path | None = None,
    inputs: Sequence[str] | None = None,
) -> None:
    """Run these functions, a built-in or another kind of program, and drop what is unused.

    From now on relative paths begin at `start`, and functions get these `inputs`, if given.
    """
    (before_design, before, _), choice = validate_design(document, folder), chosen[0]
    put(document, ("imported",), None)
    if start:
        put(document, ("directory",), str(start))
    commands = choice in (ONE_COMMAND, RACE)
    if commands and runs_commands(document):
        _convert_commands(document, racing=choice == RACE)
        return
    if races_functions(document):
        assign(document, PROGRAM_FACTOR, None)
    if races_commands(document):
        assign(document, COMMAND_FACTOR, None)
    if runs_statements(document):
        put(document, (CODE,), None)
        assign(document, CODE, None)
    if has(document, BENCHMARKS):
        put(document, PATHS.place, None)
        assign(document, BENCHMARK_FACTOR, None)
        drop_keys(document, SUITES)
    if choice == SUITE:
        is_there = (before_design.directory / BENCHMARKS).is_dir()
        put(document, PATHS.place, [BENCHMARKS] if is_there else [])
    statements = choice == STATEMENTS
    unnamed = commands or statements or choice == SUITE
    if statements or before_design.statements:
        put(document, SETUP.place, None)  # Python and a command can't stand for each other
    put(document, ("program",), None if unnamed or len(chosen) > 1 else choice)
    put(document, ("command",), "" if choice == ONE_COMMAND else None)
    if not commands:
        drop_keys(document, COMMANDS, SETUP.applies)
    if len(chosen) > 1:
        from tuiexp.api.race.rivals import rival_names

        named = dict(zip(rival_names(chosen), chosen, strict=True))
        assign(document, PROGRAM_FACTOR, FACTORS, named)
    if inputs is not None or not function_named(choice):
        set_inputs(document, inputs or ())
    program = None if unnamed else validate_design(document, folder)[1]
    if before and (program or unnamed):
        _drop_unsupported(document, before, program)
    if choice == RACE or statements:
        put(document, (FACTORS, CODE if statements else COMMAND_FACTOR), [])
    if not listed(document, "indicators"):
        first = program.indicators[0].name if program and program.indicators else "wall_time"
        as_written = len(chosen) > 1 or chosen_inputs(document)
        put(document, ("indicators",), ["wall_time" if as_written else first])


def _convert_commands(document: Document, *, racing: bool) -> None:
    if racing and not races_commands(document):
        command = get(document, "command")
        put(document, ("command",), None)
        levels = {"first": command} if isinstance(command, list) else [command] if command else []
        put(document, (FACTORS, COMMAND_FACTOR), levels)
    elif races_commands(document) and not racing:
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
