"""What follows from inotify's events, which may be those of any other program too.

A file that only these show is an uncertain dependency. If it changes, its trials are not reused,
but the run stops only when a repeat shows that it is the trials that open it.
"""

import os
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import replace

from tuiexp.design.model import Design
from tuiexp.programs.command.named_files import varies_by_trial
from tuiexp.runner.dependencies import tracer
from tuiexp.runner.dependencies.attempts import Attempt, changed_during_run, rewritten_input
from tuiexp.runner.dependencies.inotify import FolderWatch
from tuiexp.runner.dependencies.known_files import KnownFiles
from tuiexp.runner.dependencies.user_files import UserFiles
from tuiexp.store.file_record import ALL_POINTS, Dependency, point_bits

_EVENT_SECONDS = 1e-6
"""About what the kernel spends on one event, within the trial that causes it."""
_MOST_TIME_SHARE, _FEWEST_COSTLY_EVENTS = 0.005, 50
_REGULAR_OPENINGS = 2
_SHORT_SECONDS = 5
"""An attempt that is longer than this is not repeated for a weak suspicion."""


class WatchedEvidence:
    """Finds the inputs that the tracer has not seen."""

    def __init__(
        self, design: Design, known: KnownFiles, files: UserFiles, watch: FolderWatch
    ) -> None:
        self._design, self._known, self._files, self._watch = design, known, files, watch
        command = design.program.command
        self.varies = not command or varies_by_trial(design, command)
        """Whether the trials of one point may use different files."""
        self.seen_to_vary = False
        self._has_steps = bool(command and (command.prepare or command.cleanup))
        self._input_patterns: set[tuple[str, str]] = set()
        self._output_patterns: set[tuple[str, str]] = set()
        """The folders and suffixes of the files that traced trials used, and that they wrote."""
        self._of_others: set[str] = set()
        """Files that were not opened in some attempt whose trials they seemed to belong to."""
        self._openings = Counter[str]()
        self._started = 0

    def expect(self, inputs: Collection[str], outputs: Collection[str]) -> None:
        """Watch the folders of these files, since later trials may use others like them."""
        for paths, patterns in ((inputs, self._input_patterns), (outputs, self._output_patterns)):
            for path in paths:
                if (pattern := _folder_and_suffix(path)) not in patterns and self._files.is_own(
                    path
                ):
                    patterns.add(pattern)
                    self._watch.watch(pattern[0])

    def unexplained(self, attempt: Attempt, is_explained: Callable[[str], bool]) -> set[str]:
        """The files that were read, and that no trial of the attempt is known to read."""
        reads = (self._files.dependency(tracer.READ, path) for path in attempt.read)
        paths = {one[0] for one in reads if one and self._is_near(one[0])}
        return {path for path in paths if not is_explained(path)}

    def new_outputs(self, attempt: Attempt) -> set[str]:
        written = filter(self._is_near, filter(self._files.is_own, attempt.written))
        return {path for path in written if not self._known.is_output(path)}

    def note(
        self, attempt: Attempt, reads: Collection[str], named: Collection[str], *, traced: bool
    ) -> None:
        """Record the unexplained `reads`, and the writes. The points may have been `traced`."""
        known, points = self._known, point_bits(attempt.points)
        if not (traced or self._design.program.command):
            points = ALL_POINTS
        for path in sorted(self.new_outputs(attempt)):
            earlier = known.get(path) or known.get(path, "status")
            likely = path in named or _folder_and_suffix(path) in self._output_patterns
            if path in attempt.read:
                self._note_rewrite(path, attempt, likely=path in named, traced=traced)
            elif likely and not (earlier and earlier.certain) and os.path.lexists(path):
                known.add_output(path)
        for path in sorted(reads):
            if path not in attempt.written and os.path.isfile(path):
                alike = (
                    self.varies
                    and not attempt.log
                    and _folder_and_suffix(path) in self._input_patterns
                )
                self.seen_to_vary |= alike
                loaded = attempt.loads and not traced
                known.add_input(path, "contents", points, certain=alike or loaded)
        for folder in () if traced else sorted(filter(self._files.is_own, attempt.listed)):
            if self._watch.covers(os.path.join(folder, "")):
                imports = any(name.endswith(".py") for name in known.states.entries(folder))
                known.add_input(folder, "modules" if imports else "listing", points, certain=False)

    def note_regularity(self, attempt: Attempt, *, traced: bool) -> None:
        """Tell the trials' files from those of other programs, by their being opened every time.

        In a long attempt, any file may be opened. Where the tracer has worked, it decides.
        """
        opened = self._opened(attempt)
        for one in [one for one in self._known.record.of_points(attempt.points) if not one.certain]:
            if one.name not in opened and self._design.program.command:
                self._of_others.add(one.name)
            elif one.name in opened and one.name not in self._of_others and not traced:
                self._openings[one.name] += attempt.seconds < _SHORT_SECONDS
                if self._openings[one.name] >= _REGULAR_OPENINGS:
                    self._known.note(replace(one, certain=True))

    def judge_change(self, changed: Dependency, attempt: Attempt) -> None:
        """Decide about an uncertain dependency that has changed. Raises RunError if it is real."""
        path = self._known.states.path(changed.name)
        if changed.name in self._opened(attempt) and changed.name not in self._of_others:
            if path not in attempt.suspects:
                attempt.new_suspects.add(path)
                return
            if path not in attempt.written:
                raise changed_during_run(changed.name)
        self._of_others.add(changed.name)
        self._known.stop_checking(changed)

    def is_in_recorded_time(self, attempt: Attempt) -> bool:
        """Whether the events slowed the trials. If so, their folders are no longer watched."""
        cost = attempt.events * _EVENT_SECONDS
        if attempt.events < _FEWEST_COSTLY_EVENTS or cost < _MOST_TIME_SHARE * attempt.seconds:
            return False
        self._watch.unwatch(
            {*map(os.path.dirname, attempt.read | attempt.written), *attempt.listed}
        )
        return True

    def note_gaps(self, attempt: Attempt, *, traced: bool) -> None:
        """Record the folders in which a trial may have used a file unseen."""
        if attempt.log or (traced and not self.varies):
            return
        if not traced:
            self._known.note(Dependency(".", "untraced", certain=False))
        self._started = self._started or attempt.since
        lost = [str(self._design.directory)] if attempt.lost_events else []
        for folder in (*self._watch.unwatched, *lost):
            name = self._known.states.name(folder)
            earlier = self._known.record.get(name, "unwatched")
            since = earlier.fingerprint if earlier else str(self._started)
            points = point_bits(attempt.points)
            self._known.note(Dependency(name, "unwatched", since, points, certain=False))

    def _note_rewrite(self, path: str, attempt: Attempt, *, likely: bool, traced: bool) -> None:
        """A file was read and then written, as by a trial that spoils it, or by an editor."""
        if not (likely or (not traced and attempt.seconds < _SHORT_SECONDS)):
            return
        known = self._known.get(path)
        if known and known.certain:  # its contents tell whether it has changed
            return
        if not attempt.saw_change(path) or self._files.is_hidden(path):
            return
        if path not in attempt.suspects:
            attempt.new_suspects.add(path)
        elif self._has_steps:
            self._known.add_output(path)
        else:
            command = bool(self._design.program.command)
            raise rewritten_input(self._known.states.name(path), command=command)

    def _opened(self, attempt: Attempt) -> set[str]:
        reads = (self._files.dependency(tracer.READ, path) for path in attempt.read)
        return {self._known.states.name(one[0]) for one in reads if one}

    def _is_near(self, path: str) -> bool:
        """Whether it is in the project, or like a file that the trials use elsewhere."""
        if self._watch.covers(path) or _folder_and_suffix(path) in self._output_patterns:
            return True
        return self.varies and _folder_and_suffix(path) in self._input_patterns


def _folder_and_suffix(path: str) -> tuple[str, str]:
    return os.path.dirname(path), os.path.splitext(path)[1]
