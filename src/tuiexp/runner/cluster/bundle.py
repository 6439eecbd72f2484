"""A design with its code and small input files, packed for machines that may lack them."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tuiexp.design.model import MAKE_INPUT, PROGRAM_FACTOR, Argument, Design, Point, function_named
from tuiexp.errors import InputError, RunError
from tuiexp.files import file_hash, resolve_path
from tuiexp.programs.interface import Program
from tuiexp.programs.loading import source_hash
from tuiexp.programs.lookup import program_of
from tuiexp.runner.dependencies.states import NO_FILE, FileStates
from tuiexp.store.file_record import ON_DISK, Dependency, FileRecord, checkout_file
from tuiexp.text import label

MAX_BYTES = 32_000_000


@dataclass(frozen=True)
class Bundle:
    """All that a worker needs to run a design's trials."""

    design: Design
    points: Sequence[Point]
    source: str
    hashes: dict[str, str]
    contents: dict[Path, tuple[bytes, int]]
    """Each travelling file's bytes and permissions, by its path on the runner's machine."""


def pack(design: Design, points: Sequence[Point], program: Program) -> Bundle:
    """Bundle a design, code and small files first. What doesn't fit must be on the workers."""
    files = [design.directory / path for path in program.files(design)]
    code = set(program.sources())
    contents, room = {}, MAX_BYTES
    for path in sorted(files, key=lambda path: (path not in code, path.stat().st_size)):
        status = path.stat()
        belongs = path.is_relative_to(design.directory) or (
            not design.program.command and path in code
        )
        if belongs and status.st_size <= room:
            contents[Path(os.path.normpath(path))] = path.read_bytes(), status.st_mode
            room -= status.st_size
    hashes = _hashes(design, program)
    return Bundle(design, points, source_hash(code), hashes, contents)


def unpack(bundle: Bundle, scratch: Path) -> Design:
    """The design as it runs here: in its own directory if that has its files, else in a copy."""
    design = bundle.design
    try:
        if design.directory.is_dir() and not missing_files(bundle, design):
            return design
    except InputError:
        pass  # the function's file is not here

    def mirrored(path: Path) -> Path:
        return scratch / path.relative_to(path.anchor)

    for path, (data, mode) in bundle.contents.items():
        mirrored(path).parent.mkdir(parents=True, exist_ok=True)
        mirrored(path).write_bytes(data)
        mirrored(path).chmod(mode & 0o777)
    mirrored(design.directory).mkdir(parents=True, exist_ok=True)

    def moved(name: Argument) -> str:
        """A function's name, with the path of its file's copy."""
        named = function_named(str(name))
        if not (named and named.file.endswith(".py")):
            return str(name)
        return f"{mirrored(resolve_path(named.file, design.directory))}:{named.function}"

    here = _with_functions(design, moved) if design.function else design
    return replace(here, directory=mirrored(design.directory))


def _with_functions(design: Design, moved: Callable[[Argument], str]) -> Design:
    """The design with other names for its functions. Its levels keep their labels."""
    factors = {factor.name: factor for factor in design.factors}
    for name in (PROGRAM_FACTOR, MAKE_INPUT) if design.races_functions else (MAKE_INPUT,):
        if factor := factors.get(name):
            named = {label(level): moved(factor.argument(level)) for level in factor.levels}
            factors[name] = replace(factor, named=named)
    program = replace(
        design.program,
        name=design.program.name and moved(design.program.name),
        make_input=design.program.make_input and moved(design.program.make_input),
    )
    return replace(design, program=program, factors=tuple(factors.values()))


def missing_files(bundle: Bundle, design: Design) -> list[str]:
    """The runner's files of which this machine has no identical copy."""
    here = set(_hashes(design, program_of(design)).values())
    return [name for name, digest in bundle.hashes.items() if digest not in here]


def _hashes(design: Design, program: Program) -> dict[str, str]:
    paths = (design.directory / path for path in program.files(design))
    return {str(path).removeprefix(f"{design.directory}/"): file_hash(path) for path in paths}


def as_here(seen: Dependency, design: Design, host: str) -> Dependency:
    """A dependency that a worker's machine has seen, as the runner can check it later.

    Raises RunError if the design's folder has another version of that file here.
    """
    if seen.kind not in ON_DISK or checkout_file(seen.name):
        return seen
    states = FileStates(design.directory, FileRecord())
    if not states.difference(seen):
        return seen
    if os.path.isabs(seen.name) or seen.kind != "contents":  # each machine may have its own
        own = states.fingerprint(states.path(seen.name), seen.kind)
        known = seen.kind != "contents" or own != NO_FILE
        return replace(seen, fingerprint=own) if known else replace(seen, certain=False)
    if seen.certain and os.path.exists(states.path(seen.name)):
        raise RunError(
            f"{seen.name} on {host} is not the same as here, or has changed during the run. No "
            "trial that used it was kept. Put the same file on every worker, then resume."
        )
    return replace(seen, certain=False)


def require_same(bundle: Bundle, design: Design, host: str) -> None:
    """Raise RunError unless this machine has the runner's program and inputs."""
    if names := missing_files(bundle, design):
        raise RunError(
            f"{', '.join(names[:5])}: missing or different on {host}. Put the same file at the "
            "same path on every worker, then resume."
        )
    if source_hash(program_of(design).sources()) != bundle.source:
        raise RunError(f"the program's code differs on {host}. Install the same tuiexp there.")
