"""Workers that were started before this runner had a run, and have numba loaded."""

import os
from contextlib import suppress
from typing import NamedTuple

from tuiexp.files import memory_file
from tuiexp.harness.ready_numba import LOAD_NUMBA
from tuiexp.runner.dependencies.call_log import CallLog
from tuiexp.runner.workers.process import WorkerProcess


class Spare(NamedTuple):
    """A worker without a job, and the memory file that it will put results in."""

    process: WorkerProcess
    memory: int


_LOGS: list[CallLog] = []
_SPARES: list[tuple[object, Spare]] = []


def start_spare(python: str, variables: dict[str, str], traced: bool) -> None:
    environment = {**os.environ, **variables}
    if traced:
        _LOGS.append(CallLog(marked=False))
    tracer, memory = _LOGS[-1].launcher if traced else [], memory_file("tuiexp-results")
    process = WorkerProcess(python, memory, environment, tracer=tracer)
    process.send(LOAD_NUMBA)
    _SPARES.append(((python, environment, tracer), Spare(process, memory)))


def take_spare(python: str, environment: dict[str, str], tracer: list[str]) -> Spare | None:
    """One that was started in just this way, if there is any."""
    for entry in list(_SPARES):
        if entry[0] == (python, environment, tracer):
            with suppress(ValueError):  # another thread has taken it
                _SPARES.remove(entry)
                return entry[1]
    return None


def take_log() -> CallLog | None:
    """The log of a traced spare, whose launcher `take_spare` then knows."""
    with suppress(IndexError):
        return _LOGS.pop()
    return None
