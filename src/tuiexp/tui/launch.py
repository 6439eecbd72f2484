"""Starting the interface."""

import os
from pathlib import Path

import click

from tuiexp.errors import input_error


def run_interface(target: Path | None, *, mouse: bool) -> int:
    """Open the start screen, a design file or a run folder. Returns the exit status."""
    from tuiexp.design.file import read_text
    from tuiexp.store.folder import open_run

    run = open_run(target) if target and target.is_dir() else None
    if target and not run:
        read_text(target)
    # Textual reads keys from the first and draws on the second.
    if not (os.isatty(0) and os.isatty(2)) or os.environ.get("TERM") == "dumb":
        remedy = "Use 'tuiexp run DESIGN' to run a design, and 'tuiexp status' to follow it."
        raise input_error("", "The interface needs a terminal", remedy)

    from textual import constants

    # A key may wait for two frames. Setting TEXTUAL_FPS instead would reach the trials too.
    constants.MAX_FPS = 240  # type: ignore[misc]
    from tuiexp.tui.app import Workbench

    app = Workbench(run or target)
    app.run(mouse=mouse)
    if not app.return_code:
        from tuiexp.store.housekeeping import empty_trash
        from tuiexp.tui.run_summary import parting_lines

        empty_trash(run for deletion in app.deleted for run in deletion)
        for line in parting_lines(app.watched) if app.watched else ():
            click.echo(line)
    return app.return_code or 0
