"""A suite as the source of a job.

The worker imports the suite. For each benchmark it forks a process that runs the set-up, and then
stays inside it, so that no benchmark sees another's fixtures. Trials are forked from there.
"""

import gc
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from tempfile import TemporaryDirectory
from typing import NamedTuple

from tuiexp.harness.batch import DONE, Batch, Outcome
from tuiexp.harness.channel import Channel, channel_pair
from tuiexp.harness.isolation.choice import isolated
from tuiexp.harness.job import UNUSABLE, Job, Source, UnfitPython
from tuiexp.harness.processes import Died
from tuiexp.harness.results import Outputs
from tuiexp.harness.session import Session
from tuiexp.harness.status import OK
from tuiexp.harness.suites.attempts import attempt, attempt_in_fork, seed_generators
from tuiexp.harness.suites.benchmark import Benchmark, BenchmarkSession, Skipped, Suite
from tuiexp.harness.suites.disturbance import DisturbanceWatch
from tuiexp.harness.suites.names import full_name, other_cases, selected, short_names
from tuiexp.harness.suites.partial_import import import_partially

LISTING = "listing"
"""The kind of the fact that holds a `Listing`. A trial that names no benchmark reports it."""
_MOST_KEPT, _RESERVE = 400, 0.25
"""Benchmarks stay set up unless there are this many, or under this share of the memory is free."""
_ROUNDS_IN_A_WORKER = 25
"""Forks share their worker's addresses, and an unlucky layout can cost a benchmark over 5%. Only
new workers average that out. One is kept longer if it would otherwise spend most time starting.
"""


class Listing(NamedTuple):
    """What a suite holds, by short names."""

    every: list[str]
    chosen: list[str]
    """Those that the pattern selects, and that are not skipped."""
    left_out: dict[str, str]
    errors: list[str]


@dataclass(frozen=True)
class SuiteSource(Source):
    """The files and folders of one suite."""

    paths: Sequence[str]
    is_asv: bool
    factor: str
    pattern: str
    outputs: Outputs
    copy: str = ""
    """If the project's files are a revision's copy, which nobody edits: the folder of that."""
    newer_paths: Sequence[str] = ()
    """The files and folders that the copy was given from a newer revision."""

    def open(self, job: Job) -> Session:
        raise NotImplementedError("a suite's session exists only inside `run`")

    def run(self, job: Job, serve: Callable[[Session], None]) -> None:
        def use(suite: Suite) -> None:
            if suite.errors and not suite.names:
                raise UnfitPython(suite.errors[0])
            if "numba" not in sys.modules:  # whose functions are found among the unfrozen objects
                gc.collect()
                gc.freeze()  # or each benchmark's process would copy all pages, to collect them
            serve(SuiteSession(job, self, suite, skipped))

        try:
            if not self.is_asv:
                from tuiexp.harness.suites.pytest_suite import run_pytest
        except ImportError as error:
            raise UnfitPython(f"pytest can't be imported: {error}") from None
        if not self.copy:  # the cache of bytecode misses an edit made within the same second
            sys.dont_write_bytecode = True
        skipped: list[str] = []
        if self.newer_paths:
            import_partially(self.newer_paths, skipped)
        sys.path.append(os.getcwd())
        seed_generators()
        # By its name, the runner knows that no file in this folder is an input.
        with TemporaryDirectory(prefix="tuiexp-scratch-", ignore_cleanup_errors=True) as scratch:
            os.environ["TMPDIR"] = tempfile.tempdir = scratch
            if self.is_asv:
                from tuiexp.harness.suites.asv_suite import AsvSuite

                use(AsvSuite(self.paths, scratch))
            else:
                run_pytest(self.paths, use)


class SuiteSession(Session):
    """Hands each trial to the process in which its benchmark is set up."""

    forks_trials = True

    def __init__(self, job: Job, source: SuiteSource, suite: Suite, skipped: list[str]) -> None:
        """`skipped` holds the errors that its files were imported in spite of."""
        self._job, self._source, self._suite, self._skipped = job, source, suite, skipped
        folder = source.copy and f"{source.copy}/"
        self._names = {name.replace(folder, ""): name for name in suite.names}
        """The suite's own name of each benchmark. In a parameter, a path differs by revision."""
        self._kept: dict[str, tuple[int, Channel]] = {}
        """For each benchmark that is set up, its process and the channel to that."""
        self._failed: dict[str, str] = {}
        self._checked: set[str] = set()
        self._watch = DisturbanceWatch()
        self._first_round = 0
        self._starting_seconds, self._all_seconds = time.process_time(), time.process_time()

    def run(self, batch: Batch, outcome: Outcome) -> None:
        """Run only the first trial. Every process has inherited the memory for that row."""
        self._outcome, start, kept = outcome.first(1), time.monotonic(), len(self._kept)
        if (name := batch.settings(0).get(self._source.factor)) is None:
            outcome.report(LISTING, self._listing())
        elif error := self._failed.get(name) or self._run_trial(name, batch[:1]):
            outcome.fail(0, "\n".join([error, *self._skipped]))
        outcome.progress[DONE] = 1
        seconds = time.monotonic() - start
        self._all_seconds += seconds
        if len(self._kept) > kept or not batch.trial[0]:
            self._starting_seconds += seconds
        self._first_round = self._first_round or batch.trial[0]
        self.needs_new_worker = (
            self._job.timed
            and not self._job.keep_state
            and batch.trial[0] >= self._first_round + _ROUNDS_IN_A_WORKER
            and self._all_seconds >= 2 * self._starting_seconds
        )

    def close(self) -> None:
        while self._kept:
            self._tear_down(next(iter(self._kept)))

    def _listing(self) -> Listing:
        suite = self._suite
        short = short_names([*self._names, *suite.left_out])
        chosen, left_out = [], {}
        for name in selected(self._source.pattern, list(short)):
            set_up = partial(suite.run, self._names.get(name, name), lambda _: None)
            ended = suite.left_out.get(name) or attempt_in_fork(set_up)
            if name in suite.left_out or isinstance(ended, Skipped):
                left_out[short[name]] = str(ended)
            else:
                chosen.append(short[name])
        return Listing(list(short.values()), chosen, left_out, suite.errors)

    def _run_trial(self, name: str, batch: Batch) -> str:
        """Gives why the trial could not be run, or nothing."""
        if name not in self._kept and (error := self._set_up(name, batch)):
            return self._failed.setdefault(name, error)
        channel = self._kept[name][1]
        try:
            channel.send(replace(batch, points=()))
            is_spent = channel.receive()
        except (EOFError, ConnectionError):
            return self._tear_down(name).message("the benchmark's process")
        if is_spent:
            self._tear_down(name)
        is_recorded = self._job.warmup and batch.trial[0] and not batch.plan.profile
        if self._watch.wants_repeat() and is_recorded and self._outcome.status[0] == OK:
            self._outcome.clear()
            return self._run_trial(name, batch)
        return ""

    def _why_missing(self, short: str, wanted: Iterable[str]) -> str:
        """A check passes without a benchmark only if that is new, and not if it is unusable."""
        if errors := self._suite.errors:
            return "\n".join([f"{UNUSABLE} can't load all of the suite", *errors])
        cases = selected(self._source.pattern, other_cases(short, list(self._names)))
        if cases and not any(full_name(one, cases) for one in wanted):
            return (
                f"{UNUSABLE} names the cases of '{short}' otherwise, as in '{cases[0]}'. Give the "
                "parameters names that are the same in every revision."
            )
        return f"the suite has no single benchmark '{short}'"

    def _set_up(self, short: str, batch: Batch) -> str:
        suite, check = self._suite, not batch.trial[0]
        if not (name := self._names.get(full_name(short, list(self._names)) or "")):
            wanted = (str(point[self._source.factor]) for point in batch.points)
            return self._why_missing(short, wanted)
        if (
            check
            and name not in self._checked
            and (error := attempt_in_fork(partial(suite.check, name)))
        ):
            return str(error)
        self._checked.add(name)
        if self._kept and (len(self._kept) >= _MOST_KEPT or _free_memory_share() < _RESERVE):
            self._tear_down(next(reversed(self._kept)))
        ours, theirs = channel_pair()
        if not (pid := os.fork()):
            try:
                ours.close()
                if error := attempt(partial(suite.run, name, partial(self._serve, theirs))):
                    theirs.send(str(error))
            finally:
                os._exit(0)
        theirs.close()
        self._kept[short] = pid, ours
        try:
            if message := ours.receive():
                self._tear_down(short)
            return str(message)
        except EOFError:
            return self._tear_down(short).message("the benchmark's set-up")

    def _serve(self, channel: Channel, benchmark: Benchmark) -> None:
        """In the benchmark's process: run trials until there are no more."""
        job = replace(self._job, warmup=False, loops=1) if benchmark.once else self._job
        session = BenchmarkSession(job, benchmark, self._source.outputs, self._watch)
        with closing(isolated(job, session)) as own:
            channel.send("")
            is_cold = job.warmup
            while batch := channel.receive():
                if is_cold and batch.trial[0]:  # the warm-up was that of an earlier process
                    own.run(replace(batch, trial=[0]), self._outcome)
                    self._outcome.clear()
                is_cold = False
                if batch.trial[0] or not benchmark.once:
                    own.run(batch, self._outcome)
                channel.send(own.needs_new_worker or (benchmark.once and not own.forks_trials))

    def _tear_down(self, name: str) -> Died:
        pid, channel = self._kept.pop(name)
        with suppress(ConnectionError):
            channel.send(None)
        status = 0
        with suppress(ChildProcessError):
            status = os.waitpid(pid, 0)[1]
        channel.close()
        return Died(os.waitstatus_to_exitcode(status), b"")


def _free_memory_share() -> float:
    with open("/proc/meminfo") as file:
        sizes = {line.split()[0]: int(line.split()[1]) for line in file}
    return sizes["MemAvailable:"] / sizes["MemTotal:"]
