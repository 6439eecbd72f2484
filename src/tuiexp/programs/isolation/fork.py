"""Running a piece of work in a fork of this process, and hearing how it went."""

import os
import pickle
import select
import signal
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from typing import NoReturn

from tuiexp.programs.processes import (
    TAIL_BYTES,
    Died,
    adopt_orphans,
    descendants_cpu_seconds,
    end_descendants,
    kill_descendants_of,
)

_POLL_MS = 50
_STDERR = 2

Reply = Callable[[object], NoReturn]
"""Ends the fork, and hands a value to its parent."""


@dataclass(frozen=True)
class TimedOut:
    """A fork that was killed for taking too long."""

    cpu_seconds: float


def run_in_fork(
    work: Callable[[Reply], object], timeout: float | None, started: Callable[[], int]
) -> object:
    """What `work` returns or replies, or else `Died` or `TimedOut`.

    The timeout counts from `started()`, a `time.monotonic_ns()`, and not while that is 0. Any
    process that the work leaves behind is killed.
    """
    (results, their_results), (errors, their_errors) = os.pipe(), os.pipe()
    if not (pid := os.fork()):
        _be_child(work, their_results, their_errors)
    os.close(their_results)
    os.close(their_errors)
    try:
        return _watch(pid, results, errors, timeout, started)
    finally:
        os.close(results)
        os.close(errors)


def _be_child(work: Callable[[Reply], object], results: int, errors: int) -> NoReturn:
    def reply(value: object) -> NoReturn:
        end_descendants()
        with open(results, "wb") as pipe:
            pickle.dump(value, pipe)
        os._exit(0)

    try:
        os.dup2(errors, _STDERR)
        adopt_orphans()
        reply(work(reply))
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)


def _watch(
    pid: int, results: int, errors: int, timeout: float | None, started: Callable[[], int]
) -> object:
    poll = select.poll()
    poll.register(results, select.POLLIN)
    poll.register(errors, select.POLLIN)
    interval = min(_POLL_MS, max(timeout * 1000 / 20, 1)) if timeout else _POLL_MS
    reply, tail = b"", b""
    watched, cpu_before = 0, 0.0
    while True:
        ready = dict(poll.poll(interval))
        if errors in ready:
            tail = (tail + (data := os.read(errors, 1 << 16)))[-TAIL_BYTES:]
            if not data:
                poll.unregister(errors)
        if results in ready:
            reply += (data := os.read(results, 1 << 16))
            if not data:
                break
        # A process that the work forked may hold the pipe open after a crash.
        elif not ready and os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            break
        elif timeout and (since := started()):
            if since != watched and time.monotonic_ns() - since > interval * 1e6 / 2:
                watched, cpu_before = since, descendants_cpu_seconds()
            if time.monotonic_ns() - since > timeout * 1e9:
                cpu_seconds = descendants_cpu_seconds() - cpu_before
                kill_descendants_of(pid)
                os.kill(pid, signal.SIGKILL)
                os.waitpid(pid, 0)
                return TimedOut(max(cpu_seconds, 0))
    code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    return pickle.loads(reply) if reply and not code else Died(code, tail)
