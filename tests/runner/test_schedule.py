from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from support import design_of

from tuiexp.design.points import design_points
from tuiexp.runner.schedule import CompletedTrials, Schedule
from tuiexp.runner.workers.draws import TrialDraws
from tuiexp.runner.workers.task import Task

PAIR = 'indicators = ["wall_time"]\ntimed = true\n[factors]\ncopy = ["a", "b"]'


def test_a_program_against_itself_under_drift_differs_as_often_as_chance_allows():
    design, rng = design_of(PAIR), np.random.default_rng(1)
    significant = 0
    for seed in range(1000):
        schedule = Schedule(replace(design, seed=seed), CompletedTrials(2))
        order = schedule.take(60, np.arange(2, dtype=np.int32), 30, whole_rounds=False)
        clock = np.linspace(1, 1.2, 60) * rng.normal(1, 0.002, 60)
        difference = clock[order.point == 0] - clock[order.point == 1]
        significant += abs(difference.mean()) / difference.std(ddof=1) * 30**0.5 > 2.045
    assert 30 <= significant <= 70


def test_resuming_hands_out_exactly_the_missing_trials():
    rng = np.random.default_rng(2)
    every = Task(np.tile(np.arange(5, dtype=np.int32), 40), np.repeat(np.arange(1, 41), 5))
    for _ in range(50):
        held = (rng.random(200) < 0.8) & (every.trial < rng.integers(45))
        completed = CompletedTrials(5)
        for piece in np.array_split(rng.permutation(np.flatnonzero(held)), 3):
            assert completed.add(every[piece])
        schedule, given = Schedule(design_of("seed = 1\n" + PAIR), completed), []
        while task := schedule.take(
            int(rng.integers(1, 30)), every.point[:5], 40, whole_rounds=False
        ):
            kept = int(rng.integers(len(task) + 1))
            schedule.give_back(task[kept:])
            given += zip(task.trial[:kept], task.point[:kept], strict=True)
        assert sorted(given) == list(zip(every.trial[~held], every.point[~held], strict=True))
    assert completed.add(every[~held]) and not completed.add(every[:1])


def drawn(noise, trials=20_000):
    design = design_of(f'indicators = ["y"]\nseed = 1\ntrials = {trials}\n[noise]\n{noise}')
    draws = TrialDraws(design, design_points(design))
    return draws.noise(np.zeros(trials, np.int32), np.arange(1, trials + 1))


@pytest.mark.parametrize(
    ("written", "law"),
    [
        ("uniform(2, 5)", stats.uniform(2, 3)),
        ("normal(1, 2)", stats.norm(1, 2)),
        ("lognormal(1, 0.5)", stats.lognorm(0.5, scale=np.e)),
        ("integer(-2, 4)", stats.randint(-2, 5)),
        ("zipf(20, 1.5)", stats.zipfian(1.5, 20)),
        ("choice(a: 0.2, b: 0, c: 0.8)", stats.rv_discrete(values=([0, 2], [0.2, 0.8]))),
    ],
)
def test_noise_follows_its_distribution(written, law):
    values = drawn(f'x = "{written}"')["x"]
    places = np.quantile(values, [0.1, 0.3, 0.5, 0.7, 0.9], method="lower")
    assert (values[:, None] <= places).mean(axis=0) == pytest.approx(law.cdf(places), abs=0.012)


def test_blocks_are_mirrored_and_visit_every_stratum():
    noise = 'u = "uniform(0, 1)"\nv = "uniform(0, 1)"\n[variance]\nantithetic = ["u"]\n'
    found = drawn(noise + "stratify = { u = 2, v = 3 }", 24)
    assert found["u"][::2] + found["u"][1::2] == pytest.approx(1)
    cells = np.floor(found["u"] * 2) * 3 + np.floor(found["v"] * 3)
    assert [np.bincount(block.astype(int)).tolist() for block in cells.reshape(2, 12)] == [
        [2] * 6
    ] * 2


def test_importance_weights_are_density_ratios():
    found = drawn('x = "normal(0, 1)"\n[variance]\nimportance = { x = "normal(3, 2)" }', 100)
    assert found["sample_weight"] == pytest.approx(
        stats.norm.pdf(found["x"]) / stats.norm.pdf(found["x"], 3, 2)
    )
