"""Tests that stay valid however often a growing sample is looked at."""

from typing import Any

import numpy as np

from tuiexp import special
from tuiexp.stats.estimate import Floats

SEQUENCE_FROM = 25
"""The confidence sequence for a mean needs this many observations."""
LAST_LOOK_FROM = 10
"""From this many, a run that has all of its rounds gets a t test at the `watched_alpha`."""
_BETS = 0.9 / 2.0 ** np.arange(8)


def sequence_factor(count: Any, alpha: Any) -> Any:
    """The half-width of the confidence sequence, in standard errors; NaN before it starts.

    It is the asymptotic sequence of Waudby-Smith and others, widened for small samples by the
    last factor. Unlike a t interval, it may be checked after every observation.
    """
    t = np.where(np.asarray(count) >= SEQUENCE_FROM, count, np.nan)
    r = _tuning(alpha)
    boundary = 2 * (t * r + 1) / (t * r) * np.log(np.sqrt(t * r + 1) / alpha)
    return np.sqrt(boundary) * (1 + 5 / np.sqrt(t))


def sequence_p(statistic: Floats, count: Floats, alpha: float) -> Floats:
    """The level at which the sequence tuned for `alpha` would just touch zero."""
    t = np.where(count >= SEQUENCE_FROM, count, np.nan)
    scaled = t * _tuning(alpha)
    z = statistic / (1 + 5 / np.sqrt(t))
    p: Floats = np.sqrt(scaled + 1) * np.exp(-(z**2) * scaled / (2 * (scaled + 1)))
    return p


def sequential_sign_p(wins: Floats, count: Floats) -> Floats:
    """The two-sided p of a sign test that is watched.

    It bets on each next round, with stakes of 0.9, 0.45, ... of its wealth. If wins are no likelier
    than not, Ville's inequality says that the mean wealth ever reaches 1 / p with a chance of p.
    """
    growth = np.outer(wins, np.log1p(_BETS)) + np.outer(count - wins, np.log1p(-_BETS))
    wealth = np.logaddexp.reduce(growth, axis=1) - np.log(len(_BETS))
    return np.array(np.minimum(2 * np.exp(-np.maximum(wealth, 0)), 1))


def watched_alpha(alpha: float, rounds: Any) -> Any:
    """The level for a test that is repeated after each round, so that all together keep `alpha`.

    It is the two-sided tail beyond Robbins's normal-mixture boundary.
    """
    rounds = np.maximum(rounds, 1)
    boundary = np.sqrt((1 + 1 / rounds) * (np.log(rounds + 1) - 2 * np.log(alpha)))
    return 2 * special.ndtr(-boundary)


def _tuning(alpha: Any) -> Any:
    return (-2 * np.log(alpha) + np.log(1 - 2 * np.log(alpha))) / 100
