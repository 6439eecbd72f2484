"""Importing files from the start screen, which asks for whatever they leave unclear."""

import asyncio
import glob
import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from textual.app import App

from tuiexp.errors import InputError, input_error
from tuiexp.importers.formats import KNOWN_FORMATS
from tuiexp.importers.options import ImportOptions, Unclear, listed_names
from tuiexp.options import as_field, spell_options
from tuiexp.store.folder import Run
from tuiexp.tui.dialogs import ConfirmDialog, InputDialog

if TYPE_CHECKING:
    from tuiexp.importers.imported_trials import ImportedTrials

_FILES = f"A file, or several with commas between, or a pattern such as *.csv. {KNOWN_FORMATS}"
_QUESTIONS = {
    "indicators": "Name the measured columns, with commas between.",
    "rivals": "Name the columns that each hold one rival's results, with commas between.",
}
"""By the importers' option that the answer is for."""


async def ask_files(app: App[None]) -> list[Path]:
    """The files to import; none if the user cancels."""
    typed = await app.push_screen_wait(InputDialog("Import", _FILES, "", _files, paths=True))
    return _files(typed) if typed else []


async def import_results(app: App[None], paths: list[Path]) -> tuple[Run, list[str]] | None:
    """The new run and the notes on it, or None if the user cancels. Raises InputError."""
    options: ImportOptions | None = ImportOptions()
    while options:
        try:
            found = await asyncio.to_thread(_read, paths, options)
        except InputError as error:
            options = await _answered(app, error, options)
            continue
        if found.needs_timeout:
            guess = found.trials.design.limits.timeout
            prompt = f"{found.file}: some trials timed out, and their limit is not given."
            dialog = InputDialog(
                "Import",
                f"{prompt}\nThe time limit in seconds:",
                f"{guess:.15g}" if guess else "",
                _seconds,
            )
            if (typed := await app.push_screen_wait(dialog)) is None:
                return None
            if _seconds(typed) not in (None, guess):
                options = replace(options, timeout=_seconds(typed))
                continue
        return await asyncio.to_thread(_save, found)
    return None


async def _answered(
    app: App[None], error: InputError, options: ImportOptions
) -> ImportOptions | None:
    """The options with the user's answer to this error, or None if they cancel."""
    reason = " ".join(f"{one.where}: {one.what.rstrip('.')}." for one in error.problems)
    reason = spell_options(reason, as_field)
    if isinstance(error, Unclear):
        answers = {choice[0]: choice.capitalize() for choice in error.choices}
        question = f"{reason}\nWhat is '{error.subject}'?"
        if not (key := await app.push_screen_wait(ConfirmDialog("Import", question, answers))):
            return None
        given = [*getattr(options, error.name), f"{error.subject}={answers[key]}"]
        return (
            replace(options, column=given)
            if error.name == "column"
            else replace(options, status=given)
        )
    if not (names := error.options & _QUESTIONS.keys()):
        raise error
    if len(names) > 1:
        question = (
            f"{reason}\nDo the columns of results hold different measures, or different rivals?"
        )
        dialog = ConfirmDialog("Import", question, {"m": "Measures", "r": "Rivals"})
        if not (key := await app.push_screen_wait(dialog)):
            return None
        names = {"indicators" if key == "m" else "rivals"}
    name = names.pop()
    ask = InputDialog("Import", f"{reason}\n{_QUESTIONS[name]}", ", ".join(getattr(options, name)))
    if (typed := await app.push_screen_wait(ask)) is None:
        return None
    columns = listed_names(typed)
    return (
        replace(options, rivals=columns)
        if name == "rivals"
        else replace(options, indicators=columns)
    )


def _files(typed: str) -> list[Path]:
    files: list[Path] = []
    for name in (
        [typed] if os.path.exists(os.path.expanduser(typed)) else listed_names(typed) or [""]
    ):
        path = os.path.expanduser(name)
        if not (found := [path] if os.path.exists(path) else sorted(glob.glob(path))):
            raise input_error(name, "There is no such file", "Tab completes a name.")
        files += map(Path, found)
    return files


def _seconds(typed: str) -> float | None:
    try:
        return ImportOptions(timeout=float(typed) if typed else None).timeout
    except ValueError:
        what = f"'{typed}' is not a number of seconds"
        raise input_error("", what, "Write one such as 3600.") from None


def _read(paths: list[Path], options: ImportOptions) -> "ImportedTrials":
    from tuiexp.importers.import_files import read_files

    return read_files(paths, options)


def _save(found: "ImportedTrials") -> tuple[Run, list[str]]:
    from tuiexp.importers.import_files import save_import

    return save_import(found, None), [spell_options(note, as_field) for note in found.notes]
