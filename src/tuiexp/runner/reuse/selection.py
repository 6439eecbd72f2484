"""Which trials of an earlier run a design can take over, and which need their output read again."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, reduce
from operator import or_
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tuiexp.design.indicator import MEASURED_BY_NAME
from tuiexp.design.model import Command, Design, Point
from tuiexp.design.status import CAPPED, FAILED, OK, WRONG
from tuiexp.harness.counters import COUNTER_NAMES
from tuiexp.programs.command.patterns import Patterns
from tuiexp.programs.interface import Program
from tuiexp.runner.expected_answers import expected_answers
from tuiexp.runner.fingerprints import fingerprints
from tuiexp.runner.reuse.redo import redo_table
from tuiexp.runner.reuse.source import SourceRun
from tuiexp.runner.text_values import has_value
from tuiexp.store.file_record import ALL_POINTS, Dependency, checkout_file, point_bits, points_in
from tuiexp.store.kept_output import is_kept_whole


class _Reading(NamedTuple):
    """How the reading of a point's trials differs from the earlier run's."""

    unmeasured: bool
    """It needs a measurement that was not made, so no trial will do."""
    unread: bool
    """It needs a value that was not read, or not in this way."""
    relaxed: bool
    """Something that could fail a trial is no longer asked."""


class ReusableTrials:
    """The rows of the source that a design takes over. Each array has an entry for each."""

    def __init__(self, source: SourceRun, design: Design, program: Program, redo: str) -> None:
        self._source, self._design, self._redo = source, design, redo
        self.files = source.file_changes(design, program)
        self.changed_files = dict.fromkeys(name for _, name in self.files.found)
        stale = reduce(or_, (one.points for one, _ in self.files.found), 0)
        self._unmatched: dict[str, list[int]] = {}
        """The source's points by their fingerprints. Each is given out once."""
        for point, fingerprint in enumerate(fingerprints(source.design, source.run.points)):
            if not stale >> point & 1:
                self._unmatched.setdefault(fingerprint, []).append(point)
        self._places: dict[int, int] = {}
        """The design's point for each of the source's that it takes."""
        self._patterns = [
            Patterns(d, d.program.command or Command()) for d in (source.design, design)
        ]
        self._readings: dict[object, _Reading] = {}
        self._matched = 0
        self.row = np.empty(0, np.intp)
        self.point = np.empty(0, np.int32)
        """The index among the design's own points."""
        self.unread = np.empty(0, bool)
        """Whether its values must come from its kept output."""

    @property
    def trial(self) -> NDArray[np.int64]:
        return self._source.rows.trial[self.row]

    def match(self, points: Sequence[Point]) -> None:
        """Find the trials of those of the design's points that have not been given before."""
        design, source, first = self._design, self._source, self._matched
        if len(points) == first:
            return
        self._matched, old_points = len(points), source.run.points
        found = fingerprints(design, points)
        place = np.full(len(old_points), -1, np.int32)
        readings = [_Reading(True, False, False)] * len(old_points)
        for new in range(first, len(points)):
            if alike := self._unmatched.get(found[new]):
                if unknown := self._unknown_files(points[new], alike):
                    self.changed_files |= dict.fromkeys(unknown)
                    continue
                # Two named levels may stand for the same thing, and each keeps its own trials.
                old = next((one for one in alike if old_points[one] == points[new]), alike[0])
                alike.remove(old)
                self._places[old] = new
                place[old], readings[old] = new, self._reading(old_points[old], points[new])
        rows, point = source.rows, place[source.rows.point]
        unmeasured, unread, relaxed = np.array(readings, bool)[rows.point].T
        for name in {*source.design.checks.optional} & {*design.indicators} - {
            *design.checks.optional
        }:
            unread |= ~has_value(rows.columns[name])
        unread &= (rows.status == OK) | (rows.status == WRONG)
        again = relaxed & ((rows.status == FAILED) | (rows.status == WRONG))
        again |= rows.status == CAPPED
        again |= unmeasured | redo_table(design, points, self._redo)[point, rows.status]
        for row in np.flatnonzero(unread & ~again):
            again[row] = not is_kept_whole(source.run, int(rows.point[row]), int(rows.trial[row]))
        self.row = np.append(self.row, np.flatnonzero(~again))
        self.point = np.append(self.point, point[~again])
        self.unread = np.append(self.unread, unread[~again])

    def dependencies(self) -> Iterator[Dependency]:
        """Those of the trials that have been matched, by the design's own points."""
        record, places = self.files.record, self._places
        yield from (Dependency(name, "output") for name in sorted(record.outputs))
        for one in (one for one in record if not checkout_file(one.name)):
            if one.points == ALL_POINTS:
                yield one
            elif own := [places[point] for point in points_in(one.points) if point in places]:
                yield replace(one, points=point_bits(own))

    def _unknown_files(self, point: Point, alike: Sequence[int]) -> list[str]:
        """The files that a point names, and that its earlier trials didn't have."""
        return self.files.newly_named(point) if not self._begun.isdisjoint(alike) else []

    @cached_property
    def _begun(self) -> set[int]:
        return set(np.unique(self._source.rows.point).tolist())

    def _reading(self, old_point: Point, new_point: Point) -> _Reading:
        old, new = self._source.design, self._design
        settings = new.settings(new_point)  # which are the old point's too
        before, now = (patterns.at(settings) for patterns in self._patterns)
        if (key := (*before.items(), None, *now.items())) not in self._readings:
            self._readings[key] = _compare_readings(old, before, new, now)
        if old.checks.expected and not (
            expected_answers(old, old_point).items() <= expected_answers(new, new_point).items()
        ):
            return self._readings[key]._replace(relaxed=True)
        return self._readings[key]


def _compare_readings(
    old: Design, old_patterns: Mapping[str, str], new: Design, new_patterns: Mapping[str, str]
) -> _Reading:
    def outputs(design: Design, patterns: Mapping[str, str]) -> set[tuple[str, str | None]]:
        names = (
            [*design.indicators, design.checks.agree] if design.checks.agree else design.indicators
        )
        return {(name, patterns.get(name)) for name in names}

    before, now = outputs(old, old_patterns), outputs(new, new_patterns)
    unmeasured = any(
        name in MEASURED_BY_NAME or (name in COUNTER_NAMES and pattern is None)
        for name, pattern in now - before
    )
    dropped = {name for name, _ in before - now} - MEASURED_BY_NAME.keys()
    now_optional = ({*new.checks.optional} & {*old.indicators}) - {*old.checks.optional}
    return _Reading(unmeasured, bool(now - before), bool(dropped or now_optional))
