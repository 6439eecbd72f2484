"""Noticing that a program or an input has changed, before any trial that used it is kept.

A file that the trials write is their output, and no such change. The two are told apart by
repetition: an output changes again when the same trials run again, and an input doesn't.
"""

import os
import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tuiexp.design.model import Command
from tuiexp.errors import RunError
from tuiexp.files import file_stamp
from tuiexp.programs.command.dependencies import point_text
from tuiexp.programs.interface import Program
from tuiexp.programs.loading import file_hash
from tuiexp.runner.provenance import Provenance, program_files
from tuiexp.store.folder import Run

_STILL_SECONDS = 0.5
_STILL_TRIES = 20


class InputWatch:
    """The files that a run depends on, each with its stamp when it was last found unchanged."""

    def __init__(self, run: Run, program: Program, provenance: Provenance) -> None:
        self._run, self._program, self._provenance = run, program, provenance
        self._stamps = dict(provenance.stamps)
        self._read_only = _read_only(run, program)
        self._results = self._submitted = 0
        self._unconfirmed = {path: 0 for path in self._stamps if not provenance.hash_of(path)}
        """Files that later trials show to be inputs or outputs, by the tasks submitted before."""
        self._unused = self._stamps.keys() - self._unconfirmed
        """Files that no kept trial has used, so that a change would mix nothing."""
        self.suspects: set[Path] = set()
        """Files that changed, and may be either. The trials under way are then not to be kept."""
        self._by_point: list[list[Path]] = []
        if not self._stamps.keys() <= set(program.sources()):
            settings = map(run.design.settings, run.points)
            self._by_point = [program.point_files(run.design, values) for values in settings]
        self._common = set(self._stamps).difference(*self._by_point)
        self._may_build = bool(run.design.program.command and run.design.program.command.prepare)

    def note_earlier_trials(self, points: NDArray[np.int32]) -> None:
        """These points have trials from before the run was resumed."""
        if len(points):
            self._unused -= self._files_of(points)

    def note_imports(self, hashes: Mapping[Path, str]) -> None:
        """Watch the code that only loading the program has revealed."""
        for path in hashes.keys() - self._stamps.keys():
            self._provenance.note_input(path, self._provenance.hash_of(path) or hashes[path])
            self._stamps[path] = ()  # unlike any stamp, so that its contents are compared once
            self._common.add(path)
            self._read_only.add(path)

    def save(self) -> None:
        """Bring environment.toml up to date, so that resuming checks the right files."""
        for path in self._unused - self._read_only:
            # A trial that is under way may have written it, and may never be recorded.
            if path in self._stamps and file_stamp(path) != self._stamps[path]:
                self._provenance.note_output(path)
        self._provenance.save()

    def allows_result(self, points: NDArray[np.int32], pending: int) -> bool:
        """Whether trials of these points, which have just ended, ran on unchanged files.

        `pending` other tasks are under way. Raises RunError if a file has changed that no trial
        should write.
        """
        self._results += 1
        self._submitted = self._results + pending
        files = self._files_of(points)
        for path in files:
            if (stamp := file_stamp(path)) != self._stamps[path]:
                self._classify_change(path, stamp)
            elif path in self._unconfirmed and self._results > self._unconfirmed[path]:
                del self._unconfirmed[path]
                self._provenance.note_input(path, file_hash(path))
        if self.suspects:
            return False
        self._unused -= files
        if self._may_build:
            self._watch_built_files()
        return True

    def settle_suspects(self, repeat_trials: Callable[[], bool]) -> None:
        """Repeat the discarded trials, to see which suspects they write.

        Raises RunError for any other that a kept trial has used. `repeat_trials` returns False if
        the run was stopped first.
        """
        before = _stamps_once_still(self.suspects)
        if not repeat_trials():
            return
        for path, stamp in sorted(before.items()):
            if file_stamp(path) != stamp:
                self._drop_output(path)
            elif path in self._unused:
                self._stamps[path] = stamp
                self._provenance.note_input(path, file_hash(path))
            else:
                raise changed_during_run(self._provenance.name_of(path))
        self.suspects.clear()

    def _files_of(self, points: NDArray[np.int32]) -> set[Path]:
        design = self._run.design
        for added in self._run.points[len(self._by_point) :] if self._by_point else ():
            self._by_point.append(self._program.point_files(design, design.settings(added)))
        own = [self._by_point[point] for point in np.unique(points)] if self._by_point else []
        return {path for path in self._common.union(*own) if path in self._stamps}

    def _classify_change(self, path: Path, stamp: tuple[int, ...] | None) -> None:
        if path in self._unconfirmed:
            self._drop_output(path)
        elif path in self._unused and not (path in self._read_only or os.access(path, os.X_OK)):
            # Most likely the output of an earlier run. Its next use tells, without a repeat.
            self._stamps[path] = stamp
            self._unconfirmed[path] = self._submitted
            self._provenance.note_output(path)
        elif file_hash(path) == self._provenance.hash_of(path):
            self._stamps[path] = stamp
        elif path in self._read_only:
            raise changed_during_run(self._provenance.name_of(path))
        else:
            self.suspects.add(path)

    def _drop_output(self, path: Path) -> None:
        del self._stamps[path]
        self._provenance.note_output(path)

    def _watch_built_files(self) -> None:
        """The first `prepare` may have built the program."""
        self._may_build = False
        for path in program_files(self._run.design, self._program):
            if path not in self._provenance.stamps:
                self._stamps[path] = file_stamp(path)
                self._common.add(path)
                if os.access(path, os.X_OK):
                    self._provenance.note_input(path, file_hash(path))
                else:
                    self._unconfirmed[path] = self._submitted


def changed_during_run(name: str) -> RunError:
    return RunError(
        f"{name} changed during the run, and no trial from after the change was kept. Restore it "
        "and resume, or start a new run. If the program itself changes it, give it a copy."
    )


def _read_only(run: Run, program: Program) -> set[Path]:
    """The program's code, and its instances unless a command may make them for each trial."""
    design, command = run.design, run.design.program.command or Command()
    if command.prepare or command.cleanup:
        return set(program.sources())
    words = {level for name in design.factor_names for level in design.arguments(name)}
    if command.stdin:
        words |= {point_text(command.stdin, design.settings(point)) for point in run.points}
    return {*program.sources(), *(design.directory / w for w in words if isinstance(w, str))}


def _stamps_once_still(paths: Iterable[Path]) -> dict[Path, tuple[int, ...] | None]:
    """A compiler or a copy may still be writing, which must not be taken for the trials' work."""
    stamps = {path: file_stamp(path) for path in paths}
    for _ in range(_STILL_TRIES):
        time.sleep(_STILL_SECONDS)
        stamps, earlier = {path: file_stamp(path) for path in stamps}, stamps
        if stamps == earlier:
            break
    return stamps
