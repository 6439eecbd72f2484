"""The fields under Options, which say how a command is run and read."""

from tuiexp.tui.design.settings.setting import Setting
from tuiexp.tui.design.value_syntax import COMMAND, LEVELS, TEXT

COMMAND_OPTIONS = (
    Setting("setup", "Set up", "A command run once before the trials, such as make.", COMMAND),
    Setting("prepare", "Prepare", "An untimed command run before each trial.", COMMAND),
    Setting("cleanup", "Clean up", "An untimed command run after each trial.", COMMAND),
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
        "An indicator, and a regular expression whose group finds it in the command's output: "
        r"conflicts = conflicts: (\d+)",
        TEXT,
        "add indicator = pattern",
        "table",
    ),
)
