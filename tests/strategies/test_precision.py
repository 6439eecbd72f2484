"""The stopping rules, on made-up trials."""

import numpy as np
import pytest
from support import made_up
from traps import TWO, checkpoints

from tuiexp.design.status import FAILED


def stopped_at(text, measure):
    """How many trials each point has when the rules end the run."""
    *_, running = checkpoints(made_up(f'indicators = ["y"]\n{text}', measure))
    return running.statuses.sum(axis=1).tolist()


@pytest.mark.parametrize(("more", "trials"), [("", 300), (", min_trials = 12", 12)])
def test_precision_waits_for_its_least_number_of_trials(more, trials):
    values = np.random.default_rng(1).normal(100, 1, 1000)
    assert stopped_at(f"stop = {{ precision = 0.05{more} }}", lambda: values) == [trials]


def test_winning_the_rounds_never_stops_the_rival_with_the_better_mean():
    rng = np.random.default_rng(1)

    def measure(rival):
        spikes = np.arange(300) % 50 == 10
        return rng.normal(1, 0.01, 300) + (20 * spikes - 0.1 if rival == "a" else 0)

    assert min(stopped_at(f"stop.decided = true\n{TWO}", measure)) > 270


def test_a_rival_that_always_fails_keeps_nobody_running():
    rng = np.random.default_rng(1)

    def measure(rival):
        failed = {"y": np.full(99, np.nan), "status": np.full(99, FAILED)}
        return failed if rival == "c" else rng.normal(ord(rival), 0.1, 99)

    assert stopped_at('stop.decided = true\nfactors.rival = ["a", "b", "c"]', measure) == [25] * 3


def test_a_verdict_over_instances_stops_them_all():
    rng = np.random.default_rng(1)

    def measure(solver, file):
        return file * (1.2 if solver == "b" else 1) * rng.lognormal(0, 0.3, 99)

    text = 'stop.decided = true\nfactors = { solver = ["a", "b"], file = "1..20" }'
    assert set(stopped_at(text, measure)) == {25}
