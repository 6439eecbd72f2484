"""Saving a draft and handing it to an editor, with the questions that keep work from being lost."""

import os
import shutil
import tempfile
from pathlib import Path

from textual.app import App

from tuiexp.design.file import read_text
from tuiexp.errors import input_error
from tuiexp.render.export import free_path
from tuiexp.tui.design.draft import Draft, DraftVersion, check_target
from tuiexp.tui.dialogs import ConfirmDialog, InputDialog
from tuiexp.tui.editor import edit_file


async def save(app: App[None], draft: Draft, *, rename: bool = False) -> bool:
    """Save the draft. Returns False if the user cancels, and raises InputError."""
    path = None if rename else draft.path
    if path is None:
        prompt = "The design's file."
        if draft.origin == "example":
            prompt += " Examples stay as they are."
        usual = draft.path or free_path(Path(f"{draft.name}.toml"))
        ask = InputDialog("Save as", prompt, str(usual), _target, paths=True)
        if (typed := await app.push_screen_wait(ask)) is None:
            return False
        path = _target(typed)
    if draft.path and path.resolve() == draft.path.resolve():
        warning = draft.changed_on_disk() and f"{path} has changed since it was opened."
    else:
        warning = os.path.exists(path) and f"{path} exists already."
    if warning and not await app.push_screen_wait(ConfirmDialog("Save", f"{warning} Replace it?")):
        return False
    draft.save(path)
    return True


def _target(typed: str) -> Path:
    if not typed:
        raise input_error("", "There is no name", "Give one, such as study.toml.")
    path = Path(os.path.expanduser(typed))
    if not os.path.isdir(path) and path.suffix != ".toml":
        path = path.with_name(f"{path.name}.toml")
    check_target(path)
    return path


def edit_design(app: App[None], draft: Draft) -> None:
    """Open the design in the editor: its file if it is saved, and otherwise a copy."""
    if draft.path and draft.path.exists() and not draft.edited:
        edit_file(app, draft.path)
        draft.reload()
        return
    copy, text = Path(tempfile.mkdtemp(prefix="tuiexp-"), f"{draft.name}.toml"), draft.current.text
    copy.write_text(text, "utf-8", newline="")
    try:
        edit_file(app, copy)
    finally:
        edited = read_text(copy)  # a refusal names the copy, which then stays
        shutil.rmtree(copy.parent)
        if edited != text:
            draft.adopt(DraftVersion.of_text(edited))
