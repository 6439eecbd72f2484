"""Importing a file from the start screen, which asks for whatever the file leaves unclear."""

import asyncio
import math
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from textual.app import App

from tuiexp.errors import InputError, input_error
from tuiexp.options import as_field, spell_options
from tuiexp.store.folder import Run
from tuiexp.tui.dialogs import ConfirmDialog, InputDialog

if TYPE_CHECKING:
    from tuiexp.importers.imported_trials import ImportedTrials

_QUESTIONS = {
    "indicators": "Name the measured columns, with commas between.",
    "rivals": "Name the columns that each hold one rival's results, with commas between.",
    "timeout": "The time limit in seconds:",
}
"""By the importers' option that the answer is for."""


async def import_results(app: App[None], path: Path) -> tuple[Run, list[str]] | None:
    """The new run and the notes on it, or None if the user cancels. Raises InputError."""
    answers: dict[str, str] = {}
    while True:
        try:
            found = await asyncio.to_thread(_read, path, answers)
        except InputError as error:
            if not (options := error.options & _QUESTIONS.keys()):
                raise
            reason = " ".join(f"{problem.what.rstrip('.')}." for problem in error.problems)
            reason = f"{path.name}: {spell_options(reason, as_field)}"
            name = await _choose_option(app, reason, options)
            if not (name and await _ask(app, reason, name, answers)):
                return None
            continue
        if found.needs_timeout and "timeout" not in answers:
            guess = found.trials.design.limits.timeout
            answers["timeout"] = f"{guess:.15g}" if guess else ""
            reason = f"{path.name}: some trials timed out, and the file doesn't give their limit."
            if not await _ask(app, reason, "timeout", answers):
                return None
            if _seconds(answers["timeout"]) not in (None, guess):
                continue
        return await asyncio.to_thread(_save, found)


async def _choose_option(app: App[None], reason: str, options: set[str]) -> str | None:
    """The option to ask for. Where either of two could settle the columns, the user says which."""
    if not options >= {"indicators", "rivals"}:
        return min(options)
    question = f"{reason}\nDo the columns of results hold different measures, or different rivals?"
    dialog = ConfirmDialog("Import", question, {"m": "Measures", "r": "Rivals"})
    key = await app.push_screen_wait(dialog)
    return key and {"m": "indicators", "r": "rivals"}[key]


async def _ask(app: App[None], reason: str, name: str, answers: dict[str, str]) -> bool:
    """Put the user's answer in `answers`. Returns False if they cancel."""
    check = _seconds if name == "timeout" else None
    dialog = InputDialog("Import", f"{reason}\n{_QUESTIONS[name]}", answers.get(name, ""), check)
    if (typed := await app.push_screen_wait(dialog)) is not None:
        answers[name] = typed
    return typed is not None


def _seconds(typed: str) -> float | None:
    if not typed:
        return None
    with suppress(ValueError):
        if 0 < (seconds := float(typed)) < math.inf:
            return seconds
    raise input_error("", f"'{typed}' is not a number of seconds", "Write one such as 3600.")


def _read(path: Path, answers: dict[str, str]) -> "ImportedTrials":
    from tuiexp.importers.import_files import read_file
    from tuiexp.importers.result_file import ImportOptions, listed_names

    indicators, rivals = (listed_names(answers.get(name, "")) for name in ("indicators", "rivals"))
    return read_file(path, ImportOptions(indicators, _seconds(answers.get("timeout", "")), rivals))


def _save(found: "ImportedTrials") -> tuple[Run, list[str]]:
    from tuiexp.importers.import_files import save_import

    return save_import(found, None), [spell_options(note, as_field) for note in found.notes]
