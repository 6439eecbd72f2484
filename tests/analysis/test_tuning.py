"""Tuning on made-up trials, and what its view says."""

import numpy as np
import pytest
from scipy import stats
from steered import steered
from tuning_problems import Bowl, Mixed

from tuiexp.analysis.views import Request, analyze
from tuiexp.analysis.views.plan.answer import next_designs
from tuiexp.design.status import FAILED, TIMEOUT
from tuiexp.errors import InputError

HEAD = 'indicators = ["y"]\nseed = 1\nbudget = 400\n'
XY = 'tune = { x = "0.0..1.0", idle = "1..100" }\nfixed = { x = 0.9, idle = 5 }\n'


def bowl(rng):
    def measure(trial, x, idle, file=1, n=1):
        return file * n * (1 + 3 * (x - 0.3) ** 2) * rng.lognormal(0, 0.1, len(trial))

    return measure


@pytest.mark.parametrize("kind", [Bowl, Mixed])
def test_the_recommendation_is_nearly_the_best(kind):
    problem = kind(1)
    answer = analyze("tuning", problem.tuned(1))
    first = answer.table.rows[0]
    assert (
        problem.mean_cost({name: first[name] for name in kind.TUNE}) < 1.06 * problem.least_cost()
    )
    assert first["gain"] is None and "no gain is claimed" in answer.sentence


def test_the_gain_is_confirmed_on_instances_and_seeds_that_the_search_never_saw():
    text = f'{HEAD}{XY}factors.file = "1..40"'
    trials, _ = steered(text, bowl(np.random.default_rng(1)))
    answer, rows = analyze("tuning", trials), trials.rows
    first, second = answer.table.rows
    assert answer.table.fields[:2] == ("x", "idle") and abs(first["x"] - 0.3) < 0.05
    assert (first["verdict"], second["x"]) == ("better", 0.9)
    assert [row["mattered"] for row in answer.more_tables[0].rows] == ["yes", "not shown"]

    file, x, _ = np.array(trials.points)[rows.point].T
    late = rows.trial > rows.trial.max() - 10
    assert len(set(file[late])) == 10 and set(file[late]).isdisjoint(file[~late])
    assert late.sum() == 200 and (~late).sum() <= 400
    logs = [
        np.log([rows.columns["y"][late & (file == f) & (x == own)].mean() for f in set(file[late])])
        for own in (first["x"], 0.9)
    ]
    low, high = stats.ttest_rel(*logs).confidence_interval()
    assert (first["ci_low"], first["ci_high"]) == pytest.approx((1 - np.exp(high), 1 - np.exp(low)))

    running = next_designs(trials, Request())[0].design
    assert not running.tuned and running.fixed == {"x": first["x"], "idle": first["idle"]}


@pytest.mark.parametrize("more", ["", 'factors = { file = "1..8", n = [1, 2] }'])
def test_few_instances_or_none_are_confirmed_by_rounds(more):
    trials, _ = steered(HEAD + XY + more, bowl(np.random.default_rng(1)))
    first = analyze("tuning", trials).table.rows[0]
    assert first["verdict"] == "better" and first["ci_low"] < 1 - 1 / 2.08 < first["ci_high"]


@pytest.mark.parametrize("status", [FAILED, TIMEOUT])
def test_what_does_not_finish_counts_against_a_configuration(status):
    def measure(trial, x, idle):
        return np.full(len(trial), x + 1), np.full(len(trial), status * (x < 0.5))

    answer = analyze("tuning", steered(HEAD + XY, measure)[0])
    assert 0.5 <= answer.table.rows[0]["x"] < 0.6 and "ranked last" in answer.notes[0]
    nothing, ending = steered(HEAD + XY, lambda trial, x, idle: measure(trial, 0, idle))
    with pytest.raises(InputError, match=ending.removesuffix(" finished")):
        analyze("tuning", nothing)


def test_a_rate_is_maximised_and_values_may_be_negative():
    rng, text = np.random.default_rng(1), (HEAD + XY).replace('"y"', '"throughput"')
    trials, _ = steered(
        text, lambda trial, x, idle: rng.normal(-((x - 0.3) ** 2), 0.01, len(trial))
    )
    first = analyze("tuning", trials).table.rows[0]
    assert abs(first["x"] - 0.3) < 0.05 and first["verdict"] == "better"


@pytest.mark.parametrize(("start", "said"), [("c", "Recommended: the baseline"), ("z", "rule = c")])
def test_a_few_choices_with_the_baseline_among_them_or_not(start, said):
    text = f'{HEAD}tune = {{ rule = ["a", "b", "c"], k = "1..3" }}\n'
    text += f'fixed = {{ rule = "{start}", k = 2 }}'
    trials, _ = steered(text, lambda trial, rule, k: trial * 0 + 1 + (rule != "c") + abs(k - 2))
    assert said in analyze("tuning", trials).sentence


def test_a_function_that_ignores_its_parameters_gains_nothing():
    rng, text = np.random.default_rng(1), HEAD.replace("400", "60") + XY
    runs = (
        steered(text, lambda trial, **_: rng.lognormal(0, 0.5, len(trial)))[0] for _ in range(20)
    )
    assert sum(analyze("tuning", run).table.rows[0]["verdict"] == "better" for run in runs) <= 1
    same, _ = steered(text, lambda trial, **_: trial * 0 + 7)
    assert analyze("tuning", same).sentence.startswith("No gain is confirmed")
