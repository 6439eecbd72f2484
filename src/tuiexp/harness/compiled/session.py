"""A compiled loop over the trials of a numba function."""

import inspect
from array import array
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core.errors import NumbaError
from numpy.typing import NDArray

from tuiexp.errors import RunError
from tuiexp.harness.answers import as_answer
from tuiexp.harness.batch import DONE, STARTED, Batch, Outcome, blank_outcome
from tuiexp.harness.compiled.loop_cache import CompiledFunction, compiled_loop
from tuiexp.harness.compiled.loop_source import loop_source, storing_code
from tuiexp.harness.functions.calling import Callee
from tuiexp.harness.functions.seeding import Seeder
from tuiexp.harness.generators import seed_words, state_of
from tuiexp.harness.job import Job, checks_bounds
from tuiexp.harness.per_trial import record_exception
from tuiexp.harness.results import Outputs
from tuiexp.harness.session import MAX_CALIBRATED_LOOPS, Call, Session
from tuiexp.harness.status import OK
from tuiexp.harness.tracebacks import CANT_COMPILE, describe_exception

Values = Mapping[str, Sequence[Any]]


def compiled_session(
    job: Job, callee: Callee, wanted: Outputs, seeder: Seeder, levels: Values, noise: Values
) -> Session | None:
    """A session with a compiled loop; None if levels mix types, or results aren't numbers."""
    levels, noise = ({n: v for n, v in one.items() if n in callee.names} for one in (levels, noise))
    if checks_bounds() or not all(map(_of_one_type, [*levels.values(), *noise.values()])):
        return None
    session = _CompiledSession(job, callee, wanted, seeder, {**levels, **noise}, list(noise))
    return session if session.compile() else None


def _of_one_type(values: Sequence[Any]) -> bool:
    kinds = {type(value) for value in values}
    return kinds <= {int, float} or kinds in ({bool}, {str})


class _CompiledSession(Session):
    """A numba function, with the loop over its trials compiled around it."""

    def __init__(
        self,
        job: Job,
        callee: Callee,
        wanted: Outputs,
        seeder: Seeder,
        values: Values,
        noise: Sequence[str],
    ) -> None:
        self._job, self._wanted, self._function = job, wanted, callee.function
        self._provided, self._seeder = callee.provided, seeder
        self._values, self._noise = values, noise
        self._kinds = {name: np.array(some).dtype for name, some in values.items()}
        self.counts = [name for name in wanted.reported if name in job.indicators]
        self._levels: list[NDArray[Any]] = []
        # One Generator is reseeded in place for each trial: making one costs 100 times as much.
        self._rng = np.random.Generator(np.random.SFC64())
        self._state = state_of(self._rng)
        self._loop: Any = None
        self._address = 0
        self._answer_type: type = np.float64
        self._times_itself, self._times = False, np.zeros(2)

    def compile(self) -> bool:
        examples = {name: np.zeros(1, kind).item() for name, kind in self._kinds.items()}
        examples |= {name: self._rng if name == "rng" else 0 for name in self._provided}
        try:
            typed = {name: numba.typeof(value) for name, value in examples.items()}
            result = self._function.typingctx.resolve_function_type(
                numba.typeof(self._function), (), typed
            )
        except NumbaError as error:
            raise RunError(describe_exception(error)) from None
        except (TypeError, NotImplementedError) as error:
            raise RunError(f"{CANT_COMPILE} {self._function.__name__}: {error}") from None
        if result is None or (storing := storing_code(self._wanted, result.return_type)) is None:
            return False
        for name, kind in zip(
            inspect.signature(self._function.py_func).parameters, result.args, strict=False
        ):
            decimals = isinstance(typed.get(name), types.Float) and isinstance(kind, types.Integer)
            if decimals and (name in self._noise or any(value % 1 for value in self._values[name])):
                raise RunError(f"the function's signature would cut '{name}' to a whole number.")
        job = self._job
        source = loop_source(
            self._kinds, self._noise, self._provided, job.indicators, storing, timed=job.timed
        )
        self._times_itself, self._answer_type = storing.times_itself, storing.answer_type
        function = CompiledFunction(self._function, result.args, [*self._provided, *self._kinds])
        self._address = function.address
        no_trials = Batch([], array("i"), array("q"), array("Q"), dict.fromkeys(self._noise, ()))
        # A nested progress is not contiguous, and a loop that takes such an array takes any.
        blank = blank_outcome(1, len(job.indicators))
        nested = replace(blank, progress=blank.nested_progress())
        example = self._arguments(no_trials, nested, np.zeros(0, self._answer_type), 1)
        self._loop = compiled_loop(
            source, function, example, Path(job.compiled_cache).parent / "loops"
        )
        return True

    def run(self, batch: Batch, outcome: Outcome) -> None:
        self._progress = outcome.progress
        self._seeder.run_seeded(outcome, partial(self._run_seeded, batch, outcome))

    def uses_numba(self) -> bool:
        return True

    def last_call(self) -> Call | None:
        return Call(self._times.item(0), self._times.item(1)) if self._job.timed else None

    def most_loops(self) -> int:
        if self._times_itself:
            return 0
        return 1 if self.counts and self._seeder.drawn_from() else MAX_CALIBRATED_LOOPS

    def time_loop(self, trial: Batch, loops: int) -> Call | None:
        outcome = replace(blank_outcome(1, len(self._job.indicators)), progress=self._progress)
        outcome.progress[DONE] = 0
        self._run_rows(trial, outcome, loops)
        wall, cpu = self._times.tolist()
        return Call(wall, cpu, loops=loops) if outcome.status[0] == OK else None

    def _run_seeded(self, batch: Batch, outcome: Outcome) -> None:
        """The loop seeds only the compiled streams. For any other, it runs one row at a time."""
        if all(stream.compiled for stream in self._seeder.active):
            self._run_rows(batch, outcome)
            return
        for row in range(outcome.progress[DONE], len(batch)):
            self._seeder.seed(batch.key[row])
            self._run_rows(batch[: row + 1], outcome.first(row + 1))
            if outcome.progress[DONE] == row or self.needs_new_worker:
                return

    def _arguments(
        self, batch: Batch, outcome: Outcome, answers: NDArray[Any], loops: int
    ) -> tuple[Any, ...]:
        if not self._levels or len(self._levels[0]) < len(batch.points):
            self._levels = [
                np.array([settings[name] for settings in batch.points], kind)
                for name, kind in self._kinds.items()
                if name not in self._noise
            ]
        keys = np.asarray(batch.key, np.uint64)
        masks = np.array(self._seeder.compiled_masks if self._seeder.active else (), np.uint64)
        return (
            *(np.asarray(outcome.progress), np.asarray(outcome.values).reshape(-1, outcome.width)),
            *(answers, self._times, np.asarray(batch.point), np.asarray(batch.trial), keys),
            *(seed_words(keys), self._state, self._rng, masks, loops, self._address, *self._levels),
            *(np.asarray(batch.noise[name], self._kinds[name]) for name in self._noise),
        )

    def _run_rows(self, batch: Batch, outcome: Outcome, loops: int = 1) -> None:
        answers: NDArray[Any] = np.zeros(len(batch), self._answer_type)
        progress, arguments = outcome.progress, self._arguments(batch, outcome, answers, loops)
        while True:
            first = progress[DONE]
            try:
                with batch.metered():
                    self._loop(*arguments)
                break
            except Exception as error:
                record_exception(self._job, error, outcome, progress[DONE])
                progress[DONE] += 1
                if isinstance(error, MemoryError):  # numba frees nothing when it raises
                    self.needs_new_worker = True
                    break
            finally:
                progress[STARTED] = 0
                for row in range(first, progress[DONE]) if self._wanted.answer else ():
                    if outcome.status[row] == OK:
                        outcome.answer(row, as_answer(answers[row]))
