"""The part of a strategy that works on trials: it chooses the next ones, and says how it stands."""

import math
from collections.abc import Sequence
from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tuiexp.comparison.engine import Comparison
from tuiexp.comparison.estimates import Flags
from tuiexp.comparison.rows import Rows
from tuiexp.comparison.running_stats import RunningStats
from tuiexp.design.model import Design, Point
from tuiexp.design.strategy import strategy_of
from tuiexp.stats.groups import Indexes

if TYPE_CHECKING:
    from tuiexp.store.trials import Trials  # which is slow to load

GROWTH = 1.1
"""From one checkpoint to the next, a sample grows by about this factor."""


class Finding(NamedTuple):
    """What a strategy has found, where that is more than a comparison of the means."""

    sentence: str
    method: str
    points: Sequence[int]
    """Those that it has singled out; none if it could not."""
    notes: tuple[str, ...] = ()


class Policy:
    """Chooses the next trials. This one, a fixed design, gives every point all of its trials.

    A run goes stage by stage. In a stage, the `active` points get the trials whose numbers are
    over `start` and up to `checkpoint`. The policy decides only when all of those are in, and no
    other trial starts before then. So it decides alike with any number of workers, and again on
    resuming. A point that sits out some stages has no trials with their numbers.
    """

    min_rounds = 0
    """A time budget may not end the run before this round."""
    concluding_share = 0.0
    """The share of a time budget that it needs to bring the run to a conclusion."""

    def __init__(self, stats: RunningStats) -> None:
        self._stats, self._design = stats, stats.design
        self.active = np.arange(len(stats.points), dtype=np.int32)
        """The points of this stage. The run ends when there are none."""
        self.caps: dict[int, float] = {}
        """For points of this stage, the seconds of the watched time at which a trial is ended."""
        self.concluding_from = 0
        """The round at which only `concluding_share` was left; 0 until then."""
        self.ambiguous_files: Sequence[str] = ()
        """Those that differ between the revisions, and may be part of the benchmark."""
        self.start = 0
        self.checkpoint = int(np.iinfo(np.int64).max)

    @property
    def cap(self) -> int:
        """The last trial that may be run. A stage that reaches beyond it is the run's last."""
        return self._design.trials

    @property
    def ending(self) -> str:
        """What to say of a run that it has brought to an end."""
        counts = self._stats.trials
        early = np.count_nonzero(counts < self._design.trials)
        return f"{early:,} of {len(counts):,} points met the stopping rule early" if early else ""

    @property
    def failures_to_give_up(self) -> int:
        """So many failures, with nothing else, show that the run is hopeless."""
        return len(self._stats.points)

    @staticmethod
    def headline(comparison: Comparison, verdict: str, *, live: bool) -> str:
        """What to say of a run so far, given the `verdict` on its rivals."""
        return verdict

    @staticmethod
    def cautions(comparison: Comparison) -> tuple[str, ...]:
        """What must be known to read the run's means rightly."""
        return ()

    @staticmethod
    def still_in(comparison: Comparison) -> Flags | None:
        """For each point, whether it has not been dropped. None if rivals are never dropped."""
        return None

    @staticmethod
    def finding(trials: "Trials") -> Finding | None:
        """What it has found in a run's trials, which it works out by replaying them."""
        return None

    def has_fixed_size(self, planned: int) -> bool:
        """Whether fixed-size tests hold for a run that has ended, and was planned to this size."""
        steered = strategy_of(self._design).steers
        return not steered and bool((self._stats.trials == planned).all())

    def trials_left(self) -> int:
        """How many more trials there will be, if no decision cuts in."""
        return int((self._design.trials - self._stats.trials[self.active]).clip(min=0).sum())

    def note(self, rows: Rows) -> None:
        """See each batch of trials, for a policy that needs more than their estimates."""

    def next_stage(self) -> None:
        """Go on from a stage whose trials are all in."""
        self.start = self.checkpoint
        self.decide()
        self._stats.expect(self.active)

    def decide(self) -> None:
        """Set `active` and `checkpoint` for the next stage, and `start` if it is to go back."""

    def _stop(self, points: Flags) -> None:
        """Leave these points out of the next stage."""
        self.active = self.active[~points[self.active]]

    def _choose(self, points: Indexes) -> None:
        """Make these the points of the next stage."""
        self.active = np.unique(points).astype(np.int32)

    def _choose_levels(self, points: Sequence[Point]) -> Indexes:
        """As `_choose`, by their levels. Any that are new are added to the run."""
        numbers = self._stats.add_points(points)
        self._choose(numbers)
        return numbers

    def _advance(self, *landmarks: int) -> None:
        """Move the checkpoint on by a tenth, or to the next of these numbers of observations."""
        block = self._design.variance.block
        observations = self.checkpoint // block
        ahead = [landmark for landmark in landmarks if landmark > observations]
        self.checkpoint = min([math.ceil(observations * GROWTH), *ahead]) * block


def policy_class(design: Design) -> type[Policy]:
    """That of the design's strategy."""
    found: type[Policy] = resolve_name(strategy_of(design).policy)
    return found
