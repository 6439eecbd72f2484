"""A mean and its uncertainty, travelling as one value. Fields are numbers, or arrays of them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuiexp import special

Floats = NDArray[np.float64]
ROUNDING = 1e-12
"""A difference under this share of a value may come from the arithmetic alone."""


@dataclass(frozen=True)
class Estimate:
    """A mean, with what its interval needs. NaN stands for what the observations can't give."""

    count: Any
    mean: Any
    variance: Any
    """Of one observation, so that the squared standard error is variance / count."""
    df: Any
    skewness: Any = 0.0
    """Of the observations. At 0, the interval is Student's."""
    proportion: bool = False
    """Whether every observation is 0 or 1, so that the interval can be exact."""

    @property
    def error(self) -> Any:
        """The standard error of the mean."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.sqrt(np.divide(self.variance, self.count))

    def half_width(self, alpha: float = 0.05) -> Any:
        """The half-width of Student's t interval."""
        return self._t(alpha) * self.error

    def interval(self, alpha: float = 0.05) -> tuple[Any, Any]:
        """The union of Student's interval and Willink's, or a proportion's exact interval."""
        if self.proportion:
            return clopper_pearson(np.rint(self.mean * self.count), self.count, alpha)
        t, error = self._t(alpha), self.error
        with np.errstate(divide="ignore", invalid="ignore"):
            a = np.nan_to_num(self.skewness / (6 * np.sqrt(self.count)))
        below, above = np.maximum(t, _willink(t, a)), np.maximum(t, -_willink(-t, a))
        return self.mean - below * error, self.mean + above * error

    def is_within(self, share: float) -> Any:
        """Whether both ends of the 95% interval are within this share of the mean."""
        low, high = self.interval()
        return np.maximum(self.mean - low, high - self.mean) <= share * np.abs(self.mean)

    def __getitem__(self, index: Any) -> "Estimate":
        skewness = np.broadcast_to(self.skewness, np.shape(self.mean))
        fields = self.count, self.mean, self.variance, self.df, skewness
        count, mean, variance, df, skewness = (field[index] for field in fields)
        return Estimate(count, mean, variance, df, skewness, self.proportion)

    def _t(self, alpha: float) -> Any:
        df, place = np.unique(np.where(self.df > 0, self.df, np.nan), return_inverse=True)
        return special.stdtrit(df, 1 - alpha / 2)[place].reshape(np.shape(self.df))


def _willink(r: Any, a: Any) -> Any:
    """Willink's G(r) = (cbrt(1 + 6 a (r - a)) - 1) / (2 a), in a form that holds at a = 0."""
    root = np.cbrt(1 + 6 * a * (r - a))
    return 3 * (r - a) / (root**2 + root + 1)


def clopper_pearson(successes: Any, count: Any, alpha: float) -> tuple[Any, Any]:
    """The exact interval of a proportion. One observation gives none, as for any other mean."""
    misses = count - successes
    low = np.where(successes > 0, special.betaincinv(successes, misses + 1, alpha / 2), 0.0)
    high = np.where(misses > 0, special.betaincinv(successes + 1, misses, 1 - alpha / 2), 1.0)
    return np.where(count > 1, low, np.nan), np.where(count > 1, high, np.nan)


def sample_skewness(count: Any, squares: Any, cubes: Any) -> Any:
    """The adjusted skewness, from sums of powers about the mean. It is 0 where there is none."""
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        skewness = count * cubes / ((count - 1) * (count - 2) * (squares / (count - 1)) ** 1.5)
    return np.where((count > 2) & np.isfinite(skewness), skewness, 0.0)


def too_skewed(means: Estimate, skewness: Any) -> Any:
    """Cochran's rule: a mean is near normal only with 25 observations per squared skewness."""
    return means.count < 25 * skewness**2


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


def either(condition: Any, chosen: Estimate, otherwise: Estimate) -> Estimate:
    """For Student's intervals: `chosen` where the condition holds, and `otherwise` elsewhere."""
    return Estimate(
        np.where(condition, chosen.count, otherwise.count),
        np.where(condition, chosen.mean, otherwise.mean),
        np.where(condition, chosen.variance, otherwise.variance),
        np.where(condition, chosen.df, otherwise.df),
    )


def equal_but_for_rounding(a: Any, b: Any) -> Any:
    """Whether the values are equal, as 0.1 + 0.2 and 0.3 are. Infinity equals itself."""
    with np.errstate(invalid="ignore"):
        return (a == b) | (np.abs(a - b) < ROUNDING * np.abs(b))


def finite(value: Any) -> float | None:
    """The number, or None in place of NaN and infinity."""
    return float(value) if value is not None and np.isfinite(value) else None
