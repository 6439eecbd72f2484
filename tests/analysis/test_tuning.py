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
    own, other = (
        np.array(
            [rows.columns["y"][late & (file == f) & (x == x0)].mean() for f in set(file[late])]
        )
        for x0 in (first["x"], 0.9)
    )
    assert first["gain"] == pytest.approx(1 - own.mean() / other.mean())
    for end in ("ci_low", "ci_high"):  # Fieller's ends are the ratios that a t test just rejects
        assert stats.ttest_rel(own, (1 - first[end]) * other).pvalue == pytest.approx(0.05)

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
    assert 0.5 <= answer.table.rows[0]["x"] < 0.6 and "narrower range" in answer.notes[0]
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


def test_a_parameter_is_shown_only_where_it_applies():
    rng, names = np.random.default_rng(1), ("method", "tenure", "cooling")
    text = f"""{HEAD.replace("400", "1000")}factors.instance = "1..40"
    tune = {{ method = ["tabu", "anneal"], tenure = "1..100", cooling = "0.1..0.99" }}
    fixed = {{ method = "tabu", tenure = 10, cooling = 0.6 }}
    when = {{ tenure = 'method == "tabu"', cooling = 'method == "anneal"' }}"""

    def measure(trial, instance, method, tenure, cooling):
        assert "" in (tenure, cooling)
        own = 5 + (tenure - 40) ** 2 / 200 if method == "tabu" else 300 * (cooling - 0.9) ** 2
        return 100 + instance + own + rng.normal(0, 0.3, len(trial))

    trials, _ = steered(text, measure)
    answer = analyze("tuning", trials)
    method, tenure, cooling = map(answer.table.rows[0].get, names)
    assert (method, tenure) == ("anneal", None) and abs(cooling - 0.9) < 0.02
    assert "tenure" not in answer.sentence and len(answer.plots) == 3
    rows = {row["parameter"]: row for row in answer.more_tables[0].rows}
    assert [*rows] == ["method", "cooling"] and rows["method"]["mattered"] == "yes"
    assert rows["method"]["effect"] == pytest.approx(5 / 120, abs=0.015)
    assert next_designs(trials, Request())[0].design.fixed["cooling"] == cooling


@pytest.mark.parametrize("more", ["", 'factors.file = "1..80"'])
@pytest.mark.parametrize("score", ["par2", "geomean", "solved", "rank"])
def test_the_search_and_its_gain_follow_the_score(score, more):
    """Beyond x = 0.5 a trial is twice as quick, but many time out. Only ranks prefer that."""
    rng = np.random.default_rng(1)
    text = f"""indicators = ["run_seconds"]\nseed = 1\nbudget = 600\ntimeout = 10
    tune.x = "0.0..1.0"\noutputs.score = "{score}"\n{more}"""
    risky = score == "rank"

    def measure(trial, x, file=None):
        chance = np.full(len(trial), file % 20 / 20) if file else rng.random(len(trial))
        lost = (x > 0.5) & (chance < (0.05 if risky else 0.6))
        return np.where(lost, 10, rng.lognormal(-0.7 * (x > 0.5), 0.05, len(trial))), TIMEOUT * lost

    trials, _ = steered(f"{text}\nfixed.x = {0.4 if risky else 0.6}", measure)
    first = analyze("tuning", trials).table.rows[0]
    assert (first["x"] > 0.5) == risky and first["verdict"] == "better"
    assert (first["gain"] is None) == (score in ("solved", "rank"))


@pytest.mark.slow
def test_a_sharp_optimum_is_placed_well_and_an_unread_parameter_is_not_credited():
    rng = np.random.default_rng(1)
    text = """indicators = ["cost"]\nfactors.instance = "1..40"
    tune = { method = ["tabu", "anneal"], tenure = "1..100", cooling = "0.1..0.99" }
    fixed = { method = "tabu", tenure = 10, cooling = 0.6 }"""

    def measure(trial, instance, method, tenure, cooling):
        own = 5 + (tenure - 40) ** 2 / 200 if method == "tabu" else 300 * (cooling - 0.9) ** 2
        return 100 + instance + own + rng.normal(0, 0.3, len(trial))

    runs = (steered(f"seed = {seed}\n{text}", measure)[0] for seed in range(8))
    method, tenure, cooling = zip(
        *(analyze("tuning", run).more_tables[0].rows for run in runs), strict=True
    )
    assert {(row["recommended"], row["mattered"]) for row in method} == {("anneal", "yes")}
    assert np.median([abs(row["recommended"] - 0.9) for row in cooling]) < 0.012
    assert sum(row["mattered"] == "yes" for row in tenure) <= 2
