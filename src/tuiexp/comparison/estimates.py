"""What the engine compares. Running statistics and stored trials both yield these values."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from tuiexp.comparison.rivals import Rivals
from tuiexp.comparison.rules import Rules
from tuiexp.design.indicator import Indicator
from tuiexp.design.margin import Margin
from tuiexp.stats.estimate import Estimate, Floats, either
from tuiexp.stats.groups import Indexes

Flags = NDArray[np.bool_]
PLAIN_MEAN, LOWER_BOUND, SURVIVORS = "mean", "lower bound", "survivors only"


@dataclass(frozen=True)
class PointEstimates:
    """One indicator at every design point. Each array has an entry for each point."""

    means: Estimate
    """Of the values as recorded. It counts observations, which may be blocks of trials."""
    capped: Estimate
    """Of the values that are compared: a timeout counts as the limit, or else is left out."""
    ok: Indexes
    failed: Indexes
    timeouts: Indexes
    unrecorded: Indexes
    """Timeouts that have no recorded value."""
    uncapped: Indexes
    """Timeouts that no limit can stand for, as with a count."""
    memouts: Indexes
    wrong: Indexes
    """Those of the failed trials that ran out of memory, and that gave a wrong answer."""
    limit: Floats
    """What its timeouts count as in `capped`; NaN if it has none."""
    effective_trials: Floats
    """Kish's effective sample size under importance sampling; otherwise NaN."""

    @property
    def trials(self) -> Indexes:
        return self.ok + self.failed + self.timeouts

    @property
    def complete(self) -> Flags:
        """Whether every trial finished."""
        return np.array(self.failed + self.timeouts == 0)

    @property
    def mean_is(self) -> NDArray[np.str_]:
        """The kind of each mean: PLAIN_MEAN, LOWER_BOUND or SURVIVORS."""
        whole_or_bound = np.where(self.timeouts > 0, LOWER_BOUND, PLAIN_MEAN)
        return np.where(self.failed + self.unrecorded > 0, SURVIVORS, whole_or_bound)

    def penalised(self, limit: float | None, penalty: float) -> Floats:
        """The means with each unfinished trial counted as so many limits, as in PAR10.

        Without a limit they are the capped means. `limit` serves the points that have no own.
        """
        if not limit or self.complete.all():
            return np.array(self.capped.mean)
        left_out = self.failed + self.uncapped
        counted = np.nan_to_num(self.capped.mean) * (self.trials - left_out)
        more_limits = (penalty - 1) * (self.timeouts - self.uncapped) + penalty * left_out
        total = counted + more_limits * np.where(np.isnan(self.limit), limit, self.limit)
        means: Floats = total / np.maximum(self.trials, 1)
        return np.where(self.complete, np.array(self.capped.mean, float), means)


@dataclass(frozen=True)
class PairEstimates:
    """The differences a - b of capped values. Each array has an entry for each pair."""

    a: Indexes
    b: Indexes
    paired: Flags
    """Whether a and b got the same random input in each round."""
    difference: Estimate
    first: Estimate
    second: Estimate
    """The means of a and of b, from the same trials as their difference."""
    rounds: Floats
    """The rounds in which both have a value."""
    a_lower: Floats
    b_lower: Floats
    """Those in which a, and b, was lower by any amount."""
    a_won: Floats
    b_won: Floats
    """Those in which a, and b, was lower by more than the margin."""
    log_ratios: Floats
    """The sum of log(a / b) over all the rounds; not finite if some value was not positive."""

    @property
    def smaller(self) -> Floats:
        """The size of the smaller mean, of which a margin is a share."""
        return np.array(np.minimum(np.abs(self.first.mean), np.abs(self.second.mean)))

    def select(self, a: Indexes, b: Indexes) -> "PairEstimates":
        """The estimates of these pairs, each of which it holds in one order or the other."""
        if np.array_equal(a, self.a) and np.array_equal(b, self.b):
            return self
        keys, wanted = (np.minimum(*p) << 32 | np.maximum(*p) for p in ((self.a, self.b), (a, b)))
        order = np.argsort(keys)
        at = order[np.searchsorted(keys, wanted, sorter=order)]
        same = self.a[at] == a
        first, second, gaps = self.first[at], self.second[at], self.difference[at]
        return PairEstimates(
            a,
            b,
            self.paired[at],
            replace(gaps, mean=np.where(same, gaps.mean, -gaps.mean)),
            either(same, first, second),
            either(same, second, first),
            self.rounds[at],
            np.where(same, self.a_lower[at], self.b_lower[at]),
            np.where(same, self.b_lower[at], self.a_lower[at]),
            np.where(same, self.a_won[at], self.b_won[at]),
            np.where(same, self.b_won[at], self.a_won[at]),
            np.where(same, self.log_ratios[at], -self.log_ratios[at]),
        )


@dataclass(frozen=True)
class Estimates:
    """Everything that a comparison of one indicator rests on."""

    rivals: Rivals
    indicator: Indicator
    rules: Rules
    points: PointEstimates
    pairs: Callable[[Indexes, Indexes], PairEstimates]
    """The estimates for pairs of points. Rounds are won by more than the margin."""
    fixed_size: bool
    """Whether the run ended at the size planned at its start, so fixed-size tests are valid."""
    margin_note: str = ""
    """Why the margin is wider than usual, if rivals were timed in separate runs."""
    suited_means: Floats | None = None
    """Each point's harmonic or geometric mean, where that suits the indicator and is known."""

    @property
    def margin(self) -> Margin:
        return self.rules.margin
