"""Running a piece of work in a fork of this process, and hearing how it went."""

import os
import pickle
import select
import traceback
from collections.abc import Callable
from typing import NoReturn

from tuiexp.harness.call_watch import CallWatch
from tuiexp.harness.processes import (
    TAIL_BYTES,
    Died,
    adopt_orphans,
    descendants,
    end_descendants,
)
from tuiexp.harness.shared_blocks import SharedBlocks
from tuiexp.harness.termination import end_processes

_POLL_MS = 50
_STDERR = 2

Reply = Callable[[object], NoReturn]
"""Ends the fork, and hands a value to its parent."""


def run_in_fork(
    work: Callable[[Reply], object],
    watcher: Callable[[int], CallWatch] | None,
    blocks: SharedBlocks | None,
) -> object:
    """What `work` returns or replies, or else `Died`, or the `ExceededLimit` that ended it.

    `watcher` makes the watch on the fork's limits. Any process that the work leaves is killed,
    and at a limit the `blocks` that it had made are removed.
    """
    (results, their_results), (errors, their_errors) = os.pipe(), os.pipe()
    earlier = descendants()
    if not (pid := os.fork()):
        _be_child(work, their_results, their_errors)
    os.close(their_results)
    os.close(their_errors)
    try:
        return _watch(pid, results, errors, watcher and watcher(pid), blocks)
    finally:
        os.close(results)
        os.close(errors)
        end_descendants(but=earlier)
        if blocks:
            blocks.update()


def _be_child(work: Callable[[Reply], object], results: int, errors: int) -> NoReturn:
    def reply(value: object) -> NoReturn:
        end_descendants(trackers=False)  # they wait for this process to end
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
    pid: int, results: int, errors: int, watch: CallWatch | None, blocks: SharedBlocks | None
) -> object:
    poll = select.poll()
    poll.register(results, select.POLLIN)
    poll.register(errors, select.POLLIN)
    reply, tail = b"", b""
    while True:
        ready = dict(poll.poll(watch.pause * 1000 if watch else _POLL_MS))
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
            if not poll.poll(0):  # it may have replied since the last poll
                break
        elif watch and (exceeded := watch.check()):
            end_processes(lambda: [pid], blocks=blocks)
            os.waitpid(pid, 0)
            return exceeded
    code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    return pickle.loads(reply) if reply and not code else Died(code, tail)
