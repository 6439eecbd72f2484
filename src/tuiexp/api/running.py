"""Starting, resuming and stopping runs."""

import glob
import math
import os
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from numbers import Real
from pathlib import Path

from tuiexp.api.designs import ReadyDesign
from tuiexp.api.run_names import design_name
from tuiexp.design.keys.program import FOLLOWS
from tuiexp.design.keys.trials import MAX_TRIALS
from tuiexp.design.model import Design
from tuiexp.errors import RunError, input_error
from tuiexp.options import option
from tuiexp.resources import separate_cores
from tuiexp.runner import launch
from tuiexp.runner.launch import LockedRun, RunOptions
from tuiexp.store.folder import RESULTS, Run, is_run
from tuiexp.store.origin import write_origin
from tuiexp.store.own_files import remove_own_files
from tuiexp.store.state import State, send_request, write_state
from tuiexp.text import counted

MAX_JOBS = 4096
_POLL_SECONDS, _STOP_SECONDS = 0.05, 30.0

Watcher = Callable[[Run, State], None]
"""It is told a run's state several times a second, and once more when the run has ended."""


def run_options(jobs: object = None, scheduler: object = None, wait: object = True) -> RunOptions:
    """Check the options that say where and how a run goes."""
    if scheduler is not None and not isinstance(scheduler, str):
        what = f"{scheduler!r} is not an address"
        raise input_error(option("scheduler"), what, "Write it as tcp://HOST:PORT.")
    return RunOptions(_whole(jobs, "jobs", MAX_JOBS), scheduler or None, bool(wait))


def _whole(value: object, name: str, most: int) -> int | None:
    if value is None:
        return None
    number = float(value) if isinstance(value, Real) and not isinstance(value, bool) else math.nan
    if not (number.is_integer() and 1 <= number <= most):
        raise input_error(option(name), f"{value!r} is not a whole number from 1 to {most:,}")
    return int(number)


def start_runs(
    designs: Sequence[ReadyDesign], options: RunOptions, watcher: Watcher | None = None
) -> list[Run]:
    """Run the designs one after another. If any can't be started, no folder is left behind.

    With a `watcher` they run in this process, and have ended on return. Without one they are
    handed to a background process, which outlives this one.
    """
    queue: list[LockedRun] = []
    with ExitStack() as undo:
        for design in designs:
            existed = bool(design.out and design.out.exists())
            earlier, checked = _earlier_run(design), design.checked
            checked = replace(checked, design=FOLLOWS.set(checked.design, None))
            queue.append(launch.queue_new_run(checked, design.out, design.name))
            undo.callback(_discard, queue[-1], existed)
            if earlier:
                write_origin(queue[-1].run.path, earlier)
        undo.pop_all()
    return _execute(queue, options, watcher)


def _earlier_run(design: ReadyDesign) -> Path | None:
    """The run that a new one follows from: one that it repeats or reuses, or its design's last."""
    checked, named = design.checked, FOLLOWS.get(design.checked.design)
    numbered = () if design.out else RESULTS.glob(f"{glob.escape(design.name)}*")
    same = [path for path in numbered if is_run(path) and design_name(Run(path)) == design.name]
    last = max(same, key=lambda path: (len(path.name), path.name), default=None)
    found = (design.follows, checked.reuse and checked.reuse.source, last, named and Path(named))
    return next((path for path in found if isinstance(path, Path) and is_run(path)), None)


def _discard(locked: LockedRun, existed: bool) -> None:
    """Remove a run that never began. A folder that the user had made stays, empty as it was."""
    os.close(locked.lock)
    with suppress(OSError):
        remove_own_files(locked.run.path)
        if not existed:
            locked.run.path.rmdir()


def resume_run(
    run: Run, trials: object, options: RunOptions, watcher: Watcher | None = None
) -> bool:
    """Go on with a run, if asked to `trials` per point in all. `watcher` is as in `start_runs`.

    Returns False if the run was only paused, and so goes on in the process that has it.
    """
    total = _whole(trials, "trials", MAX_TRIALS)
    if run.state().status == "paused" and total is None:
        send_request(run.path, "go")
        return False
    _execute([launch.requeue_run(Run(run.path), total, options)], options, watcher)
    return True


def keep_as_fixed_design(run: Run) -> None:
    """Store a finished race as the design of just the rounds that it ran."""
    design, state = launch.extendable_design(run, run.design), run.state()
    if design != run.design:
        launch.replace_design(run, design)
        if state.fixed_size:  # its verdicts stay as they are until it is extended
            write_state(run.path, replace(state, planned=design.trials))


def _execute(queue: Sequence[LockedRun], options: RunOptions, watcher: Watcher | None) -> list[Run]:
    if watcher:
        from tuiexp.runner.queue import run_queue

        run_queue(queue, options, watcher)
    else:
        try:
            launch.run_in_background(queue, options)
        except Exception:
            for locked in queue:  # or they would stay queued for as long as this process lives
                os.close(locked.lock)
            raise
    return [locked.run.current() for locked in queue]


def crowding_warning(designs: Sequence[Design], options: RunOptions) -> str:
    """A warning if these options would spoil the designs' times; otherwise empty."""
    if (options.jobs or 1) == 1 or options.scheduler or not any(d.timing.timed for d in designs):
        return ""
    count = len(separate_cores(options.jobs or 1))
    return (
        f"{counted(count, 'trial')} will run at once, each on a core of its own. Trials that run "
        f"side by side share caches and memory, and may slow each other."
    )


def wait_for_end(run: Run, seconds: float = math.inf) -> State:
    """The run's state once it has ended, or after so many seconds."""
    deadline = time.monotonic() + seconds
    while (state := run.state()).live and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
    return state


def stop_run(run: Run) -> State:
    """Stop a run, if it is live, and wait until it has stopped. Its trials are kept."""
    if run.state().live:
        send_request(run.path, "stop")
    if (state := wait_for_end(run, _STOP_SECONDS)).live:
        raise RunError(f"The runner (process {state.pid} on {state.host}) has not stopped yet.")
    return state
