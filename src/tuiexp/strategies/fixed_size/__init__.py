"""Fixed size: every point gets all of its trials."""

from tuiexp.design.strategy import Strategy
from tuiexp.text import counted


class FixedSize(Strategy):
    """The strategy of a design that asks for no other."""

    policy = "tuiexp.strategies.policy:Policy"
    stops_early = False

    def describe_trials(self, points: int) -> str:
        return f"{counted(self.most_trials(points), 'trial')} ({self.design.trials:,} per point)"
