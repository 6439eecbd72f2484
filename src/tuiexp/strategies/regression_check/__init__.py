"""A regression check: a race that ends once a rival is worse than the first, or none can be."""

from collections.abc import Iterator, Mapping

from tuiexp.design.strategy import GOAL_KEY, Strategy
from tuiexp.errors import Problem
from tuiexp.strategies.race import Race

REGRESSION = "regression"
SECONDS, MARGIN = 120, "5%"
SECONDS_PER_BENCHMARK = 2
"""What pytest-benchmark allows for two revisions."""


class RegressionCheck(Strategy):
    """`stop.goal = "regression"`, which `--fail-on-regression` uses."""

    policy = f"{__name__}.policy:RegressionPolicy"
    goal = REGRESSION
    revision_use = "check"
    extends_as_fixed_size = True

    @classmethod
    def suggested_values(cls, revisions: str) -> Mapping[str, object]:
        own = {"stop.seconds": SECONDS, "outputs.margin": MARGIN}
        return {**Race.suggested_values(revisions), **own}

    def problems(self) -> Iterator[Problem]:
        if not self.design.has_rivals:
            remedy = "Give two rivals or two revisions, with the baseline first."
            yield Problem(GOAL_KEY, "there is no rival to compare with a baseline", remedy)
