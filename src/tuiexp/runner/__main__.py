"""The detached runner. `background.BackgroundRunner` starts it, and sends it its runs."""

import os
import sys

if os.fork():
    os._exit(0)

import socket
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from tuiexp import special
from tuiexp.errors import InputError
from tuiexp.harness.channel import Channel
from tuiexp.start_up import defer_collection

_LOADED_EARLY = ("queue", "loop", "first_calls", "workers.local_pool")


def _get_ready(spares: list[Any]) -> None:
    from tuiexp.runner.workers.spares import start_spare

    with suppress(OSError):  # the run will say what is wrong
        for spare in spares:
            start_spare(*spare)
    variables = dict(os.environ)
    for name in _LOADED_EARLY:
        import_module(f"tuiexp.runner.{name}")
    special.load()
    os.environ.clear()  # polars sets some, which workers must not inherit
    os.environ.update(variables)


def _run(folders: list[str], options: dict[str, Any], log: int, *locks: int) -> None:
    for stream in (sys.stdout, sys.stderr):
        os.dup2(log, stream.fileno())
    for descriptor in (log, *locks):
        os.set_inheritable(descriptor, False)
    from tuiexp.runner.launch import LockedRun, RunOptions
    from tuiexp.runner.queue import run_queue
    from tuiexp.store.folder import Run

    queue = [LockedRun(Run(Path(path)), lock) for path, lock in zip(folders, locks, strict=True)]
    with suppress(InputError):  # a refusal to resume, which the run's state now gives
        run_queue(queue, RunOptions(**options))


defer_collection()
with socket.socket(fileno=int(sys.argv[1])) as link:
    link.set_inheritable(False)
    channel = Channel(link.fileno())
    if (spares := channel.receive()) is not None:
        _get_ready(spares)
    try:
        folders, options = channel.receive()
    except EOFError:  # no run came; the spare workers end with this process
        os._exit(0)
    files = [socket.recv_fds(link, 1, 1)[1][0] for _ in range(1 + len(folders))]
_run(folders, options, *files)
