"""Which of a stored run's dependencies have changed, for resuming it or reusing its trials."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from tuiexp.design.model import Design, Point
from tuiexp.design.points import design_points
from tuiexp.design.revisions.git import GitError
from tuiexp.design.revisions.revision import WORKING_TREE
from tuiexp.files import file_hash
from tuiexp.programs.interface import Program
from tuiexp.programs.lookup import program_of
from tuiexp.runner.dependencies.inotify import subfolders
from tuiexp.runner.dependencies.states import FileStates, is_newer
from tuiexp.store.file_record import (
    ALL_POINTS,
    ON_DISK,
    Dependency,
    FileRecord,
    checkout_file,
    point_bits,
)
from tuiexp.store.folder import Run
from tuiexp.store.run_files import stored_dependencies

if TYPE_CHECKING:
    from tuiexp.programs.revisions.recipe import Recipe


def stored_record(run: Run, design: Design) -> FileRecord:
    """A run's record. An entry without points is for those that name it, or else for all."""
    rows = stored_dependencies(run)
    if not (unclaimed := {one.name for one in rows if one.kind == "contents" and not one.points}):
        return FileRecord(rows)
    states, claims = FileStates(design.directory, FileRecord()), dict.fromkeys(unclaimed, 0)
    program = program_of(design)
    for index, point in enumerate(run.points):
        for path in program.point_files(design, run.design.settings(point)):
            if (name := states.name(design.directory / path)) in claims:
                claims[name] |= point_bits([index])
    return FileRecord(
        replace(one, points=claims[one.name] or ALL_POINTS) if one.name in claims else one
        for one in rows
    )


class Changes:
    """A run's record, held against the files that a design would use now."""

    def __init__(self, run: Run, record: FileRecord, design: Design, program: Program) -> None:
        self._run, self.record, self._design, self._program = run, record, design, program
        self._states = FileStates(design.directory, record)
        self._unseen_name = cache(self._name_if_unseen)

    @cached_property
    def found(self) -> list[tuple[Dependency, str]]:
        """Each dependency that has changed, with the name of what is different."""
        differences = ((one, self._difference(one)) for one in self.record)
        return [(one, name) for one, name in differences if name]

    def newly_named(self, point: Point) -> list[str]:
        """The files that the design names for a point, and that the run never saw.

        The same word may now lead to another program, as when PATH has changed.
        """
        return list(dict.fromkeys(filter(None, map(self._unseen_name, self._named(point)))))

    def _named(self, point: Point) -> list[Path]:
        return self._program.point_files(self._design, self._design.settings(point))

    def _whole_path(self, named: Path) -> Path:
        return Path(os.path.normpath(self._design.directory / named))

    def _name_if_unseen(self, named: Path) -> str:
        path = self._whole_path(named)
        name = self._states.name(path)
        if not os.path.isfile(path) or self.record.get(name) or name in self.record.outputs:
            return ""
        return "" if file_hash(path) in self._hashes else name

    @cached_property
    def _hashes(self) -> set[str]:
        return {one.fingerprint for one in self.record if one.kind == "contents"}

    @cached_property
    def _recipe(self) -> "Recipe":
        from tuiexp.programs.revisions.recipe import Recipe

        return Recipe(self._design)

    def _difference(self, one: Dependency) -> str | None:
        if one.kind in ON_DISK:
            return self._on_disk(one)
        if one.kind == "unwatched":
            return next(self._unseen_changes(one), None)
        if one.kind in ("untraced", "ambiguous") or not self._design.program.revisions:
            return None
        try:
            if one.kind == "supplied":
                return (
                    one.name
                    if self._recipe.newest.fingerprint(one.name) != one.fingerprint
                    else None
                )
            same = self._recipe.fingerprint(one.name) == one.fingerprint
        except (GitError, OSError):
            same = False
        return None if same else next(self._edited_sources(one), "the way of building revisions")

    def _on_disk(self, one: Dependency) -> str | None:
        if not os.path.isabs(one.name):
            return self._states.difference(one)
        if checkout_file(one.name):
            return None
        # In a project that was moved or copied, `../data` is another folder.
        former = self._run.design.directory
        beside = os.path.normpath(self._design.directory / os.path.relpath(one.name, former))
        shares_a_folder = os.path.commonpath([former.absolute(), one.name]) != "/"
        if beside != one.name and shares_a_folder and os.path.exists(beside):
            changed = self._states.difference(one, beside)
            if changed or not os.path.exists(one.name):
                return changed and beside
        return self._states.difference(one)

    def _unseen_changes(self, unwatched: Dependency) -> Iterator[str]:
        """The files of a folder that are newer than the run, and of which it knows nothing.

        Designs are left out, and so are the files that this design names.
        """
        folders = [self._states.path(unwatched.name)]
        named = {path for point in design_points(self._design) for path in self._named(point)}
        named = set(map(self._whole_path, named))
        for folder in folders:  # which grows meanwhile
            folders += (one for one in subfolders(folder) if not one.endswith("/__pycache__"))
            for path in (Path(folder, entry) for entry in self._states.entries(folder)):
                name = self._states.name(path)
                known = self.record.get(name) or name in self.record.outputs or path in named
                if (
                    not known
                    and is_newer(path, int(unwatched.fingerprint))
                    and not _is_design(path)
                ):
                    yield name

    def _edited_sources(self, build: Dependency) -> Iterator[str]:
        recipe, started = self._recipe, self._run.environment().get("started")
        since = int(started.timestamp() * 1e9) if isinstance(started, datetime) else 0
        names: Sequence[str] = [*recipe.for_set_up, *recipe.benchmark]
        if build.name == WORKING_TREE:
            names = [*names, *recipe.newest.working]
        times = {
            name: os.lstat(recipe.root / name).st_ctime_ns
            for name in names
            if os.path.lexists(recipe.root / name)
        }
        yield from sorted(
            (name for name in times if times[name] > since), key=times.__getitem__, reverse=True
        )
        if build.name == WORKING_TREE:
            yield "the working tree"


def _is_design(path: Path) -> bool:
    return path.suffix == ".toml" and b"indicators" in path.read_bytes().lower()
