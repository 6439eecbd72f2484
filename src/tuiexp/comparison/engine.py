"""A comparison of rivals on one indicator: the engine's one entry point."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tuiexp.comparison.estimates import Estimates, Flags, PairEstimates
from tuiexp.comparison.instance_verdicts import InstanceJudge
from tuiexp.comparison.instances import InstanceTable, instance_factors
from tuiexp.comparison.ranking import Ranking, rank_points
from tuiexp.comparison.rivals import MAX_ALL_PAIRS, Rivals
from tuiexp.comparison.round_verdicts import OtherTest, PairJudge
from tuiexp.comparison.rules import needs_every_pair
from tuiexp.comparison.standings import Standing, standings
from tuiexp.comparison.verdicts import Verdicts
from tuiexp.stats.sequences import watched_alpha

_MOST_RANKED = 100


@dataclass(frozen=True, eq=False)
class Comparison:
    """The ranking, pairs, verdicts and standings, each worked out when it is first asked for."""

    estimates: Estimates
    alpha: float
    baseline: int | None = None
    """The rival that every other is compared with, if there is one."""
    test: OtherTest | None = None
    every_pair: bool = False
    """Whether to compare all pairs, however many rivals there are."""
    sample: InstanceTable | None = None
    """The instances that it is over, if its points are the rows of their table."""
    singly: bool = False
    """Whether each pair has all of alpha. That is right for a claim which needs every pair."""

    @property
    def rivals(self) -> Rivals:
        return self.estimates.rivals

    @cached_property
    def ranking(self) -> Ranking:
        if self.sample:
            return self.sample.ranking
        estimates = self.estimates
        return rank_points(
            self.rivals, estimates.indicator, estimates.points, estimates.rules.score
        )

    @property
    def against_leaders(self) -> bool:
        """Whether there are so many rivals that each is compared with the leader alone."""
        drops = self.estimates.rules.drops_rivals
        every_pair = self.every_pair or needs_every_pair(self.rivals, drops_rivals=drops)
        return len(self.rivals.names) > MAX_ALL_PAIRS and self.baseline is None and not every_pair

    @cached_property
    def pairs(self) -> PairEstimates:
        rivals = self.rivals
        if self.baseline is not None:
            return self.estimates.pairs(*rivals.pairs_with(self.baseline))
        if self.against_leaders:
            return self.estimates.pairs(*rivals.pairs_with_leaders(np.argsort(self.ranking.order)))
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
        if self.singly:
            return 1
        return self.rivals.pair_count if self.against_leaders else len(self.pairs.a)

    @cached_property
    @np.errstate(all="ignore")
    def verdicts(self) -> Verdicts:
        estimates, pairs, alpha, family = self.estimates, self.pairs, self.alpha, self.family
        if self.sample:
            return InstanceJudge(self.sample, pairs, estimates.margin, alpha, family).judge()
        return PairJudge(estimates, self.ranking, pairs, alpha, family).judge(self.test)

    @cached_property
    def standings(self) -> list[Standing]:
        return standings(self.ranking, self.verdicts)

    @cached_property
    def instances(self) -> InstanceTable | None:
        """The table of instances, if a factor has that role."""
        factors = instance_factors(self.rivals)
        return InstanceTable(self.estimates, factors) if factors else None

    @cached_property
    def conclusive(self) -> "Comparison":
        """The comparison that conclusions rest on: over a sample of instances, or else this one."""
        return self.over(self.instances) if self.instances and self.instances.is_sample else self

    @np.errstate(all="ignore")
    def over(self, table: InstanceTable) -> "Comparison":
        """The comparison over the instances of this table."""
        alpha = self.alpha
        if not self.estimates.fixed_size:
            alpha = watched_alpha(alpha, float(np.max(self.estimates.points.capped.count)))
        # The critical-difference diagram needs every pair.
        every_pair = table.score.kind == "rank" and len(self.rivals.names) <= _MOST_RANKED
        return Comparison(table.estimates(), alpha, self.baseline, None, every_pair, table)
