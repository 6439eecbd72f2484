"""The columns of summary.csv and differences.csv, which the live tables share."""

from typing import Any

from tuiexp.comparison.engine import Comparison
from tuiexp.comparison.estimates import PointEstimates
from tuiexp.design.model import Design

SUMMARY_COLUMNS = (
    *("indicator", "trials", "mean", "variance", "ci_low", "ci_high"),
    *("ok", "failed", "timeouts", "mean_is", "effective_trials"),
)
DIFFERENCE_COLUMNS = (
    *("a", "b", "indicator", "trials", "difference", "variance", "ci_low", "ci_high"),
    *("verdict_low", "verdict_high", "verdict", "verdict_on"),
)


def summary_columns(design: Design, points: PointEstimates, alpha: float = 0.05) -> dict[str, Any]:
    """The columns after `indicator`, each an array with an entry for each point."""
    means, block = points.means, design.variance.block
    low, high = means.interval(alpha)
    return {
        "trials": means.count.astype(int) * block,
        "mean": means.mean,
        "variance": means.variance * block,
        "ci_low": low,
        "ci_high": high,
        "ok": points.ok,
        "failed": points.failed,
        "timeouts": points.timeouts,
        "mean_is": points.mean_is,
        "effective_trials": points.effective_trials,
    }


def difference_columns(comparison: Comparison) -> dict[str, Any]:
    """The columns after `indicator`, each an array with an entry for each pair."""
    gaps, verdicts = comparison.pairs.difference, comparison.verdicts
    block = comparison.estimates.rules.block
    low, high = gaps.interval()
    return {
        "trials": gaps.count.astype(int) * block,
        "difference": gaps.mean,
        "variance": gaps.variance * block,
        "ci_low": low,
        "ci_high": high,
        "verdict_low": verdicts.low,
        "verdict_high": verdicts.high,
        "verdict": verdicts.verdict,
        "verdict_on": verdicts.basis,
    }
