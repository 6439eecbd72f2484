"""Opening a user's function in a worker, and calling it from Python."""

import inspect
import re
from dataclasses import replace
from functools import partial
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuiexp.design.indicator import CPU_TIME, WALL_TIME
from tuiexp.design.model import Design
from tuiexp.errors import RunError
from tuiexp.programs.batch import Batch, Outcome
from tuiexp.programs.function import PROVIDED, FunctionProgram
from tuiexp.programs.function.global_streams import seed_masks, streams_used
from tuiexp.programs.function.local_imports import libraries, names_in_functions
from tuiexp.programs.function.module_loading import OwnModules, import_file
from tuiexp.programs.function.seeding import Seeder, own_generators
from tuiexp.programs.generators import generator, whole_seed
from tuiexp.programs.interface import MAX_CALIBRATED_LOOPS, Session
from tuiexp.programs.per_trial import PerTrialSession
from tuiexp.programs.stopwatch import Reading, time_loop

_MAX_GENERATORS = 200
"""Each call in a loop gets its own copy of `rng`, and copies take time to make."""
_GLOBAL_STREAMS = re.compile(
    r"random(\..*)?|numpy\.random|(np|numpy)\.random\.(?!Generator|default_rng)\w+"
)


def open_function(design: Design, program: FunctionProgram) -> Session:
    """Import the function, and give a session that runs it: in a compiled loop, if it can."""
    sources, name = program.sources(), program.function
    own_modules = OwnModules(sources[0])
    module, unseen = import_file(sources, design.directory)
    if not callable(function := getattr(module, name, None)):
        raise RunError(f"{sources[0].name} has no function '{name}' once it is imported.")
    named = {*design.factor_names, *design.fixed, *design.noise}
    parameters = set(inspect.signature(getattr(function, "py_func", function)).parameters)
    if parameters.isdisjoint(
        written := {argument.name for argument in program.signature.arguments}
    ):
        parameters |= written  # a decorator without functools.wraps hides them
    provided = [word for word in PROVIDED if word in parameters and word not in named]
    seeding = bool(unseen) or any(map(_GLOBAL_STREAMS.fullmatch, program.mentions))
    # Only compiled code has streams that the plain seed would correlate with np.random.
    compiles = unseen or "numba" in {mention.partition(".")[0] for mention in program.mentions}
    used = streams_used([*sources, *unseen], name) if seeding and compiles else set()
    masks = seed_masks(used)
    session = None
    if getattr(function, "targetoptions", {}).get("nopython"):
        from tuiexp.programs.function.compiled import compiled_session

        session = compiled_session(design, function, provided, Seeder(masks) if seeding else None)
    if session is None:
        in_functions = () if design.keep_state else names_in_functions([*sources, *unseen])
        own = own_generators(own_modules.loaded(), in_functions)
        # Libraries such as networkx and scipy.stats draw from the global streams.
        may_draw = seeding or libraries(sources)
        seeder = Seeder(masks if may_draw else None, own) if may_draw or own else None
        session = _PythonSession(design, program, function, provided, seeder, own_modules)
        session.reseeded = own
    session.imported = unseen
    return session


class _PythonSession(PerTrialSession):
    """A user's function, called from Python with its parameters by name."""

    def __init__(
        self,
        design: Design,
        program: FunctionProgram,
        function: Any,
        provided: list[str],
        seeder: Seeder | None,
        own_modules: OwnModules,
    ) -> None:
        super().__init__(design, function, program.returned)
        self._function, self._provided, self._seeder = function, provided, seeder
        self._own_modules = own_modules
        # A call that draws from the global streams is never looped, so those don't matter.
        self.repeats_itself = not (provided or design.noise)
        self._key = 0
        self._single: Reading | None = None

    def call(self, batch: Batch, row: int, words: NDArray[np.uint64]) -> "partial[Any]":
        self._key = key = batch.key.item(row)
        if self._seeder:
            self._seeder.seed(key)
        arguments: dict[str, Any] = {**batch.settings(row)}
        if "rng" in self._provided:
            arguments["rng"] = generator(words)
        if "seed" in self._provided:
            arguments["seed"] = whole_seed(key)
        if "trial" in self._provided:
            arguments["trial"] = batch.trial.item(row)
        return partial(self._function, **arguments)

    def most_loops(self) -> int:
        if self._times_itself or (self._seeder and self._seeder.drawn_since_seeding(self._key)):
            return 1
        return _MAX_GENERATORS if "rng" in self._provided else MAX_CALIBRATED_LOOPS

    def own_modules(self) -> list[ModuleType]:
        return self._own_modules.loaded()

    def _measure(self, batch: Batch, row: int, words: NDArray[np.uint64], outcome: Outcome) -> None:
        if batch.loops == 1 or not self._single:
            super()._measure(batch, row, words, outcome)
            self._single = self._reading
            return
        call, generators = self.call(batch, row, words), None
        if "rng" in self._provided:
            generators = [generator(words) for _ in range(batch.loops)]
        wall, cpu = time_loop(call, batch.loops, generators, self._single)
        self._reading = replace(self._single, wall_seconds=wall, cpu_seconds=cpu)
        times = {WALL_TIME.name: wall, CPU_TIME.name: cpu}
        outcome.values[row] = [times.get(name, np.nan) for name in self._design.indicators]
