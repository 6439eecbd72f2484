"""Tuning: a search for the best configuration, and a confirmation of its gain."""

from collections.abc import Iterator

from tuiexp.design.document import TUNE
from tuiexp.design.model import Point
from tuiexp.design.strategy import Strategy
from tuiexp.errors import Problem
from tuiexp.strategies.tuning.keys import KEYS, MAX_BUDGET, budget_of
from tuiexp.strategies.tuning.space import Space
from tuiexp.text import counted, listing


class Tuning(Strategy):
    """The table [tune], with `budget`, `holdout` and `capping`."""

    policy = f"{__name__}.policy:TuningPolicy"
    keys, asked_by = KEYS, (TUNE,)
    views = ("tuning",)
    steers = adds_points = needs_direction = True
    repeats_points = extendable = False

    def first_points(self, problems: list[Point]) -> list[Point]:
        space = Space(self.design, problems)
        return [space.point(problem, space.reference) for problem in problems]

    def problems(self) -> Iterator[Problem]:
        design, command = self.design, self.design.program.command
        for key, used in (("variance", design.variance.in_use), ("agree", design.checks.agree)):
            if used:
                yield Problem(key, "this can't be combined with tune", "Keep one of them.")
        for name in (factor.name for factor in design.tuned):
            if command and f"{{{name}}}" in str(command.setup):
                what = f"set-up runs once, so it can't follow the values that '{name}' is given"
                yield Problem("setup", what, "Use prepare in place of setup.")

    def most_trials(self, points: int) -> int:
        # The confirmation may cost half the budget more.
        return (budget_of(self.design) or MAX_BUDGET) * 3 // 2

    def describe_points(self, plan: str) -> str:
        return f"tuning {listing([factor.name for factor in self.design.tuned])}"

    def describe_trials(self, points: int) -> str:
        if not (budget := budget_of(self.design)):
            return f"as many trials as fit in about {self.design.stop.seconds:g} s"
        most = counted(self.most_trials(points), "trial")
        return f"up to {most}: {budget:,} for the search, and the rest to confirm"
