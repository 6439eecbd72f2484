"""Logistic regression, against a general optimiser."""

import numpy as np
import pytest
from scipy.optimize import minimize

from tuiexp.stats.logistic import logistic_ridge


@pytest.mark.parametrize("noise", [0, 1])
def test_it_finds_the_penalised_optimum_also_where_the_outcomes_are_separable(noise):
    rng = np.random.default_rng(1)
    terms = np.column_stack([np.ones(200), rng.normal(size=(200, 2))])
    outcomes = terms[:, 1] + noise * rng.logistic(size=200) > 0.5

    def loss(b):
        return (np.logaddexp(0, terms @ b) - outcomes * (terms @ b)).sum() + 0.005 * b @ b

    assert logistic_ridge(terms, outcomes) == pytest.approx(minimize(loss, np.zeros(3)).x, abs=0.01)
