"""The search for the commit at which performance changed, as a function of a run's trials.

The runner follows it to choose the trials, and an analysis replays it to read the answer. Each
step times a few revisions in fresh rounds, and is judged on those rounds alone.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from tuiexp.comparison.engine import Comparison
from tuiexp.comparison.rows import Rows, joined
from tuiexp.comparison.running_stats import RunningStats, watched_name
from tuiexp.comparison.verdicts import EQUIVALENT, HIGHER, ON_ROUNDS
from tuiexp.design.indicator import WALL_TIME, Indicator
from tuiexp.design.model import Design, Point
from tuiexp.design.status import is_failure
from tuiexp.stats.sequences import SEQUENCE_FROM
from tuiexp.strategies.bisection.lines import main_line, merged_line

Step = Literal["ends", "search", "confirm"]
Ending = Literal["found", "gradual", "unconfirmed", "no change", "undecided", "broken"]

_FIRST_VERDICT, _GROWTH = 10, 1.2
_MOST_ROUNDS = 1500
_MOST_SECONDS: Mapping[Step, float] = {"ends": 60, "search": 30, "confirm": 60}
"""The measured time after which a step goes by what it has."""
_MOST_OF_THE_CHANGE = 0.5
_TRIMMED = 0.2
"""The share of the rounds that is left out at each end, so that no outlier misleads the search."""


class CommitSearch:
    """The state of the search along one line of commits, from the good one to the bad one."""

    def __init__(
        self,
        design: Design,
        points: Sequence[Point],
        indicators: Mapping[str, Indicator],
        merge: "CommitSearch | None" = None,
        line: Sequence[int] = (),
    ) -> None:
        """To search a `line` that was merged, give the search that has found the `merge`."""
        name = watched_name(indicators)
        self._design, self._points, self._indicators = design, points, {name: indicators[name]}
        self.merge = merge
        self._line = list(line or main_line(design.program.revisions))
        self.first, self.last = self.before, self.after = self._line[0], self._line[-1]
        """The newest revision that is like the good one, and the oldest that is like the bad."""
        self.skipped: set[int] = set()
        """The revisions that failed."""
        self.ending: Ending | None = None
        self.whole: Comparison | None = None
        """The bad revision against the good one."""
        self._direction = self._trim = 0.0
        self._middle = 0
        self.checkpoint: int = merge.checkpoint if merge else 0
        self.steps_begun: int = merge.steps_begun if merge else 0
        self._begin("ends")

    @property
    def between(self) -> list[int]:
        """The revisions after `before` and before `after`."""
        return self._line[self._line.index(self.before) + 1 : self._line.index(self.after)]

    @property
    def found(self) -> "CommitSearch | None":
        """The search whose `after` is the answer: this one, or the one that found its merge."""
        return self if self.ending == "found" else self.merge if self.ending else None

    def following(self) -> "CommitSearch":
        """This search or, once it has found a merge, the search of the branch that was merged."""
        revisions = self._design.program.revisions
        if self.ending == "found" and (line := merged_line(revisions, self.after)):
            return CommitSearch(self._design, self._points, self._indicators, self, line)
        return self

    @property
    def steps_left(self) -> int:
        """How many steps follow this one, if there is a change and every revision works."""
        if self.ending or self.step == "confirm":
            return 0
        halvings = math.ceil(math.log2(len(self.between) + 1))
        return halvings + 1 if self.step == "ends" else halvings

    def add(self, rows: Rows) -> None:
        """Take trials of the step under way."""
        self._rows.append(rows)

    def decide(self) -> None:
        """Go on from a checkpoint: with more rounds, with the next step, or to an ending."""
        rows = joined(self._rows)
        failed = set(rows.point[is_failure(rows.status)].tolist())
        self.skipped |= failed
        step_start, rounds = self._start, self.checkpoint - self._start
        if self.step == "search" and failed == {self._middle}:
            self._next_step()
        elif failed:
            self.ending = "broken"
        elif rounds >= _FIRST_VERDICT:
            judge = {"ends": self._ends, "search": self._search, "confirm": self._confirm}
            with np.errstate(all="ignore"):
                judge[self.step](self._is_spent(rows, rounds))
        if self._start == step_start and not self.ending:
            self.checkpoint = self._start + max(math.ceil(rounds * _GROWTH), _FIRST_VERDICT)

    def compare(self, older: int, newer: int) -> Comparison:
        """The newer revision as a, against the older as b, on the rounds of the latest step."""
        rows = joined(self._rows)
        rows = rows[np.isin(rows.point, (older, newer))]
        pair = [self._points[older], self._points[newer]]
        stats = RunningStats(self._design, pair, self._indicators)
        stats.add(replace(rows, point=(rows.point == newer).astype(np.int32)))
        comparison = stats.watched_comparison()
        assert comparison
        return replace(comparison, baseline=0)

    def share(self) -> float:
        """In the confirmation, the part of the whole change that lies between the last two."""
        whole = self._gap(self.first, self.last)
        return self._gap(self.before, self.after) / whole if whole > 0 else 1.0

    def changes_elsewhere(self) -> bool:
        """In the confirmation, whether a change in the same direction is shown at other commits."""
        return self._changed(self.first, self.before) or self._changed(self.after, self.last)

    def _begin(self, step: Step, *probes: int) -> None:
        self.step, self._start = step, self.checkpoint
        self.steps_begun += 1
        self.probes = sorted({self.first, *probes, self.last})
        """The revisions that the step times. Both ends are always among them."""
        self._rows: list[Rows] = []
        self.checkpoint += 1  # one round shows a revision that doesn't build

    def _next_step(self) -> None:
        between = [point for point in self.between if point not in self.skipped]
        if between:
            self._middle = between[len(between) // 2]
            self._begin("search", self._middle)
        else:
            self._begin("confirm", self.before, self.after)

    def _ends(self, spent: bool) -> None:
        self.whole = whole = self.compare(self.first, self.last)
        if whole.verdicts.winner[0] >= 0:
            self._direction = 1.0 if whole.verdicts.verdict[0] == HIGHER else -1.0
            mean, self._trim = self._gap(self.first, self.last), _TRIMMED
            on_rounds = whole.verdicts.basis[0] == ON_ROUNDS
            if not on_rounds and self._gap(self.first, self.last) < _MOST_OF_THE_CHANGE * mean:
                self._trim = 0.0  # the change lies in the rare trials themselves
            if self.merge and not self._explains(self.merge):
                self.ending = "no change"
            else:
                self._next_step()
        elif _alike(whole):
            self.ending = "no change"
        elif spent:
            self.ending = "undecided"

    def _explains(self, merge: "CommitSearch") -> bool:
        """Whether the merged branch holds most of the change that its merge brought."""
        needed = _MOST_OF_THE_CHANGE * merge._gap(merge.before, merge.after)
        return self._direction == merge._direction and self._gap(self.first, self.last) >= needed

    def _search(self, spent: bool) -> None:
        """Keep the half with the larger part of the change, once that part is shown."""
        middle = self._middle
        earlier = self._gap(self.first, middle) > self._gap(middle, self.last)
        if spent or (
            self._changed(self.first, middle) if earlier else self._changed(middle, self.last)
        ):
            self.before, self.after = (self.before, middle) if earlier else (middle, self.after)
            self._next_step()

    def _confirm(self, spent: bool) -> None:
        shown = self._changed(self.before, self.after)
        settled = shown or _alike(self.compare(self.before, self.after))
        if shown and self.share() >= _MOST_OF_THE_CHANGE:
            self.ending = "found"
        elif (settled or spent) and self.changes_elsewhere():
            self.ending = "gradual"
        elif spent:
            self.ending = "found" if shown else "unconfirmed"

    def _gap(self, older: int, newer: int) -> float:
        """How much of a change there is between two revisions, in the direction of the whole."""
        rows = joined(self._rows)
        rows = rows[np.argsort(rows.trial)]
        values = rows.columns[next(iter(self._indicators))]
        gaps = values[rows.point == newer] - values[rows.point == older]
        gaps = np.sort(gaps[np.isfinite(gaps)])
        cut = int(self._trim * len(gaps))
        return self._direction * float(gaps[cut : len(gaps) - cut].mean()) if len(gaps) else 0.0

    def _changed(self, older: int, newer: int) -> bool:
        if older == newer:
            return False
        return (
            bool(self.compare(older, newer).verdicts.winner[0] >= 0) and self._gap(older, newer) > 0
        )

    def _is_spent(self, rows: Rows, rounds: int) -> bool:
        seconds = float(np.nansum(rows.columns.get(WALL_TIME.name, 0.0)))
        enough = rounds >= (_FIRST_VERDICT if self.step == "search" else SEQUENCE_FROM)
        return rounds >= _MOST_ROUNDS or (enough and seconds >= _MOST_SECONDS[self.step])


def replayed(
    design: Design, points: Sequence[Point], indicators: Mapping[str, Indicator], rows: Rows
) -> CommitSearch:
    """The state that the runner reached with these trials."""
    search, start = CommitSearch(design, points, indicators), 0
    while not search.ending:
        stage = rows[(rows.trial > start) & (rows.trial <= search.checkpoint)]
        stage = stage[np.isin(stage.point, search.probes)]
        if len(stage) < (search.checkpoint - start) * len(search.probes):
            break
        search.add(stage)
        start = search.checkpoint
        search.decide()
        search = search.following()
    return search


def _alike(comparison: Comparison) -> bool:
    verdicts = comparison.verdicts
    return bool(verdicts.verdict[0] == EQUIVALENT or verdicts.tied[0])
