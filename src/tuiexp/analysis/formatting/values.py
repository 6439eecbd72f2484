"""Means, intervals and variances in words."""

import math
from collections.abc import Callable, Mapping
from typing import Any

from tuiexp.analysis.answer import Column, Row
from tuiexp.comparison.estimates import LOWER_BOUND, PLAIN_MEAN, PointEstimates
from tuiexp.design.indicator import Indicator
from tuiexp.text import MISSING, interval, number, quantity, scale_for

STARRED = "A difference marked * counts timeouts at their limit, or leaves trials out."
UNRESOLVED = "Some times are under the clock's resolution. Time a longer sequence of operations."
_UNEVEN = 0.1


def unresolved(indicator: Indicator, mean: float | None) -> bool:
    return mean is not None and 0 <= mean < indicator.resolution


def half_width(row: Row, low: str = "ci_low", high: str = "ci_high") -> float | None:
    return None if row[low] is None or row[high] is None else float(row[high] - row[low]) / 2


def mean_text(indicator: Indicator, mean: float | None, error: float | None, kind: str) -> str:
    """A mean, marked if it isn't the plain mean of all the trials."""
    shown = indicator.show(mean, error)
    if kind == PLAIN_MEAN or shown == MISSING:
        return shown
    return f">= {shown}" if kind == LOWER_BOUND else f"{shown} (survivors)"


def mean_cells(
    indicator: Indicator, points: PointEstimates, alpha: float = 0.05
) -> Callable[[int], str]:
    """Gives each point's mean as a table cell or, if it has none, how its trials ended."""
    (low, high), kinds = points.means.interval(alpha), points.mean_is

    def cell(point: int) -> str:
        mean, failed = float(points.means.mean[point]), points.failed[point]
        if not math.isnan(mean) or points.ok[point] or not points.trials[point]:
            return mean_text(indicator, mean, float(high[point] - low[point]) / 2, kinds[point])
        endings = (
            (0, "timed out"),
            (points.memouts[point], "memout"),
            (points.wrong[point], "wrong"),
        )
        return next((words for count, words in endings if count == failed), "failed")

    return cell


def spread_columns(indicators: Mapping[str, Indicator], confidence: str) -> list[Column]:
    """A mean's interval, variance and sd, for rows that have the fields of summary.csv."""

    def ends(row: Row) -> tuple[float | None, float | None, str]:
        indicator = indicators[row["indicator"]]
        return *shown_ends(indicator, row["mean"], row["ci_low"], row["ci_high"]), indicator.unit

    def briefly(row: Row) -> str:
        return reach_text(*ends(row), row["mean"])

    def variance(row: Row) -> str:
        indicator = indicators[row["indicator"]]
        known = None if unresolved(indicator, row["mean"]) else row["variance"]
        return variance_text(known, indicator.unit, row["mean"])

    def sd(row: Row) -> str:
        return sd_text(indicators[row["indicator"]], row["variance"], row["mean"])

    return [
        Column(f"{confidence} CI", lambda row: interval(*ends(row)), brief=briefly),
        Column("variance", variance, spare=1),
        Column("sd", sd, spare=6, extra=True),
    ]


def shown_ends(
    indicator: Indicator, mean: float | None, low: float | None, high: float | None
) -> tuple[float | None, float | None]:
    """The ends of a mean's interval, for people. A time's does not go below zero."""
    if mean is None or low is None or unresolved(indicator, mean):
        return None, None
    return max(low, 0.0) if indicator.timed and mean > 0 else low, high


def sd_text(indicator: Indicator, variance: float | None, mean: float | None) -> str:
    """The standard deviation to two digits."""
    if variance is None or unresolved(indicator, mean):
        return MISSING
    return two_digits(variance**0.5, indicator.unit)


def two_digits(value: float, unit: str) -> str:
    """A value that is only roughly known."""
    divisor, shown = scale_for(unit, value)
    rounded = float(f"{value / divisor:.2g}")
    return f"{number(rounded, rounded)} {shown}".rstrip()


def best_ratio_title(indicator: Indicator) -> str:
    return "vs best" if indicator.better else "vs lowest"


def best_ratio_text(ratio: float | None) -> str:
    if ratio is None or not math.isfinite(ratio):
        return MISSING
    return f"{ratio:.2f}x" if 0.1 <= ratio < 100 else f"{number(ratio, ratio)}x"


def reach_text(low: float | None, high: float | None, unit: str, mean: float | None = None) -> str:
    """An interval in brief: "+/-0.25 ms" or, if it is far from even about `mean`, "-0.2/+0.9"."""
    if low is None or high is None:
        return MISSING
    half = (high - low) / 2
    if mean is not None and abs(high - mean - half) > _UNEVEN * half:
        divisor, shown = scale_for(unit, half)
        below, above = (
            number(reach / divisor, half / divisor) for reach in (mean - low, high - mean)
        )
        return f"-{below}/+{above} {shown}".rstrip()
    longer = half if mean is None else max(mean - low, high - mean)
    return f"+/-{quantity(longer, unit, half)}"


def squared_scale(unit: str, size: float) -> tuple[float, str]:
    """The divisor and unit for the variance of values of this size: (1e-6, "ms^2")."""
    divisor, shown = scale_for(unit, size)
    return divisor**2, (f"({shown})^2" if "/" in shown else f"{shown}^2") if shown else ""


def variance_text(variance: float | None, unit: str, mean: float | None) -> str:
    """In the square of the unit that the mean is shown in."""
    if not variance:
        return number(variance)
    divisor, shown = squared_scale(unit, mean or variance**0.5)
    value = variance / divisor
    return f"{number(value) if value < 1e7 else f'{value:.3e}'} {shown}".rstrip()


def finite_or_none(value: Any) -> Any:
    """A cell of a table: None in place of NaN and infinity."""
    return None if isinstance(value, float) and not math.isfinite(value) else value
