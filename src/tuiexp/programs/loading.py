"""Preparing to load a program, with a compiled-code cache that can't go stale."""

import hashlib
import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from tuiexp.design.indicator import MAX_RSS, PEAK_MEMORY
from tuiexp.design.model import Design
from tuiexp.errors import RunError
from tuiexp.files import file_hash, writable_folder
from tuiexp.harness.job import Job
from tuiexp.harness.session import Session
from tuiexp.programs.import_statements import imported_names
from tuiexp.programs.interface import Program
from tuiexp.programs.jobs import job_of

_CLOCKS = Path(__file__).parent.parent / "harness/compiled/intrinsics.py"
_BLAS_THREADS = ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS")
_ROOM = 20_000_000
"""Free bytes that compiled code may need."""


def source_hash(sources: Iterable[Path]) -> str:
    return hashlib.sha256("".join(sorted(map(file_hash, sources))).encode()).hexdigest()


def edited_during_run(name: str) -> RunError:
    return RunError(f"{name} was edited during the run. Undo the edit, or start a new run.")


def expects_numba(design: Design, program: Program) -> bool:
    """Whether the source suggests that every worker will load numba. That only saves time."""
    if not design.function or program.pythons or design.program.revisions:
        return False
    return any("numba" in imported_names(file) for file in program.sources())


def process_environment(
    design: Design, inherited: Mapping[str, str] | None = None
) -> dict[str, str]:
    """The environment of a process that runs a design: `inherited`, or this one's, and defaults."""
    inherited = os.environ if inherited is None else inherited
    # Python would order a set of strings anew in each process.
    defaults = {"PYTHONHASHSEED": "0"} if design.program.name or design.function else {}
    chosen = {*inherited, *(design.program.command.environment if design.program.command else ())}
    if not design.timing.timed and chosen.isdisjoint([*_BLAS_THREADS, "OMP_NUM_THREADS"]):
        # There is a worker for each core already.
        defaults |= dict.fromkeys(_BLAS_THREADS, "1")
    return {**defaults, **inherited}


def loading_job(design: Design, program: Program) -> Job:
    """The design's job, with where and how its program is loaded."""
    cache = ""
    if not design.program.command:
        from platformdirs import user_cache_path

        # numba notices an edit to a function's own file, but not to the helpers it calls.
        key = source_hash([*program.sources(), _CLOCKS])[:20]
        if python := design.program.python:
            key += hashlib.sha256(os.fsencode(python)).hexdigest()[:8]
        cache = str(writable_folder(user_cache_path("tuiexp"), _ROOM) / "numba" / key)
    memory = [one for one in (MAX_RSS, PEAK_MEMORY) if one in program.indicators]
    return replace(
        job_of(design),
        directory=str(design.directory) if program.uses_directory(design) else "",
        compiled_cache=cache,
        measures_memory=any(one.name in design.indicators for one in memory),
    )


def load(design: Design, program: Program) -> Session:
    """Open the program in this process. That changes the directory and, if asked, the processor."""
    loading_job(design, program).enter()
    return program.open(design)
