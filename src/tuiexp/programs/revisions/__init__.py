"""A command or a function in several git revisions, as one program."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import cache, cached_property
from pathlib import Path

from tuiexp.design.indicator import Indicator
from tuiexp.design.model import COMMAND_FACTOR, Argument, Design
from tuiexp.design.revisions.git import repository_root
from tuiexp.design.revisions.revision import REVISION_FACTOR
from tuiexp.errors import Problem
from tuiexp.harness.session import Session
from tuiexp.programs.command.named_files import point_lines
from tuiexp.programs.interface import Parameter, Program
from tuiexp.programs.named import program_in_directory
from tuiexp.programs.revisions.builds import Builds, UnusableRevision, without_revisions


class RevisionsProgram(Program):
    """The working tree's program declares it, and each revision's own runs its trials."""

    def __init__(self, design: Design) -> None:
        self._design = design
        self._declared = declared = program_in_directory(without_revisions(design))
        vars(self).update({name: getattr(declared, name) for name in Program.__annotations__})
        # A default may be just what a revision changed, so it doesn't become a fixed parameter.
        self.records_defaults = False
        self._at = cache(self._built_program)

    @cached_property
    def builds(self) -> Builds:
        return Builds(self._design)

    def missing_parameter(self, parameter: Parameter, where: str) -> Problem:
        return self._declared.missing_parameter(parameter, where)

    def needs_timing(self, design: Design) -> bool:
        return self._declared.needs_timing(without_revisions(design))

    def automatic_indicators(self, design: Design) -> tuple[Indicator, ...]:
        return self._declared.automatic_indicators(without_revisions(design))

    def check(self, design: Design) -> list[Problem]:
        problems = self._declared.check(without_revisions(design))
        return [*problems, *_same_in_all(design, self._declared)]

    def remarks(self, design: Design) -> list[str]:
        return self._declared.remarks(without_revisions(design))

    def files(self, design: Design) -> list[Path]:
        self._at.cache_clear()  # a set-up may have built more of them
        commits = dict.fromkeys(revision.commit for revision in design.program.revisions)
        built = filter(None, map(self._at, commits))
        return sorted({own.directory / path for own, p in built for path in p.files(own)})

    def point_files(self, design: Design, settings: Mapping[str, Argument]) -> list[Path]:
        if not (found := self._at(str(settings[REVISION_FACTOR]))):
            return []
        own, program = found
        others = self.builds.own_settings(settings)
        paths = [
            *program.point_files(own, others),
            *(() if own.program.command else program.sources()),
        ]
        return [own.directory / path for path in paths]

    def uses_directory(self, design: Design) -> bool:
        return True

    def set_up(
        self, design: Design, stopping: Callable[[], bool]
    ) -> AbstractContextManager[object]:
        self.builds.set_up(stopping)
        return nullcontext()

    def open(self, design: Design) -> Session:
        from tuiexp.programs.revisions.session import RevisionsSession

        return RevisionsSession(self.builds)

    def _built_program(self, commit: str) -> tuple[Design, Program] | None:
        with suppress(UnusableRevision):
            return self.builds.at(commit) if self.builds.is_built(commit) else None
        return None


def _same_in_all(design: Design, program: Program) -> Iterator[Problem]:
    """What no revision would change: a built-in, a library, or a path into the working tree."""
    if command := design.program.command:
        templates = [command.run] if command.run else design.arguments(COMMAND_FACTOR)
        lines = [
            line
            for one in templates
            for line in point_lines(one if isinstance(one, tuple) else str(one), {}, command.shell)
        ]
        started = {word for line in lines for word in line[:2]}
        yield from _absolute_paths(started, design.directory)
    elif not design.function:
        remedy = "Give a command or a function of your own, or remove this."
        yield Problem("revisions", "a built-in program is the same in every revision", remedy)
    elif not (program.sources() or design.program.build):
        what = f"{program.name} is installed, so it is the same in every revision"
        yield Problem("revisions", what, "Name the file in the repository: file.py:function.")


def _absolute_paths(names: Iterable[str], directory: Path) -> Iterator[Problem]:
    for path in sorted(Path(name) for name in names if name.startswith("/")):
        in_environment = (path.parent.parent / "pyvenv.cfg").exists()
        if path.is_relative_to(repository_root(directory)) and not in_environment:
            what = f"every revision would run {path} of the working tree"
            yield Problem("revisions", what, "Write its path from the current folder, as in ./x.")
