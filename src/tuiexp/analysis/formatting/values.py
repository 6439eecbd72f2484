"""Levels, means and variances in words. It loads no numpy, so the live screen shares it."""

from tuiexp.analysis.answer import Row
from tuiexp.design.indicator import Indicator
from tuiexp.design.model import Value
from tuiexp.store.snapshot import LOWER_BOUND, PLAIN_MEAN
from tuiexp.text import MISSING, label, number, quantity, scale_for


def level_name(factor: str, level: Value) -> str:
    """A word stands for itself; a number needs its factor's name."""
    return level if isinstance(level, str) else f"{factor} = {label(level)}"


def versus(a: str, b: str, sign: str = "-") -> str:
    """Two levels' names with a sign between them: "a - b", or "(n = 1) - (n = 2)"."""
    return f" {sign} ".join(f"({name})" if " = " in name else name for name in (a, b))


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


def reach_text(low: float | None, high: float | None, unit: str) -> str:
    """A symmetric interval in brief: "+/-0.25 ms"."""
    if low is None or high is None:
        return MISSING
    half = (high - low) / 2
    return f"+/-{quantity(half, unit, half)}"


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
