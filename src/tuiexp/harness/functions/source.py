"""The user's functions as the source of a job."""

import importlib
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from tuiexp.harness.functions.calling import Callee, Choice, callees
from tuiexp.harness.functions.inputs import ARRAY
from tuiexp.harness.functions.own_modules import OwnModules, fresh_compiled_code
from tuiexp.harness.functions.seeding import Seeder
from tuiexp.harness.functions.session import FunctionSession, PartlyCompiledSession
from tuiexp.harness.functions.targets import FileFunction, ReadyMadeInput, Target
from tuiexp.harness.job import Job, Source, UnfitPython
from tuiexp.harness.libraries import is_installed
from tuiexp.harness.results import Outputs
from tuiexp.harness.session import Session


@dataclass(frozen=True)
class Functions(Source):
    """The rival functions, and the makers of their input."""

    rivals: Choice[Target]
    makers: Choice[Target]
    outputs: Outputs
    as_written: bool
    """Whether the functions are taken as they were written, rather than for tuiexp."""
    levels: Mapping[str, Sequence[Any]]
    """Every value of each factor and fixed parameter that is an argument."""
    noise: Mapping[str, Sequence[Any]]
    """The choices of each noise parameter, or else one number of the type that it draws."""
    known_files: Sequence[str]
    """The user's files that the functions' source shows to be imported."""
    input_stream: int
    """What sets the random numbers of a trial's input apart from those of its function."""

    def open(self, job: Job) -> Session:
        """Import the functions, and give a session that runs them: compiled, if it can."""
        functions, makers = [*self.rivals.options.values()], [*self.makers.options.values()]
        targets = [*functions, *makers]
        own = OwnModules(one.file for one in targets if isinstance(one, FileFunction))
        users = (one for one in targets if not isinstance(one, ReadyMadeInput))
        if any("rng" in one.signature.names for one in users):
            # Later, a file of the user's such as queue.py could hide a module that NumPy needs.
            with suppress(ImportError):
                importlib.import_module("tuiexp.harness.generators")
        with fresh_compiled_code(own):
            loaded = [target.load() for target in targets]
        found = callees(functions, makers, loaded, [*self.levels, *self.noise])
        _require_numpy(found)
        rivals, seeder = self.rivals.of(found), Seeder(own, keep_state=job.keep_state)
        compiled = self._compiled(job, rivals, seeder)
        session: Session
        if compiled and len(functions) == 1:
            (session,) = compiled.values()
        else:
            inputs = self.makers.of(found[len(functions) :])
            session = FunctionSession(
                job, rivals, inputs, self.outputs, seeder, self.input_stream, self.as_written
            )
            if compiled:
                session = PartlyCompiledSession(session, Choice(rivals.factor, compiled))
        files = {os.path.realpath(file) for file in own.imported_files() if not is_installed(file)}
        session.imported = sorted(files - set(map(os.path.realpath, self.known_files)))
        return session

    def _compiled(self, job: Job, rivals: Choice[Callee], seeder: Seeder) -> dict[Any, Session]:
        """The sessions of the rivals that can run in a compiled loop."""
        # An untimed batch mixes its rivals, and their results are the same from Python.
        alone = job.timed or len(rivals.options) == 1
        if not alone or self.makers.options or job.trace or self.outputs.optional:
            return {}
        found = {}
        for level, callee in rivals.options.items():
            if callee.compiled:
                from tuiexp.harness.compiled.session import compiled_session

                found[level] = compiled_session(
                    job, callee, self.outputs, seeder, self.levels, self.noise
                )
        return {level: session for level, session in found.items() if session}


def _require_numpy(found: Sequence[Callee]) -> None:
    """Load NumPy now if a trial will need it."""
    for callee in found:
        if callee.name == ARRAY or ("rng" in callee.provided and not callee.ready_made):
            try:
                importlib.import_module("tuiexp.harness.generators")
            except ImportError as error:
                use = "is an array" if callee.ready_made else "takes 'rng'"
                what = f"{callee.name} {use}, and NumPy can't be imported: {error}"
                raise UnfitPython(what) from None
