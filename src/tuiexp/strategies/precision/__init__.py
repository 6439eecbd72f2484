"""Precision: each point stops once its mean is precise enough, or its comparisons are decided."""

from tuiexp.design.strategy import Strategy


class Precision(Strategy):
    """`stop.decided` and `stop.precision`, alone or together."""

    policy = f"{__name__}.policy:PrecisionPolicy"
    asked_by = ("stop.decided", "stop.precision")

    @property
    def needs_rivals(self) -> bool:
        return self.design.stop.decided
