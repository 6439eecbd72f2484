"""Running commands through the spawn server."""

import marshal
import os
import select
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tuiexp.design.keys.limits import memory_text
from tuiexp.errors import RunError
from tuiexp.files import memory_file
from tuiexp.programs.command import spawn_server
from tuiexp.programs.command.dependencies import executable
from tuiexp.programs.command.spawn_server import KEPT_BYTES, place_in_file
from tuiexp.programs.exceeded import ExceededLimit
from tuiexp.programs.results import TrialError

if TYPE_CHECKING:
    from tuiexp.programs.limits import LimitWatch

OUTPUT, ERRORS, _ARRIVALS = range(3)
_MOST_WHOLE_BYTES = 256 * KEPT_BYTES
_STOP_POLL = 0.1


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
    exceeded: ExceededLimit | None = None
    """The limit for which it was killed, if one was watched."""


class SpawnClient:
    """A spawn server of its own, and the requests to it."""

    def __init__(self, directory: Path, *, whole_output: bool = False, live: bool = False) -> None:
        """With `whole_output`, standard output goes to the disk, for `output_file` to give.

        With `live` it is a terminal, and `arrivals` tells when each part of it was written.
        """
        self._directory = directory
        output = _nameless_file() if whole_output else memory_file("tuiexp-output")
        self._files = [output, memory_file("tuiexp-errors")]
        if live:
            self._files.append(memory_file("tuiexp-arrivals"))
        self._heads = [_MOST_WHOLE_BYTES if whole_output else KEPT_BYTES, KEPT_BYTES]
        settings = map(str, [self._heads[OUTPUT], *self._files])
        requests, self._requests = os.pipe()
        self._replies, replies = os.pipe()
        self._process = subprocess.Popen(
            [sys.executable, "-I", "-S", spawn_server.__file__, *settings],
            stdin=requests,
            stdout=replies,
            cwd=directory,
            env=os.environ | {"PWD": os.path.abspath(directory)},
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
        limits: "LimitWatch | None" = None,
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
        while stopping and not self._has_replied(_STOP_POLL):
            if stopping():
                return None
        exceeded = None
        while limits and not self._has_replied(limits.pause):
            # It is asked again until it replies, since it may not have begun the command yet.
            if exceeded := exceeded or limits.check():
                self._process.send_signal(signal.SIGUSR1)
        if not (reply := os.read(self._replies, 1 << 16)):
            raise RunError("the process that starts commands was killed. Resume the run.")
        error, *facts = marshal.loads(reply)
        if error:
            raise TrialError(f"it could not be started: {error}")
        return CommandResult._make((*facts, exceeded))

    def text(self, stream: int, total: int) -> bytes:
        """What the last command wrote. Of long output, the whole lines at its two ends."""
        return b"".join(part for _, part in self.parts(stream, total))

    def parts(self, stream: int, total: int) -> list[tuple[int, bytes]]:
        """The pieces of `text`, each with its position in all that was written."""
        file, head = self._files[stream], self._heads[stream]
        if total <= 2 * KEPT_BYTES:
            return [(0, os.pread(file, total, 0))]
        first, newest = os.pread(file, KEPT_BYTES, 0), total % KEPT_BYTES
        last = os.pread(file, KEPT_BYTES - newest, place_in_file(total - KEPT_BYTES, head))
        last += os.pread(file, newest, place_in_file(total - newest, head))
        first, last = first[: first.rfind(b"\n") + 1], last[last.find(b"\n") + 1 :]
        return [(0, first), (total - len(last), last)]

    def arrivals(self, stream: int) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        """The bytes of a stream that the last command had written, after so many seconds."""
        file = self._files[_ARRIVALS]
        records = np.frombuffer(os.pread(file, os.fstat(file).st_size, 0), "<i8").reshape(-1, 3)
        return records[:, 1 + stream], records[:, 0] / 1e9

    def output_file(self, total: int) -> str:
        """A path to all of the last command's standard output, until the next command runs."""
        if total > self._heads[OUTPUT]:
            limit = memory_text(self._heads[OUTPUT])
            raise TrialError(f"its output is over {limit}, and can't be checked")
        os.ftruncate(self._files[OUTPUT], total)
        return f"/proc/{os.getpid()}/fd/{self._files[OUTPUT]}"

    def _has_replied(self, seconds: float) -> bool:
        return bool(select.select([self._replies], [], [], seconds)[0])

    def close(self) -> None:
        os.close(self._requests)
        self._process.wait()
        for descriptor in (self._replies, *self._files):
            os.close(descriptor)


def _nameless_file() -> int:
    """A temporary file that can't be left behind, however this process ends."""
    with tempfile.TemporaryFile() as file:
        return os.dup(file.fileno())
