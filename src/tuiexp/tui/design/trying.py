"""Trying the form's design, and estimating how long it will take."""

import asyncio
import shlex
import tempfile
from contextlib import suppress
from pathlib import Path

from tuiexp.design.file import save_document
from tuiexp.design.writing import to_document
from tuiexp.errors import InputError
from tuiexp.tui.design.panels import FormPart
from tuiexp.tui.design.reuse import earlier_run
from tuiexp.tui.design.time_estimate import KnownPace


class Trying(FormPart):
    """Runs `tuiexp try`, and gives the form the pace of that or of an earlier run."""

    _read: object = None

    async def action_try(self) -> None:
        from tuiexp.runner.checked_trials import smallest_points
        from tuiexp.tui.run.replay import CommandDialog

        if not self.panels.require_valid():
            return
        found = self.editing.found
        with tempfile.TemporaryDirectory(prefix="tuiexp-") as folder:
            design, pace = Path(folder, "design.toml"), Path(folder, "pace")
            save_document(design, to_document(found.design))
            command = shlex.join(["tuiexp", "try", str(design), "--write-pace", str(pace)])
            dialog = CommandDialog("One trial of each rival", command)
            await self.screen.app.push_screen_wait(dialog)
            with suppress(OSError, ValueError):
                points = [found.points[n] for n in smallest_points(found.design, found.points)]
                self.editing.pace = KnownPace(found.design, points, float(pace.read_text()))
        self.panels.redraw()

    async def read_earlier_run(self) -> None:
        with suppress(InputError, OSError):
            run = await asyncio.to_thread(earlier_run, self.draft)
            if run and (state := run.state()).done > state.failed and state != self._read:
                self._read, self.editing.pace = state, KnownPace.of_run(run, state)
                self.panels.redraw()
