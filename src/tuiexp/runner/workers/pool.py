"""A pool of workers that take tasks from one queue, each in a thread of its own."""

import queue
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import replace
from typing import Protocol

from tuiexp.harness.call_plan import CallPlan
from tuiexp.runner.workers.long_trials import POOLS_TRIALS, LongTrials
from tuiexp.runner.workers.task import NO_TASK, Task, TaskResult
from tuiexp.store.file_record import Dependency


class Worker(Protocol):
    """A place to run one task at a time: a local worker, or a thread of a cluster's worker."""

    def run(self, task: Task, stopping: Callable[[], bool]) -> TaskResult: ...

    def close(self) -> None: ...


class WorkerLost(Exception):
    """A worker's machine or process has gone. Another worker is to run the task."""


class Pool:
    """Workers, a queue of tasks for them, and a queue of their results."""

    whole_rounds = False
    """Whether a round must not be split between tasks."""

    def __init__(self) -> None:
        self.hosts: dict[str, object] = {}
        """On a cluster, the environment of each machine."""
        self.dependencies: list[Dependency] = []
        """What the trials depend on. An entry comes before any result that has it, and the reader
        removes it."""
        self.plan: CallPlan | None = None
        """How functions are timed. It travels with each task."""
        self.listeners: list[Callable[[TaskResult], TaskResult | None]] = []
        """Each is shown every result, for the facts that it carries, and may give a fuller one."""
        self.long_trials = LongTrials()
        self.pending = 0
        """Tasks submitted whose results have not been collected."""
        self._tasks: queue.SimpleQueue[Task | None] = queue.SimpleQueue()
        self._results: queue.SimpleQueue[TaskResult | Exception] = queue.SimpleQueue()
        self._threads: list[threading.Thread] = []
        self._closing = threading.Event()

    @property
    def workers(self) -> int:
        return sum(thread.is_alive() for thread in self._threads)

    @property
    def note(self) -> str:
        """Why the run is not advancing, if it isn't."""
        return ""

    @property
    def remark(self) -> str:
        """Why trials run one at a time, if that was not asked for."""
        return ""

    def learn(self, earlier: list[Dependency]) -> None:
        """Take in the dependencies of the trials that the run has already."""

    def add(self, make: Callable[[], Worker], delay: float = 0) -> None:
        """Start a worker after `delay` seconds, unless the pool has closed by then."""
        thread = threading.Thread(target=self._serve, args=(make, delay), daemon=True)
        self._threads.append(thread)
        thread.start()

    def submit(self, task: Task) -> None:
        self.pending += 1
        self._tasks.put(replace(task, plan=self.plan))

    def recall(self) -> list[Task]:
        """Take back the tasks that no worker has begun."""
        tasks = []
        with suppress(queue.Empty):
            while task := self._tasks.get_nowait():
                tasks.append(task)
        self.pending -= len(tasks)
        return tasks

    def collect(self, seconds: float) -> TaskResult | None:
        """The next result, if one comes in time. What a worker raised is raised here."""
        try:
            result = self._results.get(timeout=seconds)
        except queue.Empty:
            return None
        if isinstance(result, Exception):
            raise result
        self.pending -= 1
        for listener in self.listeners:
            result = listener(result) or result
        return result

    def close(self) -> list[TaskResult]:
        """End every worker, cutting short the trials under way, and give what had finished."""
        self._closing.set()
        self.recall()
        for _ in self._threads:
            self._tasks.put(None)
        deadline = time.monotonic() + 5
        for thread in self._threads:
            thread.join(max(deadline - time.monotonic(), 0))
        left = [self._results.get() for _ in range(self._results.qsize())]
        return [result for result in left if isinstance(result, TaskResult)]

    def _serve(self, make: Callable[[], Worker], delay: float) -> None:
        if delay and self._closing.wait(delay):
            return
        task = None
        POOLS_TRIALS.set(self.long_trials)
        try:
            with closing(make()) as worker:
                if delay:  # it loads first, or the others might have to wait for its task
                    worker.run(NO_TASK, self._closing.is_set)
                while not self._closing.is_set() and (task := self._tasks.get()):
                    self._results.put(worker.run(task, self._closing.is_set))
        except WorkerLost:
            if task and not self._closing.is_set():
                self._tasks.put(task)
        except Exception as error:
            self._results.put(error)
