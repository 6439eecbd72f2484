"""Opening a user's function in a worker, and calling it from Python."""

import inspect
import random
import re
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuiexp.design.model import Design
from tuiexp.errors import RunError
from tuiexp.programs.batch import Batch
from tuiexp.programs.function import PROVIDED, FunctionProgram
from tuiexp.programs.function.local_imports import libraries
from tuiexp.programs.function.module_loading import import_file
from tuiexp.programs.generators import generator, whole_seed
from tuiexp.programs.interface import Session
from tuiexp.programs.per_trial import PerTrialSession

_GLOBAL_STREAMS = re.compile(
    r"random(\..*)?|numpy\.random|(np|numpy)\.random\.(?!Generator|default_rng)\w+"
)


def open_function(design: Design, program: FunctionProgram) -> Session:
    sources, name = program.sources(), program.function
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
    session = None
    if getattr(function, "targetoptions", {}).get("nopython"):
        from tuiexp.programs.function.compiled import compiled_session

        session = compiled_session(design, function, provided, seeding)
    # Libraries such as networkx and scipy.stats draw from the global streams.
    session = session or _PythonSession(
        design, function, provided, seeding or bool(libraries(sources))
    )
    session.imported = unseen
    return session


class _PythonSession(PerTrialSession):
    def __init__(self, design: Design, function: Any, provided: list[str], seeding: bool) -> None:
        super().__init__(design, function)
        self._function, self._provided = function, provided
        self._seeders: list[Callable[[int], object]] = []
        if seeding:
            self._seeders = [random.seed, np.random.seed]
            if "numba" in sys.modules:
                from tuiexp.programs.function.compiled import seed_compiled

                self._seeders.append(seed_compiled)

    def call(self, batch: Batch, row: int, words: NDArray[np.uint64]) -> Callable[[], Any]:
        key = batch.key.item(row)
        # Left alone, the global streams would repeat in each worker if the file seeds them.
        for seeder in self._seeders:
            seeder(key >> 32)
        rng = generator(words) if "rng" in self._provided else None
        known = {"rng": rng, "seed": whole_seed(key), "trial": batch.trial.item(row)}
        provided = {name: known[name] for name in self._provided}
        return partial(self._function, **batch.settings(row), **provided)
