"""A pool whose workers are the threads of a Dask cluster's workers. It listens on no port."""

import asyncio
import logging
import os
import sys
import threading
import time
import uuid
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, wait
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from distributed import Client, KilledWorker

from tuiexp.design.model import Design, Point
from tuiexp.errors import InputError, RunError
from tuiexp.options import option
from tuiexp.programs.function.interpreters import with_python
from tuiexp.programs.interface import Program
from tuiexp.runner import machine_info
from tuiexp.runner.cluster import remote
from tuiexp.runner.cluster.bundle import as_here, pack
from tuiexp.runner.cluster.shared_files import SharedFiles
from tuiexp.runner.cluster.variables import runner_variables
from tuiexp.runner.launch import RunOptions
from tuiexp.runner.workers.pool import Pool, WorkerLost
from tuiexp.runner.workers.task import Task, TaskResult
from tuiexp.store.file_record import Dependency

PATIENCE = 15.0
"""Seconds that the scheduler may take to answer."""
_POLL_SECONDS = 0.5


@dataclass
class _Admission:
    """A Dask worker's part in the run. One that dies and returns is admitted anew."""

    name: str
    future: Any
    """The task that keeps the run loaded on that worker."""
    points: int
    """How many of the run's points that worker is known to have."""
    dependencies: int = 0
    """How many of the dependencies that it has seen have arrived here."""


class ClusterPool(Pool):
    """A pool that follows a scheduler's workers as they come and go."""

    def __init__(
        self, design: Design, points: Sequence[Point], program: Program, options: RunOptions
    ) -> None:
        super().__init__()
        self._design, self._options = design, options
        self._address = options.scheduler or ""
        self.whole_rounds = bool(design.timing.timed)
        self._points = points
        """The run's own list, to which more may be appended between tasks."""
        if design.program.python == sys.executable:  # each host has a tuiexp of its own
            design = with_python(design, None)
        self._bundle = pack(design, tuple(points), program)
        self._settings = remote.TrialSettings(options.wait, runner_variables())
        self._client: Any = None
        self._heard = time.monotonic()
        self._alive: dict[str, int] = {}
        """The scheduler's workers, with their numbers of threads."""
        self._admitted: dict[str, _Admission] = {}
        self._host_of: dict[str, str] = {}
        self._earlier: list[Dependency] | None = None
        self._shared_files = SharedFiles()
        self._merging = threading.Lock()
        for duty in (self._poll_workers, self._admit_workers):
            threading.Thread(target=self._reporting, args=(duty,), daemon=True).start()

    @property
    def note(self) -> str:
        return "" if self.workers else f"waiting for workers to join {self._address}"

    def learn(self, earlier: list[Dependency]) -> None:
        self._earlier = earlier

    def collect(self, seconds: float) -> TaskResult | None:
        # A frozen scheduler refuses nothing, so any call to it may wait for ever.
        if time.monotonic() > self._heard + PATIENCE:
            raise _unreachable(self._address)
        return super().collect(seconds)

    def close(self) -> list[TaskResult]:
        results = super().close()
        if client := self._client:
            self._client = None
            with suppress(Exception):  # a scheduler that has gone can't be told
                client.close(timeout=2)
        return results

    def _reporting(self, duty: Callable[[], None]) -> None:
        try:
            while not self._closing.is_set():
                duty()
                self._closing.wait(_POLL_SECONDS if self._alive and self._admitted else 0.05)
        except Exception as error:
            self._results.put(error)

    def _poll_workers(self) -> None:
        self._client = self._client or _connected(self._address)
        try:
            self._alive = self._client.sync(self._client.scheduler.ncores)
        except Exception:
            raise _unreachable(self._address) from None
        self._heard = time.monotonic()

    def _admit_workers(self) -> None:
        """Admit new workers one at a time, since a set-up may build in a folder that they share."""
        for worker, threads in self._alive.items():
            if worker not in self._admitted and self._earlier is not None:
                with suppress(WorkerLost):
                    self._admit(worker, threads)

    def _admit(self, worker: str, threads: int) -> None:
        room = self._options.jobs - self.workers if self._options.jobs else threads
        timing = {self._host_of[other] for other in list(self._admitted) if other in self._alive}
        if room <= 0 or (self._design.timing.timed and self._host_of.get(worker) in timing):
            return
        facts = self._outcome(self._submit(worker, remote.describe), worker)
        self._host_of[worker] = host = facts["machine"]["host"]
        _require_same_versions(facts["versions"], host)
        if self._design.timing.timed and host in timing:
            return
        name = uuid.uuid4().hex
        joining = self._submit(worker, remote.join, name, self._bundle, self._settings)
        self._outcome(joining, worker)
        outputs = [one for one in self._earlier or () if one.kind == "output"]
        self._outcome(self._submit(worker, remote.learn, name, outputs), worker)
        self._admitted[worker] = admission = _Admission(name, joining, len(self._bundle.points))
        self.hosts[host] = facts
        for slot in range(1 if self._design.timing.timed else min(threads, room)):
            self.add(partial(_RemoteWorker, partial(self._run, worker, admission, slot)))

    def _run(self, worker: str, admission: _Admission, slot: int, task: Task) -> TaskResult:
        if self._admitted.get(worker) is not admission:
            raise WorkerLost  # another of its threads has noticed already
        known, seen = admission.points, admission.dependencies
        added = self._points[known:]
        future = self._submit(worker, remote.run, admission.name, slot, task, known, added, seen)
        try:
            outcome: remote.Reply = self._outcome(future, worker)
        except WorkerLost:
            if self._admitted.get(worker) is admission:
                self._admitted.pop(worker, None)
            with suppress(Exception):
                # Otherwise the scheduler would run them again, should the worker return.
                self._client.cancel([future, admission.future])
            raise
        admission.points = known + len(added)
        result, news, replaced = outcome
        if not self._options.jobs:
            self._shared_files.note(replaced, (worker, slot))
        with self._merging:
            unseen = news[admission.dependencies - seen :]
            host = self._host_of[worker]
            self.dependencies += [as_here(one, self._design, host) for one in unseen]
            admission.dependencies += len(unseen)
        return result

    def _submit(self, worker: str, function: Callable[..., Any], *arguments: object) -> Any:
        try:
            # One opaque call, so that Dask neither walks nor hashes the arguments.
            return self._client.submit(partial(function, *arguments), workers=[worker], pure=False)
        except Exception:
            raise _unreachable(self._address) from None

    def _outcome(self, future: Any, worker: str) -> Any:
        """A task's result, or WorkerLost. Dask itself would wait for ever for a lost worker."""

        async def fetched() -> Any:
            return await future.client.gather(future, asynchronous=True)

        fetching = asyncio.run_coroutine_threadsafe(fetched(), future.client.loop.asyncio_loop)
        while not wait([fetching], 0.2).done:
            if worker not in self._alive or self._closing.is_set():
                fetching.cancel()
                raise WorkerLost
        try:
            return fetching.result()
        except (RunError, InputError, WorkerLost):
            raise
        except (KilledWorker, CancelledError, TimeoutError, ConnectionError):
            raise WorkerLost from None
        except Exception as error:
            if future.client.status != "running":
                raise WorkerLost from None
            raise RunError(
                f"{worker} could not run tuiexp ({error!r}). The scheduler and every worker "
                "need the same tuiexp installed."
            ) from None


class _RemoteWorker:
    """One thread of a Dask worker."""

    def __init__(self, run: Callable[[Task], TaskResult]) -> None:
        self._run = run

    def run(self, task: Task, stopping: Callable[[], bool]) -> TaskResult:
        return self._run(task)

    def close(self) -> None:
        """The worker clears up by itself when the client leaves."""


def _connected(address: str) -> Any:
    # These log each wait that is given up, and each has a level of its own.
    for logger in ("distributed", "distributed.client", "tornado.application", "asyncio"):
        logging.getLogger(logger).setLevel(logging.CRITICAL)
    warnings.filterwarnings("ignore", module="distributed")  # versions that matter are refused
    place = {"scheduler_file": address} if os.path.isfile(address) else {"address": address}
    try:
        return Client(**place, timeout=PATIENCE / 2, set_as_default=False, direct_to_workers=False)
    except ValueError as error:
        raise RunError(
            f"'{address}' is no scheduler's address ({error}). Write tcp://HOST:PORT."
        ) from None
    except Exception:
        raise _unreachable(address) from None


def _unreachable(address: str) -> RunError:
    return RunError(
        f"the scheduler at {address} does not answer. The trials so far are kept: start it again, "
        f"and resume the run with {option('scheduler')}."
    )


def _require_same_versions(theirs: dict[str, str], host: str) -> None:
    for name, there, here in machine_info.different_versions(theirs):
        raise RunError(
            f"{host} has {name} {there}, and this machine has {here}. Results could differ: "
            "install the same versions everywhere, then resume."
        )
