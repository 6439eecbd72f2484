"""Precision: each point stops once its mean is precise enough, or its comparisons are decided."""

from tuiexp.design.keys.stopping import stopping_key
from tuiexp.design.keys.trials import MAX_TRIALS
from tuiexp.design.keys.types import flag, number, whole
from tuiexp.design.strategy import Strategy

PRECISION = stopping_key(
    "precision",
    number(0, 1),
    "Precision",
    "Stop a point once its 95% interval is within this share of its mean.",
    example=0.01,
)
LEAST_TRIALS = stopping_key(
    "min_trials",
    whole(2, MAX_TRIALS),
    "Minimum trials",
    "The trials that a point must have before its precision or a race may stop it. With few "
    "trials, a rare large value may not have shown yet.",
    unset="300 for a precision",
)
DECIDED = stopping_key(
    "decided",
    flag(),
    "When decided",
    "Stop a point once its comparisons with every rival are decided, from trial 25 on. With "
    "hypotheses, stop once they are all decided.",
    default=False,
    manual="methods.md#comparisons",
)


class Precision(Strategy):
    """`stop.decided` and `stop.precision`, alone or together."""

    policy = f"{__name__}.policy:PrecisionPolicy"
    keys = (PRECISION, LEAST_TRIALS, DECIDED)
    asked_by = (DECIDED.path, PRECISION.path)

    @property
    def needs_rivals(self) -> bool:
        return DECIDED.of(self.design) and not self.design.hypotheses
