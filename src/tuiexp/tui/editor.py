"""Opening a file in the user's editor."""

import os
import shlex
from pathlib import Path

from textual.app import App

from tuiexp.errors import input_error

_LINE_AFTER_COLON = {"code": " --goto", "codium": " --goto", "subl": "", "zed": ""}
"""The editors that take FILE:LINE, with the option for it. Others take +LINE, as vi does."""


def edit_file(app: App[None], path: Path, line: int | None = None) -> None:
    import click

    editor, file = os.environ.get("VISUAL") or os.environ.get("EDITOR"), str(path.absolute())
    if line:
        editor = editor or "sensible-editor" * os.path.exists("/usr/bin/sensible-editor") or "vi"
        if (option := _LINE_AFTER_COLON.get(Path(shlex.split(editor)[0]).name)) is None:
            editor += f" +{line}"
        else:
            editor, file = editor + option, f"{file}:{line}"
    failure = None
    with app.suspend():
        try:
            click.edit(filename=file, editor=editor)
        except click.ClickException as error:
            failure = error.message
    if failure:
        raise input_error("$EDITOR", failure, "Check that it names an installed editor.")
