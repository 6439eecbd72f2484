"""The score: the one number by which a study ranks its rivals."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from tuiexp.design.indicator import Indicator
from tuiexp.design.score_name import penalty_in
from tuiexp.design.status import OK
from tuiexp.stats.estimate import Floats

Mean = Literal["arithmetic", "harmonic", "geometric"]
DEFAULT_PENALTY = 10.0
_MEAN_FOR: dict[str, Mean] = {"rate": "harmonic", "ratio": "geometric"}


def suited_mean(indicator: Indicator) -> Mean:
    """The kind of mean that suits the indicator. Rates are taken to be at equal work."""
    return _MEAN_FOR.get(indicator.kind, "arithmetic")


def to_scale(values: Any, mean: Mean) -> Any:
    """The values on the scale on which this mean is a plain average. Their order is kept.

    Only the arithmetic mean takes values that are not positive. The others give NaN for them.
    """
    if mean == "arithmetic":
        return values
    positive = np.where(values > 0, values, np.nan)
    return np.log(positive) if mean == "geometric" else -1 / positive


def from_scale(values: Any, mean: Mean) -> Any:
    """The inverse of `to_scale`."""
    if mean == "arithmetic":
        return values
    return np.exp(values) if mean == "geometric" else -1 / values


@dataclass(frozen=True)
class Score:
    """How the results of a rival become one number.

    Each result has a cost, which is better when lower. The score is a function of the mean cost.
    """

    kind: Mean | Literal["par", "solved", "rank"]
    sign: int = 1
    """1 where the indicator's lower values come first, and -1 where its higher ones do."""
    limit: float | None = None
    """The time limit in the indicator's unit, if it has one."""
    penalty: float = 1.0
    """An unfinished trial counts as so many limits."""

    @property
    def mean(self) -> Mean:
        """The kind of mean that it takes."""
        return self.kind if self.kind in ("harmonic", "geometric") else "arithmetic"

    @property
    def of_one_point(self) -> "Score":
        """What it comes to without instances to average over: a mean, with any penalty."""
        return replace(self, kind="par" if self.penalty > 1 else "arithmetic")

    @property
    def highest_first(self) -> bool:
        """Whether the highest score ranks first."""
        return self.kind == "solved" or (self.kind != "rank" and self.sign < 0)

    @property
    def title(self) -> str:
        """Its name in a table or a sentence: "PAR10" or "harmonic mean"."""
        titles = {"par": f"PAR{self.penalty:g}", "solved": "number solved", "rank": "mean rank"}
        return titles.get(self.kind, f"{self.kind} mean")

    def unit(self, indicator: Indicator) -> str:
        return "" if self.kind in ("solved", "rank") else indicator.unit

    def costs(self, values: Floats, status: NDArray[np.uint8]) -> Floats:
        """The cost of each trial. One that did not finish costs infinity, if there is no limit.

        For the score `rank`, these are what is ranked among the rivals on one instance.
        """
        if self.kind == "solved":
            return np.where(status == OK, 0.0, 1.0)
        unfinished = self.penalty * self.limit if self.limit else np.nan
        costs = self.sign * to_scale(np.where(status == OK, values, unfinished), self.mean)
        # A time of zero has no logarithm, and is better than any other.
        costs[(status == OK) & (values <= 0) & np.isnan(costs)] = -self.sign * np.inf
        return np.where(np.isnan(costs), np.inf, costs)

    def value(self, mean_cost: Any, count: Any = 1) -> Any:
        """The score of `count` results that have this mean cost."""
        if self.kind == "solved":
            return count * (1 - mean_cost)
        return mean_cost if self.kind == "rank" else from_scale(self.sign * mean_cost, self.mean)


def choose_score(indicator: Indicator, limit: float | None, name: str | None = None) -> Score:
    """The score of this name. By default it is PAR10 under a time limit, or else the suited mean.

    `limit` is in the indicator's unit. Without one, PAR is the mean.
    """
    sign = -1 if indicator.better == "higher" else 1
    if not indicator.takes_penalty:
        limit = None
    penalty = penalty_in(name or "") or DEFAULT_PENALTY
    if name == "solved":
        return Score("solved", sign, limit, penalty)
    if name == "rank":
        return Score("rank", sign, limit, penalty)
    if name == "geomean":
        return Score("geometric", sign, limit)
    if name == "mean" or not limit:
        return Score(suited_mean(indicator), sign, limit)
    return Score("par", sign, limit, penalty)
