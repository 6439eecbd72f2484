"""A session that calls a Python function for each trial."""

import resource
import sys
import time
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuiexp.design.indicator import CLOCKED
from tuiexp.design.model import Argument, Design
from tuiexp.programs.answers import as_answer
from tuiexp.programs.batch import STARTED, Batch, Outcome
from tuiexp.programs.generators import generator, seed_words
from tuiexp.programs.interface import Session
from tuiexp.programs.results import RequiredOutputs, TrialError, as_number, lookup

Trial = Callable[[Mapping[str, Argument], np.random.Generator], Any]
_PACKAGE = str(Path(__file__).parent.parent)


class PerTrialSession(Session):
    """`trial(settings, rng)` returns its indicators by name, or the one that was asked for.

    The call is timed, unless the result has times of its own. An exception fails that trial.
    """

    def __init__(self, design: Design, trial: Trial) -> None:
        self._trial, self._timed, self._wanted = trial, design.timed, RequiredOutputs(design)
        self._clocked = any(name in CLOCKED for name in design.indicators)
        self._compiled = False

    def call(self, batch: Batch, row: int, words: NDArray[np.uint64]) -> Callable[[], Any]:
        """The row's trial, with everything done that shouldn't be timed."""
        return partial(self._trial, batch.settings(row), generator(words))

    def run(self, batch: Batch, outcome: Outcome) -> None:
        words = seed_words(batch.key)
        with self._watching_compiler(outcome):
            for row in outcome.rows():
                try:
                    self._compiled = False
                    self._measure(self.call(batch, row, words[row]), row, outcome)
                    if self._compiled and self._timed:
                        outcome.progress[STARTED] = time.monotonic_ns()
                        self._measure(self.call(batch, row, words[row]), row, outcome)
                except (Exception, SystemExit) as error:
                    outcome.fail(row, describe_exception(error))

    def _measure(self, call: Callable[[], Any], row: int, outcome: Outcome) -> None:
        wanted = self._wanted
        times = {}
        if self._clocked:
            children = _children_seconds()
            cpu, wall = time.process_time_ns(), time.monotonic_ns()
            result = call()
            wall, cpu = time.monotonic_ns() - wall, time.process_time_ns() - cpu
            children = round(_children_seconds() - children, 6)
            times = {"cpu_time": cpu / 1e9 + children, "wall_time": wall / 1e9}
        else:
            result = call()
        outputs = wanted.by_name(result)
        for column, name in enumerate(wanted.indicators):
            outcome.values[row, column] = as_number(lookup(outputs, name, times), name)
        if wanted.answer:
            outcome.answer(row, as_answer(lookup(outputs, wanted.answer)))

    def _watching_compiler(self, outcome: Outcome) -> AbstractContextManager[object]:
        return self._compilations(outcome) if "numba" in sys.modules else nullcontext()

    @contextmanager
    def _compilations(self, outcome: Outcome) -> Iterator[None]:
        """Compiling counts toward no timeout, and a timed trial that compiled is run again."""
        from numba.core import event

        session = self

        class Listener(event.Listener):  # type: ignore[misc]
            depth = 0

            def on_start(self, _: object) -> None:
                self.depth += 1
                session._compiled = True
                outcome.progress[STARTED] = 0

            def on_end(self, _: object) -> None:
                self.depth -= 1
                if not self.depth:
                    outcome.progress[STARTED] = time.monotonic_ns()

        with event.install_listener("numba:compiler_lock", Listener()):
            yield


def _children_seconds() -> float:
    """The CPU time of the processes that this one has waited for."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def describe_exception(error: BaseException) -> str:
    """The exception on one line, then the frames of the user's code that led to it."""
    if isinstance(error, TrialError):
        return str(error)
    frames = [
        f"{frame.filename}:{frame.lineno} in {frame.name}: {frame.line}"
        for frame in traceback.extract_tb(error.__traceback__, limit=-8)
        if not frame.filename.startswith((f"{_PACKAGE}/programs", "<"))
    ]
    return "\n".join([f"{type(error).__name__}: {error}".removesuffix(": "), *frames])
