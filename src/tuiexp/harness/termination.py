"""Ending all of a trial's processes, so that they can have a last word and leave nothing behind."""

import os
import signal
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

from tuiexp.harness.process_tree import has_ended, proc_file, with_descendants

if TYPE_CHECKING:
    from tuiexp.harness.shared_blocks import SharedBlocks

_POLL_SECONDS, _TRACKER_SECONDS, _KILL_SECONDS = 0.001, 1.0, 10.0


def end_processes(
    roots: Callable[[], Iterable[int]],
    grace: float = 0,
    blocks: "SharedBlocks | None" = None,
    *,
    trackers: bool = True,
) -> None:
    """End these processes and all below them, and remove the `blocks` that they had made.

    With a `grace` they first get SIGTERM, and so many seconds to exit. Python's resource
    `trackers` come last, since they free the others' shared memory and semaphores once those end.
    """
    living: list[int] = []

    def remaining(*, every: bool = False) -> list[int]:
        # Those that were seen before are kept, since an orphan may be below no root.
        living[:] = [pid for pid in with_descendants([*roots(), *living]) if not has_ended(pid)]
        return [pid for pid in living if every or not _is_tracker(pid)]

    own = blocks.made_by(remaining(every=True)) if blocks else []
    if grace:
        _send(signal.SIGTERM, remaining())
        _wait_while(remaining, grace)
    # Once they are stopped, they start no more.
    _send(signal.SIGSTOP, remaining())
    _wait_while(lambda: _send(signal.SIGKILL, remaining()), _KILL_SECONDS)
    if trackers:
        _wait_while(lambda: remaining(every=True), _TRACKER_SECONDS)
        _wait_while(lambda: _send(signal.SIGKILL, remaining(every=True)), _KILL_SECONDS)
    for block in own:
        block.remove()


def _is_tracker(pid: int) -> bool:
    return b".resource_tracker import main" in proc_file(pid, "cmdline")


def _send(number: int, processes: list[int]) -> list[int]:
    """Signal the processes, and give those that could be signalled."""
    reached = []
    for pid in processes:
        with suppress(ProcessLookupError, PermissionError):
            os.kill(pid, number)
            reached.append(pid)
    return reached


def _wait_while(condition: Callable[[], object], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while condition() and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
