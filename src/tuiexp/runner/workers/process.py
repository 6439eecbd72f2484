"""One worker process, from the outside: starting it, hearing it, and ending all it started."""

import os
import select
import shutil
import signal
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from tuiexp.harness import start
from tuiexp.harness.channel import channel_pair
from tuiexp.harness.process_tree import children, process_group, resident_size, with_descendants
from tuiexp.harness.processes import TAIL_BYTES, Died
from tuiexp.harness.shared_blocks import SharedBlocks
from tuiexp.harness.termination import end_processes

Message = tuple[Any, ...]


class WorkerProcess:
    """A running worker, and the pipes to it."""

    def __init__(
        self,
        python: str,
        memory: int,
        environment: dict[str, str],
        *,
        foreground: bool = False,
        tracer: Sequence[str] = (),
    ) -> None:
        """In the `foreground` it shares this process's terminal.

        `tracer` starts the command line of a process that is to run the worker as its child.
        """
        self._channel, theirs = channel_pair()
        lifeline, self._lifeline = os.pipe()
        self._errors, errors = os.pipe()
        inherited = (theirs.descriptor, lifeline, memory)
        told, tells = os.pipe()
        tracer = tracer if shutil.which(python) else ()  # so that the error is about the Python
        before = [*tracer, str(tells)] if tracer else []
        unseen = None if foreground else subprocess.DEVNULL
        self._process = subprocess.Popen(
            [*before, python, start.__file__, *map(str, inherited)],
            stdin=unseen,
            stdout=unseen,
            stderr=None if foreground else errors,
            pass_fds=(*inherited, tells) if tracer else inherited,
            env=environment,
            start_new_session=not foreground,
        )
        theirs.close()
        os.close(lifeline)
        os.close(errors)
        os.close(tells)
        self.pid = int(os.read(told, 32) or self._process.pid) if tracer else self._process.pid
        os.close(told)
        self._poll = select.poll()
        self._poll.register(self._channel.descriptor, select.POLLIN)
        if not foreground:
            self._poll.register(self._errors, select.POLLIN)
        self._tail = b""

    def send(self, message: object) -> None:
        self._tail = b""
        with suppress(ConnectionError):  # `receive` reports the death
            self._channel.send(message)

    def receive(self, seconds: float) -> Message | None:
        """The next message, ("died",) after the last one, or None if there is none yet."""
        ready = dict(self._poll.poll(seconds * 1000))
        if self._errors in ready:
            self._tail = (self._tail + os.read(self._errors, 1 << 16))[-TAIL_BYTES:]
        if self._channel.descriptor not in ready:
            # A process that it forked may hold the connection open.
            return ("died",) if self._process.poll() is not None else None
        try:
            message: Message = self._channel.receive()
        except (EOFError, OSError):
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(5)
            return ("died",)
        return message

    def memory(self) -> int:
        """The resident bytes of all its processes."""
        return sum(map(resident_size, with_descendants([self.pid, *process_group(self.pid)])))

    def kill(self, blocks: SharedBlocks | None = None) -> None:
        """End it and every descendant, and remove those of the `blocks` that they have made."""
        # Once it has died, only their process group leads to its descendants.
        roots = [self.pid] if self._process.poll() is None else process_group(self.pid)
        if self.pid != self._process.pid:  # a tracer has adopted them, and ends by itself
            roots += children(self._process.pid)
        end_processes(lambda: roots, blocks=blocks)
        with suppress(ProcessLookupError):
            os.killpg(self.pid, signal.SIGKILL)
        self._process.wait()

    def close(self, grace: float = 0) -> None:
        """An idle worker gets `grace` seconds to close its session."""
        if grace:
            self.send(None)
            deadline = time.monotonic() + grace
            while (left := deadline - time.monotonic()) > 0 and not self.receive(left):
                pass
        self.kill()
        self._channel.close()
        os.close(self._lifeline)
        os.close(self._errors)

    def death(self) -> Died:
        """How it ended, once it has."""
        return Died(self._process.returncode or 0, self._tail)
