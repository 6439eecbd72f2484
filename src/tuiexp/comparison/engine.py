"""A comparison of rivals on one indicator: the engine's one entry point."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tuiexp.comparison.estimates import Estimates, Flags, PairEstimates
from tuiexp.comparison.instances import InstanceSample, instance_factors
from tuiexp.comparison.ranking import Standing, costs, standings
from tuiexp.comparison.rivals import MAX_ALL_PAIRS, Rivals
from tuiexp.comparison.verdicts import OtherTest, PairJudge, Verdicts
from tuiexp.stats.sequences import watched_alpha


@dataclass(frozen=True, eq=False)
class Comparison:
    """Pairs, verdicts and standings, each worked out when it is first asked for."""

    estimates: Estimates
    alpha: float
    baseline: int | None = None
    """The rival that every other is compared with, if there is one."""
    test: OtherTest | None = None
    every_pair: bool = False
    """Whether to compare all pairs, however many rivals there are."""
    sample: InstanceSample | None = None
    """The instances that it is over, if its estimates are the logs of their means."""

    @property
    def rivals(self) -> Rivals:
        return self.estimates.rivals

    @property
    def against_leaders(self) -> bool:
        """Whether there are so many rivals that each is compared with the leader alone.

        A strategy may need every pair all the same.
        """
        many = len(self.rivals.names) > MAX_ALL_PAIRS and not self.rivals.need_every_pair
        return many and self.baseline is None and not self.every_pair

    @cached_property
    def pairs(self) -> PairEstimates:
        rivals = self.rivals
        if self.baseline is not None:
            return self.estimates.pairs(*rivals.pairs_with(self.baseline))
        if self.against_leaders:
            return self.estimates.pairs(*rivals.pairs_with_leaders(costs(self.estimates)))
        return self.estimates.pairs(*rivals.all_pairs())

    @cached_property
    def pair_names(self) -> list[tuple[str, str]]:
        """The names of each pair's a and b."""
        rivals, pairs = self.rivals, self.pairs
        sides = zip(rivals.rival[pairs.a].tolist(), rivals.rival[pairs.b].tolist(), strict=True)
        return [(rivals.names[a], rivals.names[b]) for a, b in sides]

    @property
    def complete(self) -> Flags:
        """For each pair, whether every trial of both rivals finished."""
        complete = self.estimates.points.complete
        return complete[self.pairs.a] & complete[self.pairs.b]

    @property
    def family(self) -> int:
        """How many tests share alpha. A leader is chosen by the data, so every pair counts."""
        return self.rivals.pair_count if self.against_leaders else len(self.pairs.a)

    @cached_property
    def verdicts(self) -> Verdicts:
        found = PairJudge(self.estimates, self.pairs, self.alpha, self.family).judge(self.test)
        if not self.sample:
            return found
        return replace(found, ratio=np.exp([self.pairs.difference.mean, found.low, found.high]))

    @cached_property
    def standings(self) -> list[Standing]:
        return standings(self.estimates, self.verdicts)

    @cached_property
    def instances(self) -> InstanceSample | None:
        """The sample of instances, if a factor has that role."""
        factors = instance_factors(self.rivals)
        return InstanceSample(self.estimates, factors) if factors else None

    @cached_property
    def conclusive(self) -> "Comparison":
        """The comparison that conclusions rest on: the one over instances, or else this one."""
        return (self.instances and self.over(self.instances)) or self

    def over(self, sample: InstanceSample) -> "Comparison | None":
        """The comparison over these instances; None if they can't stand for a population."""
        if sample.problem:
            return None
        alpha = self.alpha
        if not self.estimates.fixed_size:
            alpha = watched_alpha(alpha, float(np.max(self.estimates.points.capped.count)))
        return Comparison(sample.estimates(), alpha, self.baseline, sample=sample)
