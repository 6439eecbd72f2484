"""The best rival: a rival that is beaten gets no more trials."""

from collections.abc import Mapping

from tuiexp.design.keys.stopping import follow_strategy, stopping_key
from tuiexp.design.keys.types import flag
from tuiexp.design.strategy import Strategy
from tuiexp.strategies.race import MAX_ROUNDS

BEST = stopping_key(
    "best",
    flag(),
    "Find the best",
    "Drop each rival once it is beaten, so that the trials go to the close ones. The number of "
    "trials is then a cap, which should be generous.",
    default=False,
    manual="designs.md#picking-the-best",
    after_edit=follow_strategy,
)


class BestRival(Strategy):
    """`stop.best`."""

    policy = f"{__name__}.policy:BestRivalPolicy"
    keys, asked_by = (BEST,), (BEST.path,)
    views = ("compare", "summary")
    steers = needs_direction = True
    compares_every_pair = True  # a rival stays beaten by one that was itself dropped later

    @classmethod
    def suggested_values(cls, revisions: str) -> Mapping[str, object]:
        return {"trials": MAX_ROUNDS}

    @property
    def needs_rivals(self) -> bool:
        return True
