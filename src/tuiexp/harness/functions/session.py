"""Sessions that call the user's functions from Python."""

import gc
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from types import ModuleType
from typing import Any

from tuiexp.harness.batch import STARTED, Batch, Outcome
from tuiexp.harness.functions.calling import NO_INPUT, Callee, Choice, Input
from tuiexp.harness.functions.seeding import Seeder
from tuiexp.harness.job import Job
from tuiexp.harness.per_trial import PerTrialSession
from tuiexp.harness.results import Outputs, TrialError
from tuiexp.harness.session import MAX_CALIBRATED_LOOPS, Call, Session
from tuiexp.harness.stopwatch import time_loop
from tuiexp.harness.tracebacks import describe_exception
from tuiexp.harness.trial_keys import mix

_MAX_COPIES = 200
"""Each call in a loop gets its own `rng`, or its own input to change, which takes time."""
_MIN_COPIES, _COPYING_SECONDS = 10, 0.005
"""A call that changes its input is looped only if this many inputs can be made in this time."""
_LONGEST_ON_ONE_INPUT = 1e-6
"""A processor learns the branches of a repeated input, and then sorts it up to 3 times faster."""


class FunctionSession(PerTrialSession):
    """The user's functions, called from Python."""

    def __init__(
        self,
        job: Job,
        rivals: Choice[Callee],
        makers: Choice[Callee],
        wanted: Outputs,
        seeder: Seeder,
        input_stream: int,
        as_written: bool,
    ) -> None:
        self._callee = next(iter(rivals.options.values()))
        super().__init__(job, self._callee.function, wanted)
        self._rivals, self._makers, self._seeder = rivals, makers, seeder
        self._input_stream, self._as_written = input_stream, as_written
        self._parameters = {name for one in rivals.options.values() for name in one.signature.names}
        if makers.options:
            self.longest_looped = _LONGEST_ON_ONE_INPUT
        self._input, self._changes_input = NO_INPUT, False
        self._make_again: Callable[[], Input] = lambda: NO_INPUT
        self._at_point: list[tuple[Callable[..., Any], dict[str, Any]]] = []

    def run(self, batch: Batch, outcome: Outcome) -> None:
        self._progress = outcome.progress
        self._seeder.run_seeded(outcome, partial(super().run, batch, outcome))

    def call(self, batch: Batch, row: int) -> "partial[Any]":
        settings = batch.settings(row)
        self._callee = self._rivals.at(settings)
        if self._makers.options:
            self._input = NO_INPUT  # so that two large inputs are never held at once
            self._make_again = partial(self._make_input, self._makers.at(settings), batch, row)
            self._input = self._make_again()
            if self._job.timed and not self._job.keep_state:
                gc.collect()  # the maker's garbage is not the call's to collect
        self._seeder.seed(batch.key[row])
        return self._callee.call(batch, row, batch.key[row], self._input)

    def untimed_calls(self, batch: Batch) -> Callable[[int], Any]:
        rivals = list(self._rivals.options.values())
        provided = rivals[0].provided
        if self._makers.options or not all(r.by_name and r.provided == provided for r in rivals):
            return lambda row: self.call(batch, row)()
        at_point, point, keys, seeder = self._at_point, batch.point, batch.key, self._seeder
        for settings in batch.points[len(at_point) :]:
            callee = self._rivals.at(settings)
            given = {name: settings[name] for name in callee.names if name in settings}
            at_point.append((callee.function, given))
        generator: Callable[[int], Any] | None = None
        if "rng" in provided:
            from tuiexp.harness.generators import row_generators

            generator = row_generators(keys)

        def call(row: int) -> Any:
            arguments = self._rivals.at(batch.points[point[row]]).arguments(batch, row, keys[row])
            if generator:
                arguments["rng"] = generator(row)
            seeder.seed(keys[row])
            return at_point[point[row]][0](**arguments)

        def plain_call(row: int) -> Any:
            function, arguments = at_point[point[row]]
            if not generator:
                return function(**arguments)
            if arguments:
                return function(rng=generator(row), **arguments)
            return function(rng=generator(row))  # unpacking nothing costs a tenth of such a trial

        return call if batch.noise or {*provided} - {"rng"} or seeder.active else plain_call

    def most_loops(self) -> int:
        if self._times_itself or self._job.trace:
            return 0
        if self.counts and self._seeder.drawn_from():
            return 1  # its time must be that of the random numbers which its counts come from
        self._changes_input = False
        if self._input.mutable():
            start = time.monotonic()
            fresh = self._make_again()
            affordable = int(_COPYING_SECONDS / (time.monotonic() - start))
            if self._input.changed_from(fresh):
                self._changes_input = True
                most = min(affordable, _MAX_COPIES) if affordable >= _MIN_COPIES else 1
                return self._job.loops or most
        return _MAX_COPIES if "rng" in self._callee.provided else MAX_CALIBRATED_LOOPS

    def time_loop(self, trial: Batch, loops: int) -> Call | None:
        callee, key = self._callee, trial.key[0]
        copies = loops if self._changes_input or "rng" in callee.provided else 1
        try:
            calls = [
                callee.call(
                    trial, 0, key, self._make_again() if self._changes_input else self._input
                )
                for _ in range(copies)
            ]
            if self._changes_input and not self._job.keep_state:
                gc.collect()
            assert self._reading
            self._progress[STARTED] = time.monotonic_ns()
            wall, cpu = time_loop(calls, loops, self._reading)
        except (Exception, SystemExit) as error:
            self._end_if_forked(error)
            return None
        finally:
            self._end_if_forked()
            self._progress[STARTED] = 0
        return Call(wall, cpu, loops=loops)

    def own_modules(self) -> list[ModuleType]:
        return self._seeder.modules.loaded()

    def reseeded(self) -> Sequence[object]:
        return self._seeder.generators()

    def _make_input(self, maker: Callee, batch: Batch, row: int) -> Input:
        """The row's input, which depends on its key and settings alone. No time limit applies."""
        key = mix(batch.key[row] ^ self._input_stream)
        running, self._progress[STARTED] = self._progress[STARTED], 0
        if not maker.ready_made:
            self._seeder.seed(key)
        try:
            result = maker.call(batch, row, key)()
        except MemoryError:
            raise
        except (Exception, SystemExit) as error:
            raise TrialError(f"making the input failed: {describe_exception(error)}") from None
        finally:
            self._progress[STARTED] = time.monotonic_ns() if running else 0
        if result is None:
            raise TrialError(f"{maker.name} returned nothing. It must return the input.")
        return self._callee.share_of(Input.of(result, self._parameters))

    def _outputs(self, result: Any) -> Mapping[str, Any]:
        if self._as_written and self._wanted.answer:
            return self._wanted.with_answer(result, self._input_as_left)
        return super()._outputs(result)

    def _input_as_left(self) -> Any:
        """The argument that the call changed, or a list of several; else the first mutable one."""
        if len(mutable := self._input.mutable()) > 1:
            mutable = self._input.changed_from(self._make_again()) or mutable[:1]
        return mutable if len(mutable) > 1 else next(iter(mutable), None)


class PartlyCompiledSession(Session):
    """Rivals of which some have compiled loops. Those serve the lone trials of a timed run."""

    def __init__(self, python: Session, compiled: Choice[Session]) -> None:
        self._python = self._last = python
        self._compiled, self.counts = compiled, python.counts

    def run(self, batch: Batch, outcome: Outcome) -> None:
        compiled = self._compiled.options.get(batch.settings(0)[self._compiled.factor])
        self._last = compiled if compiled and len(batch) == 1 else self._python
        self._last.run(batch, outcome)
        self.needs_new_worker = self._last.needs_new_worker

    def last_call(self) -> Call | None:
        return self._last.last_call()

    def most_loops(self) -> int:
        return self._last.most_loops()

    def time_loop(self, trial: Batch, loops: int) -> Call | None:
        return self._last.time_loop(trial, loops)

    def own_modules(self) -> list[ModuleType]:
        return self._python.own_modules()

    def reseeded(self) -> Sequence[object]:
        return self._python.reseeded()
