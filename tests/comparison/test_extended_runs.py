"""A short run that was extended gets a verdict, at a level that allows for the first look."""

import numpy as np
import pytest
from scipy import stats
from support import made_up

from tuiexp.analysis.views import analyze
from tuiexp.stats.sequences import watched_alpha

DESIGN = 'indicators = ["cost"]\ntrials = {}\nfactors = {{ rival = ["a", "b"] }}'


def row(gaps, planned=None):
    values = {"a": 100 + gaps, "b": np.full(len(gaps), 100.0)}
    trials = made_up(
        DESIGN.format(planned or len(gaps)), lambda rival: values[rival], fixed_size=False
    )
    return analyze("compare", trials).table.rows[0]


def test_the_same_evidence_twice_over_stays_decided():
    first = np.array([3.0, 2, -0.5, 1, 4, -1, 2.5, 1.5, -0.2, 2])
    assert stats.ttest_1samp(first, 0).pvalue < 0.05
    gaps = np.tile(first, 2)
    found = row(gaps)
    boundary = np.sqrt((1 + 1 / 20) * (np.log(21) - 2 * np.log(0.05)))
    interval = stats.ttest_1samp(gaps, 0).confidence_interval(1 - 2 * stats.norm.sf(boundary))
    assert found["verdict"] != "undecided"
    assert (found["ci_low"], found["ci_high"]) == pytest.approx(tuple(interval))
    assert row(gaps, planned=24)["verdict"] == "undecided"  # it is not the last look yet


def test_every_extension_together_adds_little_to_the_first_look():
    gaps = np.random.default_rng(1).normal(size=(20_000, 24))
    wrong = first = stats.ttest_1samp(gaps[:, :10], 0, axis=1).pvalue < 0.05
    for rounds in range(11, 25):
        p = stats.ttest_1samp(gaps[:, :rounds], 0, axis=1).pvalue
        wrong = wrong | (p < watched_alpha(0.05, rounds))
    assert wrong.mean() - first.mean() < 0.005
