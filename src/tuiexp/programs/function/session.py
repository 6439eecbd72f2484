"""Opening a design's functions in a worker, and calling them from Python."""

import gc
import re
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from types import ModuleType
from typing import Any

import numpy as np

from tuiexp.design.indicator import CPU_TIME, WALL_TIME
from tuiexp.design.model import MAKE_INPUT, PROGRAM_FACTOR, Argument, Design
from tuiexp.programs.batch import STARTED, Batch, Outcome
from tuiexp.programs.function.calling import NO_INPUT, Callee, Input, callees
from tuiexp.programs.function.global_streams import seed_masks, streams_used
from tuiexp.programs.function.local_imports import FAMILIAR, libraries, names_in_functions
from tuiexp.programs.function.module_loading import OwnModules, import_functions
from tuiexp.programs.function.seeding import Seeder, own_generators
from tuiexp.programs.generators import generator_seeds
from tuiexp.programs.interface import MAX_CALIBRATED_LOOPS, Call, Session
from tuiexp.programs.per_trial import PerTrialSession, describe_exception
from tuiexp.programs.random_streams import digest, mix
from tuiexp.programs.results import FunctionOutputs, TrialError
from tuiexp.programs.stopwatch import Reading, time_loop

_MAX_COPIES = 200
"""Each call in a loop gets its own `rng`, or its own input to change, which takes time."""
_MIN_COPIES, _COPYING_SECONDS = 10, 0.005
"""A call that changes its input is looped only if this many inputs can be made in this time."""
_LONGEST_ON_ONE_INPUT = 1e-6
"""A processor learns the branches of a repeated input, and then sorts it up to 3 times faster."""
_INPUT_STREAM = digest(MAKE_INPUT)
"""What sets the random numbers of a trial's input apart from those of its function."""
_GLOBAL_STREAMS = re.compile(
    r"random(\..*)?|numpy\.random|(np|numpy)\.random\.(?!Generator|default_rng)\w+"
)


def open_functions(design: Design, program: Any) -> Session:
    """Import the functions, and give a session that runs them: in a compiled loop, if it can."""
    functions, makers = list(program.functions.values()), list(program.makers.values())
    definitions, sources = [*functions, *makers], program.sources()
    own_modules = OwnModules(one.sources[0] for one in definitions if one.sources)
    loaded, unseen = import_functions(definitions, design.directory)
    found = callees(functions, makers, loaded, program.given(design))
    rivals = dict(zip(program.functions, found, strict=False))
    seeding = bool(unseen) or any(map(_GLOBAL_STREAMS.fullmatch, program.mentions))
    # Only compiled code has streams that the plain seed would correlate with np.random.
    compiles = unseen or "numba" in {mention.partition(".")[0] for mention in program.mentions}
    names = [definition.function for definition in definitions]
    masks = seed_masks(streams_used([*sources, *unseen], *names) if seeding and compiles else set())
    compiled: dict[Argument, Session] = {}
    # An untimed batch mixes its rivals, and their results are the same from Python.
    for level, callee in (
        rivals.items() if not makers and (design.timing.timed or len(rivals) == 1) else ()
    ):
        if callee.compiled and not (design.trace or design.checks.optional):
            from tuiexp.programs.function.compiled import compiled_session

            wanted = FunctionOutputs(design, as_written=program.as_written)
            if loop := compiled_session(design, callee, wanted, Seeder(masks) if seeding else None):
                compiled[level] = loop
    session: Session
    if compiled and len(rivals) == 1:
        (session,) = compiled.values()
    else:
        in_functions = () if design.timing.keep_state else names_in_functions([*sources, *unseen])
        own = own_generators(own_modules.loaded(), in_functions)
        # Libraries such as networkx and scipy.stats draw from the global streams.
        modules = {one.module for one in definitions if one.module}
        drawing = {m for m in modules if m.partition(".")[0] not in FAMILIAR or "random" in m}
        may_draw = seeding or drawing or libraries(sources)
        seeder = Seeder(masks if may_draw else None, own) if may_draw or own else None
        input_makers = dict(zip(program.makers, found[len(rivals) :], strict=True))
        session = _PythonSession(design, program, rivals, input_makers, seeder, own_modules)
        if compiled:
            session = _PartlyCompiledSession(session, compiled)
        session.reseeded = own
    session.imported = unseen
    return session


class _PythonSession(PerTrialSession):
    """The user's functions, called from Python."""

    def __init__(
        self,
        design: Design,
        program: Any,
        rivals: Mapping[Argument, Callee],
        makers: Mapping[Argument, Callee],
        seeder: Seeder | None,
        own_modules: OwnModules,
    ) -> None:
        self._callee, self._maker = next(iter(rivals.values())), next(iter(makers.values()), None)
        wanted = FunctionOutputs(design, program.returned, as_written=program.as_written)
        super().__init__(design, self._callee.function, wanted)
        self._rivals, self._makers, self._seeder = rivals, makers, seeder
        self._as_written, self._own_modules = program.as_written, own_modules
        self._parameters = {name for one in rivals.values() for name in one.signature.names}
        # A call that draws from the global streams is never looped, so those don't matter.
        provided = any(callee.provided for callee in rivals.values())
        self.repeats_itself = not (provided or makers or design.noise)
        self._plain = len(rivals) == 1 and not makers and self._callee.by_name
        if makers:
            self.longest_looped = _LONGEST_ON_ONE_INPUT
        self._key, self._single = 0, Reading(0, 0, 0, {})
        self._input, self._changes_input = NO_INPUT, False
        self._make_again: Callable[[], Input] = lambda: NO_INPUT

    def run(self, batch: Batch, outcome: Outcome) -> None:
        self._progress = outcome.progress
        super().run(batch, outcome)

    def call(self, batch: Batch, row: int, rng_seed: bytes) -> "partial[Any]":
        self._key = key = batch.key.item(row)
        if len(self._rivals) > 1:
            self._callee = self._rivals[batch.settings(row)[PROGRAM_FACTOR]]
        if self._maker:
            if len(self._makers) > 1:
                self._maker = self._makers[batch.settings(row)[MAKE_INPUT]]
            self._input = NO_INPUT  # so that two large inputs are never held at once
            self._make_again = partial(self._make_input, self._maker, batch, row)
            self._input = self._make_again()
            if self._design.timing.timed and not self._design.timing.keep_state:
                gc.collect()  # the maker's garbage is not the call's to collect
        if self._seeder:
            self._seeder.seed(key)
        return self._callee.call(batch, row, key, rng_seed, self._input)

    def untimed_result(self, batch: Batch, row: int, rng_seed: bytes) -> Any:
        if not self._plain:
            return self.call(batch, row, rng_seed)()
        key, callee = batch.key.item(row), self._callee
        if self._seeder:
            self._seeder.seed(key)
        return callee.function(**callee.arguments(batch, row, key, rng_seed))

    def most_loops(self) -> int:
        drew = self._seeder and self._seeder.drawn_since_seeding(self._key)
        if self._times_itself or drew or self._design.trace:
            return 1
        self._changes_input = False
        if self._input.mutable():
            start = time.monotonic()
            fresh = self._make_again()
            affordable = int(_COPYING_SECONDS / (time.monotonic() - start))
            if self._input.changed_from(fresh):
                self._changes_input = True
                most = min(affordable, _MAX_COPIES) if affordable >= _MIN_COPIES else 1
                return self._design.timing.loops or most
        return _MAX_COPIES if "rng" in self._callee.provided else MAX_CALIBRATED_LOOPS

    def own_modules(self) -> list[ModuleType]:
        return self._own_modules.loaded()

    def _make_input(self, maker: Callee, batch: Batch, row: int) -> Input:
        """The row's input, which depends on its key and settings alone. No time limit applies."""
        keys = mix(batch.key[row : row + 1] ^ _INPUT_STREAM)
        running, self._progress[STARTED] = self._progress[STARTED], 0
        if self._seeder:
            self._seeder.seed(keys.item())
        try:
            result = maker.call(batch, row, keys.item(), generator_seeds(keys)[0])()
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

    def _measure(self, batch: Batch, row: int, rng_seed: bytes, outcome: Outcome) -> None:
        if batch.loops == 1:
            super()._measure(batch, row, rng_seed, outcome)
            self._single = self._reading or self._single
            return
        # A loop follows the single call of the same trial, so an unchanged input serves again.
        callee, calls = self._callee, []
        for _ in range(batch.loops if self._changes_input or "rng" in callee.provided else 1):
            made = self._make_again() if self._changes_input else self._input
            calls.append(callee.call(batch, row, self._key, rng_seed, made))
        if self._changes_input and not self._design.timing.keep_state:
            gc.collect()
        wall, cpu = time_loop(calls, batch.loops, self._single)
        self._reading = replace(self._single, wall_seconds=wall, cpu_seconds=cpu)
        times = {WALL_TIME.name: wall, CPU_TIME.name: cpu}
        outcome.values[row] = [times.get(name, np.nan) for name in self._design.indicators]


class _PartlyCompiledSession(Session):
    """Rivals of which some have compiled loops. Those serve the lone trials of a timed run."""

    def __init__(self, python: Session, compiled: Mapping[Argument, Session]) -> None:
        self._python = self._last = python
        self._compiled = compiled

    def run(self, batch: Batch, outcome: Outcome) -> None:
        compiled = self._compiled.get(batch.settings(0)[PROGRAM_FACTOR])
        self._last = compiled if compiled and len(batch) == 1 else self._python
        self._last.run(batch, outcome)
        self.needs_new_worker = self._last.needs_new_worker

    def last_call(self) -> Call | None:
        return self._last.last_call()

    def most_loops(self) -> int:
        return self._last.most_loops()

    def own_modules(self) -> list[ModuleType]:
        return self._python.own_modules()
