"""A compiled loop over the trials of a numba function.

The loop has the function's code and global values built in, and those may come from anywhere. So
it is cached only if the user caches the function.
"""

import hashlib
import inspect
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core.errors import NumbaError
from numpy.typing import NDArray

from tuiexp import clocks
from tuiexp.design.model import Argument, Design
from tuiexp.design.status import OK
from tuiexp.errors import RunError
from tuiexp.files import replace_file
from tuiexp.programs.answers import as_answer
from tuiexp.programs.batch import DEADLINE, DONE, STARTED, Batch, Outcome
from tuiexp.programs.function.calling import Callee
from tuiexp.programs.function.compiled_streams import seed_streams
from tuiexp.programs.function.loop_source import loop_source, storing_code
from tuiexp.programs.function.seeding import Seeder
from tuiexp.programs.generators import seed_words, state_of
from tuiexp.programs.interface import MAX_CALIBRATED_LOOPS, Call, Session
from tuiexp.programs.per_trial import record_exception
from tuiexp.programs.results import (
    FunctionOutputs,
    TrialError,
)


def compiled_session(
    design: Design, callee: Callee, wanted: FunctionOutputs, seeder: Seeder | None
) -> Session | None:
    """A session with a compiled loop; None if levels mix types, or results aren't numbers."""
    design = replace(
        design,
        factors=tuple(factor for factor in design.factors if factor.name in callee.names),
        fixed={name: value for name, value in design.fixed.items() if name in callee.names},
        noise={name: drawn for name, drawn in design.noise.items() if name in callee.names},
    )
    values = {name: design.arguments(name) for name in (*design.fixed, *design.factor_names)}
    drawn = [design.sampled(name).choices for name in design.noise]
    if not all(map(_of_one_type, [*values.values(), *drawn])):
        return None
    session = _CompiledSession(
        design, callee, wanted, seeder, {n: np.array(v).dtype for n, v in values.items()}
    )
    return session if session.compile() else None


def _of_one_type(values: Sequence[Argument]) -> bool:
    kinds = {type(value) for value in values}
    return kinds <= {int, float} or kinds in ({bool}, {str})


class _CompiledSession(Session):
    """A numba function, with the loop over its trials compiled around it."""

    def __init__(
        self,
        design: Design,
        callee: Callee,
        wanted: FunctionOutputs,
        seeder: Seeder | None,
        kinds: dict[str, np.dtype[Any]],
    ) -> None:
        self._design, self._wanted, self._function = design, wanted, callee.function
        self._provided, self._seeder, self._kinds = callee.provided, seeder, kinds
        self._levels: list[NDArray[Any]] = []
        # One Generator is reseeded in place for each trial: making one costs 100 times as much.
        self._rng = np.random.Generator(np.random.SFC64())
        self._state = state_of(self._rng)
        self._loop: Any = None
        self._answer_type: type = np.float64
        self._times_itself, self._key, self._seconds = False, 0, 0.0

    def compile(self) -> bool:
        design = self._design
        kinds = dict(self._kinds)
        for name in design.noise:
            drawn = design.sampled(name)
            kinds[name] = np.array(drawn.choices or (0 if drawn.discrete else 0.0)).dtype
        examples = {name: np.zeros(1, kind).item() for name, kind in kinds.items()}
        examples |= {name: self._rng if name == "rng" else 0 for name in self._provided}
        try:
            typed = {name: numba.typeof(value) for name, value in examples.items()}
            result = self._function.typingctx.resolve_function_type(
                numba.typeof(self._function), (), typed
            )
        except (NumbaError, TypeError, NotImplementedError) as error:
            raise RunError(f"numba can't compile {self._function.__name__}: {error}") from None
        if (
            result is None
            or (storing := storing_code(design, self._wanted, result.return_type)) is None
        ):
            return False
        for name, kind in zip(
            inspect.signature(self._function.py_func).parameters, result.args, strict=False
        ):
            decimals = isinstance(typed.get(name), types.Float) and isinstance(kind, types.Integer)
            if decimals and (
                name in design.noise or any(float(str(v)) % 1 for v in design.arguments(name))
            ):
                raise RunError(f"the function's signature would cut '{name}' to a whole number.")
        self._loop = self._compiled(
            loop_source(design, kinds, self._provided, self._seeder, storing)
        )
        self._times_itself, self._answer_type = storing.times_itself, storing.answer_type
        return True

    def run(self, batch: Batch, outcome: Outcome) -> None:
        if not self._levels or len(self._levels[0]) < len(batch.points):
            self._levels = [
                np.array([settings[name] for settings in batch.points], kind)
                for name, kind in self._kinds.items()
            ]
        progress = outcome.progress
        answers: NDArray[Any] = np.zeros(len(batch), self._answer_type)
        arguments = (
            *(progress, outcome.values, answers, batch.point, batch.trial, batch.key),
            *(seed_words(batch.key), self._state, self._rng, batch.loops),
            *self._levels,
            *(batch.noise[name] for name in self._design.noise),
        )
        if not self._loop.signatures:
            start = time.monotonic_ns()
            self._loop.compile(tuple(map(numba.typeof, arguments)))
            progress[DEADLINE] = min(
                int(progress[DEADLINE]) + time.monotonic_ns() - start, 2**63 - 1
            )
        while True:
            first = int(progress[DONE])
            try:
                with batch.metered():
                    self._loop(*arguments)
                break
            except Exception as error:
                record_exception(self._design, error, outcome, int(progress[DONE]))
                progress[DONE] += 1
                if isinstance(error, MemoryError):  # numba frees nothing when it raises
                    self.needs_new_worker = True
                    break
            finally:
                progress[STARTED] = 0
                for row in range(first, progress[DONE]) if self._wanted.answer else ():
                    if outcome.status[row] == OK:
                        outcome.answer(row, as_answer(answers[row]))
        self._key = batch.key.item(-1)
        if "wall_time" in self._design.indicators:
            self._seconds = outcome.values.item(-1, self._design.indicators.index("wall_time"))

    def last_call(self) -> Call | None:
        return Call(self._seconds) if self._seconds > 0 and not self._times_itself else None

    def most_loops(self) -> int:
        drew = self._seeder and self._seeder.compiled_code_drew(self._key)
        return 1 if self._times_itself or drew else MAX_CALIBRATED_LOOPS

    def _compiled(self, source: str) -> Any:
        """The loop as a numba function, which is cached if the user's function is."""
        namespace = {
            **vars(clocks),
            "np": np,
            "function": self._function,
            "seed_streams": seed_streams,
            "TrialError": TrialError,
            "__name__": __name__,
        }
        file = "<loop>"
        if folder := self._function.stats.cache_path:
            # numba caches only what comes from a file, and goes by that file's name and age.
            key = hashlib.sha256(f"{self._function.py_func.__qualname__}{source}".encode())
            file = f"{folder}/loop_{self._function.__module__}_{key.hexdigest()[:20]}.py"
            if not Path(file).exists():
                replace_file(Path(file), source)
        exec(compile(source, file, "exec"), namespace)
        return numba.njit(namespace["loop"], cache=bool(folder))
