"""Running the design in the form."""

import asyncio

from tuiexp.api.designs import ReadyDesign, with_benchmarks
from tuiexp.store.folder import Run
from tuiexp.tui.design.file_actions import FileActions
from tuiexp.tui.design.panels import FormPart, Panels
from tuiexp.tui.design.reuse import earlier_run, offer_reuse
from tuiexp.tui.design.standby import Standby
from tuiexp.tui.run_settings import start_in_background

_DELAY_SECONDS = 1.0


class Launcher(FormPart):
    """Starts a run of a valid design, after offering the trials of an earlier run."""

    def __init__(self, panels: Panels, files: FileActions, standby: Standby) -> None:
        super().__init__(panels)
        self._files, self._standby = files, standby
        self._starting = False

    def action_run(self) -> None:
        if self._starting:
            return
        self._files.follow_file()
        if not self.panels.require_valid():
            return
        ready = ReadyDesign(self.editing.found, self.draft.name)
        if ready.checked.design.program.benchmarks:
            self._starting = True
            self.screen.run_worker(self._start_suite(ready))
        elif source := earlier_run(self.draft):
            self._starting = True
            self.screen.run_worker(self._start_reusing(ready, source))
        else:
            self._start(ready)

    async def _start_suite(self, ready: ReadyDesign) -> None:
        self.screen.say("Looking for the suite's benchmarks...")
        with self.screen.showing_errors("Can't run this suite"):
            ready = await asyncio.to_thread(with_benchmarks, ready, local=self.editing.local)
            if source := earlier_run(self.draft):
                await self._start_reusing(ready, source)
            else:
                self._start(ready)
        self._starting = False

    async def _start_reusing(self, ready: ReadyDesign, source: Run) -> None:
        slow = self.screen.set_timer(_DELAY_SECONDS, self._say_looking)
        with self.screen.showing_errors("Can't reuse these trials"):
            if chosen := await offer_reuse(
                self.screen.app, ready, source, local=self.editing.local
            ):
                self._start(chosen)
        slow.stop()
        self._starting = False

    def _say_looking(self) -> None:
        if self.screen.is_active:
            self.screen.say("Looking for trials to reuse...")

    def _start(self, ready: ReadyDesign) -> None:
        with self.screen.showing_errors("Can't run this design"):
            (run,) = start_in_background([ready], self.editing.run_settings, self._standby.take())
            self.draft.record_run(run)
            self.panels.changed()
            self.screen.workbench.open_run(run)
