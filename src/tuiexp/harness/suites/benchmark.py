"""One benchmark of a suite, once it is set up, and the session that times it."""

import random
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from tuiexp.harness.batch import STARTED, Batch, Outcome
from tuiexp.harness.job import Job
from tuiexp.harness.per_trial import PerTrialSession
from tuiexp.harness.results import Outputs
from tuiexp.harness.session import MAX_CALIBRATED_LOOPS, Call
from tuiexp.harness.stopwatch import time_loop
from tuiexp.harness.suites.disturbance import DisturbanceWatch

SetUp = Callable[[], AbstractContextManager["partial[Any]"]]


class Skipped(Exception):
    """The suite says that a benchmark is not to be run. The message is its reason."""


@dataclass(frozen=True)
class Benchmark:
    """What a suite asks to have timed."""

    call: "partial[Any] | None" = None
    """The call, if it can be repeated as it is."""
    set_up: SetUp | None = None
    """Otherwise, a context that makes one call ready, and tears it down."""
    once: bool = False
    """Whether a process may make only one call, so that there is no warm-up."""


class Suite(ABC):
    """A suite that has been imported. Its benchmarks are known by their full names."""

    names: list[str]
    errors: list[str]
    """Why some of its files could not be imported."""
    left_out: dict[str, str]
    """The benchmarks that can't be timed, each with the reason."""

    @abstractmethod
    def run(self, name: str, use: Callable[[Benchmark], None]) -> None:
        """Set a benchmark up, `use` it, and tear it down. Raises Skipped, or what went wrong."""

    def check(self, name: str) -> None:  # noqa: B027 - most suites check nothing
        """Run a benchmark to its end, so that it can check its result. Raises what went wrong."""


class BenchmarkSession(PerTrialSession):
    """Times one benchmark. As in its own tool, a result that is lazy is left as it is."""

    may_time_first_calls = False

    def __init__(
        self, job: Job, benchmark: Benchmark, wanted: Outputs, watch: DisturbanceWatch
    ) -> None:
        super().__init__(job, print, wanted)
        self._benchmark, self._watch, self._tear_down = benchmark, watch, ExitStack()

    def run(self, batch: Batch, outcome: Outcome) -> None:
        self._progress = outcome.progress
        super().run(batch, outcome)

    def call(self, batch: Batch, row: int) -> "partial[Any]":
        random.seed(batch.key[row])
        call = self._benchmark.call
        if set_up := self._benchmark.set_up:
            with self._without_time_limit():
                call = self._tear_down.enter_context(set_up())
        assert call
        function, arguments, keywords = call.func, call.args, call.keywords

        def without_result() -> None:
            function(*arguments, **keywords)

        without_result.__name__ = getattr(function, "__name__", "the call")
        self._start = self._watch.start()
        return partial(without_result)

    def most_loops(self) -> int:
        return MAX_CALIBRATED_LOOPS if self._benchmark.call else 1

    def time_loop(self, trial: Batch, loops: int) -> Call | None:
        assert self._reading and self._benchmark.call
        self._progress[STARTED] = time.monotonic_ns()
        start = self._watch.start()
        try:
            wall, cpu = time_loop([self._benchmark.call], loops, self._reading)
            self._watch.end(start, wall * loops, cpu * loops)
            return Call(wall, cpu, loops=loops)
        except (Exception, SystemExit) as error:
            self._end_if_forked(error)
            return None
        finally:
            self._progress[STARTED] = 0

    def _timed_call(self, batch: Batch, row: int) -> Any:
        try:
            outputs, read = super()._timed_call(batch, row)
            if not batch.meter:
                self._watch.end(self._start, read.wall_seconds, read.cpu_seconds)
            return outputs, read
        finally:
            with self._without_time_limit():
                self._tear_down.close()

    @contextmanager
    def _without_time_limit(self) -> Iterator[None]:
        self._progress[STARTED] = 0
        yield
        self._progress[STARTED] = time.monotonic_ns()
