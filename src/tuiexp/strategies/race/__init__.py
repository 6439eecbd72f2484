"""A race: all points run together until every comparison is decided and every mean is precise."""

from collections.abc import Mapping

from tuiexp.design.strategy import Strategy

RACE = "race"
SECONDS, RANGE_SECONDS = 10, 30
MIN_ROUNDS, MAX_ROUNDS = 10, 20_000


class Race(Strategy):
    """`stop.goal = "race"`, which `tuiexp race` uses."""

    policy = f"{__name__}.policy:RacePolicy"
    goal = RACE
    also_reads = ("stop.precision",)
    extends_as_fixed_size = True

    @classmethod
    def suggested_values(cls, revisions: str) -> Mapping[str, object]:
        seconds = RANGE_SECONDS if ".." in revisions else SECONDS
        return {"trials": MAX_ROUNDS, "stop.seconds": seconds, "stop.min_trials": MIN_ROUNDS}
