"""The fields under Options, which say how a command is run, read and checked."""

from tuiexp.design.writing import Document
from tuiexp.tui.design.parameters import runs_commands
from tuiexp.tui.design.settings.setting import Setting, flag, has
from tuiexp.tui.design.value_syntax import COMMAND, LEVELS, TEXT


def _can_be_set_up(document: Document) -> bool:
    return runs_commands(document) or has("revisions")(document)


_OF_COMMANDS = (
    Setting("prepare", "Prepare", "An untimed command run before each trial.", COMMAND),
    Setting("cleanup", "Clean up", "An untimed command run after each trial.", COMMAND),
    flag(
        "shell",
        "Shell",
        "Run the commands through sh, so that pipes, && and $VARIABLES work. A level still "
        "arrives as plain text.",
        "no",
    ),
    Setting("stdin", "Input file", "A file for the command's standard input, or a {name}.", TEXT),
    Setting(
        "exit_codes", "Exit codes", "The codes that mean success, such as 0, 10, 20.", LEVELS, "0"
    ),
    Setting(
        "environment",
        "Variables",
        "An environment variable. A placeholder makes it a parameter: OMP_NUM_THREADS = {threads}",
        TEXT,
        "add NAME = value",
        "table",
    ),
    Setting(
        "patterns",
        "Patterns",
        "An indicator, and a regular expression whose group finds it in the output: "
        r"nodes = nodes: (\d+). For one rival, add its name: nodes.minisat = n=(\d+)",
        TEXT,
        "add indicator = pattern",
        "patterns",
    ),
    Setting(
        "verify",
        "Verify",
        "An untimed checker, such as ./check {file} {output}, where {output} is a file with what "
        "the trial printed. If the checker fails, the trial counts as wrong.",
        COMMAND,
    ),
    flag(
        "keep_output",
        "Keep output",
        "Store what each trial prints. On the Run screen, o then shows it.",
        "no",
    ),
)
COMMAND_OPTIONS = (
    Setting(
        "setup",
        "Set up",
        "A command run once before the trials, such as make. With git revisions, it builds each.",
        COMMAND,
        applies=_can_be_set_up,
    ),
    *(option._replace(applies=runs_commands) for option in _OF_COMMANDS),
)
