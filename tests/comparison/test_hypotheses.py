"""Hypotheses: their forms, their verdicts, and how often those are false."""

import tomllib
from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from support import csv_rows, design_of, made_up, run_design

import tuiexp
from tuiexp.analysis.views import Request, analyze
from tuiexp.analysis.views.hypotheses.answer import judge_trials
from tuiexp.analysis.views.plan.answer import next_designs
from tuiexp.comparison.hypotheses.results import judge_running
from tuiexp.comparison.running_stats import RunningStats
from tuiexp.design.keys.hypotheses import HYPOTHESES
from tuiexp.design.reading import read_design
from tuiexp.design.status import FAILED, TIMEOUT
from tuiexp.design.writing import to_document

RIVALS = 'indicators = ["cost"]\nseed = 1\nfactors.rule = ["a", "b"]\n'
SIZED = f"{RIVALS}factors.n = [2, 4, 8, 16, 32]\n"


def stating(text, *lines):
    return f"hypotheses = {list(lines)}\n{text}"


def judged(text, line, measure, **options):
    [result] = judge_trials(made_up(stating(text, line), measure, **options))
    return result


def noisy(mean, count=200, sd=1.0, seed=1):
    rng = np.random.default_rng(seed)
    return lambda **levels: rng.normal(mean(**levels), sd, count)


def two(a, b, **options):
    return noisy(lambda rule: {"a": a, "b": b}[rule], **options)


@pytest.mark.parametrize(
    ("line", "verdict"),
    [
        ("a < b", "supported"),
        ("b > a", "supported"),
        ("A>b", "refuted"),
        ("a < 0.95 * b", "supported"),
        ("a < 0.9*b", "undecided"),
        ("a < 0.8 * b", "refuted"),
        ("'b' > 1.05 * `a`", "supported"),
        ("a < 18.5", "supported"),
        ("a < 18", "undecided"),
        ("b < 1.9e1", "refuted"),
        ("cost > 17", "supported"),
        ("cost > 19", "refuted"),
        ("a == b", "refuted"),
    ],
)
def test_each_way_of_writing_a_claim_on_means(line, verdict):
    assert judged(RIVALS, line, two(18, 20)).verdict == verdict


def test_the_intervals_are_students_at_their_share_of_alpha():
    a, b = np.array([3.0, 5, 4, 6, 2, 4]), np.array([9.0, 8, 7, 11, 10, 9])
    trials = made_up(stating(RIVALS, "a < 5", "a < 0.7 * b"), lambda rule: {"a": a, "b": b}[rule])
    bound, ratio = (result.worst for result in judge_trials(trials))
    assert (bound.low, bound.high) == pytest.approx(
        stats.ttest_1samp(a, 0).confidence_interval(0.975)
    )
    assert ratio.estimate == pytest.approx(4 / 9)
    for end in (ratio.low, ratio.high):  # Fieller's ends are where the t test is just significant
        assert stats.ttest_1samp(a - end * b, 0).pvalue == pytest.approx(0.025)


def test_equality_needs_a_margin_and_a_lead_must_clear_it():
    within = f"{RIVALS}outputs.margin = '5%'"
    assert judged(within, "a == b", two(20, 20.1)).verdict == "supported"
    assert judged(within, "a < b", two(20, 20.1)).verdict == "refuted"
    assert "Set outputs.margin" in judged(RIVALS, "a == b", two(20, 20)).obstacle
    assert judged(RIVALS, "a == b", lambda rule: np.arange(30.0)).verdict == "supported"
    assert judged(RIVALS, "a < 3", lambda rule: np.full(2, 2.0)).verdict == "undecided"


def test_a_claim_must_hold_at_every_setting_and_names_the_worst():
    crossing = noisy(lambda rule, n: 20 + (n if rule == "a" else 12))
    result = judged(SIZED, "a < b", crossing)
    assert (result.verdict, result.setting) == ("refuted", "n = 32")
    assert judged(SIZED, "a < b where n < 10", crossing).verdict == "supported"
    for span, verdict in (("8..16", "supported"), ("2..8", "refuted"), ("10..14", "undecided")):
        result = judged(SIZED, f"crossover(a, b) in {span}", crossing)
        assert result.verdict == verdict and result.worst.estimate == pytest.approx(12, abs=0.3)
    assert result.obstacle == "It needs the levels n = 10 and 14." and not result.open


def test_an_exponent_is_the_slope_on_log_axes():
    square = noisy(lambda rule, n: 10 * n**2 if rule == "a" else 10 * n)
    assert judged(SIZED, "exponent(a) in 1.9..2.1", square).verdict == "supported"
    result = judged(SIZED, "exponent(b) in 1.9..2.1", square)
    assert result.verdict == "refuted" and result.worst.estimate == pytest.approx(1, abs=0.01)


def test_over_instances_the_ratio_is_their_geometric_mean():
    text = f'{RIVALS}factors.instance = "1..30"\noutputs.instances = "instance"'
    rng = np.random.default_rng(1)

    def measure(rule, instance):
        return 1.3**instance * (0.8 if rule == "a" else 1) * rng.lognormal(0, 0.05, 2)

    result = judged(text, "a < 0.9 * b", measure)
    assert result.verdict == "supported" and result.worst.estimate == pytest.approx(0.8, abs=0.02)


@pytest.mark.parametrize(
    ("status", "loser", "verdict"),
    [(FAILED, "a", "undecided"), (TIMEOUT, "a", "undecided"), (TIMEOUT, "b", "supported")],
)
def test_unfinished_trials_never_flatter_a_claim(status, loser, verdict):
    values = two(18, 20)

    def measure(rule):
        return {"time": values(rule=rule), "status": np.r_[status * (rule == loser), np.zeros(199)]}

    text = RIVALS.replace("cost", "time") + "timeout = 22\nunits.time = 's'"
    assert judged(text, "a < b", measure).verdict == verdict


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        ("'a is better'", "crossover(a, b) in 400..500"),
        ("'a <= b'", "none of the forms"),
        ("'a < c'", "unknown level of rule 'c'"),
        ("'a < a'", "with itself"),
        ("'a < 0 * b'", "can't be used"),
        ("'exponent(a) in 2..1'", "range is empty"),
        ("'exponent(a) in 1..2'", "numeric factor"),
        ("'a < b where rule == \"a\"'", "no design point"),
        ("'a < b for time'", "unknown indicator"),
        ("{ claim = 'a wins' }", "needs the key expect"),
        ("{ expect = 'a < b', were = 'x' }", "Did you mean 'where'"),
    ],
)
def test_a_malformed_hypothesis_is_refused_with_its_number(entry, said):
    document = tomllib.loads(f"hypotheses = ['a < b', {entry}]\n{RIVALS}")
    [problem] = read_design(document, Path())[1]
    assert problem.where == "hypotheses.2" and said in f"{problem.what} {problem.remedy}"


def test_a_hypothesis_is_typed_on_one_line_and_stored_as_a_table():
    line = "a < 0.95 * b for cost where n == 8 # A is 5% cheaper, for #1 reason"
    [table] = to_document(design_of(stating(SIZED, line)))["hypotheses"]
    claim = "A is 5% cheaper, for #1 reason"
    assert table == {
        "claim": claim,
        "expect": "a < 0.95 * b",
        "where": "n == 8",
        "indicator": "cost",
    }
    assert HYPOTHESES.type.syntax.text(table) == line


def test_confirm_this_states_the_finding_with_a_fresh_seed_and_enough_trials():
    pilot = made_up(f"trials = 25\n{RIVALS}", two(19.5, 20, count=25))
    [test] = [one.design for one in next_designs(pilot, Request()) if "this: a < b" in one.title]
    assert test.seed != pilot.design.seed and test.hypotheses[0].expect == "a < b"
    verdicts = [
        judged(RIVALS, "a < b", two(19.5, 20, count=test.trials, seed=seed)).verdict
        for seed in range(20)
    ]
    assert 25 < test.trials < 2000 and verdicts.count("supported") >= 15


MODEL = "def cost(rule, rng):\n    return rng.normal(20 if rule == 'a' else 20.5)\n"


def test_a_run_waits_for_its_hypotheses_and_marks_those_added_later():
    Path("model.py").write_text(MODEL)
    text = f'program = "model.py:cost"\ntrials = 100000\nstop.decided = true\n{RIVALS}'
    run = run_design(stating(text, "a < 20.15"))
    assert 100 < len(csv_rows(run.path / "trials.csv")) < 20_000
    assert [row["trials"] for row in csv_rows(run.path / "summary.csv")][1] == "25"
    design = run.path / "design.toml"
    design.write_text(design.read_text().replace('20.15" },', '20.15" }, "a > 19",'))
    answer = tuiexp.load(run.path).analyze()
    assert answer.table.select("verdict", "stated").rows() == [
        ("supported", "before"),
        ("supported", "after"),
    ]
    assert "2 is supported, but stated after the trials were seen" in answer.sentence


def test_a_hypothesis_given_to_the_view_is_stated_after_the_run():
    answer = analyze("hypotheses", made_up(RIVALS, two(18, 20)), Request.of(expect="a < b"))
    assert answer.sentence.startswith(
        "Supported, but stated after the trials were seen: a < b (a /"
    )


BORDERLINE = {
    "a < b": (RIVALS, lambda rule: 20),
    "a < 0.9 * b": (RIVALS, lambda rule: 18 if rule == "a" else 20),
    "a < 20": (RIVALS, lambda rule: 20),
    "a > 20": (RIVALS, lambda rule: 20),
    "a == b": (f"{RIVALS}outputs.margin = 4", lambda rule: 20 if rule == "a" else 24),
    "exponent(a) in 1..2": (SIZED, lambda rule, n: n**2),
    "crossover(a, b) in 8..32": (SIZED, lambda rule, n: 20 + (n if rule == "a" else 8)),
}
"""Claims whose truth lies on the edge of their range, so that any verdict counts as false."""


@pytest.mark.slow
@pytest.mark.parametrize("line", BORDERLINE)
@pytest.mark.parametrize("sigma", [0.1, 1.0])
@pytest.mark.parametrize("watched", [False, True])
def test_each_verdict_is_false_in_at_most_5_percent_of_runs(line, sigma, watched):
    (text, mean), rng = BORDERLINE[line], np.random.default_rng(1)
    runs, count = (100, 400) if watched else (1000, 30)

    def measure(**levels):
        return mean(**levels) * rng.lognormal(-(sigma**2) / 2, sigma, count)

    seen = []
    for _ in range(runs):
        trials = made_up(stating(text, line), measure)
        if not watched:
            seen.append(judge_trials(trials)[0].verdict)
            continue
        running, verdicts = RunningStats(trials.design, trials.points, trials.indicators), set()
        for start, end in zip((0, 25, 35, 50, 100, 200), (25, 35, 50, 100, 200, 400), strict=True):
            running.add(trials.rows[(trials.rows.trial > start) & (trials.rows.trial <= end)])
            verdicts.add(judge_running(running)[0].verdict)
        seen += verdicts
    assert max(seen.count("supported"), seen.count("refuted")) <= 0.05 * runs
