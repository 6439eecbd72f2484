"""Learning a run's dependencies on one machine, and keeping out trials that used a changed one."""

import os
import threading
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from tuiexp.design.model import Design, Point
from tuiexp.files import file_time
from tuiexp.programs.command.named_files import programs_in_script
from tuiexp.programs.command.set_up_products import overwritten_by_set_up
from tuiexp.programs.interface import Program
from tuiexp.programs.lookup import builds_of
from tuiexp.runner.dependencies.attempts import Attempt, changed_during_run
from tuiexp.runner.dependencies.call_log import CallLog, Uses
from tuiexp.runner.dependencies.inotify import FolderWatch
from tuiexp.runner.dependencies.known_files import KnownFiles
from tuiexp.runner.dependencies.side_by_side import SideBySide
from tuiexp.runner.dependencies.traced_evidence import Input, TracedEvidence
from tuiexp.runner.dependencies.user_files import UserFiles, source_of
from tuiexp.runner.dependencies.watched_evidence import WatchedEvidence
from tuiexp.runner.result_versions import RECORDED_PACKAGES
from tuiexp.store.file_record import ALL_POINTS, Dependency, point_bits

_CALL_SECONDS = 20e-6
"""About what the tracer adds to one system call."""
_FREE_CALLS, _MOST_TIME_SHARE = 5000, 0.01
_SINGLE_TRIALS = 32
_TRACED_TRIALS, _QUIET_TASKS = 2, 3
"""Tracing can end after this many trials of a point, and this many tasks with nothing new."""


class Observer:
    """The evidence of all of a machine's workers. Its methods may be called from any thread."""

    def __init__(
        self,
        design: Design,
        points: Sequence[Point],
        program: Program,
        run_folder: Path | None = None,
        *,
        shared: bool = False,
    ) -> None:
        """`points` is the run's own list. If it is `shared`, trials may disturb each other."""
        self.design, self.points, self._program = design, points, program
        self.is_command = bool(design.program.command)
        self._known = KnownFiles(design.directory)
        suite: Sequence[Path] = ()
        if design.program.benchmarks:
            from tuiexp.programs.suite import suite_paths

            suite = suite_paths(design)
        packages = () if self.is_command else RECORDED_PACKAGES
        self._files = UserFiles(design.directory, run_folder, packages, suite)
        self._watch = FolderWatch()
        self._traced = TracedEvidence(self._known, self._files, command=self.is_command)
        self._watched = WatchedEvidence(design, self._known, self._files, self._watch)
        self.own_code = None
        if builds := builds_of(design, program):
            from tuiexp.runner.dependencies.own_code import OwnCodeCheck

            self.own_code = OwnCodeCheck(design, points, builds, self._files)
        self.side_by_side = SideBySide(self._files, self._known, enabled=shared)
        self.can_trace = self._users_code = design.runs_users_code
        self.generation = 0
        """It rises when workers must load the program again."""
        self._lock = threading.RLock()
        self._attempts: list[Attempt] = []
        self._named: dict[int, list[str]] = {}
        self._naming: dict[str, list[int]] = {}
        """The points that name each path."""
        self._programs_in = cache(programs_in_script)
        """For points that are never traced, since an upgrade of one must not go unnoticed."""
        self._begun: set[int] = set()
        self._recorded: set[int] = set()
        self._traced_trials = Counter[int]()
        self._calls, self._traced_seconds, self._quiet_tasks = 0, 0.0, 0
        self._ended = 0

    @property
    def news(self) -> list[Dependency]:
        """All that has been learnt, in order. A reader may remove the first ones."""
        return self._known.news

    def learn(self, earlier: Iterable[Dependency]) -> None:
        """Take in the dependencies of the trials that the run has already."""
        with self._lock:
            self._known.learn(earlier)

    def wants_tracing(self, points: Iterable[int]) -> bool:
        """Whether to trace untimed trials: while that is cheap, or still tells something."""
        spent = (self._calls - _FREE_CALLS) * _CALL_SECONDS
        if spent <= _MOST_TIME_SHARE * self._traced_seconds or self.design.timing.keep_state:
            return self.can_trace
        unknown = any(self._traced_trials[point] < _TRACED_TRIALS for point in points)
        return self.can_trace and (unknown or self._quiet_tasks < _QUIET_TASKS)

    def most_trials(self) -> int | None:
        """The first timed trials go one by one, to show whether a point's files vary by trial."""
        unknown = self._users_code and self._watched.varies and len(self.points) > 1
        return 1 if unknown and self.design.timing.timed and self._ended < _SINGLE_TRIALS else None

    def named(self, point: int) -> list[str]:
        """The files and folders that the design names for a point."""
        with self._lock:
            if point not in self._named:
                settings = self.design.settings(self.points[point])
                paths = self._program.point_files(self.design, settings)
                self._named[point] = [os.path.normpath(self.design.directory / p) for p in paths]
                for path in self._named[point]:
                    self._naming.setdefault(path, []).append(point)
            return self._named[point]

    def begin(
        self, points: set[int], log: CallLog | None, since: int, suspects: Iterable[str]
    ) -> Attempt:
        """Start to gather evidence. `since` is when a new worker was started, or else 0."""
        with self._lock:
            if self._users_code and not points <= self._begun:
                self._watch_folders(points - self._begun)
            self._share_events()
            attempt = Attempt(log, since or file_time(), self.generation, frozenset(suspects))
            for other in self._attempts:
                other.overlapped = attempt.overlapped = True
            self._attempts.append(attempt)
            return attempt

    def end(self, attempt: Attempt) -> bool:
        """Whether the attempt's trials may be kept. Raises RunError if the run can't go on."""
        with self._lock:
            self._share_events()
            self._attempts.remove(attempt)
            self._ended += 1
            attempt.untraceable = self._users_code and not self.can_trace
            if attempt.log:
                attempt.trace = attempt.log.read(clear=True)
            try:
                return self._judge(attempt) and not attempt.new_suspects
            finally:
                if self._known.touched:
                    self._share_events()

    def replaced_by(self, attempt: Attempt) -> list[str]:
        """The user's files that an ended attempt was seen to replace."""
        paths = {path for uses in attempt.trace.trials for path in uses.replaced}
        return sorted(filter(self._files.is_own, paths))

    def close(self) -> None:
        with self._lock:
            self._watch.close()

    def _judge(self, attempt: Attempt) -> bool:
        if not attempt.trace.complete:
            self.can_trace = False
            return False
        if attempt.generation != self.generation:
            return False
        under_way = [other.log.read() for other in self._attempts if other.log]
        disturbed = self.side_by_side.is_disturbed(attempt, under_way, can_trace=self.can_trace)
        additions, written = self._known.additions, self._traced.note_outputs(attempt)
        inputs = self._traced.inputs(attempt, written)
        if self.own_code and self.own_code.supply_missing(attempt):
            self.generation += 1
            return False
        if attempt.new_suspects and not self.is_command:
            self.generation += 1
        if attempt.new_suspects or disturbed:
            return False
        being_written = {p for trace in under_way for uses in trace.trials for p in uses.written}
        self._note_inputs(attempt, inputs, written, being_written)
        if attempt.log:
            self._count_traced(attempt, quiet=additions == self._known.additions)
        if not self._note_watched(attempt, being_written):
            return False
        self._check_unchanged(attempt, written, being_written)
        if self.own_code:
            self.own_code.check(attempt)
            for dependency in self.own_code.dependencies(attempt.points):
                self._known.note(dependency)
        for path in self._program.overwritten:
            if (used := self._known.get(path)) and used.certain:
                raise overwritten_by_set_up(used.name)
        return True

    def _note_inputs(
        self,
        attempt: Attempt,
        inputs: list[tuple[Uses, list[Input]]],
        written: set[str],
        being_written: set[str],
    ) -> None:
        known = self._known
        read = attempt.read | {path for _, used in inputs for path, _ in used}
        for point in attempt.points - self._recorded:
            self._recorded.add(point)
            for path in self.named(point):
                unwritten = path not in attempt.written or known.get(path)
                if os.path.isfile(path) and unwritten and not known.is_output(path):
                    certain = not self._users_code or os.access(path, os.X_OK)
                    known.add_input(path, "contents", 1 << point, certain=certain)
                    if self.is_command and (self.traces_one_point or attempt.untraceable):
                        for program in self._programs_in(path):
                            known.add_input(program, "contents", 1 << point, certain=True)
        for path in filter(known.get, self._naming.keys() & read):
            known.add_input(path, "contents", 0, certain=True)
        for path in attempt.imported if attempt.untraceable else ():
            known.add_input(path, "contents", self._users(path, attempt), certain=True)
        for uses, used in inputs:
            own = uses.point is not None and not self.traces_one_point and 1 << uses.point
            for path, kind in used:
                if path not in being_written:
                    points = own or self._users(path, attempt)
                    known.add_input(path, kind, points, certain="/.git/" not in path)
        self._watched.expect([path for _, used in inputs for path, _ in used], written)

    def _users(self, path: str, attempt: Attempt) -> int:
        """The points that depend on a file, where the trial that opened it doesn't tell."""
        # A function may keep what it has read, so only what the design names is a point's own.
        if path.endswith(".py"):  # a worker loads the code of every point
            for point in range(len(self.points)) if len(self._named) < len(self.points) else ():
                self.named(point)
            return point_bits(self._naming.get(path, ())) or ALL_POINTS
        return point_bits(attempt.points.intersection(self._naming.get(path, ()))) or ALL_POINTS

    @property
    def traces_one_point(self) -> bool:
        """Whether one traced trial stands for all, since the design forbids unrecorded calls."""
        timing = self.design.timing
        single_call = self.is_command or timing.loops == 1
        return bool(single_call and timing.timed and not (timing.warmup or self.own_code))

    @property
    def _has_traced(self) -> bool:
        return self.can_trace and bool(self._traced_trials)

    def _count_traced(self, attempt: Attempt, *, quiet: bool) -> None:
        marked = [uses.point for uses in attempt.trace.trials if uses.point is not None]
        self._traced_trials.update(marked or attempt.points)
        self._calls += 0 if attempt.loads else attempt.trace.calls  # it would load again untraced
        self._traced_seconds += attempt.seconds
        self._quiet_tasks = self._quiet_tasks + 1 if quiet else 0

    def _note_watched(self, attempt: Attempt, being_written: set[str]) -> bool:
        """False if the attempt is to be repeated, either traced or with fewer folders watched."""
        watched, timed = self._watched, self.design.timing.timed
        if not self._users_code:
            return True
        traced = self._has_traced
        seen = self._naming.keys() & {
            *attempt.read,
            *attempt.written,
            *map(source_of, attempt.read),
        }
        named = {path for path in seen if not attempt.points.isdisjoint(self._naming[path])}
        reads = watched.unexplained(attempt, lambda path: self._explains(path, attempt, named))
        could_be_traced = self.can_trace and not (attempt.log or timed or attempt.must_be_plain)
        if could_be_traced and (reads or watched.new_outputs(attempt) or attempt.lost_events):
            self._quiet_tasks = 0
            return False
        if not (attempt.log and attempt.overlapped):  # other workers' logs explain much of it
            watched.note(attempt, reads - being_written, named, traced=traced)
        watched.note_gaps(attempt, traced=traced)
        return not (timed and not attempt.log and watched.is_in_recorded_time(attempt))

    def _explains(self, path: str, attempt: Attempt, named: set[str]) -> bool:
        """Whether a file that was opened during an attempt is accounted for."""
        if path in named or self._known.is_output(path):
            return True
        if attempt.overlapped and path in self._naming:
            return True
        if not (known := self._known.get(path)):
            return False
        points = point_bits(attempt.points)
        if known.points & points == points:
            return True
        if known.certain and (attempt.log or not self.design.timing.timed):
            return True
        if not self.is_command:  # each worker loads the code of every rival
            return known.certain and path.endswith(".py")
        in_use = known.points & points or attempt.overlapped
        return bool(known.certain and in_use and not self._watched.seen_to_vary)

    def _check_unchanged(self, attempt: Attempt, written: set[str], pending: set[str]) -> None:
        known = self._known
        for one in known.touched_since_check(attempt.points, attempt.written | written):
            path = known.states.path(one.name)
            if one.kind != "contents":
                for output in pending:
                    if path in (output, os.path.dirname(output)) and os.path.lexists(output):
                        known.add_output(output)
            if not (current := known.record.get(one.name, one.kind)):
                continue
            if changed := known.difference(current):
                self._judge_change(current, changed, attempt)
            elif self._may_have_been_restored(current, path, attempt):
                attempt.new_suspects.add(path)
        self._watched.note_regularity(attempt, traced=self._has_traced)

    def _may_have_been_restored(self, one: Dependency, path: str, attempt: Attempt) -> bool:
        """Whether a file with its old contents may have had others while the trials ran."""
        if one.kind != "contents" or not one.certain or self._known.is_output(path):
            return False
        if path in self._traced.rewritten_alike:
            return False
        used = one.points & point_bits(attempt.points)
        return bool(used) and attempt.saw_change(path) and path not in attempt.suspects

    def _judge_change(self, one: Dependency, changed: str, attempt: Attempt) -> None:
        path = self._known.states.path(one.name)
        if not one.certain:
            self._watched.judge_change(one, attempt)
            return
        may_be_output = one.kind == "status" or self._known.is_output(path)
        if attempt.log or not (may_be_output and path in attempt.written):
            raise changed_during_run(changed)
        if path in attempt.suspects:  # an output is written again when its trial is repeated
            self._known.add_output(path)
        else:
            attempt.new_suspects.add(path)

    def _watch_folders(self, points: set[int]) -> None:
        folders = [] if self._begun else [str(self.design.directory)]
        if self.own_code:
            folders = [] if self.can_trace else self.own_code.folders(points)
        named = {path for point in points for path in self.named(point)}
        if not (self.can_trace or self._begun):  # what scripts mention is then the only hint
            named |= {
                str(self.design.directory / path) for path in self._program.files(self.design)
            }
        # Without a trace of each point, the folders beside the design's are the likeliest others.
        around = not (self._begun or self.own_code) and (
            self.traces_one_point or not self.can_trace
        )
        self._begun |= points
        own = sorted(filter(self._files.is_own, named))
        for folder in (*folders, *filter(os.path.isdir, own)):
            self._watch.watch_tree(folder)
        self._watched.expect(list(filter(os.path.isfile, own)), ())
        above = self.design.directory.parent
        if around and len(above.parts) > 2 and above != Path.home():
            self._watch.watch_tree(str(above), needed=False)

    def _share_events(self) -> None:
        """Give the new events to every attempt under way, but for those of fingerprinting."""
        for event, path in self._watch.events():
            if event in ("write", "lost") or path not in self._known.touched:
                for attempt in self._attempts:
                    attempt.add(event, path)
        self._known.touched.clear()
