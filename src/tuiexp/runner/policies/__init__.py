"""Policies: what chooses a run's next trials from its estimates so far. This lists them."""

from tuiexp.design.revisions.goals import BISECT, RACE, REGRESSION
from tuiexp.runner.policies.best import BestRival
from tuiexp.runner.policies.bisection import BisectionPolicy
from tuiexp.runner.policies.crossover import NarrowCrossover
from tuiexp.runner.policies.interface import Policy
from tuiexp.runner.policies.race_rules import RaceRules, RegressionGate
from tuiexp.runner.policies.stopping_rules import StoppingRules
from tuiexp.store.running_stats import RunningStats

_FOR_GOAL = {RACE: RaceRules, REGRESSION: RegressionGate, BISECT: BisectionPolicy}


def choose_policy(stats: RunningStats) -> Policy:
    """The policy that the design asks for."""
    rules = stats.design.stop
    if stats.design.tuned:
        from tuiexp.runner.policies.tuning import Tuning  # its optimiser is slow to load

        return Tuning(stats)
    if rules.goal:
        return _FOR_GOAL[rules.goal](stats)
    if rules.crossover:
        return NarrowCrossover(stats)
    if rules.best:
        return BestRival(stats)
    if not (rules.precision or rules.decided):
        return Policy(stats)
    return StoppingRules(stats)
