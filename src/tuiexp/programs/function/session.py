"""Importing a user's function in a worker, and calling it from Python."""

import importlib.util
import inspect
import random
import re
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from tuiexp.design.model import Design
from tuiexp.errors import RunError
from tuiexp.programs.batch import Batch
from tuiexp.programs.function import PROVIDED
from tuiexp.programs.generators import whole_seed
from tuiexp.programs.interface import Session
from tuiexp.programs.per_trial import PerTrial, describe

_GLOBAL_STREAMS = re.compile(
    r"random(\..*)?|numpy\.random|(np|numpy)\.random\.(?!Generator|default_rng)\w+"
)


def open_function(design: Design, path: Path, name: str, mentions: set[str]) -> Session:
    function = _imported(path, name)
    named = {*design.factor_names, *design.fixed, *design.noise}
    parameters = inspect.signature(getattr(function, "py_func", function)).parameters
    provided = [word for word in PROVIDED if word in parameters and word not in named]
    seeding = any(map(_GLOBAL_STREAMS.fullmatch, mentions))
    called = _Called(design, function, provided, seeding)
    if getattr(function, "targetoptions", {}).get("nopython"):
        from tuiexp.programs.function.compiled import compiled_session

        return compiled_session(design, function, provided, seeding) or called
    return called


def _imported(path: Path, name: str) -> Any:
    # Python's bytecode cache misses an edit made within the same second.
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(path.parent))
    # numba's cache needs the same module name in every run.
    module_name = (
        f"{path.stem}_" if path.stem in sys.stdlib_module_names | set(sys.modules) else path.stem
    )
    spec = importlib.util.spec_from_file_location(module_name, path)
    assert spec and spec.loader
    sys.modules[module_name] = module = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except (Exception, SystemExit) as error:
        raise RunError(f"{path.name} can't be imported: {describe(error)}") from None
    if not callable(function := getattr(module, name, None)):
        raise RunError(f"{path.name} has no function '{name}' once it is imported.")
    return function


class _Called(PerTrial):
    def __init__(self, design: Design, function: Any, provided: list[str], seeding: bool) -> None:
        super().__init__(design, function)
        self._function, self._provided = function, provided
        self._seeders: list[Callable[[int], object]] = []
        if seeding:
            self._seeders = [random.seed, np.random.seed]
            if "numba" in sys.modules:
                from tuiexp.programs.function.compiled import seed_compiled

                self._seeders.append(seed_compiled)

    def call(self, batch: Batch, row: int, rng: np.random.Generator) -> Callable[[], Any]:
        key = batch.key.item(row)
        # Left alone, the global streams would repeat in each worker if the file seeds them.
        for seeder in self._seeders:
            seeder(key >> 32)
        known = {"rng": rng, "seed": whole_seed(key), "trial": batch.trial.item(row)}
        provided = {name: known[name] for name in self._provided}
        return partial(self._function, **batch.settings(row), **provided)
