"""A hypothesis: a claim about a design's results, in a form that its trials can test."""

import math
from dataclasses import dataclass, field
from typing import Literal

Form = Literal["order", "bound", "equal", "exponent", "crossover"]


@dataclass(frozen=True)
class Expectation:
    """What a hypothesis expects: that some quantity lies between `low` and `high`.

    The quantity is a / b for "order" and "equal", the mean of a for "bound", the growth exponent
    of a, or the size at which a and b cross. The margin gives the range of "equal".
    """

    form: Form
    a: str
    b: str = ""
    low: float = -math.inf
    high: float = math.inf


@dataclass(frozen=True)
class Hypothesis:
    """An entry of [[hypotheses]], as it was written."""

    expect: str
    where: str = ""
    indicator: str = ""
    """Empty for the design's first."""
    claim: str = field(default="", compare=False)
    """The user's own words for it."""
    stated_before: bool = field(default=False, compare=False)
    """Whether a run's design had it before any of that run's trials were seen."""

    @property
    def formula(self) -> str:
        """Everything that it claims, on one line."""
        parts = self.expect, self.indicator and f"for {self.indicator}"
        return " ".join(filter(None, (*parts, self.where and f"where {self.where}")))
