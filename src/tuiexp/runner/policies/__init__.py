"""Policies: what chooses a run's next trials from its estimates so far. This lists them."""

from tuiexp.runner.policies.format_1 import Format1Rules
from tuiexp.runner.policies.interface import Policy
from tuiexp.runner.policies.stopping_rules import StoppingRules
from tuiexp.store.running_stats import RunningStats


def choose_policy(stats: RunningStats, format: int) -> Policy:
    """The policy that the design asks for, in a run folder of this format."""
    rules = stats.design.stop
    if not (rules.precision or rules.decided):
        return Policy(stats)
    return Format1Rules(stats) if format == 1 else StoppingRules(stats)
