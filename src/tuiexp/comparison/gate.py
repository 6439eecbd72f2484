"""The regression gate: whether a rival is worse than the baseline, is not, or may still be."""

from dataclasses import replace
from enum import IntEnum

import numpy as np

from tuiexp.comparison.engine import Comparison
from tuiexp.comparison.estimates import Flags
from tuiexp.comparison.regression import regressions
from tuiexp.stats.estimate import Floats


class GateResult(IntEnum):
    """The gate's answer. Its value is the exit status of `tuiexp race`."""

    PASSED = 0
    REGRESSION = 1
    UNDECIDED = 3


def gate_result(comparison: Comparison) -> GateResult:
    """The answer for a comparison that has a baseline."""
    with np.errstate(all="ignore"):
        if regressions(comparison):
            return GateResult.REGRESSION
        return GateResult.PASSED if cleared(comparison).all() else GateResult.UNDECIDED


def cleared(comparison: Comparison) -> Flags:
    """For each conclusive pair, whether a loss beyond the margin is excluded.

    That is one-sided: it holds if the interval's bad end, at twice alpha, is inside the margin.
    """
    conclusive = _one_sided(comparison)
    pairs, verdicts, estimates = conclusive.pairs, conclusive.verdicts, conclusive.estimates
    margin = estimates.margin.at(np.minimum(np.abs(pairs.first.mean), np.abs(pairs.second.mean)))
    within = _worst_loss(conclusive) < margin
    ahead = (verdicts.winner == verdicts.a) & (estimates.indicator.better is not None)
    # Timeouts on both sides would make any two rivals look alike.
    finished = estimates.points.may_win & (estimates.points.ok > 0)
    return np.array((within | ahead | verdicts.tied) & finished[pairs.a] & finished[pairs.b])


def worst_ratios(comparison: Comparison) -> Floats:
    """For each conclusive pair, the largest a / b that the one-sided interval leaves open."""
    return np.array(_one_sided(comparison).verdicts.ratio[2])


def _one_sided(comparison: Comparison) -> Comparison:
    return replace(comparison, alpha=2 * comparison.alpha).conclusive


def _worst_loss(comparison: Comparison) -> Floats:
    """Where it is not known which way is better, a change either way may be a loss."""
    verdicts, better = comparison.verdicts, comparison.estimates.indicator.better
    if better is None:
        return np.maximum(verdicts.high, -verdicts.low)
    return verdicts.high if better == "lower" else -verdicts.low
