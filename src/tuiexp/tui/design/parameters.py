"""The rows of a program's parameters. What is typed decides: levels, a value or a distribution."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from tuiexp.design.distributions import FORMS
from tuiexp.design.document import (
    FACTORS,
    FIXED,
    NOISE,
    PARAMETER_TABLES,
    TUNE,
    Document,
    get,
    put,
    table,
)
from tuiexp.design.keys.scopes import races_commands, races_functions, races_statements
from tuiexp.design.levels.arguments import unsplit_options
from tuiexp.design.model import CODE, COMMAND_FACTOR, MAKE_INPUT, PROGRAM_FACTOR, Design, Factor
from tuiexp.design.value_syntax import COMMAND, LEVELS, TEXT, VALUE, inline
from tuiexp.errors import input_error, match_name
from tuiexp.harness.functions.inputs import SIZE
from tuiexp.programs.interface import Parameter
from tuiexp.programs.validation import describe_accepted
from tuiexp.runner.preflight import CheckedDesign
from tuiexp.text import counted, label
from tuiexp.tui.design.row import Change, Checkbox, FormRow, list_rows, table_rows, toggled
from tuiexp.tui.design.tuning import is_tuned, stop_tuning, tuned_rows

_LEVELS_HELP = "One value, or levels: 1, 5, 9 or 1..1001 step 100 or 64..4096 x2 or *.txt"
_DATA_HELP = "For data such as a list, press esc and tick an Input above."
_NOISE_HELP = f"Drawn for each trial: {', '.join(FORMS.values())}."
_NAMED_HELP = (
    "A name for plots and tables, and what the program gets: best = -9. For several arguments "
    'of a command: best = ["-9", "-k"].'
)
_ROLE_HELP = {
    "rivals": "Its levels are the rivals, which verdicts compare.",
    "instances": "Its levels are instances: a sample of problems, which verdicts generalise over.",
    "size": "It is the size, along which costs grow and rivals may cross over.",
}
_SPLIT_OFFER = "A level is one argument. Press M to pass the words of these as several."
_RACE_HELP = (
    "One of the commands that race. A {name} in it is a parameter. For pipes, turn on Shell "
    "under Options. Press M to give the commands short names."
)
_STATEMENT_HELP = (
    "One of the statements that race. A variable that the set-up doesn't define is a parameter, "
    "or the input. Press M to give the statements short names."
)
_FUNCTION_HELP = (
    "One of the functions that race, as file.py:function or module:function. A name before it, "
    "as in quick = sorts.py:qsort, is used in plots and tables."
)


def mode_of(document: Document, name: str) -> str | None:
    """Whether a parameter is a factor, fixed or noise: the name of the table that holds it."""
    return next((mode for mode in PARAMETER_TABLES if get(document, mode, name) is not None), None)


def assign(document: Document, name: str, mode: str | None, value: object = None) -> None:
    """Put the parameter in this mode alone. None leaves it to its default."""
    stop_tuning(document, name)
    # A conditional factor keeps the fixed value that it has where it doesn't apply.
    stays_conditional = mode == mode_of(document, name) == FACTORS and get(document, "when", name)
    for other in (FACTORS,) if stays_conditional else PARAMETER_TABLES:
        put(document, (other, name), value if other == mode else None)
    if mode != FACTORS:
        for key in ("x", "series", "compare", "instances"):
            if match_name(str(get(document, "outputs", key)), [name]):
                put(document, ("outputs", key), None)


def assign_typed(document: Document, name: str, text: str) -> None:
    if re.match(rf"\s*({'|'.join(FORMS)})\s*\(", text, re.IGNORECASE):
        assign(document, name, NOISE, text.strip())
    else:
        _assign_levels(document, name, LEVELS.value(text))


def _assign_levels(document: Document, name: str, levels: object) -> None:
    """Set the levels. A lone one is a fixed value, unless the points or outputs need the factor."""
    mentions = inline([table(document, "points"), [*table(document, "outputs").values()]])
    stays = mode_of(document, name) == FACTORS and re.search(rf"\b{re.escape(name)}\b", mentions)
    if not levels:
        assign(document, name, None)
    elif isinstance(levels, list) and len(levels) == 1 and not stays:
        assign(document, name, FIXED, levels[0])
    else:
        assign(document, name, FACTORS, levels)


def parameter_rows(document: Document, found: CheckedDesign) -> Iterator[FormRow]:
    for parameter in all_parameters(document, found).values():
        if parameter.name == MAKE_INPUT and has_input_row(document, found):
            continue
        if is_tuned(document, parameter.name):
            yield from tuned_rows(document, parameter)
        else:
            yield from _rows(document, parameter, found.design)
    if found.program and found.program.any_parameters and not found.design.program.command:
        yield FormRow(
            ("parameter", "+"),
            "",
            help=f"A parameter that the program doesn't declare, as name = levels. {_LEVELS_HELP}",
            placeholder="+ add name = levels",
            depth=1,
            write=_add,
            adds=True,
        )


def all_parameters(document: Document, found: CheckedDesign) -> dict[str, Parameter]:
    """The program's parameters, then any others in the document, as the document spells them."""
    declared = {p.name: p for p in found.program.parameters} if found.program else {}
    words = [word for mode in (*PARAMETER_TABLES, TUNE) for word in table(document, mode)]
    commands = found.design.program.command is not None
    spelled = {} if commands else {match_name(word, declared): word for word in words}
    parameters = [
        replace(p, name=spelled.get(name, name), required=p.required or commands)
        for name, p in declared.items()
    ]
    known = {parameter.name for parameter in parameters}
    parameters += [Parameter(word, "algorithm", None) for word in words if word not in known]
    parameters.sort(key=lambda parameter: not is_rival_program(document, parameter.name))
    return {parameter.name: parameter for parameter in parameters}


def has_input_row(document: Document, found: CheckedDesign) -> bool:
    """Whether `make_input` is shown as the Input. Named levels need the rows of a parameter."""
    program = found.program
    special = bool(table(document, FACTORS, MAKE_INPUT)) or is_tuned(document, MAKE_INPUT)
    special = special or mode_of(document, MAKE_INPUT) == NOISE
    return bool(found.design.function) and not special and (not program or program.wants_input)


def is_rival_program(document: Document, name: str) -> bool:
    """Whether this factor's levels are whole programs, so that it can only be a factor."""
    if name == PROGRAM_FACTOR:
        return races_functions(document)
    if name == CODE:
        return races_statements(document)
    return name == COMMAND_FACTOR and races_commands(document)


def _add(document: Document, text: str) -> None:
    name, _, levels = (part.strip() for part in text.partition("="))
    if not (name and levels):
        raise input_error("", "Write a name, = and its levels", "For example: n = 10, 20")
    assign_typed(document, name, levels)


def _rows(document: Document, parameter: Parameter, design: Design) -> Iterator[FormRow]:
    name = parameter.name
    mode = mode_of(document, name)
    raw = get(document, mode, name) if mode else None
    known = match_name(name, design.factor_names) if mode == FACTORS else None
    factor = design.factor(known) if known else None
    role = design.roles.of(known) if known else None
    aside = {FIXED: "fixed", NOISE: "noise", FACTORS: "factor"}.get(mode or "", "default")
    row = FormRow(
        ("parameter", name),
        name,
        (TEXT if mode == NOISE and isinstance(raw, str) else LEVELS).text(
            [raw] if mode == FIXED else raw
        ),
        _help(parameter, mode, factor, written=isinstance(raw, str)),
        placeholder="" if parameter.default is None else label(parameter.default),
        aside=counted(len(factor.levels), "level") if factor else aside,
        aside_is_count=bool(factor),
        role=role or "",
        depth=1,
        fields=tuple(f"{mode}.{name}" for mode in PARAMETER_TABLES),
        write=lambda document, text: assign_typed(document, name, text),
        clear=lambda document: assign(document, name, None),
        parameter=name,
        needed=parameter.required and not mode,
    )
    if role:
        row.help += f"\n{_ROLE_HELP[role]} Outputs can change that."
    if can_split(design, name):
        row.notes = [_SPLIT_OFFER]
    racing = is_rival_program(document, name)
    if mode == FACTORS and (racing or isinstance(raw, dict)):
        yield from _level_rows(document, row, racing=racing)
        return
    if mode != NOISE:
        row.boxes = _boxes(parameter, mode, raw, factor)
    if row.needed:
        row.placeholder = "one value, or several with commas between"
        if parameter.name == SIZE and design.function:
            row.placeholder = "sizes, such as 100, 1000 or 64..4096 x2"
        elif design.function and not (parameter.type or parameter.help or row.boxes):
            row.help += f"\n{_DATA_HELP}"
    yield row


def _level_rows(document: Document, whole: FormRow, *, racing: bool) -> Iterator[FormRow]:
    """Named levels and commands get a row each."""
    place, name = (FACTORS, whole.parameter), whole.parameter
    named, functions = isinstance(get(document, *place), dict), name == PROGRAM_FACTOR
    if not racing:
        rows = list(table_rows(document, place, name, VALUE, _NAMED_HELP, "add name = value"))
    else:
        syntax, help = (TEXT, _FUNCTION_HELP) if functions else (COMMAND, _RACE_HELP)
        add = "add a function" if functions else "add name = command" if named else "add a command"
        if name == CODE:
            syntax, help, add = TEXT, _STATEMENT_HELP, add.replace("command", "statement")
        rows = list((table_rows if named else list_rows)(document, place, name, syntax, help, add))
        if named and functions:
            rows = [replace(row, write=_naming_functions(row)) for row in rows]
        rows[-1].invites_more = not functions
    rows[0] = replace(
        rows[0],
        key=whole.key,
        aside=whole.aside,
        aside_is_count=whole.aside_is_count,
        role=whole.role,
        notes=whole.notes,
    )
    rows[-1].needed = len(rows) < 2
    for row in rows:
        row.parameter, row.fields = name, (*row.fields, *whole.fields)
        yield row


def _naming_functions(row: FormRow) -> Callable[[Document, str], None]:
    """The row's `write`, with a function that is typed without a name going by its own."""

    def write(document: Document, text: str) -> None:
        if text.strip() and "=" not in text:
            name = text.strip().rpartition(":")[2]
            taken = name in table(document, FACTORS, PROGRAM_FACTOR)
            text = f"{text.strip() if taken else name} = {text}"
        if row.write:
            row.write(document, text)

    return write


def _boxes(
    parameter: Parameter, mode: str | None, raw: Any, factor: Factor | None
) -> list[Checkbox]:
    options: list[Any] = [False, True] if parameter.type is bool else [*parameter.choices]
    given = [*factor.levels] if factor else [raw] if mode else [parameter.default]
    chosen = [
        match_name(level, parameter.choices) if isinstance(level, str) else level
        for level in given
        if level is not None
    ]
    known = [level for level in chosen if repr(level) in map(repr, options)]
    if not options or (parameter.file and known != chosen):
        return []

    def toggling(option: object) -> Change:
        return lambda document: _assign_levels(document, parameter.name, toggled(known, option))

    boxes = [Checkbox(label(option), option in known, toggling(option)) for option in options]
    return [*boxes, Checkbox("files", False, None)] if parameter.file else boxes


def _help(parameter: Parameter, mode: str | None, factor: Factor | None, *, written: bool) -> str:
    about = f"{parameter.help.rstrip('.')}. " if parameter.help else ""
    about = about if parameter.choices else about[:1].upper() + about[1:]
    if parameter.type is bool or (parameter.choices and mode != NOISE):
        return f"{about}Tick several to compare them."
    if parameter.type or parameter.file:
        about += f"It takes {describe_accepted(parameter)}."
    if factor and written:
        about = f"{_expansion(factor)} {about}"
    return f"{about}\n{_NOISE_HELP if mode == NOISE else _LEVELS_HELP}".strip()


def _expansion(factor: Factor) -> str:
    levels = factor.levels
    shown = levels if len(levels) <= 6 else (*levels[:3], "...", levels[-1])
    return f"Expands to {', '.join(map(label, shown))}."


def can_split(design: Design, name: str) -> bool:
    """Whether a command's parameter has a level such as `-O3 -g`, which is plainly two options."""
    return bool(design.program.command and unsplit_options(design.arguments(name)))
