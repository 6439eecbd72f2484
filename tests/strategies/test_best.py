"""`stop.best`, on made-up trials."""

import numpy as np
import pytest
from steered import counts_by, steered
from support import inspected

from tuiexp.analysis.views import analyze
from tuiexp.design.status import FAILED, TIMEOUT

HEAD = 'indicators = ["y"]\nseed = 1\ntrials = 3000\nstop.best = true\n'
ABC = 'factors.rival = ["a", "b", "c"]\n'


def test_hopeless_rivals_get_few_trials_whatever_the_luck_of_their_rounds():
    rng = np.random.default_rng(1)

    def measure(trial, k):
        easy_start = np.where(trial <= 30, 0, 5)
        return 10 + k / 10 + easy_start + rng.normal(0, 0.3, len(trial))

    trials, ending = steered(f'{HEAD}factors.k = "1..20"', measure)
    counts = counts_by(trials, "k")
    assert counts[1] == counts[2] == max(counts.values()) < 3000
    assert counts[20] < 35 and sum(counts.values()) < 20 * counts[1] / 4
    assert analyze("compare", trials).sentence.startswith("k = 1 is the lowest")
    assert ending == "the race is over"


def test_it_ends_with_those_within_the_margin():
    rng, means = np.random.default_rng(1), {"a": 10, "b": 10.05, "c": 12}
    text = f'{HEAD}{ABC}outputs.margin = "5%"'
    trials, _ = steered(text, lambda trial, rival: rng.normal(means[rival], 0.5, len(trial)))
    assert max(counts_by(trials, "rival").values()) < 300
    assert "equivalent, and are ahead" in analyze("compare", trials).sentence


def test_winning_the_rounds_never_drops_the_rival_with_the_better_mean():
    rng = np.random.default_rng(1)

    def measure(trial, rival):
        spiky = 20 * (trial % 50 == 5) - 0.1 if rival == "a" else 0
        return rng.normal(1, 0.01, len(trial)) + spiky + (rival == "c")

    trials, _ = steered(HEAD + ABC, measure)
    assert analyze("compare", trials).sentence.startswith("b is the lowest")


def test_a_leader_that_fails_is_out_and_those_it_had_beaten_come_back():
    rng, means = np.random.default_rng(1), {"a": 1.0, "b": 1.0, "c": 2.0, "d": 2.05}

    def measure(trial, rival):
        fails = (trial == 40) & (rival in "ab")
        return rng.normal(means[rival], 0.1, len(trial)), fails * FAILED

    trials, _ = steered(f'{HEAD}factors.rival = ["a", "b", "c", "d"]', measure)
    counts = counts_by(trials, "rival")
    assert counts["c"] > 50 > counts["a"]
    assert analyze("compare", trials).sentence.startswith("c is the lowest")


def test_with_instances_it_goes_instance_by_instance():
    rng, slowness = np.random.default_rng(1), {"a": 1, "b": 1.15, "c": 3}

    def measure(trial, rival, file):
        return file**2 * slowness[rival] * rng.lognormal(0, 0.1, len(trial))

    trials, _ = steered(f'{HEAD}{ABC}factors.file = "1..200"', measure)
    counts = counts_by(trials, "rival")
    assert counts["c"] == 10 < counts["a"] == counts["b"] < 100
    assert trials.rows.trial.max() == 1
    assert analyze("compare", trials).sentence.startswith("a is the lowest")


def test_each_setting_has_its_own_race_and_the_cap_ends_a_close_one():
    rng = np.random.default_rng(1)
    text = f"{HEAD}{ABC}factors.n = [0, 1]".replace("3000", "100")
    trials, ending = steered(
        text, lambda trial, rival, n: rng.normal(n * ord(rival), 0.1, len(trial))
    )
    assert counts_by(trials, "n")[0] == 300 > 80 > counts_by(trials, "n")[1]
    assert "cap on trials" in ending


@pytest.mark.parametrize("seed", range(8))
def test_a_slower_rival_with_the_better_par_is_never_lost(seed):
    """`a` is faster on nine instances in ten, and the race may meet the tenth kind late."""

    def measure(trial, rival, file):
        hangs = np.full(len(trial), rival == "a" and file % 10 == 0)
        seconds = (0.01 + file / 2000) / (1.5 + file % 7 / 100 if rival == "a" else 1)
        return np.where(hangs, 1, seconds), hangs * TIMEOUT

    text = f"""indicators = ["seconds"]\nseed = {seed}\ntrials = 1\ntimeout = 1\nstop.best = true
        factors = {{ rival = ["a", "b"], file = "1..40" }}"""
    trials, _ = steered(text, measure)
    assert counts_by(trials, "rival")["b"] == 40
    assert analyze("suite", trials).table.rows[0]["rival"] == "b"


@pytest.mark.parametrize(
    ("keys", "asks"),
    [
        ('indicators = ["y"]', True),
        ('indicators = ["accuracy"]', False),
        ('indicators = ["y", "z"]\noutputs.better.z = "higher"', True),
        ('indicators = ["y", "z"]\noutputs.better = { Y = "higher" }', False),
    ],
)
def test_it_asks_which_way_is_better_if_that_is_not_known(keys, asks):
    found = inspected(f'command = "echo {{rival}}"\nstop.best = true\n{ABC}{keys}')
    assert [problem.where for problem in found.problems] == ["outputs.better"] * asks
