"""One run from start to end: wait for its turn, set up, run its rounds, and say how it ended."""

import os
import signal
import threading
import time
import traceback
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from typing import TYPE_CHECKING

from tuiexp import special
from tuiexp.design.model import Design
from tuiexp.design.strategy import strategy_of
from tuiexp.design.writing import to_document
from tuiexp.errors import InputError, RunError, describe_os_error
from tuiexp.harness.isolation.heap import fix_malloc_thresholds
from tuiexp.harness.job import UnfitPython
from tuiexp.options import as_flag
from tuiexp.programs.interface import Program
from tuiexp.programs.loading import expects_numba
from tuiexp.resources import allow_open_files, free_memory, separate_cores, usable_cores
from tuiexp.runner.checked_trials import CompiledCodeCheck
from tuiexp.runner.control import FailedCheck, RunControl, RunLost
from tuiexp.runner.function_runs import FunctionRun, StartAgain
from tuiexp.runner.launch import RunOptions
from tuiexp.runner.preflight import CheckedDesign, check_design
from tuiexp.runner.provenance import Provenance, has_trials
from tuiexp.runner.timing_lock import TimingLock
from tuiexp.start_up import resume_collection
from tuiexp.store.folder import LOG, Run
from tuiexp.store.own_files import remove_results
from tuiexp.store.resume_backup import discard_backup, has_backup
from tuiexp.store.reuse_record import read_reuse_record
from tuiexp.store.state import State, Status

if TYPE_CHECKING:
    from tuiexp.runner.workers.pool import Pool

_RESERVE = ".reserve"
"""A file deleted when the disk is full, to make room for saying so."""
_WORKER_BYTES = 200_000_000
_WORKER_FILES = 16
"""The open files that each worker costs the runner, with room for restarting some."""
_FEW = 4
"""Of more points, each is warmed up just before its first trial."""


def execute_run(control: RunControl, options: RunOptions) -> None:
    """Execute a run to its end. An error is recorded in its state file.

    Only the refusal to resume a run is raised, as an InputError.
    """
    folder = control.run.path
    status: Status = "failed"
    details = ""
    try:
        control.require_ownership()
        (folder / _RESERVE).write_bytes(os.urandom(1 << 16))
        status, message = _attempts(control, options)
    except (RunError, InputError) as error:
        if isinstance(error, InputError) and has_backup(folder):
            _release_reserve(control)
            raise
        message = error.message(as_flag)
    except OSError as error:
        message = f"{describe_os_error(error, folder)}. Fix that, then resume the run."
    except Exception as error:
        message = f"an internal error in tuiexp ({error!r}); the details are in {LOG}"
        details = traceback.format_exc()
    try:
        with suppress(OSError):
            _release_reserve(control)
            discard_backup(folder)
            control.update(status=status, message=message, seconds_left=-1.0, workers=0)
            if details:
                with (folder / LOG).open("a") as log:
                    log.write(details)
    except RunLost as error:
        # Only this process's caller is told. It has no trials of its own to show.
        control.state = State("failed", str(error), total=control.state.total)


def _release_reserve(control: RunControl) -> None:
    control.require_ownership()
    (control.run.path / _RESERVE).unlink(missing_ok=True)


def _attempts(control: RunControl, options: RunOptions) -> tuple[Status, str]:
    run = control.run
    resumed = has_trials(run)
    functions = FunctionRun(run, resumed=resumed) if run.design.function else None
    while True:
        try:
            with ExitStack() as stack:
                return _run(control, options, stack, functions)
        except (StartAgain, UnfitPython) as error:
            assert functions
            functions.prepare_next_attempt(error)
            control.update(done=0, reused=0, bytes=0, seconds=0.0)
        except FailedCheck:
            if not resumed:  # or resuming and reuse would pass its wrong results on unchecked
                remove_results(run.path)
                control.update(done=0, reused=0, bytes=0, seconds=0.0, failed=0, timeouts=0)
            raise


def _run(
    control: RunControl, options: RunOptions, stack: ExitStack, functions: FunctionRun | None
) -> tuple[Status, str]:
    run, local = control.run, not options.scheduler
    timing_lock = None
    if run.design.timing.timed and local and options.wait:
        timing_lock = stack.enter_context(closing(TimingLock(str(run.path.resolve()))))
    while not control.stopping() and timing_lock and not timing_lock.take():
        control.update(message=f"waiting for the timed run {timing_lock.holder()}")
        time.sleep(0.2)
    if control.stopping():
        return "stopped", control.why_stopped
    control.update(status="running", message="starting")
    checked = check_design(to_document(run.design), run.path, None, local=local)
    program = checked.require_valid()
    design, program = functions.with_python(program) if functions else (run.design, program)
    program.report = lambda progress: control.update(message=progress)
    stack.enter_context(program.set_up(run.design, control.stopping))
    if control.stopping():
        return "stopped", control.why_stopped

    jobs = _local_jobs(run, checked, options) if local else 0
    cores = (
        separate_cores(jobs, run.design.timing.pin) if run.design.timing.timed and jobs > 1 else []
    )
    special.load()
    # Workers load while this process loads the libraries that it writes with.
    record = read_reuse_record(run)
    all_new = local and not (record or has_trials(run))
    # Checking takes as long as loading, so it starts at once where it can have a core.
    spare_core = design.timing.timed or (jobs > 1 and not options.jobs)
    checks_first = all_new and spare_core and expects_numba(design, program)
    pins: Sequence[int | None] = cores or [run.design.timing.pin] * jobs
    pool = _pool(run, design, program, options, pins, checks_first=checks_first)
    stack.callback(pool.close)
    code_check = stack.enter_context(closing(CompiledCodeCheck(control, design, program)))
    if checks_first:
        code_check.begin()
    from tuiexp.runner.dependencies.record_writer import RecordWriter

    control.require_ownership()
    provenance = Provenance(run, program, local=local)
    discard_backup(run.path)  # every check has passed
    provenance.note_cores(cores)
    files = RecordWriter(run, provenance.record)
    pool.learn(files.record.rows())
    if design.program.command and all_new:
        _begin_warm_up(run, pool)
    from tuiexp.runner.loop import RunLoop
    from tuiexp.runner.recorder import Recorder

    # On loading, polars takes over SIGINT, and would raise KeyboardInterrupt in mid-write.
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGINT, signal.getsignal(signal.SIGINT))
    if functions:
        pool.listeners += [code_check.note] * local
        functions.follow(control, pool, provenance)
        if control.stopping():
            return "stopped", control.why_stopped
    takeover = None
    if record and (not functions or functions.measures_like(Run(record.source))):
        from tuiexp.runner.reuse.takeover import Takeover

        takeover = Takeover(run, program, record, files, control.stopping, local=local)
    recorder = Recorder(run, takeover, hosts=not local)
    stack.callback(recorder.writer.close)
    recorder.take_over()
    if takeover:
        pool.learn(files.record.rows())
    resume_collection()
    fix_malloc_thresholds()  # or each task's arrays would get new pages from the kernel
    loop = RunLoop(control, program, pool, recorder, provenance, files, local=local)
    try:
        ended = loop.run(timing_lock)
    except (RunError, OSError):
        with suppress(OSError):
            _release_reserve(control)
            pool.close()
            loop.finish([], ended=False)
        raise
    loop.finish(pool.close(), ended=ended)
    code_check.finish()
    recorder.abort_if_all_failed(ended=ended)
    return ("finished", loop.ending or pool.remark) if ended else ("stopped", control.why_stopped)


def _begin_warm_up(run: Run, pool: "Pool") -> None:
    """Have a few timed commands warmed up now, since a warm-up needs no quiet machine."""
    from tuiexp.runner.workers.task import Task

    timing, count = run.design.timing, len(run.points)
    if timing.timed and timing.warmup and count <= _FEW and not strategy_of(run.design).steers:
        for point in range(count):
            pool.submit(Task.of(point, 0))


def _local_jobs(run: Run, checked: CheckedDesign, options: RunOptions) -> int:
    """The number of workers: as asked, or as many as the cores and the memory allow."""
    design = checked.design
    if design.timing.timed:  # a resumed run goes on as it was timed
        jobs = options.jobs or len(run.environment().get("cores", ())) or 1
    elif options.jobs or design.timing.pin is not None:
        jobs = options.jobs or 1
    else:
        each = max(checked.memory, design.limits.memory_limit or 0) + _WORKER_BYTES
        jobs = min(usable_cores(), free_memory() // each)
    return allow_open_files(min(jobs, checked.trials), _WORKER_FILES)


def _pool(
    run: Run,
    design: Design,
    program: Program,
    options: RunOptions,
    pins: Sequence[int | None],
    *,
    checks_first: bool,
) -> "Pool":
    """Locally it has a worker for each of `pins`: the processor to keep it on, if any."""
    if options.scheduler:
        from tuiexp.runner.cluster.pool import ClusterPool

        return ClusterPool(design, run.points, program, options)
    from tuiexp.runner.workers.local_pool import LocalPool

    chosen = options.jobs or design.timing.timed
    may_go_alone = design.runs_users_code and len(pins) > 1 and not chosen
    late = checks_first and not design.timing.timed
    return LocalPool(run, design, program, pins, may_go_alone=may_go_alone, last_starts_late=late)
