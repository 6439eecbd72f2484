"""A compiled loop over the trials of a numba function.

The loop has the function's code and global values built in, and those may come from anywhere. So
it is cached only if the user caches the function.
"""

import hashlib
import inspect
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core.errors import NumbaError
from numpy.typing import NDArray

from tuiexp.errors import RunError
from tuiexp.files import replace_file
from tuiexp.harness.answers import as_answer
from tuiexp.harness.batch import DEADLINE, DONE, NO_DEADLINE, STARTED, Batch, Outcome, blank_outcome
from tuiexp.harness.clocks import keep
from tuiexp.harness.compiled import intrinsics
from tuiexp.harness.compiled.loop_source import loop_source, storing_code
from tuiexp.harness.functions.calling import Callee
from tuiexp.harness.functions.seeding import Seeder
from tuiexp.harness.generators import seed_words, state_of
from tuiexp.harness.job import COMPILED, Job, checks_bounds
from tuiexp.harness.measured import CLOCKS
from tuiexp.harness.per_trial import record_exception
from tuiexp.harness.results import Outputs, TrialError
from tuiexp.harness.session import MAX_CALIBRATED_LOOPS, Call, Session
from tuiexp.harness.status import OK
from tuiexp.harness.tracebacks import CANT_COMPILE, describe_exception

Values = Mapping[str, Sequence[Any]]
_INTERPRETED_ROWS = 2000
"""Python runs the loop for this many trials, in a fraction of the time that compiling it takes."""
_helperlib = import_module("numba._helperlib")
_IN_PYTHON = {
    "nanoseconds": time.clock_gettime_ns,
    "keep": keep,
    "numpy_state": _helperlib.rnd_get_np_state_ptr,
    "random_state": _helperlib.rnd_get_py_state_ptr,
    "seed_state": lambda state, seed: _helperlib.rnd_seed(state, int(seed)),
}
"""What stands in for the intrinsics then."""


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
        self._interpreted: Any = None
        self._interpreted_rows = 0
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
        self._loop = self._compiled(source)
        measures = job.timed or job.limits or job.measures_memory or {*CLOCKS} & {*job.indicators}
        kind = result.return_type  # reading a typed dict from Python would compile more
        parts = kind.types if isinstance(kind, types.BaseNamedTuple) else [kind]
        if not measures and all(isinstance(one, types.Number | types.Boolean) for one in parts):
            self._interpreted = self._defined(source, "<loop>", _IN_PYTHON)
        self._times_itself, self._answer_type = storing.times_itself, storing.answer_type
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

    def _run_rows(self, batch: Batch, outcome: Outcome, loops: int = 1) -> None:
        if not self._levels or len(self._levels[0]) < len(batch.points):
            self._levels = [
                np.array([settings[name] for settings in batch.points], kind)
                for name, kind in self._kinds.items()
                if name not in self._noise
            ]
        progress, keys = outcome.progress, np.asarray(batch.key, np.uint64)
        answers: NDArray[Any] = np.zeros(len(batch), self._answer_type)
        masks = np.array(self._seeder.compiled_masks if self._seeder.active else (), np.uint64)
        arguments = (
            *(np.asarray(progress), np.asarray(outcome.values).reshape(-1, outcome.width)),
            *(answers, self._times, np.asarray(batch.point), np.asarray(batch.trial), keys),
            *(seed_words(keys), self._state, self._rng, masks, loops, *self._levels),
            *(np.asarray(batch.noise[name], self._kinds[name]) for name in self._noise),
        )
        self._interpreted_rows += len(batch) - progress[DONE]
        loop = self._loop
        if self._interpreted and self._interpreted_rows <= _INTERPRETED_ROWS:
            loop = self._interpreted
        elif not loop.signatures:
            outcome.report(COMPILED, None)
            start = time.monotonic_ns()
            self._loop.compile(tuple(map(numba.typeof, arguments)))
            progress[DEADLINE] = min(progress[DEADLINE] + time.monotonic_ns() - start, NO_DEADLINE)
        while True:
            first = progress[DONE]
            try:
                with batch.metered():
                    loop(*arguments)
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

    def _compiled(self, source: str) -> Any:
        """The loop as a numba function, which is cached if the user's function is."""
        file = "<loop>"
        if folder := self._function.stats.cache_path:
            # numba caches only what comes from a file, and goes by that file's name and age.
            key = hashlib.sha256(f"{self._function.py_func.__qualname__}{source}".encode())
            file = f"{folder}/loop_{self._function.__module__}_{key.hexdigest()[:20]}.py"
            if not Path(file).exists():
                replace_file(Path(file), source)
        return numba.njit(self._defined(source, file, {}), cache=bool(folder))

    def _defined(self, source: str, file: str, replaced: Mapping[str, Any]) -> Any:
        own = {"np": np, "function": self._function, "TrialError": TrialError, "__name__": __name__}
        exec(compile(source, file, "exec"), namespace := {**vars(intrinsics), **own, **replaced})
        return namespace["loop"]
