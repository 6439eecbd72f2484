"""A mean and its uncertainty, travelling as one value. Fields are numbers, or arrays of them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Estimate:
    """NaN stands for what the observations can't give, such as the variance of one."""

    count: Any
    mean: Any
    variance: Any
    """Of one observation, so that the squared standard error is variance / count."""
    df: Any

    @property
    def error(self) -> Any:
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.sqrt(np.divide(self.variance, self.count))

    def half_width(self, alpha: float = 0.05) -> Any:
        """Of Student's t interval."""
        from scipy.special import stdtrit  # slow to load, and not needed to start a run

        df, place = np.unique(np.where(self.df > 0, self.df, np.nan), return_inverse=True)
        return stdtrit(df, 1 - alpha / 2)[place].reshape(np.shape(self.df)) * self.error

    def interval(self, alpha: float = 0.05) -> tuple[Any, Any]:
        half = self.half_width(alpha)
        return self.mean - half, self.mean + half

    def __getitem__(self, index: Any) -> "Estimate":
        return Estimate(self.count[index], self.mean[index], self.variance[index], self.df[index])


def estimate_mean(values: Floats, lost_df: int = 0) -> Estimate:
    """Two passes, about the first value, so that equal values have a variance of exactly 0."""
    count = len(values)
    if not count:
        return Estimate(0, np.nan, np.nan, 0)
    shifted = values - values[0]
    variance = float(shifted.var(ddof=1)) if count > 1 else np.nan
    return Estimate(count, float(values[0] + shifted.mean()), variance, count - 1 - lost_df)


def welch(a: Estimate, b: Estimate) -> Estimate:
    """a - b for independent samples, with Satterthwaite's degrees of freedom."""
    first, second = a.error**2, b.error**2
    count = np.minimum(a.count, b.count)
    with np.errstate(divide="ignore", invalid="ignore"):
        share = first / (first + second)
        df = np.where(np.isnan(share), count - 1, 1 / (share**2 / a.df + (1 - share) ** 2 / b.df))
    return Estimate(count, a.mean - b.mean, (first + second) * count, df)


def finite(value: Any) -> float | None:
    """The number, or None in place of NaN and infinity."""
    return float(value) if value is not None and np.isfinite(value) else None
