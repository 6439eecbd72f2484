"""Keeping a runner ready while the form is open, so that a run starts at once."""

import asyncio
from contextlib import closing, suppress
from importlib import import_module
from subprocess import SubprocessError
from typing import TYPE_CHECKING

from tuiexp.errors import InputError
from tuiexp.store.state import read_state
from tuiexp.tui.design.panels import FormPart

if TYPE_CHECKING:
    from tuiexp.runner.background import BackgroundRunner, SpareWorker

_PAUSE = 0.5
_RUN_SCREEN = (
    "tuiexp.tui.run.screen",
    "tuiexp.render.plotting.plot",
    "tuiexp.runner.reuse",
    "scipy.special",
)


class Standby(FormPart):
    """A runner for the form's function, started whenever that disturbs no run."""

    _runner: "BackgroundRunner | None" = None
    _planned_for: object = None

    async def keep_ready(self) -> None:
        """Go on until it is cancelled, as when the form closes."""
        try:
            while True:
                await asyncio.sleep(_PAUSE)
                found = self.editing.found
                changed = found is not self._planned_for or not self._runner
                if changed and found.design.function and not self.panels.typed_row:
                    with suppress(OSError, InputError, SubprocessError):
                        await self._prepare()
        finally:
            self._drop()

    def take(self) -> "BackgroundRunner | None":
        """The runner, if it was made ready for the design as it is now."""
        if self._runner and self._runner.spares != self._spares():
            self._drop()
        runner, self._runner = self._runner, None
        return runner

    async def _prepare(self) -> None:
        found = self.editing.found
        if not self.editing.local or not await asyncio.to_thread(self._is_quiet):
            return
        self._planned_for, spares = found, await asyncio.to_thread(self._spares)
        if not (self._runner and self._runner.spares == spares):
            from tuiexp.runner.background import BackgroundRunner

            self._drop()
            self._runner = await asyncio.to_thread(BackgroundRunner, spares)
            for name in _RUN_SCREEN:
                await asyncio.to_thread(import_module, name)

    def _spares(self) -> "list[SpareWorker]":
        from tuiexp.runner.background import spare_workers

        return spare_workers(self.editing.found, self.editing.jobs)

    def _is_quiet(self) -> bool:
        """Whether neither the form's last run nor any timed run is under way."""
        from tuiexp.runner.timing_lock import TimingLock

        if self.draft.last_run and read_state(self.draft.last_run).live:
            return False
        with closing(TimingLock("")) as lock:
            return lock.take()

    def _drop(self) -> None:
        if self._runner:
            self._runner.close()
        self._runner = None
