"""One run from start to end: wait for its turn, set up, run its rounds, and say how it ended."""

import os
import signal
import threading
import time
import traceback
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from typing import TYPE_CHECKING

from tuiexp.design.model import Point
from tuiexp.design.writing import to_document
from tuiexp.errors import InputError, RunError, describe_os_error
from tuiexp.programs.interface import Program
from tuiexp.runner.control import RunControl
from tuiexp.runner.launch import RunOptions
from tuiexp.runner.preflight import CheckedDesign, check_design, free_memory
from tuiexp.runner.timing_lock import TimingLock
from tuiexp.store.folder import LOG
from tuiexp.store.state import Status

if TYPE_CHECKING:
    from tuiexp.runner.workers.pool import Pool

_RESERVE = ".reserve"
"""A file deleted when the disk is full, to make room for saying so."""
_WORKER_BYTES = 200_000_000


def execute_run(control: RunControl, options: RunOptions) -> None:
    """Whatever happens, the folder's state says so afterwards."""
    folder = control.run.path
    status: Status = "failed"
    try:
        (folder / _RESERVE).write_bytes(os.urandom(1 << 16))
        with ExitStack() as stack:
            status, message = _run(control, options, stack)
    except (RunError, InputError) as error:
        message = str(error)
    except OSError as error:
        message = f"{describe_os_error(error, folder)}. Mend that, then resume the run."
    except Exception as error:
        message = f"a fault in tuiexp ({error!r}); the details are in {LOG}"
        with suppress(OSError), (folder / LOG).open("a") as log:
            traceback.print_exc(file=log)
    with suppress(OSError):
        (folder / _RESERVE).unlink(missing_ok=True)
        control.update(status=status, message=message, seconds_left=-1.0, workers=0)


def _run(control: RunControl, options: RunOptions, stack: ExitStack) -> tuple[Status, str]:
    run, local = control.run, not options.scheduler
    timing_lock = None
    if run.design.timed and local and options.wait:
        timing_lock = stack.enter_context(closing(TimingLock(str(run.path.resolve()))))
    while not control.stopping() and timing_lock and not timing_lock.take():
        control.update(message=f"waiting for the timed run {timing_lock.holder()}")
        time.sleep(0.2)
    if control.stopping():
        return "stopped", control.why_stopped
    control.update(status="running", message="starting")
    checked = check_design(to_document(run.design), run.path, None, local=local)
    program = checked.require_valid()
    stack.enter_context(program.set_up(run.design, control.stopping))
    if control.stopping():
        return "stopped", control.why_stopped

    # Workers load while this process loads the libraries that it writes with.
    pool = _pool(checked, run.points, program, options)
    stack.callback(pool.close)
    from tuiexp.runner.loop import RunLoop
    from tuiexp.runner.provenance import Provenance
    from tuiexp.runner.recorder import Recorder

    # On loading, polars takes over SIGINT, and would raise KeyboardInterrupt in mid-write.
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGINT, signal.getsignal(signal.SIGINT))
    provenance = Provenance(run, program, local=local)
    recorder = Recorder(run, program, hosts=not local)
    stack.callback(recorder.writer.close)
    rounds = RunLoop(control, program, pool, recorder, provenance)
    try:
        ended = rounds.run(timing_lock)
    except (RunError, OSError):
        with suppress(OSError):
            (run.path / _RESERVE).unlink()
            pool.close()
            rounds.finish([], ended=False)
        raise
    rounds.finish(pool.close(), ended=ended)
    recorder.abort_if_all_failed(ended=ended)
    return ("finished", rounds.ending) if ended else ("stopped", control.why_stopped)


def _pool(
    checked: CheckedDesign, points: Sequence[Point], program: Program, options: RunOptions
) -> "Pool":
    design = checked.design
    if options.scheduler:
        from tuiexp.runner.cluster.pool import ClusterPool

        return ClusterPool(design, points, program, options)
    from tuiexp.runner.workers.pool import Pool
    from tuiexp.runner.workers.supervisor import Supervisor

    jobs = options.jobs
    if not jobs:
        fitting = free_memory() // (checked.memory + _WORKER_BYTES)
        jobs = (
            1
            if design.timed or design.pin is not None
            else min(len(os.sched_getaffinity(0)), fitting)
        )
    pool = Pool()
    for _ in range(max(min(jobs, checked.trials), 1)):
        pool.add(lambda: Supervisor(design, points, program, pool.imported))
    return pool
