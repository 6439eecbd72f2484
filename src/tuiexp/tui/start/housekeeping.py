"""The questions that the start screen asks before it notes, renames or deletes a run."""

from collections.abc import Sequence
from functools import partial

from textual.app import App

from tuiexp.store.folder import Run
from tuiexp.store.housekeeping import (
    read_note,
    rename_run,
    renamed_path,
    require_ended,
    write_note,
)
from tuiexp.text import counted, listing
from tuiexp.tui.dialogs import ConfirmDialog, InputDialog


async def ask_note(app: App[None], run: Run) -> None:
    prompt = "A few words to remember this run by. An empty line removes the note."
    dialog = InputDialog(f"Note on {run.path.name}", prompt, read_note(run))
    if (typed := await app.push_screen_wait(dialog)) is not None:
        write_note(run, typed)


async def ask_name(app: App[None], run: Run) -> Run | None:
    """The run under its new name, or None if the user cancels."""
    require_ended(run)
    prompt = "The new name of the run's folder."
    dialog = InputDialog("Rename", prompt, run.path.name, partial(renamed_path, run))
    typed = await app.push_screen_wait(dialog)
    return None if typed is None else rename_run(run, typed)


async def confirm_deleting(app: App[None], runs: Sequence[Run]) -> bool:
    for run in runs:
        require_ended(run)
    trials = counted(sum(run.state().done for run in runs), "trial")
    question = (
        f"Delete {listing([run.path.name for run in runs], 8)}, with {trials}?\n"
        "Until you quit, u undoes this."
    )
    return bool(await app.push_screen_wait(ConfirmDialog("Delete", question)))
