"""What the start screen asks for: a path to open, and a cluster."""

import os
from pathlib import Path

from textual.app import App

from tuiexp.design.document import Document, get, put
from tuiexp.errors import input_error
from tuiexp.tui.dialogs import InputDialog


async def ask_path(app: App[None], title: str, prompt: str) -> Path | None:
    typed = await app.push_screen_wait(InputDialog(title, prompt, "", _existing, paths=True))
    return _existing(typed) if typed else None


def _existing(typed: str) -> Path:
    path = Path(os.path.expanduser(typed))
    if not (typed and os.path.exists(path)):
        raise input_error(typed, "There is no such file", "Tab completes a name.")
    return path


async def ask_scheduler(app: App[None], run_settings: Document) -> None:
    prompt = (
        "The address of a Dask scheduler that you trust, as tcp://HOST:PORT. Runs started from "
        "now on go there. Leave it empty to run on this machine."
    )
    ask = InputDialog("Cluster", prompt, get(run_settings, "run", "scheduler") or "")
    if (typed := await app.push_screen_wait(ask)) is not None:
        put(run_settings, ("run", "scheduler"), typed or None)
