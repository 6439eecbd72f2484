"""Scores, and the directions that indicators' names imply."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from tuiexp.comparison.score import choose_score
from tuiexp.design.indicator import infer_indicator
from tuiexp.design.score_name import read_score_name
from tuiexp.design.status import FAILED, OK, TIMEOUT
from tuiexp.errors import InputError

VALUES = np.array([1, 4, 10.2, np.nan])
STATUS = np.array([OK, OK, TIMEOUT, FAILED], np.uint8)


@pytest.mark.parametrize(
    ("name", "title", "expected"),
    [
        (None, "PAR10", 205 / 4),
        ("par2", "PAR2", 45 / 4),
        ("mean", "arithmetic mean", 25 / 4),
        ("geomean", "geometric mean", stats.gmean([1, 4, 10, 10])),
        ("solved", "number solved", 2),
    ],
)
def test_scores_under_a_time_limit(name, title, expected):
    score = choose_score(infer_indicator("seconds"), 10, name)
    assert (score.title, score.value(score.costs(VALUES, STATUS).mean(), 4)) == (
        title,
        approx(expected),
    )


@pytest.mark.parametrize(
    ("name", "mean", "first"),
    [
        ("cost", np.mean, 0),
        ("accuracy", np.mean, 1),
        ("ops_per_sec", stats.hmean, 1),
        ("speedup", stats.gmean, 1),
    ],
)
def test_without_a_limit_the_mean_suits_the_indicator(name, mean, first):
    score = choose_score(infer_indicator(name), 10)
    costs = score.costs(VALUES, STATUS)
    assert score.value(costs[:2].mean()) == approx(mean(VALUES[:2]))
    assert costs.argmin() == first and np.isposinf(costs[2:]).all()


@pytest.mark.parametrize(
    ("better", "names"),
    [
        ("higher", "accuracy testAccuracy val_acc F1_score recall_at_10 success_rate throughput"),
        ("lower", "loss accuracy_loss error_rate tour_cost memory_mb RMSE seconds"),
        (None, "x score quality neg_log_loss error_reduction free_memory cost_saved count"),
    ],
)
def test_usual_names_have_a_direction(better, names):
    assert {name: infer_indicator(name).better for name in names.split()} == dict.fromkeys(
        names.split(), better
    )


def test_names_of_scores():
    written = ["PAR-2", "par10", "Rank", "par 1.5"]
    assert [read_score_name(word, "") for word in written] == ["par2", "par10", "rank", "par1.5"]
    for word in ("par0", "median"):
        with pytest.raises(InputError):
            read_score_name(word, "")
