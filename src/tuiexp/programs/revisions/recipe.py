"""What goes into a revision's build, apart from the revision's own files."""

import json
import os
import re
import shutil
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from tuiexp.design.keys.revisions import BENCHMARK_FILES, TESTED_FILES
from tuiexp.design.model import PYTHON, Command, Design, PointPlan
from tuiexp.design.points import design_points
from tuiexp.design.revisions.git import listed_names, repository_root
from tuiexp.design.revisions.revision import REVISION_FACTOR, WORKING_TREE
from tuiexp.files import file_hash, file_stamp, is_source
from tuiexp.programs.command.named_files import executable, paths_in, point_lines, with_mentioned
from tuiexp.programs.command.shell import command_line
from tuiexp.programs.command.template import measured_command
from tuiexp.programs.function.interpreters import default_python, with_python
from tuiexp.programs.named import program_in_directory
from tuiexp.programs.revisions.checkout import short_digest
from tuiexp.programs.revisions.functions import RelativeNames
from tuiexp.programs.revisions.newest_files import NewestFiles
from tuiexp.programs.revisions.python_environment import (
    PROJECT_FILES,
    ProjectPython,
    inspect_python,
    own_packages,
)
from tuiexp.programs.suite import lies_among_tests, suite_files, suite_paths

_BUILD_VARIABLES = re.compile(r"CC|CXX|FC|LD|[A-Z_]*FLAGS")
_VARIABLE = re.compile(r"\$[{(]*(\w+)")
_COMPILERS = ("cc", "c++", "gcc", "g++", "clang", "gfortran", "rustc", "go", "javac")
_TOOL_SETTINGS = re.compile(
    r"pyproject\.toml|setup\.cfg|tox\.ini|\.?pytest\.(ini|toml)|Cargo\.toml|uv\.toml|[^/]*\.lock"
    r"|\.git[^/]*|\.coveragerc|\.python-version"
)
"""Files at the top of a project that its tools open, and that say nothing about a benchmark."""
_PYTHON = re.compile(r"(.*/)?python[\d.]*")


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


class Recipe:
    """How a design's revisions are built. Finding that out changes nothing on the disk."""

    def __init__(self, design: Design) -> None:
        self.directory, self.root = design.directory, repository_root(design.directory)
        self.newest = NewestFiles(self.root, design.program.revisions)
        self.functions = RelativeNames(without_revisions(design), self.root)
        self.design = self.functions.in_design(without_revisions(design))
        self.command = design.program.command or Command(run=("true",), setup=design.program.build)
        self.settings = list(map(self.design.settings, design_points(self.design)))
        self._program = program_in_directory(without_revisions(design))

    def name_of(self, path: Path | str) -> str | None:
        """A path's name from the top of the working tree; None if it lies elsewhere."""
        path = Path(os.path.normpath(self.directory / path))
        return str(path.relative_to(self.root)) if path.is_relative_to(self.root) else None

    @cached_property
    def key(self) -> str:
        """A hash of the set-up, the compilers, the variables of both, and the benchmark's names."""
        setup, shell = self.command.setup or (), self.command.shell
        # A line for the shell counts whole, with its redirections and its operators.
        setups = sorted({tuple(command_line(setup, one, shell)) for one in self.settings})
        makers = [self.name_of(file) for file in self.functions.makers_beside_rivals]
        recipe = [self.name_of("."), setups, dict(self.command.environment), self.benchmark, makers]
        named = set(_VARIABLE.findall(json.dumps(recipe)))
        variables = {
            name: text
            for name, text in os.environ.items()
            if name in named or _BUILD_VARIABLES.fullmatch(name)
        }
        compilers = filter(None, map(shutil.which, _COMPILERS)) if setup else ()
        return short_digest([recipe, variables, [file_stamp(Path(one)) for one in compilers]])

    @cached_property
    def benchmark(self) -> list[str]:
        """The files and folders that every revision takes from the newest, before its build."""
        named: tuple[Path | str, ...] = (
            *BENCHMARK_FILES.of(self.design),
            *self.functions.maker_files,
        )
        suites = filter(None, map(self.name_of, suite_paths(self.design)))
        of_suites = (
            name for path in suites for name in suite_files(self.root, path, self.newest.names)
        )
        return sorted({*filter(None, map(self.name_of, named)), *of_suites})

    @cached_property
    def for_set_up(self) -> list[str]:
        """The files that the set-up names. A revision that lacks one is given it."""
        setup, shell = self.command.setup or (), self.command.shell
        lines = {line for one in self.settings for line in point_lines(setup, one, shell)}
        paths = {path for line in lines for word in line for path in paths_in(word, self.directory)}
        return self._to_supply(paths, with_mentioned(paths, self.directory))

    @cached_property
    def named(self) -> list[Path]:
        """The files that the rivals name, wherever they lie."""
        if self.design.function:
            return self.functions.rival_files
        paths = {
            path for one in self.settings for path in self._program.point_files(self.design, one)
        }
        return sorted(filter(os.path.isfile, paths))

    @cached_property
    def for_trials(self) -> list[str]:
        """The files that the trials need. A revision that lacks one after its build is given it."""
        return self._to_supply(self.named, self._program.files(self.design))

    @cached_property
    def unclassified(self) -> set[str]:
        """The files that may be either part of the benchmark or under test.

        They are those that the rivals name, and what could be their helpers and data.
        """
        said = [*self.benchmark, *filter(None, map(self.name_of, TESTED_FILES.of(self.design)))]
        names = {*filter(None, map(self.name_of, self.named))}
        names.update(filter(self._may_be_input, self.newest.names))
        folders = tuple(f"{one}/" for one in said)
        return {name for name in names.difference(said) if not name.startswith(folders)}

    def _may_be_input(self, name: str) -> bool:
        """Whether it lies among tests, or is data. A package's own data is under test."""
        if lies_among_tests(name, self.packages):
            return True
        if is_source(name) or _TOOL_SETTINGS.fullmatch(name):
            return False
        return not any(f"{one}/__init__.py" in self.newest.names for one in Path(name).parents)

    def _to_supply(self, named: Iterable[Path], mentioned: Iterable[Path]) -> list[str]:
        """A mentioned file that git tracks may be new code under test, so it waits to be missed."""
        direct, indirect = (filter(None, map(self.name_of, one)) for one in (named, mentioned))
        return sorted(
            {*filter(self.newest.has, direct), *filter(self.newest.is_untracked, indirect)}
        )

    @cached_property
    def python(self) -> ProjectPython | None:
        """The Python that the trials use, if there is any Python in the project."""
        if not (self.design.function or any(name.endswith(".py") for name in self.newest.names)):
            return None
        if self.design.function:
            python = self.design.program.python
            return inspect_python(python, self.directory) if python else None
        templates = {measured_command(self.command, one): one for one in self.settings}
        lines = (point_lines(one, own, self.command.shell) for one, own in templates.items())
        words = [word for some in lines for line in some for word in line]
        choices = (*filter(_PYTHON.fullmatch, words), "python", "python3")
        found = next(filter(None, (executable(one, self.directory, {}) for one in choices)), None)
        return inspect_python(found, self.directory) if found else None

    @cached_property
    def packages(self) -> dict[str, str]:
        """The folder of each of the project's own Python packages."""
        return own_packages(self.newest.names)

    @cached_property
    def import_folders(self) -> list[str]:
        """Where Python is to look first, so that no installed copy stands in for a revision."""
        is_project = any(name in self.newest.names for name in PROJECT_FILES)
        installed = self.python.installed if self.python else ()
        folders = [folder for name, folder in self.packages.items() if name in installed]
        return list(dict.fromkeys([*(("src", "") if is_project else ()), *folders]))

    def fingerprint(self, commit: str, copy: Path | None = None) -> str:
        """A hash of what a revision is built from. The working tree may be given as a `copy`."""
        taken = [name for top in self.benchmark for name in self.newest.under(top)]
        if self.for_set_up and commit != WORKING_TREE:
            own = listed_names(self.root, "ls-tree", "--name-only", commit, "--", *self.for_set_up)
            taken += [name for name in self.for_set_up if name not in own]
        else:
            taken += [name for name in self.for_set_up if name not in self.newest.working]
        parts: list[object] = [self.key, {name: self.newest.fingerprint(name) for name in taken}]
        parts.append(self.functions.newest_makers(self.newest))
        if commit == WORKING_TREE:
            paths = {name: (copy or self.root) / name for name in self.newest.working}
            parts.append({name: _state(path) for name, path in paths.items()})
        return short_digest([commit, parts])


def _state(path: Path) -> object:
    return os.readlink(path) if path.is_symlink() else [file_hash(path), os.access(path, os.X_OK)]
