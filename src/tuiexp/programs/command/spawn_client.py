"""Running commands through the spawn server."""

import marshal
import os
import select
import subprocess
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tuiexp.errors import RunError
from tuiexp.files import memory_file
from tuiexp.programs.command import spawn_server
from tuiexp.programs.command.dependencies import executable
from tuiexp.programs.command.spawn_server import KEPT_BYTES
from tuiexp.programs.results import TrialError

OUTPUT, ERRORS = range(2)


class CommandResult(NamedTuple):
    """How a command ended, and what it used. The measurements are named as their indicators."""

    code: int
    timed_out: bool
    left_running: bool
    """Whether it left work going on in the background."""
    suspended: bool
    """Whether the server was suspended meanwhile, and so may have seen the end too late."""
    wall_time: float
    cpu_time: float
    max_rss: int
    output_bytes: int
    error_bytes: int


class SpawnClient:
    """A spawn server of its own, and the requests to it."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._files = [memory_file("tuiexp-output") for _ in (OUTPUT, ERRORS)]
        requests, self._requests = os.pipe()
        self._replies, replies = os.pipe()
        self._process = subprocess.Popen(
            [sys.executable, "-I", "-S", spawn_server.__file__, *map(str, self._files)],
            stdin=requests,
            stdout=replies,
            cwd=directory,
            pass_fds=self._files,
            start_new_session=True,
        )
        os.close(requests)
        os.close(replies)
        self._paths: dict[tuple[str, str | None], str] = {}
        os.read(self._replies, 1)  # it is ready

    @property
    def pid(self) -> int:
        """The process whose children the commands are."""
        return self._process.pid

    def run(
        self,
        arguments: list[str],
        variables: Mapping[str, str],
        *,
        stdin: str = "",
        capture: bool = False,
        timeout: float | None = None,
        measured: bool = False,
        stopping: Callable[[], bool] | None = None,
    ) -> CommandResult | None:
        """Run a command to its end; None if `stopping` said to give up waiting.

        With `capture` its standard output is kept. What a measured one leaves running is killed.
        """
        name = arguments[0] if arguments else ""
        if (key := (name, variables.get("PATH"))) not in self._paths:
            if not (path := executable(name, self._directory, variables)):
                raise TrialError(f"there is no program '{name}'")
            self._paths[key] = path
        encoded = {os.fsencode(name): os.fsencode(text) for name, text in variables.items()}
        data = marshal.dumps(
            (self._paths[key], arguments, encoded, stdin, capture, timeout or 0, measured)
        )
        request = len(data).to_bytes(4) + data
        with suppress(BrokenPipeError):
            while request:
                request = request[os.write(self._requests, request) :]
        while stopping and not select.select([self._replies], [], [], 0.1)[0]:
            if stopping():
                return None
        if not (reply := os.read(self._replies, 1 << 16)):
            raise RunError("the process that starts commands was killed. Resume the run.")
        error, *facts = marshal.loads(reply)
        if error:
            raise TrialError(f"it could not be started: {error}")
        return CommandResult(*facts)

    def text(self, stream: int, total: int) -> bytes:
        """What the last command wrote. Of long output, the whole lines at its two ends."""
        kept = os.pread(self._files[stream], min(total, 2 * KEPT_BYTES), 0)
        if total <= 2 * KEPT_BYTES:
            return kept
        seam = KEPT_BYTES + total % KEPT_BYTES
        tail = kept[seam:] + kept[KEPT_BYTES:seam]
        return kept[: kept.rfind(b"\n", 0, KEPT_BYTES) + 1] + tail[tail.find(b"\n") + 1 :]

    def close(self) -> None:
        os.close(self._requests)
        self._process.wait()
        for descriptor in (self._replies, *self._files):
            os.close(descriptor)
