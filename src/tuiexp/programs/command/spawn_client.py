"""Running commands through the spawn server."""

import os
import select
import signal
import subprocess
import sys
import time
from array import array
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from tuiexp.design.status import MEMOUT
from tuiexp.errors import RunError
from tuiexp.files import memory_file
from tuiexp.harness.exceeded import ExceededLimit
from tuiexp.harness.process_tree import children, cpu_seconds, with_descendants
from tuiexp.harness.results import TrialError
from tuiexp.harness.shared_blocks import SharedBlocks
from tuiexp.harness.termination import end_processes
from tuiexp.harness.total_memory import FIRST_SAMPLE_SECONDS, MemorySampler
from tuiexp.programs.command import spawn_server
from tuiexp.programs.command.captured_output import CapturedOutput
from tuiexp.programs.command.named_files import executable

if TYPE_CHECKING:
    from tuiexp.harness.limits import LimitWatch

_STOP_POLL = 0.1
_SERIES_NANOSECONDS = int(FIRST_SAMPLE_SECONDS * 0.8e9)
"""The server begins no further command after this, so a sample is always of a series' last."""


class Request(NamedTuple):
    """A command to run. The fields are the parameters of the server's `run`."""

    path: str
    arguments: list[str]
    variables: dict[bytes, bytes]
    stdin: str = ""
    capture: bool = True
    """Whether its standard output is kept."""
    timeout: float = 0
    measured: bool = False
    """If so, what it leaves running is killed."""


class CommandResult(NamedTuple):
    """How a command ended, and what it used. The measurements are named as their indicators."""

    exit_code: int
    timed_out: bool
    left_running: bool
    """Whether it left work going on in the background."""
    suspended: bool
    """Whether the server was suspended meanwhile, and so may have seen the end too late."""
    wall_time: float
    cpu_time: float
    user_time: float
    system_time: float
    max_rss: int
    output_bytes: int
    error_bytes: int
    exceeded: ExceededLimit | None = None
    """The limit for which it was ended, if one was watched."""


class SpawnClient:
    """A spawn server of its own, and the requests to it."""

    def __init__(
        self,
        directory: Path,
        *,
        whole_output: bool = False,
        live: bool = False,
        grace: float | None = None,
    ) -> None:
        """With `live`, standard output is a terminal, and `arrivals` tells when it was written.

        Where commands have limits, `grace` is the time that they get to exit after a time limit.
        """
        self._directory, self._grace = directory, grace or 0.0
        self.output = CapturedOutput(whole=whole_output, terminal=live)
        self.errors = CapturedOutput(whole=whole_output)
        self._arrivals = [memory_file("tuiexp-arrivals")] if live else []
        self._blocks = None if grace is None else SharedBlocks()
        storage = [*self.output.storage, *self.errors.storage, *self._arrivals]
        requests, self._requests = os.pipe()
        self._replies, replies = os.pipe()
        self._process = subprocess.Popen(
            [sys.executable, "-I", "-S", spawn_server.__file__, *map(str, storage)],
            stdin=requests,
            stdout=replies,
            cwd=directory,
            env=os.environ | {"PWD": os.path.abspath(directory)},
            pass_fds=[*self.output.storage[:2], *self.errors.storage[:2], *self._arrivals],
            start_new_session=True,
        )
        os.close(requests)
        os.close(replies)
        self._paths: dict[tuple[str, str | None], str] = {}
        self._spared: list[int] = []
        """What unmeasured commands have left running."""
        os.read(self._replies, 1)  # it is ready

    @property
    def pid(self) -> int:
        """The process whose children the commands are."""
        return self._process.pid

    def request(self, arguments: list[str], variables: Mapping[str, str]) -> Request:
        """The request to run a command unmeasured. Raises TrialError if it has no program."""
        name = arguments[0] if arguments else ""
        if (key := (name, variables.get("PATH"))) not in self._paths:
            if not (path := executable(name, self._directory, variables)):
                raise TrialError(f"there is no program '{name}'")
            self._paths[key] = path
        encoded = {os.fsencode(name): os.fsencode(text) for name, text in variables.items()}
        return Request(self._paths[key], arguments, encoded)

    def run(
        self, request: Request, stopping: Callable[[], bool] = lambda: False
    ) -> CommandResult | None:
        """Run a command to its end; None if `stopping` said to give up waiting."""
        self._send_series([request])
        while not self._has_replied(_STOP_POLL):
            if stopping():
                return None
        return self._results(self._receive())[0]

    def measure(
        self, series: Sequence[Request], limits: "LimitWatch | None", memory: MemorySampler | None
    ) -> list[CommandResult]:
        """Run the first command, and further ones for as long as they are quick and succeed.

        The output is the last one's. Raises TrialError if the first can't be started.
        """
        self._send_series(series)
        exceeded, peak = self._watch(limits, memory)
        cpu_at_limit = None
        if (reply := self._receive()) == spawn_server.AT_LIMIT:
            cpu_at_limit = sum(map(cpu_seconds, with_descendants(self.trial_roots())))
            out_of_memory = exceeded and exceeded.status == MEMOUT
            end_processes(self.trial_roots, 0 if out_of_memory else self._grace, self._blocks)
            self._send("ended")
            reply = self._receive()
        *earlier, last = self._results(reply)
        if self._blocks:
            self._blocks.update()
        cpu = last.cpu_time if cpu_at_limit is None else cpu_at_limit
        last = last._replace(cpu_time=cpu, max_rss=max(peak, last.max_rss), exceeded=exceeded)
        return [*earlier, last]

    def trial_roots(self) -> list[int]:
        """The measured command, and those of its descendants that have lost their parents."""
        return [pid for pid in children(self.pid) if pid not in self._spared]

    def arrivals(self, stream: CapturedOutput) -> tuple[Sequence[int], Sequence[int]]:
        """The bytes of a stream that the last command had written, after so many nanoseconds."""
        [file] = self._arrivals
        records = array("q", os.pread(file, os.fstat(file).st_size, 0))
        return records[1 if stream is self.output else 2 :: 3], records[::3]

    def close(self) -> None:
        os.close(self._requests)
        self._process.wait()
        for descriptor in (self._replies, *self._arrivals):
            os.close(descriptor)
        self.output.close()
        self.errors.close()
        if self._blocks:
            self._blocks.close()

    def _watch(
        self, limits: "LimitWatch | None", memory: MemorySampler | None
    ) -> tuple[ExceededLimit | None, int]:
        """Wait for a reply. Gives the limit that was passed, if any, and the sampled peak."""
        exceeded, peak = None, 0
        due = {watch: time.monotonic() + watch.pause for watch in (limits, memory) if watch}
        while due:
            watch = min(due, key=due.__getitem__)
            if self._has_replied(max(due[watch] - time.monotonic(), 0)):
                break
            if isinstance(watch, MemorySampler):
                peak = max(peak, watch.sample())
            elif exceeded := exceeded or watch.check():
                # It is asked again until it replies, since it may not have begun the command yet.
                self._process.send_signal(signal.SIGUSR1)
            due[watch] = time.monotonic() + watch.pause
        return exceeded, peak

    def _send_series(self, series: Sequence[Request]) -> None:
        self.output.discard()
        self.errors.discard()
        self._send((list(map(tuple, series)), time.monotonic_ns() + _SERIES_NANOSECONDS))

    def _send(self, message: object) -> None:
        with suppress(BrokenPipeError):
            spawn_server.write_message(self._requests, message)

    def _receive(self) -> Any:
        if (reply := spawn_server.read_message(self._replies)) is None:
            raise RunError("the process that starts commands was killed. Resume the run.")
        return reply

    def _results(self, reply: Any) -> list[CommandResult]:
        error, results, self._spared = reply
        if not results:
            raise TrialError(f"it could not be started: {error}")
        ended = [CommandResult(*facts) for facts in results]
        last = ended[-1]
        if error:
            raise RunError(f"a command's output could not be stored: {error}. Resume the run.")
        self.output.total, self.errors.total = last.output_bytes, last.error_bytes
        self.output.cut_short = last.timed_out and last.exit_code not in range(128)
        self.errors.cut_short = self.output.cut_short
        return ended

    def _has_replied(self, seconds: float) -> bool:
        return bool(select.select([self._replies], [], [], seconds)[0])
