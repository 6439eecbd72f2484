"""The distribution and correlation views."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from support import made_up

from tuiexp.errors import InputError

ALONE = 'indicators = ["seconds"]\ntimeout = 10'
SHAPES = {
    "": lambda rng: rng.normal(size=400),
    "skew": lambda rng: rng.beta(0.7, 3.5, 400),
    "outliers": lambda rng: np.append(rng.normal(size=400), [-9, 9]),
    "several modes": lambda rng: rng.normal(rng.choice([0, 7], 400)),
    "floor": lambda rng: np.maximum(rng.random(400), 0.3),
    "ceiling": lambda rng: np.minimum(rng.random(400), 0.7),
    "drift": lambda rng: rng.normal(np.linspace(0, 1.5, 400)),
    "autocorrelation": lambda rng: np.diff(rng.normal(size=400)),
}


@pytest.mark.parametrize("finding", SHAPES)
def test_each_oddity_is_pointed_out_with_a_remedy(ask, finding):
    values = SHAPES[finding](np.random.default_rng(2))
    found = ask("distribution", made_up(ALONE, lambda: values))
    (row,) = found.table.rows
    assert row["findings"] == finding and len(found.notes) == bool(finding)
    assert row["shapiro_p"] == approx(stats.shapiro(values).pvalue, rel=1e-3, abs=1e-9)
    assert sum(found.plots[0].series[0].y) == row["trials"] == len(values)


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: rng.normal(size=25),
        lambda rng: rng.random(300),
        lambda rng: 7 * rng.binomial(30, 0.5, 2000),
    ],
    ids=["normal", "uniform", "counts"],
)
def test_many_plain_samples_raise_few_alarms(ask, draw):
    rng = np.random.default_rng(1)
    trials = made_up(f'{ALONE}\n[factors]\nk = "1..200"', lambda k: draw(rng))
    assert sum(bool(row["findings"]) for row in ask("distribution", trials).table.rows) <= 2


def test_drift_is_sought_in_the_order_of_execution(ask):
    order = np.random.default_rng(1).permutation(100)
    trials = made_up(ALONE, lambda: {"seconds": order + 1.0, "run_order": order})
    assert ask("distribution", trials).table.rows[0]["findings"] == "drift"


def test_a_run_time_distribution(ask):
    values = {"seconds": np.array([1, 2, 3, 10, np.nan]), "status": np.array([0, 0, 0, 2, 1])}
    found = ask("distribution", made_up(ALONE, lambda: values), penalty=2)
    (row,) = found.table.rows
    assert (row["share_finished"], row["par"], row["median"], row["max"]) == (0.6, 9.2, 3, None)
    assert max(found.plots[0].series[0].y) == 60


def test_all_timeouts(ask):
    trials = made_up(ALONE, lambda: {"seconds": np.full(4, 10), "status": np.full(4, 2)})
    with pytest.raises(InputError, match=r"4 of 4 trials timed out.*longer timeout"):
        ask("distribution", trials)


def test_a_correlation_made_by_a_factor_is_shown_up(ask):
    rng = np.random.default_rng(1)

    def measure(n):
        noise = rng.normal(size=100)
        return {"y": n + noise, "x": n - noise}

    trials = made_up('indicators = ["y", "x"]\n[factors]\nn = [0, 20, 40, 60]', measure)
    pooled, apart = ask("correlation", trials), ask("correlation", trials, factor="n")
    assert pooled.sentence.startswith("y rises closely with x")
    assert "Within points, Pearson's r is -1.00" in pooled.notes[0]
    assert [row["coefficient"] for row in apart.table.rows] == approx([-1] * 12)


def test_a_correlation_needs_two_values(ask):
    with pytest.raises(InputError, match="no other varying number"):
        ask("correlation", made_up(ALONE, lambda: np.arange(9.0)))
