"""What every policy offers the runner."""

import math

import numpy as np

from tuiexp.comparison.estimates import Flags
from tuiexp.store.rows import Rows
from tuiexp.store.running_stats import RunningStats

_GROWTH = 1.1


class Policy:
    """Chooses which points get more trials. This one, a fixed design, never stops any.

    A policy decides only at checkpoints, which are trial numbers, and no trial past one starts
    before its decision. So it decides alike with any number of workers, and again on resuming.
    """

    def __init__(self, stats: RunningStats) -> None:
        self._stats, self._design = stats, stats.design
        self.active = np.arange(len(stats.points), dtype=np.int32)
        """The points that are to get more trials."""
        self.checkpoint = int(np.iinfo(np.int64).max)

    @property
    def due(self) -> bool:
        """Whether every active point has reached the checkpoint."""
        counts = self._stats.statuses[self.active].sum(axis=1)
        return bool(len(counts) and counts.min() >= self.checkpoint)

    def note(self, rows: Rows) -> None:
        """See each batch of trials, for a policy that needs more than their estimates."""

    def decide(self) -> None:
        """Change `active` at this checkpoint, and move to the next."""

    def _stop(self, points: Flags) -> None:
        """Give these points no more trials."""
        self._stats.last[self.active[points[self.active]]] = self.checkpoint
        self.active = self.active[~points[self.active]]

    def _advance(self, *landmarks: int) -> None:
        """Move the checkpoint on by a tenth, or to the next of these numbers of observations."""
        block = self._design.variance.block
        observations = self.checkpoint // block
        ahead = [landmark for landmark in landmarks if landmark > observations]
        self.checkpoint = min([math.ceil(observations * _GROWTH), *ahead]) * block
