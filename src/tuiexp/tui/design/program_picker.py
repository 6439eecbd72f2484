"""Choosing a program, the functions to race, and their input. Python files are never run."""

import os
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from textual.app import App

from tuiexp.design.model import function_named
from tuiexp.errors import InputError, input_error
from tuiexp.harness.functions.inputs import READY_MADE
from tuiexp.harness.functions.signatures import Signature
from tuiexp.programs.builtin.catalogue import MODULES, built_in
from tuiexp.programs.function.definition import find_function
from tuiexp.programs.function.source import functions_in, read_signature
from tuiexp.tui.choices import ChoiceDialog, MenuItem, TickDialog
from tuiexp.tui.design.program import FUNCTIONS, ONE_COMMAND, RACE, STATEMENTS, SUITE
from tuiexp.tui.dialogs import InputDialog

STARTER, _OTHER, NO_INPUT = "a starter file", "another function", "none"
_MAX_FILES = 40
_SIZE_NAMES = ("n", "m", "k", "size", "count", "length")
_KINDS = (
    MenuItem(
        ONE_COMMAND,
        "command",
        "Any program, such as gzip -{level} -c {file}",
        "Each {name} in the command becomes a parameter. Wall time, CPU time and peak memory "
        "are measured, and so is what it prints as name=value.",
    ),
    MenuItem(RACE, "commands", "Several whole commands, to race", "They take turns in each round."),
    MenuItem(
        FUNCTIONS,
        "functions",
        "Python or numba functions, one or several",
        "They come from your files or from installed modules, and are taken as they are written.",
    ),
    MenuItem(
        STATEMENTS,
        "statements",
        "Python statements, such as sum(range(n))",
        "They need no file, and are timed as in timeit. Their variables become parameters.",
    ),
    MenuItem(
        SUITE,
        "suite",
        "An existing pytest-benchmark or asv suite",
        "It runs unchanged, with its fixtures and parameters. Add revisions to compare commits.",
    ),
)
_OTHER_ITEM = MenuItem(
    _OTHER,
    "another...",
    "from another file, or a module: numpy:sort",
    "Press enter to name a Python file, or a function of an installed module.",
)
_STARTER_ITEM = MenuItem(
    STARTER,
    "starter",
    "Write a numba function to put your own algorithms in",
    "A working file and its design are written to this folder. No file is replaced.",
)


async def pick_program(
    app: App[None], folder: Path, current: Sequence[str], *, functions_only: bool
) -> list[str] | None:
    """Several functions, or just one of: a design's `program`, a kind of program, and STARTER."""
    nearby = _nearby(folder)
    if not functions_only:
        choices = [*nearby, *_KINDS, _STARTER_ITEM, *map(_built_in, MODULES)]
        shown = FUNCTIONS if len(current) > 1 else next(iter(current), None)
        choice = await app.push_screen_wait(ChoiceDialog("Program", choices, shown))
        if choice != FUNCTIONS:
            return [choice] if choice else None
    return await _pick_functions(app, folder, nearby, [*filter(function_named, current)])


async def _pick_functions(
    app: App[None], folder: Path, nearby: Sequence[MenuItem[str]], ticked: list[str]
) -> list[str] | None:
    offered = {name: MenuItem(name, name) for name in ticked} | {i.value: i for i in nearby}
    cursor = None
    while True:
        functions, more = [*offered.values()], [_OTHER_ITEM, _STARTER_ITEM]
        dialog = TickDialog("Functions to race", functions, more, ticked, cursor)
        chosen = await app.push_screen_wait(dialog)
        if chosen != [_OTHER]:
            return chosen
        ticked = dialog.ticked
        if found := await _ask_for_functions(app, folder):
            offered |= {item.value: item for item in found}
            cursor = found[0].value
            if len(found) == 1 and cursor not in ticked:
                ticked.append(cursor)


async def _ask_for_functions(app: App[None], folder: Path) -> list[MenuItem[str]]:
    def functions(typed: str) -> list[MenuItem[str]]:
        if not typed:
            return []
        if ":" in typed:
            return [_item(typed, find_function(typed, folder).signature)]
        if found := _functions(Path(os.path.expanduser(typed)), folder):
            return found
        what = "this file defines no function at its top level"
        raise input_error(typed, what, "Choose another.")

    prompt = "A Python file, or module:function, such as builtins:sorted."
    typed = await app.push_screen_wait(InputDialog("Function", prompt, "", functions, paths=True))
    return functions(typed or "")


async def pick_input(app: App[None], folder: Path, functions: Sequence[str]) -> str | None:
    """A value of `make_input`, or NO_INPUT. A function that draws its own is not asked about."""
    signatures = []
    for name in functions:
        with suppress(InputError):
            signatures.append(find_function(name, folder).signature)
    waiting = [argument for one in signatures for argument in one.arguments if argument.required]
    hidden = any(signature.takes_more_values for signature in signatures)
    if not (waiting or hidden) or any("rng" in signature.names for signature in signatures):
        return NO_INPUT
    plain = bool(waiting) and all(
        one.choices or one.annotation in ("int", "float", "bool") or one.name in _SIZE_NAMES
        for one in waiting
    )
    choices = [
        *(MenuItem(name, name, about) for name, about in READY_MADE.items()),
        MenuItem(NO_INPUT, NO_INPUT, "the arguments are numbers or words, which I will type"),
        *(
            MenuItem(item.value, item.label, "what this function of yours returns")
            for item in _nearby(folder)
            if item.value not in functions
        ),
    ]
    compiled = any(signature.compiled for signature in signatures)
    usual = NO_INPUT if plain else "array" if compiled else None
    return await app.push_screen_wait(ChoiceDialog("What is their input?", choices, usual))


def _built_in(name: str) -> MenuItem[str]:
    summary, _, details = built_in(name).help.partition("\n")
    return MenuItem(name, name, summary, details or summary)


def _nearby(folder: Path) -> list[MenuItem[str]]:
    found = []
    for file in sorted(islice(folder.glob("*.py"), _MAX_FILES)):
        with suppress(InputError):
            found += _functions(file, folder)
    return found


def _functions(file: Path, folder: Path) -> list[MenuItem[str]]:
    return [
        _item(f"{os.path.relpath(file, folder)}:{function}", signature)
        for function in functions_in(file)
        if (signature := read_signature(file, function))
    ]


def _item(name: str, signature: Signature) -> MenuItem[str]:
    arguments = ", ".join(
        argument.name if argument.default is None else f"{argument.name}={argument.default!r}"
        for argument in signature.arguments
    )
    details = f"{name.rpartition(':')[2]}({arguments})\n{signature.docstring}"
    return MenuItem(name, name, signature.docstring.partition("\n")[0], details)
