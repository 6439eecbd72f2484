"""Variance reduction on the example designs, whose true means are known."""

import math
import runpy
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from support import ROOT, design_of, made_up, run_design

from tuiexp.analysis.compute.selection import select_trials
from tuiexp.analysis.views import Request
from tuiexp.comparison.rows import Rows
from tuiexp.design.indicator import infer_indicator
from tuiexp.design.points import design_points
from tuiexp.errors import InputError
from tuiexp.runner.workers.draws import TrialDraws
from tuiexp.store.trials import Trials, load_trials

PROGRAMS = runpy.run_path(str(ROOT / "designs/techniques.py"))
MEAN, VARIANCE = math.e - 1, (math.e**2 - 1) / 2 - (math.e - 1) ** 2
EXAMPLES = {
    "control": (MEAN, VARIANCE),
    "antithetic": (MEAN, VARIANCE),
    "stratified": (MEAN, VARIANCE),
    "post-stratified": (MEAN, VARIANCE),
    "importance": (1e-6, 1e-6),
}


def example(name):
    return (ROOT / f"designs/variance-{name}.toml").read_text()


def simulated(design, seed, count):
    """What the runner would record, without its processes."""
    design = replace(design, seed=seed, trials=count)
    points, (name,), (noise,) = design_points(design), design.indicators, design.noise
    point = np.repeat(np.arange(len(points), dtype=np.int32), count)
    trial = np.tile(np.arange(1, count + 1), len(points))
    columns = TrialDraws(design, points).noise(point, trial)
    program = PROGRAMS[design.program.name.partition(":")[2]]
    values = [program(x, *points[p]) for x, p in zip(columns[noise].tolist(), point, strict=True)]
    rows = Rows(point, trial, np.zeros(len(point), np.uint8), {**columns, name: np.array(values)})
    return Trials(design, points, {name: infer_indicator(name)}, rows)


@pytest.mark.parametrize("name", EXAMPLES)
@pytest.mark.slow
def test_intervals_cover_the_true_mean_with_less_variance(ask, name):
    design, (true, natural), count = design_of(example(name)), EXAMPLES[name], 400
    means = [
        select_trials(simulated(design, seed, count), Request()).means[0] for seed in range(400)
    ]
    assert np.mean([abs(m.mean - true) < m.half_width() for m in means]) == approx(0.95, abs=0.03)
    gain = natural / count / np.mean([(m.mean - true) ** 2 for m in means])
    trials = simulated(design, 1, 20 * count)
    (row,) = ask("variance", trials).table.rows
    assert gain > 20 and row["gain"] == approx(gain, rel=0.25) and row["verdict"] == "helps"
    assert row["variance_without"] == approx(natural, rel=0.1)
    live, (shown,) = (
        trials.running_stats().point_estimates(*design.indicators).means[0],
        ask("summary", trials).table.rows,
    )
    assert live.interval() == approx((shown["ci_low"], shown["ci_high"]), rel=1e-9)


def test_an_empty_stratum_biases_nothing():
    design = design_of(example("post-stratified"))
    means = [select_trials(simulated(design, seed, 20), Request()).means[0] for seed in range(300)]
    assert np.mean([abs(m.mean - MEAN) < m.half_width() for m in means]) > 0.9


def test_pairing_covers_the_true_difference(ask):
    design, true = design_of(example("pairing")), MEAN - math.expm1(1.1) / 1.1
    rows = [ask("compare", simulated(design, seed, 100)).table.rows[0] for seed in range(300)]
    assert np.mean([r["ci_low"] < true < r["ci_high"] for r in rows]) == approx(0.95, abs=0.03)
    assert ask("variance", simulated(design, 1, 100)).table.rows[0]["gain"] > 50


def test_techniques_are_measured_on_top_of_each_other(ask):
    text = example("antithetic").replace("[variance]", "[variance]\nstratify = { u = 4 }")
    first, second, both = ask("variance", simulated(design_of(text), 1, 4000)).table.rows
    assert both["gain"] == approx(first["gain"] * second["gain"]) and second["gain"] > 2


def test_a_real_run_finds_one_in_a_million_and_other_views_refuse_its_weights(ask):
    text = example("importance").replace("techniques.py", str(ROOT / "designs/techniques.py"))
    trials = load_trials(run_design(text))
    (row,) = ask("summary", trials).table.rows
    assert row["trials"] == 100_000 and 0 < row["effective_trials"] < 100_000
    assert 0.9e-6 < row["ci_low"] < row["ci_high"] < 1.1e-6 and row["median"] is None
    for view in ("distribution", "correlation"):
        with pytest.raises(InputError, match="can't use the weights"):
            ask(view, trials)


def test_the_gains_of_the_list_search_study(ask):
    found = ask("variance", load_trials(run_design(example("conditional"))))
    gains = {(row["technique"], row["rule"]): row["gain"] for row in reversed(found.table.rows)}
    assert gains["pairing", "mtf"] == approx(2.7, rel=0.05)
    assert gains["pairing and list_cost", "mtf"] == approx(280, rel=0.05)
    assert gains["sampled_cost for request_cost", "mtf"] == approx(9, rel=0.1)
    assert "not the program's natural variance" in found.notes[0]


def test_pairing_hurts_under_negative_correlation(ask):
    shared = np.random.default_rng(1).normal(size=200)
    trials = made_up('indicators = ["y"]\n[factors]\nsign = [-1, 1]', lambda sign: sign * shared)
    found = ask("variance", trials)
    assert (found.table.rows[0]["gain"], found.table.rows[0]["verdict"]) == (approx(0.5), "hurts")
    assert "hurts" in found.sentence and "paired = false" in found.notes[0]
