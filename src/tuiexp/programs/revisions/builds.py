"""A design's revisions, each as a design of its own that runs in its own folder."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from tuiexp.design.model import PYTHON, Argument, Command, Design, PointPlan
from tuiexp.design.points import design_points
from tuiexp.design.revisions.git import repository_root
from tuiexp.design.revisions.revision import REVISION_FACTOR, UNUSABLE, WORKING_TREE
from tuiexp.design.strategy import strategy_of
from tuiexp.errors import InputError, RunError
from tuiexp.harness.libraries import is_installed
from tuiexp.programs.command.named_files import point_lines
from tuiexp.programs.command.program import CommandProgram
from tuiexp.programs.command.shell import command_line
from tuiexp.programs.function.interpreters import default_python, with_python
from tuiexp.programs.interface import Program, files_among
from tuiexp.programs.named import program_in_directory
from tuiexp.programs.revisions.checkout import Checkout, Stopping, build_key, remove_unused
from tuiexp.programs.revisions.export import is_compiled, untracked
from tuiexp.programs.revisions.functions import RelativeNames

_PYTHON_PROJECTS = ("pyproject.toml", "setup.py", "setup.cfg")


class UnusableRevision(Exception):
    """A revision can't be built or loaded, so its trials fail with this message."""


def without_revisions(design: Design) -> Design:
    """The design of one revision, still in the working tree. It has every other level."""
    plan = design.points
    if design.function and not design.arguments(PYTHON):  # its path starts at the working tree
        design = with_python(design, default_python(design))
    # A plan may name the revisions, and then can't be followed without them.
    tied = plan.listed or plan.exclude or any(REVISION_FACTOR in group for group in plan.merge)
    return replace(
        design,
        program=replace(design.program, revisions=(), build=None),
        factors=design.factors[1:],
        points=PointPlan() if tied else plan,
    )


class Builds:
    """Exports and builds a design's revisions. Each is known by its commit."""

    def __init__(self, design: Design) -> None:
        self._design, self.root = design, repository_root(design.directory)
        self._names = RelativeNames(design, self.root)
        self._plain = self._names.in_design(without_revisions(design))
        self._command = design.program.command or Command(run=("true",), setup=design.program.build)
        settings = list(map(self._plain.settings, design_points(self._plain)))
        setup, shell = self._command.setup or (), self._command.shell
        lines = (line for one in settings for line in point_lines(setup, one, shell))
        self._setup_words = {word for line in lines for word in line}
        # A line for the shell counts whole, with its redirections and its operators.
        setups = sorted({tuple(command_line(setup, one, shell)) for one in settings})
        place = str(design.directory.relative_to(self.root))
        key = build_key([place, setups, dict(self._command.environment)])
        self._checkouts = {r.commit: Checkout(r, self.root, key) for r in design.program.revisions}

    def set_up(self, stopping: Stopping) -> None:
        """Build what isn't built yet. A run that skips commits builds each as it comes to it."""
        remove_unused()
        for commit, checkout in self._checkouts.items():
            checkout.forget_if_stale(self._shared)
            if commit == WORKING_TREE or not strategy_of(self._design).skips_points:
                self.build(commit, stopping)

    def build(self, commit: str, stopping: Stopping = lambda: False) -> None:
        """Export a revision and run the set-up in it, unless that has been done."""

        def setup() -> None:
            program = replace(self._plain.program, command=self._command)
            design = self._moved(replace(self._plain, program=program), commit)
            design.directory.mkdir(parents=True, exist_ok=True)
            with CommandProgram(design, design.program.command or self._command).set_up(
                design, stopping
            ):
                pass

        if not (checkout := self._checkouts[commit]).built:
            checkout.build(self._shared, setup, stopping)

    def is_built(self, commit: str) -> bool:
        return self._checkouts[commit].built

    def at(self, commit: str) -> tuple[Design, Program]:
        """The design and the program of a built revision. Raises UnusableRevision."""
        checkout = self._checkouts[commit]
        if error := checkout.error:
            # Without the folder's name, revisions that fail alike are reported together.
            error = error.replace(f"at {checkout.folder}", f"at its copy of {self.root}", 1)
            raise UnusableRevision(f"{UNUSABLE} doesn't build: {error}")
        design = self._moved(self._plain, commit)
        try:
            program = program_in_directory(design)
        except InputError as problem:
            raise UnusableRevision(f"{UNUSABLE} can't be run: {problem}") from None
        if not design.program.command:
            self.require_own_code(commit, program.sources())
        if not program.records_defaults:
            return design, program
        # Each revision's function keeps its own defaults.
        unset = (one for one in program.parameters if one.name not in design.names)
        defaults = {one.name: one.default for one in unset if one.default is not None}
        return replace(design, fixed={**design.fixed, **defaults}), program

    def own_settings(self, settings: Mapping[str, Argument]) -> dict[str, Argument]:
        """A point's settings, as the program of its revision takes them."""
        others = {name: value for name, value in settings.items() if name != REVISION_FACTOR}
        return self._names.in_settings(others)

    def require_own_code(self, commit: str, files: Iterable[Path]) -> None:
        """Raise RunError if a revision would run code of the working tree."""
        folder = self._checkouts[commit].folder
        for file in files:
            outside = file.is_relative_to(self.root) and not file.is_relative_to(folder)
            if outside and not is_installed(str(file)):
                raise RunError(
                    f"every revision would run {file} of the working tree. Put the folder that "
                    "holds its package on PYTHONPATH, so that each revision can use its own."
                )

    def python_path(self, commit: str) -> list[str]:
        """Where Python must look first, so that an editable install leads to this revision."""
        folder, paths = self._checkouts[commit].folder, []
        for entry in filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep)):
            path = Path(os.path.realpath(self._design.directory / entry))
            own = path.is_relative_to(self.root)
            paths.append(folder / path.relative_to(self.root) if own else path)
        if any((self.root / name).exists() for name in _PYTHON_PROJECTS):
            paths += [folder / "src", folder]
        return list(map(str, paths))

    def variables(self, commit: str) -> dict[str, str]:
        """The environment variables that would otherwise lead back to the working tree."""
        found = {"PWD": str(self._directory(commit))}  # as in a Makefile's $(PWD)
        if paths := self.python_path(commit):
            found["PYTHONPATH"] = os.pathsep.join(paths)
        return found

    def _directory(self, commit: str) -> Path:
        return self._checkouts[commit].folder / self._design.directory.relative_to(self.root)

    def _moved(self, design: Design, commit: str) -> Design:
        if command := design.program.command:
            own = {
                name: _without_placeholders(text) for name, text in self.variables(commit).items()
            }
            command = replace(command, environment={**own, **command.environment})
        program = replace(design.program, command=command)
        return replace(design, directory=self._directory(commit), program=program)

    @cached_property
    def _shared(self) -> list[Path]:
        """The untracked files that the design names, such as a new benchmark or its input.

        They belong to no revision, so each gets a copy. A program that git ignores was built.
        """
        program, directory = program_in_directory(self._plain), self._design.directory
        words = [word for part in self._setup_words for word in (part, *part.split())]
        named = [*program.files(self._plain), *files_among(words, directory)]
        code = {Path(os.path.normpath(path)) for path in named if os.access(path, os.X_OK)}
        paths = {Path(os.path.normpath(directory / path)) for path in named}
        return sorted(
            path
            for path, ignored in untracked(self.root, paths).items()
            if not (is_compiled(path) or (ignored and path in code))
        )


def _without_placeholders(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")
