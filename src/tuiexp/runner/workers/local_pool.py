"""A pool of observed workers on this machine."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from tuiexp.design.model import Design
from tuiexp.design.points import describe_point
from tuiexp.programs.interface import Program
from tuiexp.runner.dependencies.observed_worker import ObservedWorker
from tuiexp.runner.dependencies.observer import Observer
from tuiexp.runner.workers.pool import Pool, Worker
from tuiexp.runner.workers.revisions import start_supervisor
from tuiexp.runner.workers.task import TaskResult
from tuiexp.store.file_record import Dependency
from tuiexp.store.folder import Run

_LATE_SECONDS = 2.0


class LocalPool(Pool):
    """It has a worker for each of `pins`: the processor to keep it on, if any."""

    def __init__(
        self,
        run: Run,
        design: Design,
        program: Program,
        pins: Sequence[int | None],
        *,
        may_go_alone: bool,
        last_starts_late: bool = False,
    ) -> None:
        """If it `may_go_alone`, trials that disturb each other are run one at a time.

        `last_starts_late` leaves a core to other work at first. A short run then never needs it.
        """
        super().__init__()
        self._run = run
        starting = threading.Lock()
        self._observer = Observer(design, run.points, program, run.path, shared=may_go_alone)
        self.dependencies = self._observer.news

        def start(own: Design, tracer: Sequence[str]) -> Worker:
            with starting:  # one at a time, since starting takes more open files for a moment
                return start_supervisor(own, run.points, program, tracer=tracer)

        for number, pin in enumerate(pins, 1):
            pinned = replace(design, timing=replace(design.timing, pin=pin))
            delay = _LATE_SECONDS if last_starts_late and number == len(pins) else 0
            self.add(partial(ObservedWorker, pinned, self._observer, start), delay)

    @property
    def note(self) -> str:
        design = self._run.design
        if design.limits.timeout or not (overdue := self.long_trials.overdue()):
            return ""
        point, number = overdue
        trial = f"trial {number}" if number else "the warm-up"
        trial += f" at {describe_point(design, self._run.points[point])}" * bool(design.factors)
        long = "far longer than the others" if self.long_trials.any_finished else "for a long time"
        return f"{trial} has run {long}. If it will never end, stop the run and set a timeout"

    @property
    def remark(self) -> str:
        reason = self._observer.side_by_side.reason
        return reason and f"the trials run one at a time, because {reason}"

    def learn(self, earlier: list[Dependency]) -> None:
        self._observer.learn(earlier)

    def close(self) -> list[TaskResult]:
        results = super().close()
        self._observer.close()
        return results
