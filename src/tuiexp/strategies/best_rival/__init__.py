"""The best rival: a rival that is beaten gets no more trials."""

from collections.abc import Mapping

from tuiexp.design.strategy import Strategy
from tuiexp.strategies.race import MAX_ROUNDS


class BestRival(Strategy):
    """`stop.best`."""

    policy = f"{__name__}.policy:BestRivalPolicy"
    asked_by = ("stop.best",)
    views = ("compare", "summary")
    steers = True
    compares_every_pair = True  # a rival stays beaten by one that was itself dropped later

    @classmethod
    def suggested_values(cls, revisions: str) -> Mapping[str, object]:
        return {"trials": MAX_ROUNDS}

    @property
    def needs_rivals(self) -> bool:
        return True
