"""The keys that say what a design asks, what it runs, and which parameters vary."""

from collections.abc import Iterator

from tuiexp.design.keys.filled_in import FILLED_IN
from tuiexp.design.keys.key import Key, grouped
from tuiexp.design.keys.scopes import FUNCTIONS
from tuiexp.design.keys.types import Entry, ValueType, command_line, read_apart, text, texts
from tuiexp.design.model import CODE, COMMAND_FACTOR, Design
from tuiexp.design.value_syntax import LEVELS, NUMBER, TEXT, VALUE, ValueSyntax
from tuiexp.errors import Problem, input_error


def _read_function(entry: Entry) -> str | None:
    if isinstance(entry.raw, list):
        remedy = "To compare several, move it under [factors]."
        raise input_error(entry.where, "this key takes one name", remedy)
    return entry.table.text(entry.name)


def _command_conflicts(design: Design) -> Iterator[Problem]:
    if design.program.name or COMMAND_FACTOR in design.factor_names:
        other = "a program" if design.program.name else "a factor named command"
        yield Problem("command", f"there is also {other}", "Keep one of the two.")


def _code_conflicts(design: Design) -> Iterator[Problem]:
    if not design.statements or CODE in design.factor_names:
        other = "a factor named code" if design.statements else "another program"
        yield Problem(CODE, f"there is also {other}", "Keep one of the two.")


def _show_revisions(raw: object) -> str:
    """A run's design has a table for each revision, of which the name is enough here."""
    items = raw if isinstance(raw, list) else [raw]
    return ", ".join(
        TEXT.text(one.get("name", one) if isinstance(one, dict) else one) for one in items
    )


QUESTION = Key(
    "question",
    text(),
    "Question",
    "What you want to find out, in your own words. It heads the analyses and the report.",
    changes_trials=False,
)
NAME = Key(
    "program",
    ValueType(_read_function),
    "Program",
    "What is measured: a built-in program, or a function as `file.py:function` or "
    "`module:function`. To compare several functions, make it a factor.",
    manual="functions.md",
    field="program.name",
)
INPUT = Key(
    "make_input",
    ValueType(_read_function),
    "Input",
    "What the functions are called with. It is made afresh for each trial, is not timed, and "
    "is the same for every rival. It can also be a factor.",
    manual="functions.md#inputs",
    applies=FUNCTIONS,
)
INTERPRETER = Key(
    "python",
    ValueType(_read_function),
    "Python",
    "The interpreter that runs the functions: its path, its environment's folder, or a command. "
    "To compare several, make it a factor.",
    unset="the project's",
    example=".venv/bin/python",
    manual="functions.md#which-python",
    applies=FUNCTIONS,
)
COMMAND = Key(
    "command",
    command_line(),
    "Command",
    "A command, in place of a program. Each `{name}` in it is a parameter, and `{seed}` and "
    "`{trial}` are provided. Lines that it prints as `name=value` can be indicators.",
    example="gzip -{level} -c {file}",
    manual="commands.md",
    check=_command_conflicts,
    field="program.command.run",
)
STATEMENT = Key(
    CODE,
    ValueType(_read_function),
    "Code",
    "A Python statement, in place of a program. Parameters arrive as variables, and `setup` is "
    "Python too. To compare several, make it a factor.",
    example="sum(range(n))",
    manual="race-functions.md#statements",
    check=_code_conflicts,
    field="program.code",
)
INDICATORS = Key(
    "indicators",
    read_apart(LEVELS),
    "Indicators",
    "What each trial measures. The first one is plotted and decides verdicts.",
    changes_trials=False,
)
REVISIONS = Key(
    "revisions",
    read_apart(ValueSyntax(_show_revisions, str)),
    "Revisions",
    "The git revisions to run the program in: `main, .` or a range such as `v1.0..HEAD`. A dot "
    "is the working tree. They add the factor `revision`, and the set-up builds each.",
    manual="commits.md",
)
PROGRAM = grouped(
    "What is measured", QUESTION, NAME, INPUT, INTERPRETER, COMMAND, STATEMENT, INDICATORS
)
PARAMETERS = grouped(
    "What varies",
    Key(
        "factors",
        read_apart(LEVELS, "table"),
        "Factors",
        "The parameters that vary, each with a list, a range or a file pattern. With no factor, "
        "there is one design point.",
        example={"n": "64..4096 x2"},
        manual="designs.md#levels",
    ),
    Key(
        "fixed",
        read_apart(VALUE, "table"),
        "Fixed",
        "The parameters that are held constant. One that is left out keeps its default.",
    ),
    Key(
        "noise",
        read_apart(TEXT, "table"),
        "Noise",
        "The parameters that are drawn at random for each trial.",
        manual="designs.md#noise-parameters",
    ),
    Key(
        "tune",
        read_apart(LEVELS, "table"),
        "Tuned",
        "The parameters whose best values are searched for.",
        manual="tuning.md#say-what-to-search",
    ),
    changes_trials=False,  # a point's own settings are part of its fingerprint
)
CODE_VERSIONS = grouped(
    "Code versions",
    REVISIONS,
    Key(
        "versions",
        texts(),
        "Tool versions",
        "Commands that print the versions of tools. The run records the first line of each.",
        unset="add a command",
        example=["cc --version"],
    ),
    changes_trials=False,
)
FOLLOWS = Key(
    "follows",
    text(),
    "Follows",
    "The run that this design was made from, as a path from where you run it. The start screen "
    "lists their runs together.",
    manual="write-up.md#5-let-others-reproduce-it",
    changes_trials=False,
)
FILE = grouped(
    "File",
    FOLLOWS,
    Key(
        "directory",
        read_apart(),
        "Folder",
        "Where relative paths start, and where the program runs.",
        unset="the design file's",
        changes_trials=False,
    ),
    Key(
        "imported",
        text(),
        "Imported",
        "In place of a program: the file that an imported run came from.",
        manual="import.md",
    ),
    Key(
        "format",
        read_apart(NUMBER),
        "Format",
        "The version of the design format. A run's copy has it.",
        unset="the newest",
        manual="runs.md#the-run-folder",
    ),
    FILLED_IN,
)
