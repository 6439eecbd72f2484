"""A design's revisions, each as a design of its own that runs in its own folder."""

import os
import pickle
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from tuiexp.design.model import Command, Design
from tuiexp.design.revisions.git import REPOSITORY_VARIABLES, GitError
from tuiexp.design.revisions.revision import WORKING_TREE
from tuiexp.design.strategy import strategy_of
from tuiexp.errors import InputError, RunError
from tuiexp.files import file_hash, file_time
from tuiexp.harness.job import UNUSABLE
from tuiexp.programs.command.launcher import around_run
from tuiexp.programs.command.named_files import NamedFiles
from tuiexp.programs.command.started_programs import missing_programs
from tuiexp.programs.interface import Program
from tuiexp.programs.named import program_in_directory
from tuiexp.programs.revisions import export
from tuiexp.programs.revisions.checkout import BuildRecord, Checkout, build_area, short_digest
from tuiexp.programs.revisions.newest_files import newest_of
from tuiexp.programs.revisions.python_environment import site_of
from tuiexp.programs.revisions.recipe import Recipe
from tuiexp.programs.revisions.relocation import Relocation
from tuiexp.programs.suite import SuiteProgram

_NEW = "the benchmark is new, and can't be run in this revision"
Stopping = Callable[[], bool]


class UnusableRevision(Exception):
    """A revision can't be built or loaded, so its trials fail with this message."""


@contextmanager
def built_revisions(
    design: Design, stopping: Stopping, report: Callable[[str], object]
) -> Iterator["Builds"]:
    """The builds, for as long as a run lasts. One that skips commits builds each when needed."""
    recipe = Recipe(design)
    # A set-up or a trial that runs git must not reach the repository of a hook that runs tuiexp.
    hidden = {name: os.environ.pop(name) for name in REPOSITORY_VARIABLES if name in os.environ}
    try:
        with build_area(short_digest([str(recipe.root), recipe.key])) as area:
            builds = Builds(design, recipe, area)
            commits = [revision.commit for revision in design.program.revisions]
            if strategy_of(design).skips_points:  # the working tree may be edited meanwhile
                commits = [commit for commit in commits if commit == WORKING_TREE]
            for number, commit in enumerate(commits, 1):
                report(f"building revision {number:,} of {len(commits):,}")
                builds.build(commit, stopping)
            report("starting")
            try:
                yield builds
            finally:
                builds.tear_down()
    finally:
        os.environ.update(hidden)


class Builds:
    """Exports and builds a design's revisions. Each is known by its commit."""

    def __init__(self, design: Design, recipe: Recipe, area: Path) -> None:
        self.recipe, self.area = recipe, area
        self._revisions = {revision.commit: revision for revision in design.program.revisions}
        self._newest = newest_of(design.program.revisions).commit
        self.by_name = {revision.name: revision for revision in design.program.revisions}
        self.checkouts: dict[str, Checkout] = {}
        """Those whose build has ended, well or not."""
        self.fingerprints: dict[str, str] = {}
        self.supplied: dict[str, dict[str, str]] = {}
        """For each revision, the files that it was given after its build, with fingerprints."""
        self._lock = threading.Lock()

    def build(self, commit: str, stopping: Stopping) -> None:
        """Export a revision and run the set-up in it, unless an earlier run has done that."""
        recipe = self.recipe
        with self._lock:
            if commit in self.checkouts or stopping():
                return
            checkout, fingerprint = Checkout(self.area, commit), recipe.fingerprint(commit)
            python = recipe.python and [recipe.python.executable, recipe.python.installed]
            sources = short_digest([fingerprint, os.environ.get("PATH"), python])
            if not checkout.restore(sources):
                record = self._built(commit, checkout, fingerprint, stopping)
                if stopping():
                    return
                checkout.finish(replace(record, sources=sources))
            self.fingerprints[commit], self.supplied[commit] = fingerprint, {}
            self.checkouts[commit] = checkout
            self.supply(commit, recipe.for_trials)
            if recipe.design.program.command:
                checkout.launch.write_bytes(pickle.dumps(self._launch(commit)))

    def build_named(self, names: Iterable[object], stopping: Stopping) -> None:
        """Build the revisions of these levels."""
        for name in names:
            self.build(self.by_name[str(name)].commit, stopping)

    def supply(self, commit: str, names: Iterable[str]) -> bool:
        """Give a revision the newest one's version of those files that it lacks. False if none."""
        folder, newest = self.checkouts[commit].folder, self.recipe.newest
        lacking = [name for name in names if not os.path.lexists(folder / name)]
        for name in lacking:
            self.supplied[commit][name] = newest.fingerprint(name)
            newest.copy(name, folder / name)
        return bool(lacking)

    def at(self, commit: str, python: str | None) -> tuple[Design, Program]:
        """The design and the program of a function's built revision. Raises UnusableRevision."""
        design = self._design_in(commit, python)
        try:
            program = program_in_directory(design)
        except InputError as problem:
            raise UnusableRevision(f"{_NEW}: {problem}") from None
        if isinstance(program, SuiteProgram):
            program.copy = str(folder := self.checkouts[commit].folder)
            if commit != self._newest:
                program.newer_paths = [str(folder / name) for name in self.recipe.benchmark]
        if not program.records_defaults:
            return design, program
        # Each revision's function keeps its own defaults.
        unset = (one for one in program.parameters if one.name not in design.names)
        defaults = {one.name: one.default for one in unset if one.default is not None}
        return replace(design, fixed={**design.fixed, **defaults}), program

    def load_failure(self, commit: str, error: str) -> str:
        """The message for a revision whose function can't be imported.

        If it was given that function's file, it only lacks something that the benchmark needs.
        """
        if python := self.recipe.python:  # which is where a missing package must be installed
            error = error.replace(f"{self.checkouts[commit].environment}. ", f"{python.prefix}. ")
        given = [*self.supplied[commit], *self.recipe.benchmark]
        names = map(Path, filter(None, map(self.recipe.name_of, self.recipe.named)))
        is_new = any(name.is_relative_to(one) for name in names for one in given)
        return f"{_NEW}: {error}" if is_new else f"{UNUSABLE} can't be run: {error}"

    def variables(self, commit: str) -> dict[str, str]:
        """The environment variables that would otherwise lead back to the working tree."""
        checkout = self.checkouts[commit]
        return self._relocation(checkout).variables(self._import_folders(checkout))

    def tear_down(self) -> None:
        for checkout in self.checkouts.values() if self.recipe.command.teardown else ():
            if not checkout.record.error:
                self._run_once(checkout, replace(self.recipe.command, setup=None), lambda: False)

    def _built(
        self, commit: str, checkout: Checkout, fingerprint: str, stopping: Stopping
    ) -> BuildRecord:
        checkout.clear()
        try:
            self._export(commit, checkout, fingerprint)
        except GitError as error:
            return BuildRecord(error=f"it can't be exported: {error}")
        began = file_time()
        try:
            overwritten = self._run_once(
                checkout, replace(self.recipe.command, teardown=None), stopping
            )
        except RunError as error:
            return BuildRecord(error=str(error))
        outside = {str(path): file_hash(path) for path in self._named_elsewhere()}
        return BuildRecord("", "", began, time.time_ns(), sorted(overwritten), outside)

    def _named_elsewhere(self) -> set[Path]:
        """The files outside the repository that the command names, as the set-up has left them."""
        recipe = self.recipe
        named = NamedFiles(recipe.command, recipe.directory)
        paths = (
            path for one in recipe.settings if recipe.command.setup for path in named.of_point(one)
        )
        return {path for path in paths if path.is_file() and not recipe.name_of(path)}

    def _export(self, commit: str, checkout: Checkout, fingerprint: str) -> None:
        recipe, root, folder = self.recipe, self.recipe.root, checkout.folder
        if commit == WORKING_TREE:
            # In git's order, since some file systems list a folder in the order of creation.
            export.copy_files(root, (root / name for name in sorted(recipe.newest.working)), folder)
            if recipe.fingerprint(commit, folder) != fingerprint:
                raise RunError("the working tree changed while it was being copied. Try again.")
        else:
            export.export_commit(root, commit, folder)
        export.redirect_links(root, folder)
        export.make_repository(root, self._revisions[commit].newest_commit, folder)
        recipe.newest.replace(recipe.benchmark, folder)
        recipe.functions.update_makers(folder, recipe.newest)
        for name in recipe.for_set_up:
            if not os.path.lexists(folder / name):
                recipe.newest.copy(name, folder / name)
        if python := recipe.python:
            python.make_environment(checkout.environment, self._relocation(checkout).text)
            if inside := recipe.name_of(python.prefix):  # so that .venv/bin/python is its own too
                with suppress(OSError):
                    (folder / inside).symlink_to(checkout.environment)
        self._relocation(checkout).directory.mkdir(parents=True, exist_ok=True)

    def _run_once(self, checkout: Checkout, command: Command, stopping: Stopping) -> set[str]:
        """Run a set-up or a teardown in a checkout. Gives the files that levels wrote in turn."""
        if not (command.setup or command.teardown):
            return set()
        relocation = self._relocation(checkout)
        design = replace(self.recipe.design, directory=relocation.directory)
        moved = relocation.command(command, [])
        with around_run(design, moved, self.recipe.settings, stopping) as overwritten:
            return overwritten

    def _launch(self, commit: str) -> tuple[Design, Relocation] | str:
        try:
            design = self._design_in(commit, None)
        except UnusableRevision as error:
            return str(error)
        assert design.program.command
        relocation = self._relocation(checkout := self.checkouts[commit])
        settings = list(map(relocation.settings, self.recipe.settings))
        for missing in missing_programs(design.program.command, design.directory, settings):
            return self._without_folder(f"{missing.what}. {missing.remedy}", checkout)
        return design, relocation

    def _design_in(self, commit: str, python: str | None) -> Design:
        """A function runs in the revision's own environment, if that lies over its `python`."""
        checkout, recipe = self.checkouts[commit], self.recipe
        if error := checkout.record.error:
            raise UnusableRevision(
                f"{UNUSABLE} doesn't build: {self._without_folder(error, checkout)}"
            )
        relocation, program = self._relocation(checkout), recipe.design.program
        if program.command:
            command = relocation.command(program.command, self._import_folders(checkout))
            program = replace(program, command=command)
        elif python in (None, program.python) and site_of(checkout.environment):
            program = replace(program, python=str(checkout.environment / "bin/python"))
        else:
            program = replace(program, python=python)
        return replace(recipe.design, directory=relocation.directory, program=program)

    def _without_folder(self, text: str, checkout: Checkout) -> str:
        """So that revisions which fail alike are reported together."""
        return text.replace(f"at {checkout.folder}", f"at its copy of {self.recipe.root}", 1)

    def _relocation(self, checkout: Checkout) -> Relocation:
        return Relocation(self.recipe.root, self.recipe.directory, checkout, self.recipe.python)

    def _import_folders(self, checkout: Checkout) -> list[str]:
        """None of those that hold a package which the set-up has installed, perhaps compiled."""
        site, recipe = site_of(checkout.environment), self.recipe
        installed = {
            folder for name, folder in recipe.packages.items() if site and (site / name).exists()
        }
        if site and not recipe.packages and any(site.glob("*.dist-info")):
            return []
        return [folder for folder in recipe.import_folders if folder not in installed]
