"""Starting and resuming runs. It is light enough for the interface to call."""

import os
import secrets
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path

from tuiexp.design.indicator import Indicator
from tuiexp.design.keys.stopping import without_stopping
from tuiexp.design.model import Design
from tuiexp.design.strategy import strategy_of
from tuiexp.design.writing import to_document
from tuiexp.errors import InputError, input_error
from tuiexp.options import option
from tuiexp.programs.validation import indicators_of
from tuiexp.runner.background import BackgroundRunner
from tuiexp.runner.preflight import CheckedDesign, check_design, disk_problems, row_bytes
from tuiexp.runner.provenance import check_unchanged, relocated_design
from tuiexp.store.folder import LOG, TRIALS, Run, create_run, emptied_on_failure
from tuiexp.store.resume_backup import save_backup, take_backup
from tuiexp.store.reuse_record import write_reuse_record
from tuiexp.store.state import State, lock_run, recorded_state, write_state
from tuiexp.store.stated_hypotheses import write_stated
from tuiexp.store.upgrade import design_hash


@dataclass(frozen=True)
class RunOptions:
    """The choices of where and when to run. None of these changes a count."""

    jobs: int | None = None
    """Workers: by default one for a timed design, and otherwise one for each core."""
    scheduler: str | None = None
    """The address of a Dask scheduler."""
    wait: bool = True
    """Whether a timed run waits for this user's other timed runs on this machine."""
    ready: BackgroundRunner | None = None
    """A runner that was started early for this design, to be used if it goes to the background."""

    def __post_init__(self) -> None:
        if self.scheduler and not find_spec("distributed"):
            remedy = 'Install tuiexp with its extra: pip install ".[cluster]"'
            raise input_error(option("scheduler"), "a cluster needs Dask", remedy)


@dataclass(frozen=True)
class LockedRun:
    """A queued run, and the lock that makes this process its only writer."""

    run: Run
    lock: int


def queue_new_run(checked: CheckedDesign, out: Path | None = None, stem: str = "run") -> LockedRun:
    """Make the folder of a new run: `out`, or one under results/ named after `stem`."""
    program, design = checked.require_valid(), checked.design
    if design.seed is None:
        design = replace(design, seed=secrets.randbelow(2**31))
    if not program.uses_directory(design):
        design = replace(design, directory=Path())
    indicators = indicators_of(design, program)
    if not design.function:  # whose calls are looped, or timed by its own clock
        indicators = list(map(_with_resolution, indicators))
    run = create_run(design, indicators, out, stem)
    with emptied_on_failure(run.path):
        unseen = design.hypotheses
        if checked.reuse:
            write_reuse_record(run, checked.reuse)
            earlier = [
                one for one in Run(checked.reuse.source).design.hypotheses if one.stated_before
            ]
            unseen = tuple(one for one in unseen if one in earlier)
        write_stated(run.path, unseen)
        lock = lock_run(run.path)
        state = State("queued", total=checked.trials, planned=design.trials)
        if design.directory.is_absolute():
            state = replace(state, directory=os.path.relpath(design.directory, run.path.resolve()))
        write_state(run.path, state)
    return LockedRun(Run(run.path), lock)


def requeue_run(
    run: Run, trials: int | None = None, options: RunOptions | None = None
) -> LockedRun:
    """Make a run ready to go on, if asked to `trials` per point in all."""
    local = not (options and options.scheduler)
    stored = relocated_design(run)
    design = extendable_design(run, stored)
    if trials is not None and trials < design.trials:
        what = f"this run is already planned to {design.trials:,} trials per point"
        raise input_error(option("trials"), what, "Give the new total, which must be larger.")
    planned, design = design.trials, replace(design, trials=trials or design.trials)
    checked = check_design(to_document(design), run.path, None, local=local)
    check_unchanged(run, stored, checked.require_valid(), local=local)
    state = run.state()
    _require_as_written(run, state)
    if problems := disk_problems((checked.trials - state.done) * row_bytes(design), run.path):
        raise InputError(*problems)
    backup = take_backup(run.path)
    lock = lock_run(run.path)
    try:
        save_backup(run.path, backup)
        if design != run.design or run.needs_upgrade:
            replace_design(run, design)
        # Its counts must go on matching its `bytes`, until the runner writes both anew.
        queued = replace(
            recorded_state(run.path), status="queued", message="", total=checked.trials
        )
        if queued.fixed_size:
            queued = replace(queued, planned=planned)
        write_state(run.path, replace(queued, fixed_size=False, seconds_left=-1.0))
    except BaseException:
        os.close(lock)
        raise
    return LockedRun(Run(run.path), lock)


def extendable_design(run: Run, design: Design) -> Design:
    """The run's design or, for a finished race, one of just the rounds that it ran.

    With its stopping rule, a resumed race would stop again at the same round.
    """
    state = run.state()
    if strategy_of(design).extends_as_fixed_size and state.status == "finished":
        return replace(without_stopping(design), trials=-(-state.done // len(run.points)))
    return design


def replace_design(run: Run, design: Design) -> None:
    """Store a design that measures as the run's own does, but for when it stops."""
    environment = run.environment()
    run.write_design(design)
    if (hashes := environment.get("hashes")) and hashes.get("design") != design_hash(design):
        hashes["design"] = design_hash(design)
        run.write_environment(environment)


def run_in_background(queue: Sequence[LockedRun], options: RunOptions | None = None) -> None:
    """Hand the runs, in order, to a process that outlives this one and its terminal."""
    options = options or RunOptions()
    folders, sent = [str(one.run.path.resolve()) for one in queue], {**vars(options), "ready": None}
    with (queue[0].run.path / LOG).open("ab") as log:
        files = [log.fileno(), *(locked.lock for locked in queue)]
        try:
            (options.ready or BackgroundRunner()).hand_over(folders, sent, files)
        except ConnectionError:  # the one that was waiting has been killed
            BackgroundRunner().hand_over(folders, sent, files)
    for locked in queue:
        os.close(locked.lock)


def _require_as_written(run: Run, state: State) -> None:
    """Refuse a file that can't be added to here, before a finished run becomes a failed one."""
    file = run.path / TRIALS
    if (
        state.status in ("finished", "stopped")
        and file.exists()
        and file.stat().st_size != state.bytes
    ):
        from tuiexp.store.trial_reader import UNRESUMABLE, NotOriginalFile, TrialReader

        try:
            for _ in TrialReader(run).chunks():
                pass
        except NotOriginalFile:
            raise input_error(str(file), *UNRESUMABLE) from None


def _with_resolution(indicator: Indicator) -> Indicator:
    if indicator.kind != "time" or indicator.unit != "s":
        return indicator
    clock = time.process_time_ns if "cpu" in indicator.name else time.monotonic_ns
    return replace(indicator, resolution=_clock_step(clock))


def _clock_step(clock: Callable[[], int]) -> float:
    """The smallest step seen between two readings, which includes the cost of reading."""
    steps = []
    for _ in range(50):
        start = clock()
        while (now := clock()) == start:
            pass
        steps.append(now - start)
    return min(steps) / 1e9
