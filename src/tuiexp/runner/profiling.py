"""Running extra trials of a run's functions under a profiler. Nothing is saved."""

import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace

from tuiexp.design.indicator import WALL_TIME
from tuiexp.design.model import Design, Limits
from tuiexp.design.points import describe_point
from tuiexp.design.status import OK
from tuiexp.design.writing import to_document
from tuiexp.errors import RunError
from tuiexp.harness.call_plan import FIRST, PROFILE, REPEATED, CallPlan
from tuiexp.harness.profiler import FunctionCost
from tuiexp.programs.function.interpreters import with_python
from tuiexp.runner.preflight import check_design
from tuiexp.runner.provenance import relocated_design
from tuiexp.runner.python_record import recorded_python
from tuiexp.runner.workers.pool import Worker
from tuiexp.runner.workers.revisions import start_supervisor
from tuiexp.runner.workers.task import Task, TaskResult
from tuiexp.store.call_record import read_call_record
from tuiexp.store.folder import Run

_SECONDS, _MOST_ROUNDS = 3.0, 25
_SLOWDOWN = 20
"""A profiled trial may take this many times the design's limits on time."""


@dataclass
class PointProfile:
    """The trials of one point: each ran once as it is, and once under the profiler."""

    seconds: list[float] = field(default_factory=list)
    costs: list[list[FunctionCost]] = field(default_factory=list)


def profile_points(run: Run, points: Sequence[int]) -> list[PointProfile]:
    """Profile these points, with the program as it is now. Raises RunError if a trial fails."""
    document = {**to_document(relocated_design(run)), "timed": True, "warmup": 1}
    checked = check_design(document, run.path, None)
    program = checked.require_valid()
    design = _with_longer_limits(with_python(checked.design, recorded_python(run.environment())))
    plain = CallPlan(FIRST if read_call_record(run).first else REPEATED)
    found = [PointProfile() for _ in points]
    with (
        program.set_up(design, lambda: False),
        closing(start_supervisor(design, run.points, program, {})) as worker,
    ):
        end = 0.0
        for trial in range(1, _MOST_ROUNDS + 1):
            for point, own in zip(points, found, strict=True):
                result = _run_trial(run, worker, point, trial, plain)
                own.seconds.append(result.rows.columns[WALL_TIME.name].item())
                result = _run_trial(run, worker, point, trial, replace(plain, profile=True))
                own.costs += [value for kind, value in result.facts if kind == PROFILE]
            end = end or time.monotonic() + _SECONDS  # the first round has loaded the code
            if time.monotonic() + 2 * sum(own.seconds[-1] for own in found) > end:
                break
    return found


def _with_longer_limits(design: Design) -> Design:
    limits = design.limits
    timeout, cpu = (limit and _SLOWDOWN * limit for limit in (limits.timeout, limits.cpu_limit))
    return replace(design, limits=Limits(timeout, cpu, limits.memory_limit))


def _run_trial(run: Run, worker: Worker, point: int, trial: int, plan: CallPlan) -> TaskResult:
    task = Task.of(point, trial, plan)
    while (result := worker.run(task, lambda: False)).rest:
        pass  # its worker was killed from outside
    if result.rows.status[0] != OK:
        place = describe_point(run.design, run.points[point])
        raise RunError(f"Trial {trial} of {place} did not finish: {result.messages.get(0, '')}")
    return result
