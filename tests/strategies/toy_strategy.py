"""A whole new strategy: this module, and one line in the list of strategies."""

from tuiexp.design.keys.stopping import stopping_key
from tuiexp.design.keys.types import number
from tuiexp.design.strategy import Strategy
from tuiexp.strategies.policy import Policy

ABOVE = stopping_key("above", number(), "Give up above", "Stop a point whose mean is above this.")


class GiveUp(Strategy):
    policy = f"{__name__}:GiveUpPolicy"
    keys, asked_by = (ABOVE,), (ABOVE.path,)
    views = ("distribution",)
    steers = True


class GiveUpPolicy(Policy):
    def __init__(self, stats):
        super().__init__(stats)
        self.checkpoint = 5

    def decide(self):
        means = self._stats.point_estimates(self._stats.watched).means
        self._stop(means.mean > ABOVE.of(self._design))
        self._advance()
