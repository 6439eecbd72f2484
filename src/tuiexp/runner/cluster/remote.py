"""What runs inside a Dask worker. Trials go to a supervised process there, as they do locally."""

import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from distributed import get_worker
from numpy.typing import NDArray

from tuiexp.comparison.rows import HOST, Rows, joined
from tuiexp.design.model import Design, Point
from tuiexp.programs.lookup import program_of
from tuiexp.runner import machine_info
from tuiexp.runner.cluster.bundle import Bundle, require_same, unpack
from tuiexp.runner.cluster.shared_files import FileIdentity, identities
from tuiexp.runner.cluster.variables import trial_environment
from tuiexp.runner.dependencies.observed_worker import ObservedWorker
from tuiexp.runner.dependencies.observer import Observer
from tuiexp.runner.timing_lock import TimingLock
from tuiexp.runner.workers.pool import Worker, WorkerLost
from tuiexp.runner.workers.revisions import start_supervisor
from tuiexp.runner.workers.task import REPLACED, Task, TaskResult
from tuiexp.store.file_record import Dependency
from tuiexp.store.state import this_host

Reply = tuple[TaskResult, list[Dependency], list[FileIdentity]]
_runs: dict[str, "_RemoteRun"] = {}


@dataclass(frozen=True)
class TrialSettings:
    """How the runner wants its trials run."""

    wait: bool
    """Whether timed trials wait for other timed runs on their host."""
    variables: dict[str, str]


class _RemoteRun:
    """One run's presence on this worker. It lasts while the scheduler keeps the task that made it.

    The scheduler drops that task when the runner leaves, however it leaves.
    """

    def __init__(self, name: str, bundle: Bundle, settings: TrialSettings) -> None:
        self._worker = get_worker()
        self._key = self._worker.get_current_task()
        self._name, self._points, self._settings = name, list(bundle.points), settings
        self._stack, self._busy = ExitStack(), 0
        self._lock = threading.Lock()
        self._supervisors: dict[int, Worker] = {}
        try:
            scratch = self._stack.enter_context(tempfile.TemporaryDirectory(prefix="tuiexp-"))
            self._design = unpack(bundle, Path(scratch))
            self._program = program_of(self._design)
            self._stack.enter_context(self._program.set_up(self._design, self.dropped))
            require_same(bundle, self._design, this_host())
            self.observer = Observer(self._design, self._points, self._program)
            self._stack.callback(self.observer.close)
        except BaseException:
            self._stack.close()
            raise
        threading.Thread(target=self._leave_when_dropped, daemon=True).start()

    def dropped(self) -> bool:
        task = self._worker.state.tasks.get(self._key)
        return task is None or task.state not in ("executing", "memory")

    def add_points(self, first: int, points: Sequence[Point]) -> None:
        """Take the run's points from this number on, some of which it may have already."""
        with self._lock:
            self._points += points[len(self._points) - first :]

    def run(self, slot: int, task: Task) -> TaskResult:
        with self._lock:
            if self.dropped():
                raise WorkerLost
            self._busy += 1
            if slot not in self._supervisors:
                supervisor = ObservedWorker(self._design, self.observer, self._start)
                self._supervisors[slot] = self._stack.enter_context(closing(supervisor))
        try:
            if self._design.timing.timed:
                return self._whole(self._supervisors[slot], task)
            return self._supervisors[slot].run(task, self.dropped)
        finally:
            with self._lock:
                self._busy -= 1

    def _start(self, design: Design, tracer: Sequence[str]) -> Worker:
        environment = trial_environment(self._settings.variables)
        return start_supervisor(design, self._points, self._program, environment, tracer=tracer)

    def _whole(self, supervisor: Worker, task: Task) -> TaskResult:
        """Run every round of the task, so that none is split between hosts."""
        parts: list[Rows] = []
        seconds, facts = 0.0, list[tuple[str, Any]]()
        messages: dict[int, str] = {}
        outputs: dict[int, tuple[bytes, bytes]] = {}
        traces: dict[int, NDArray[np.float64]] = {}
        with closing(TimingLock("of a cluster's client")) as timing_lock:
            while task:
                if self.dropped():
                    raise WorkerLost
                if self._settings.wait and not timing_lock.take():
                    time.sleep(0.1)
                    continue
                result = supervisor.run(task, self.dropped)
                facts += result.facts
                before = sum(map(len, parts))
                messages |= {before + row: text for row, text in result.messages.items()}
                outputs |= {before + row: kept for row, kept in result.outputs.items()}
                traces |= {before + row: points for row, points in result.traces.items()}
                parts.append(result.rows)
                task, seconds = result.rest, seconds + result.seconds
        rows = joined(parts)
        hosts = np.full(len(rows), this_host(), object)
        rows = replace(rows, columns={**rows.columns, HOST: hosts})
        return TaskResult(
            rows, messages, task, seconds, outputs=outputs, traces=traces, facts=facts
        )

    def _leave_when_dropped(self) -> None:
        while True:
            time.sleep(0.3)
            with self._lock:
                if self.dropped() and not self._busy:
                    if _runs.get(self._name) is self:
                        del _runs[self._name]
                    self._stack.close()
                    return


def describe() -> dict[str, Any]:
    return {"machine": machine_info.machine(), "versions": machine_info.versions()}


def join(name: str, bundle: Bundle, settings: TrialSettings) -> None:
    _runs[name] = _RemoteRun(name, bundle, settings)


def learn(name: str, earlier: Sequence[Dependency]) -> None:
    _run_named(name).observer.learn(earlier)


def run(name: str, slot: int, task: Task, first: int, added: Sequence[Point], known: int) -> Reply:
    """A task's result, this worker's dependencies after the `known` first, and replaced files."""
    (own := _run_named(name)).add_points(first, added)
    result = own.run(slot, task)
    replaced = (path for kind, paths in result.facts if kind == REPLACED for path in paths)
    return result, own.observer.news[known:], identities(replaced, own.observer.design.directory)


def _run_named(name: str) -> _RemoteRun:
    if name not in _runs:
        raise WorkerLost
    return _runs[name]
