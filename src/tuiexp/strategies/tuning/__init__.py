"""Tuning: a search for the best configuration, and a confirmation of its gain."""

from collections.abc import Iterator, Mapping

from tuiexp.design.document import TUNE
from tuiexp.design.model import Value
from tuiexp.design.strategy import Strategy
from tuiexp.errors import Problem
from tuiexp.strategies.tuning.keys import BUDGET, KEYS
from tuiexp.strategies.tuning.space import reference
from tuiexp.text import counted, listing


class Tuning(Strategy):
    """The table [tune], with `budget` and `holdout`."""

    policy = f"{__name__}.policy:TuningPolicy"
    keys, asked_by = KEYS, (TUNE,)
    views = ("tuning",)
    steers = adds_points = needs_direction = True
    repeats_points = extendable = False

    @property
    def starting_levels(self) -> Mapping[str, Value]:
        names = [factor.name for factor in self.design.tuned]
        return dict(zip(names, reference(self.design), strict=True))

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
        return BUDGET.of(self.design) * 3 // 2  # the confirmation may cost half the budget more

    def describe_points(self, plan: str) -> str:
        return f"tuning {listing([factor.name for factor in self.design.tuned])}"

    def describe_trials(self, points: int) -> str:
        most = counted(self.most_trials(points), "trial")
        return f"up to {most}: {BUDGET.of(self.design):,} for the search, and the rest to confirm"
