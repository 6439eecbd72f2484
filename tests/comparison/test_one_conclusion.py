"""The end of a batch run, the live screen and the compare view reach the same conclusion."""

import random
import re
from pathlib import Path

import numpy as np
import pytest
from recorded import recorded
from support import csv_rows

from tuiexp.analysis.live.batch_summary import batch_summary
from tuiexp.analysis.live.monitor import RunMonitor
from tuiexp.analysis.live.plot_layout import first_choice
from tuiexp.analysis.views import analyze
from tuiexp.design.status import FAILED, OK, TIMEOUT
from tuiexp.store.trials import load_trials

OTHERS = ["", ", n = [1, 10, 100]", ', file = "1..12"', ', file = [1, 2], input = ["x", "y"]']


def any_race(seed):
    """2 to 30 rivals, of which some may fail, time out, tie or be skewed."""
    choose, rng = random.Random(seed), np.random.default_rng(seed)
    names = [f"r{number}" for number in range(choose.choice([2, 2, 3, 5, 8, 9, 17, 30]))]
    indicator, trials = choose.choice(["seconds", "cost"]), choose.choice([2, 8, 30, 60])
    scales = {name: choose.choice([1, 1, 1.01, 1.3, 2, 5]) for name in names}
    habits = {name: choose.choice(["", "", "", "", "fails", "hangs", "broken"]) for name in names}
    sigma, shared = choose.choice([0, 0.05, 1]), rng.lognormal(0, choose.choice([0, 0.3]), trials)
    text = f"""
    program = "code.py:trial"
    indicators = ["{indicator}"]
    trials = {trials}
    timeout = 500
    paired = {choose.choice(["true", "true", "false"])}
    factors = {{ algorithm = {names}{choose.choice(OTHERS)} }}
    """

    def measure(algorithm, n=1, **_):
        values = n ** (1 / scales[algorithm]) * scales[algorithm] * shared
        values = values * rng.lognormal(0, sigma, trials)
        habit, unlucky = habits[algorithm], rng.random(trials) < 0.1
        status = np.where(unlucky, {"fails": FAILED, "hangs": TIMEOUT}.get(habit, OK), OK)
        status = np.full(trials, FAILED) if habit == "broken" and algorithm != "r0" else status
        values[status == TIMEOUT] = 500 if indicator == "seconds" else np.nan
        return {indicator: np.where(status == FAILED, np.nan, values), "status": status}

    return recorded(text, measure, f"run{seed}", fixed_size=choose.random() < 0.6)


def live_sentence(run):
    monitor = RunMonitor(run)
    return monitor.page(monitor.read()[0], first_choice(run)).headline.sentence


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seeds", [range(40), range(40, 80)], ids=str)
@pytest.mark.slow
def test_any_race_has_one_conclusion(seeds):
    for seed in seeds:
        run = any_race(seed)
        answer = analyze("compare", load_trials(run))
        assert batch_summary(run).sentence == live_sentence(run) == answer.sentence, seed
        assert not re.search(r"\b(nan|inf|None)\b", answer.sentence), seed
        saved = [
            (row["a"], row["b"], row["verdict"]) for row in csv_rows(run.path / "differences.csv")
        ]
        assert saved == [(row["a"], row["b"], row["verdict"]) for row in answer.table.rows], seed
        Path(run.path, "estimates.npz").unlink()
        assert live_sentence(run) == answer.sentence, seed


@pytest.mark.parametrize(("count", "best"), [(2, 1), (8, 3), (9, 8), (30, 0), (30, 17), (120, 119)])
def test_the_best_of_any_number_wins_wherever_it_is_listed(count, best):
    rng = np.random.default_rng(count)
    shared, names = rng.normal(100, 9, 30), [f"r{number}" for number in range(count)]
    text = f'program = "p"\nindicators = ["cost"]\nfactors.algorithm = {names}'
    run = recorded(text, lambda algorithm: shared + rng.normal(algorithm != f"r{best}", 0.1, 30))
    assert live_sentence(run).startswith(f"r{best} is ")
    assert live_sentence(run) == analyze("compare", load_trials(run)).sentence
