"""Regressions within groups, against least squares with a column for each group."""

import numpy as np
import pytest

from tuiexp.stats.within_groups import ridge, shrunken_effects


def sample(noise, seed=1):
    rng = np.random.default_rng(seed)
    group, x = np.repeat(np.arange(60), 5), rng.normal(size=(300, 2))
    y = 100 * rng.normal(size=60)[group] + 2 * x[:, 0] + rng.normal(0, noise, 300)
    return x, y, group, np.linalg.lstsq(np.hstack([x, np.eye(60)[group]]), y)[0][:2]


def test_ridge_is_least_squares_where_the_noise_is_small_and_shrinks_where_it_is_not():
    x, y, group, exact = sample(0.01)
    assert ridge(x, y, group) == pytest.approx(exact, abs=0.002)
    x, y, group, exact = sample(100)
    assert np.abs(ridge(x, y, group)).sum() < 0.8 * np.abs(exact).sum()


def test_a_shown_effect_is_kept_and_that_of_one_extreme_group_is_not():
    x, y, group, exact = sample(1)
    blocks = [x[:, :1], x[:, 1:]]
    assert shrunken_effects(blocks, y, group) == pytest.approx([exact[0], 0], abs=0.06)
    extreme = 1000 * x[:, 1] * (group == 0)
    assert shrunken_effects(blocks, extreme, group) == pytest.approx([0, 0], abs=1e-6)
