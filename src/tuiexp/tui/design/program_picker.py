"""Choosing a program. Python files are read, and never run."""

import os
from contextlib import suppress
from itertools import islice
from pathlib import Path

from textual.app import App

from tuiexp.errors import InputError, input_error
from tuiexp.programs.builtin.catalogue import MODULES, built_in
from tuiexp.programs.function.source import functions_in, read_signature
from tuiexp.tui.design.program import ONE_COMMAND, RACE
from tuiexp.tui.dialogs import ChoiceDialog, InputDialog, MenuItem

STARTER, _OTHER_FILE = "a starter file", "a function in another file"
_MAX_FILES = 40
_COMMANDS = (
    MenuItem(
        ONE_COMMAND,
        "command",
        "Any program, such as gzip -{level} -c {file}",
        "Each {name} in the command becomes a parameter. Wall time, CPU time and peak memory "
        "are measured, and so is what it prints as name=value.",
    ),
    MenuItem(RACE, "commands", "Several whole commands, to race", "They take turns in each round."),
)
_FUNCTIONS = (
    MenuItem(
        _OTHER_FILE,
        "function",
        "A Python or numba function, from any file",
        "It takes its parameters by name, and a NumPy Generator if one of them is rng. It "
        "returns a number, or a dict of indicators.",
    ),
    MenuItem(
        STARTER,
        "starter",
        "Write a Python file to put your own algorithms in",
        "A working file and its design are written to this folder. No file is replaced.",
    ),
)


async def pick_program(
    app: App[None], folder: Path, current: str, *, functions_only: bool
) -> str | None:
    """A design's `program`, ONE_COMMAND, RACE or STARTER."""
    nearby = []
    for file in sorted(islice(folder.glob("*.py"), _MAX_FILES)):
        with suppress(InputError):
            nearby += _functions(file, folder)
    if functions_only:
        choices = [*nearby, *_FUNCTIONS]
    else:
        choices = [*map(_built_in, MODULES), *_COMMANDS, *_FUNCTIONS, *nearby]
    choice = await app.push_screen_wait(ChoiceDialog("Program", choices, current))
    if choice != _OTHER_FILE:
        return choice

    def functions(typed: str) -> list[MenuItem[str]]:
        if found := _functions(Path(os.path.expanduser(typed)), folder):
            return found
        raise input_error(
            typed, "this file defines no function at its top level", "Choose another."
        )

    prompt = "The Python file. None of it runs until the design does."
    typed = await app.push_screen_wait(InputDialog("Function", prompt, "", functions, paths=True))
    if typed is None:
        return None
    if len(found := functions(typed)) == 1:
        return found[0].value
    return await app.push_screen_wait(ChoiceDialog("Function", found))


def _built_in(name: str) -> MenuItem[str]:
    summary, _, details = built_in(name).help.partition("\n")
    return MenuItem(name, name, summary, details or summary)


def _functions(file: Path, folder: Path) -> list[MenuItem[str]]:
    choices = []
    for function in functions_in(file):
        if signature := read_signature(file, function):
            arguments = ", ".join(
                argument.name
                if argument.default is None
                else f"{argument.name}={argument.default!r}"
                for argument in signature.arguments
            )
            name = f"{os.path.relpath(file, folder)}:{function}"
            details = f"{function}({arguments})\n{signature.docstring}"
            choices.append(MenuItem(name, name, signature.docstring.partition("\n")[0], details))
    return choices
