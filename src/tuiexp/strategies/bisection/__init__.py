"""Bisection: the search for the commit at which performance changed."""

from collections.abc import Iterator, Mapping

from tuiexp.design.revisions.revision import REVISION_FACTOR
from tuiexp.design.strategy import GOAL_KEY, Strategy
from tuiexp.errors import Problem

BISECT = "bisect"
_MAX_ROUNDS = 100_000
_MOST_IN_A_ROUND = 4
"""Both ends, and at most two revisions between them."""


class Bisection(Strategy):
    """`stop.goal = "bisect"`, which `tuiexp bisect` uses."""

    policy = f"{__name__}.policy:BisectionPolicy"
    goal = BISECT
    views = ("revisions", "summary")
    steers = skips_points = True
    extendable = False
    revision_use = "search"

    @classmethod
    def suggested_values(cls, revisions: str) -> Mapping[str, object]:
        return {"trials": _MAX_ROUNDS}

    @property
    def follows_history(self) -> bool:
        return True

    def problems(self) -> Iterator[Problem]:
        design = self.design
        if len(design.program.revisions) < 2 or design.rivals != REVISION_FACTOR:
            remedy = 'Add revisions = "GOOD..BAD".'
            yield Problem(GOAL_KEY, "there are no revisions to bisect", remedy)
        elif len(design.varied) > 1:
            other = design.varied[1].name
            what = f"bisecting follows one measurement, and '{other}' has several levels"
            yield Problem(f"factors.{other}", what, "Choose the level at which the change shows.")
        elif design.variance.block > 1:
            yield Problem("variance", "bisecting can't use blocks of trials", "Remove this.")

    def most_trials(self, points: int) -> int:
        return min(points, _MOST_IN_A_ROUND) * self.design.trials
