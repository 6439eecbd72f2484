"""One worker process, from the outside: starting it, hearing it, and ending all it started."""

import os
import select
import signal
import subprocess
import sys
import time
from contextlib import suppress
from multiprocessing import Pipe
from typing import Any

from tuiexp.programs.limits import group_memory
from tuiexp.programs.processes import TAIL_BYTES, Died, kill_descendants_of

Message = tuple[Any, ...]


class WorkerProcess:
    """A running worker, and the pipes to it."""

    def __init__(self, memory: int, environment: dict[str, str]) -> None:
        self._connection, theirs = Pipe()
        lifeline, self._lifeline = os.pipe()
        self._errors, errors = os.pipe()
        inherited = (theirs.fileno(), lifeline, memory)
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "tuiexp.runner.workers.worker", *map(str, inherited)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=errors,
            pass_fds=inherited,
            env=environment,
            start_new_session=True,
        )
        theirs.close()
        os.close(lifeline)
        os.close(errors)
        self._poll = select.poll()
        self._poll.register(self._connection, select.POLLIN)
        self._poll.register(self._errors, select.POLLIN)
        self._tail = b""

    def send(self, message: object) -> None:
        self._tail = b""
        with suppress(ConnectionError):  # `receive` reports the death
            self._connection.send(message)

    def receive(self, seconds: float) -> Message | None:
        """The next message, ("died",) after the last one, or None if there is none yet."""
        ready = dict(self._poll.poll(seconds * 1000))
        if self._errors in ready:
            self._tail = (self._tail + os.read(self._errors, 1 << 16))[-TAIL_BYTES:]
        if self._connection.fileno() not in ready:
            # A process that it forked may hold the connection open.
            return ("died",) if self._process.poll() is not None else None
        try:
            message: Message = self._connection.recv()
        except (EOFError, OSError):
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(5)
            return ("died",)
        return message

    @property
    def pid(self) -> int:
        return self._process.pid

    def memory(self) -> int:
        """The resident bytes of all its processes."""
        return group_memory(self.pid)

    def kill(self) -> None:
        """End it and every descendant, and wait until it has gone."""
        if self._process.poll() is None:
            kill_descendants_of(self._process.pid)
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()

    def close(self, grace: float = 0) -> None:
        """An idle worker gets `grace` seconds to close its session."""
        if grace:
            self.send(None)
            deadline = time.monotonic() + grace
            while (left := deadline - time.monotonic()) > 0 and not self.receive(left):
                pass
        self.kill()
        self._connection.close()
        os.close(self._lifeline)
        os.close(self._errors)

    def death(self) -> Died:
        """How it ended, once it has."""
        return Died(self._process.returncode or 0, self._tail)
