"""A command or a function in several git revisions, as one program."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from tuiexp.design.indicator import Indicator
from tuiexp.design.keys.revisions import BENCHMARK_FILES, TESTED_FILES
from tuiexp.design.model import COMMAND_FACTOR, Argument, Design
from tuiexp.design.revisions.git import repository_root
from tuiexp.errors import Problem
from tuiexp.harness.job import Source
from tuiexp.harness.session import Session
from tuiexp.programs.command.named_files import point_lines
from tuiexp.programs.interface import Parameter, Program
from tuiexp.programs.named import program_in_directory
from tuiexp.programs.revisions.recipe import without_revisions

if TYPE_CHECKING:
    from tuiexp.programs.revisions.builds import Builds


class RevisionsProgram(Program):
    """The working tree's program declares it, and each revision's own runs its trials."""

    builds: "Builds"
    """They exist while it is set up."""

    def __init__(self, design: Design) -> None:
        self._design = design
        self._declared = declared = program_in_directory(without_revisions(design))
        vars(self).update({name: getattr(declared, name) for name in Program.__annotations__})
        # A default may be just what a revision changed, so it doesn't become a fixed parameter.
        self.records_defaults = False

    def missing_parameter(self, parameter: Parameter, where: str) -> Problem:
        return self._declared.missing_parameter(parameter, where)

    def needs_timing(self, design: Design) -> bool:
        return self._declared.needs_timing(without_revisions(design))

    def automatic_indicators(self, design: Design) -> tuple[Indicator, ...]:
        return self._declared.automatic_indicators(without_revisions(design))

    def check(self, design: Design) -> list[Problem]:
        problems = self._declared.check(without_revisions(design))
        return [*problems, *_same_in_all(design, self._declared), *_missing_files(design)]

    def remarks(self, design: Design) -> list[str]:
        return self._declared.remarks(without_revisions(design))

    def point_files(self, design: Design, settings: Mapping[str, Argument]) -> list[Path]:
        return []  # each revision has its own, and the tracer sees those that lie elsewhere

    def uses_directory(self, design: Design) -> bool:
        return True

    @contextmanager
    def set_up(self, design: Design, stopping: Callable[[], bool]) -> Iterator[None]:
        from tuiexp.programs.revisions.builds import built_revisions

        with built_revisions(self._design, stopping, self.report) as self.builds:
            yield

    def worker_source(self, design: Design) -> Source:
        from tuiexp.programs.revisions.session import RevisionsSource

        return RevisionsSource(self.builds.area)

    def open(self, design: Design) -> Session:
        raise NotImplementedError("each revision is opened by itself")


def _same_in_all(design: Design, program: Program) -> Iterator[Problem]:
    """What no revision would change: a built-in, a library, or a path into the working tree."""
    if command := design.program.command:
        templates = [command.run] if command.run else design.arguments(COMMAND_FACTOR)
        lines = [
            line
            for one in templates
            for line in point_lines(one if isinstance(one, tuple) else str(one), {}, command.shell)
        ]
        started = {word for line in lines for word in line[:1]}
        yield from _absolute_paths(started, design.directory)
    elif not design.function:
        remedy = "Give a command or a function of your own, or remove this."
        yield Problem("revisions", "a built-in program is the same in every revision", remedy)
    elif not (program.sources() or design.program.build or design.program.benchmarks):
        what = f"{program.name} is installed, so it is the same in every revision"
        yield Problem("revisions", what, "Name the file in the repository: file.py:function.")


def _missing_files(design: Design) -> Iterator[Problem]:
    for key in (BENCHMARK_FILES, TESTED_FILES):
        for name in key.of(design):
            path = Path(os.path.normpath(design.directory / name))
            if not (path.exists() and repository_root(design.directory) in path.parents):
                what = f"the repository has no file '{name}'"
                yield Problem(key.path, what, f"Paths start at {design.directory}.")


def _absolute_paths(names: Iterable[str], directory: Path) -> Iterator[Problem]:
    for path in sorted(Path(name) for name in names if name.startswith("/")):
        in_environment = (path.parent.parent / "pyvenv.cfg").exists()
        if path.is_relative_to(repository_root(directory)) and not in_environment:
            what = f"every revision would run {path} of the working tree"
            yield Problem("revisions", what, "Write its path from the current folder, as in ./x.")
