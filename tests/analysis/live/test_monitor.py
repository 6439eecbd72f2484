"""What the live screen is given to show."""

from dataclasses import replace

import numpy as np
import pytest
from recorded import RACE, noise, race, recorded, troubled
from scipy import stats

from tuiexp.analysis.live.batch_summary import batch_summary
from tuiexp.analysis.live.monitor import RunMonitor
from tuiexp.analysis.live.plot_layout import first_choice, next_series, next_x
from tuiexp.analysis.live.reading import RunReading
from tuiexp.analysis.live.trials import running_means
from tuiexp.design.model import Design
from tuiexp.design.status import OK, TIMEOUT

HEAD = 'program = "code.py:trial"\nindicators = ["seconds"]\ntrials = 30\n'


def shown(run, **changes):
    watch, choice = RunMonitor(run), replace(first_choice(run), **changes)
    reading, _ = watch.read()
    return watch.page(reading, choice), watch.plot(reading, choice, lambda: True).plot


def cells(table):
    return [{column.title: column.show(row) for column in table.columns} for row in table.rows]


def named(plot):
    return {series.name: series for series in plot.series if len(series.x)}


def test_a_reported_constant_can_be_an_axis():
    text = 'indicators = ["cost", "edges", "moves"]\nfactors.file = ["a.col", "bb.col", "ccc.col"]'

    def measure(file):
        status = np.full(30, file == "ccc.col")
        return {
            "cost": noise(),
            "edges": np.full(30, len(file)),
            "moves": noise(),
            "status": status,
        }

    monitor = RunMonitor(run := recorded(text, measure))
    reading, choice = monitor.read()[0], next_x(monitor.design, first_choice(run))
    assert list(monitor.design.attributes) == [choice.x] == ["edges"]
    assert len(monitor.page(reading, choice).table.rows) == 3
    assert monitor.plot(reading, choice, lambda: True).plot.series[0].x == [5, 6]


def test_an_attribute_can_be_an_axis():
    text = """
    indicators = ["cost"]
    factors = { solver = ["a", "b"], file = ["x/r4_1.cnf", "x/r4_2.cnf", "y/r9_1.cnf"] }
    attributes.file = "{family}/r{n}_*"
    """
    run = recorded(text, lambda solver, file: noise(seed=len(file)) + ord(solver))
    monitor = RunMonitor(run)
    choice = next_x(run.design, next_x(run.design, first_choice(run)))
    for kind in monitor.kinds(choice):
        reading, chosen = monitor.read()[0], replace(choice, kind=kind)
        assert monitor.page(reading, chosen).table.rows
        plot = monitor.plot(reading, chosen, lambda: True).plot
        assert plot.x.label == "n" or kind == "convergence"
    plot = monitor.plot(reading, choice, lambda: True).plot
    assert [(s.x, s.number) for s in plot.series] == [([4, 4, 9], 0), ([4, 4, 9], 1)]


def test_means_have_their_intervals_in_the_table_and_the_plot():
    page, plot = shown(race())
    half = stats.t.ppf(0.975, 29) / 30**0.5
    assert list(cells(page.table)[0].values()) == [
        *("early", "10", "30", "10.00", "1", "1.0", f"[{10 - half:.2f}, {10 + half:.2f}]", "1.00x")
    ]
    assert cells(page.table)[1]["vs best"] == "2.50x"
    early = named(plot)["early"]
    assert early.x == [10, 20, 30, 40]
    assert early.high == pytest.approx(np.array(early.x) + half, abs=0.06)


def test_differences_use_the_t_interval_only_at_the_planned_size():
    error = (noise(seed=[10, 5]) - noise(seed=[10, 4])).std(ddof=1) / 30**0.5
    page, plot = shown(race(), kind="differences")
    assert plot.title == "cost: early - late, 95% CI"
    assert named(plot)["early lower"].high[0] == pytest.approx(-15 + stats.t.ppf(0.975, 29) * error)
    assert [row["verdict"] for row in cells(page.table)] == ["early lower"] * 2 + ["late lower"] * 2
    assert "Paired t" in page.headline.method
    page, plot = shown(race("stopped", status="stopped", fixed_size=False), kind="differences")
    assert plot.title == "cost: early - late, 95% sequence"
    assert named(plot)["early lower"].high[0] > -15 + 6 * error
    assert "Confidence sequence" in page.headline.method


@pytest.mark.parametrize(
    ("gaps", "sentence"),
    [
        (
            [-9, -9, -9, 9],
            "late is lower than early by 9 at n = 40; early is lower by 9 for n = 10 to 30",
        ),
        ([9, 9, 9, 9], "late is lower than early by 9 for every n"),
        (
            [None, 0, -9, -9],
            "early is lower than late by 9 from n = 30; it is undecided at n = 20; "
            "they tie at n = 10",
        ),
        ([0, 0, 0, 0], "Undecided: no rival is shown to be lower than another anywhere"),
    ],
)
def test_the_verdict_says_who_leads_where(gaps, sentence):
    def measure(rule, n):
        gap = gaps[n // 10 - 1]
        cost = noise() if rule == "late" or gap is None else gap + noise(seed=1)
        return {"cost": cost, "moves": cost}

    headline = shown(recorded(RACE, measure))[0].headline
    assert headline.sentence == f"{sentence} (cost by rule, 30 rounds)."
    assert headline.undecided == (0 in gaps)


def test_long_commands_are_named_by_what_differs():
    text = (
        HEAD + 'factors = { tool = ["sort --stable --parallel 1", "sort --stable --parallel 16"] }'
    )
    run = recorded(text, lambda tool: 9 * len(tool) + noise(seed=len(tool)))
    (row,) = cells(shown(run, kind="differences")[0].table)
    assert (float(row["...1 - ...16"].split()[0]), row["verdict"]) == (-9, "...1 faster")


@pytest.mark.parametrize(
    ("trials", "sentence"),
    [(5, "No verdict yet"), (12, "a was faster than bb in 12 of 12 rounds, typically 2.0 times")],
)
def test_before_25_trials_a_running_verdict_is_on_the_rounds(trials, sentence):
    text = HEAD + 'factors = { rule = ["a", "bb"] }'
    run = recorded(text, lambda rule: 99 * len(rule) + noise(trials, len(rule)))
    reading = RunReading(run, replace(run.state(), status="running", fixed_size=False))
    assert RunMonitor(run).page(reading, first_choice(run)).headline.sentence.startswith(sentence)


def test_changing_the_series_changes_what_the_verdict_is_about():
    text = HEAD + 'factors = { rule = ["a", "bb"], n = [1, 2, 3], input = ["easy", "hardest"] }'
    run = recorded(text, lambda rule, n, input: 9 * len(rule) * len(input) + noise(seed=n) / 9)
    assert shown(run)[0].headline.sentence.startswith("a is 2.0 times faster than bb")
    choice = vars(next_series(run.design, first_choice(run)))
    assert shown(run, **choice)[0].headline.sentence.startswith(
        "easy is 1.8 times faster than hardest"
    )
    page, _ = shown(run, **choice | {"kind": "differences"})
    assert {row["verdict"] for row in cells(page.table)} == {"easy faster (rounds)"}


def test_no_mean_of_unfinished_trials_passes_for_a_plain_one():
    run = troubled()
    page, plot = shown(run)
    sound, flaky, slow, broken = cells(page.table)
    assert (sound["mean"], broken["mean"]) == ("2.00 s", "failed")
    assert flaky["mean"].endswith(" s (survivors)")
    assert slow["mean"].startswith(">= 2.")
    assert [flaky["failed"], broken["failed"], slow["timeouts"]] == ["3", "10", "2"]
    assert list(named(plot))[:3] == ["mean", "survivors only", "lower bound"]
    assert page.headline.sentence.count("flaky failed 3 of 10 trials; broken failed every trial")
    assert len(page.headline.cautions) == 3
    differences = cells(shown(run, kind="differences")[0].table)
    assert all(row["difference"].endswith("*") for row in differences)
    assert {row["verdict"] for row in differences} <= {"unfinished", "undecided"}
    assert batch_summary(run).notes[:3] == page.headline.cautions


def test_a_closing_summary_names_the_view_that_answers_and_stacks_one_points_indicators():
    run = race()
    assert batch_summary(run).notes[-1].endswith("analyze crossover run")
    text = HEAD.replace('"seconds"', '"seconds", "steps"')
    run = recorded(text, lambda: {"seconds": np.full(30, 0.002), "steps": 7 + noise()}, "one")
    answer = batch_summary(run)
    means = {row["indicator"]: row["mean"] for row in cells(answer.table)}
    assert (means, answer.more_tables) == ({"seconds": "2 ms", "steps": "7.00"}, ())


def test_a_design_that_asks_for_no_comparison_ends_on_its_own_first_view():
    text = f"{RACE}outputs.views = ['growth']"
    run = recorded(text, lambda rule, n: dict.fromkeys(("cost", "moves"), n * n + noise() / 9))
    assert "quadratic" in batch_summary(run).sentence


def test_a_time_under_the_clocks_resolution_is_never_a_number():
    page, plot = shown(recorded(HEAD, lambda: 4e-8 + noise() * 1e-8, resolution=1e-7))
    assert cells(page.table) == [
        {"trials": "30", "mean": "< resolution", "variance": "-", "sd": "-", "95% CI": "-"}
    ]
    assert page.headline.sentence == "Mean seconds: < resolution from 30 trials."
    assert list(named(plot)) == ["< resolution"]


def test_a_variance_is_in_the_square_of_its_means_unit():
    run = recorded(HEAD + "factors = { k = [0, 1] }", lambda k: 0.005 + k * noise() * 0.0005)
    assert [row["variance"] for row in cells(shown(run)[0].table)] == ["0", "0.25 ms^2"]


def test_further_factors_get_panels_that_the_table_steps_through():
    text = HEAD + 'factors = { rule = ["a", "b"], n = [1, 2, 3], k = [5, 7] }'
    run = recorded(text, lambda rule, n, k: n * k + noise())
    page, plot = shown(run)
    assert [one.panel for one in plot.series] == ["k = 5"] * 2 + ["k = 7"] * 2
    point, _ = page.selections[page.next_held(1, 1)]
    assert run.points[point] == ("b", 1, 7)
    assert named(shown(run, point=point)[1])["b"].y == pytest.approx([7, 14, 21])
    choice = next_series(run.design, first_choice(run))
    assert (choice.x, choice.series) == ("n", "k")
    choice = next_x(run.design, choice)
    assert (choice.x, choice.series) == ("k", "n")


def test_a_fraction_without_pairs_of_rivals_offers_no_differences():
    text = HEAD + 'points.fraction = 1\nfactors = { rule = ["a", "b"], n = [1, 2], k = [5, 7] }'
    run = recorded(text, lambda rule, n, k: n * k + noise())
    assert "differences" not in RunMonitor(run).kinds(first_choice(run))
    assert "verdicts" not in shown(run)[0].headline.method


def test_raw_trials_are_all_shown_or_else_a_bounded_sample():
    plot = shown(race(), kind="trials")[1]
    assert "every trial" in plot.title
    assert sorted(named(plot)["early"].y)[:30] == pytest.approx(sorted(10 + noise(seed=[10, 5])))
    plot = shown(recorded(HEAD, lambda: np.arange(20_000.0), "long"), kind="trials")[1]
    assert "a sample" in plot.title
    assert 1000 < len(plot.series[0].y) <= 1500
    assert np.mean(plot.series[0].y) == pytest.approx(10_000, rel=0.1)


def test_running_means_equal_a_recomputation_at_each_count():
    values = 1e9 + noise(500)
    for found in running_means(Design(), np.arange(1, 501), [values]):
        assert found.mean == pytest.approx(values[: int(found.count)].mean(), rel=1e-14)
        assert found.variance == pytest.approx(values[: int(found.count)].var(ddof=1), rel=1e-6)
    mean, low, high = shown(race(), kind="convergence")[1].series
    assert (mean.x[-1], mean.y[-1]) == (30, pytest.approx(10))
    assert high.y[-1] - low.y[-1] == pytest.approx(2 * stats.t.ppf(0.975, 29) / 30**0.5, abs=0.02)


def test_each_of_several_crossings_names_its_rivals():
    text = """program = "p"\nindicators = ["cost"]\ntrials = 30\nstop.crossover = 0.01
        factors = { rule = ["rising", "low", "high"], n = [64, 128] }"""
    costs = {"rising": {64: 10, 128: 90}, "low": {64: 40, 128: 40}, "high": {64: 60, 128: 60}}
    run = recorded(text, lambda rule, n: costs[rule][n] + noise(seed=[n, len(rule)]))
    assert shown(run)[0].headline.sentence == (
        "rising and low cross between n = 64 and 128 (within 33.33%). "
        "rising and high cross between n = 64 and 128 (within 33.33%)."
    )


def test_a_rival_keeps_its_colour_where_its_mean_is_only_a_bound():
    def measure(rule, n):
        return {"seconds": 5 + noise(), "status": np.full(30, TIMEOUT if n == 2 else OK)}

    run = recorded(HEAD + 'factors = { rule = ["a", "b"], n = [1, 2] }', measure)
    series = named(shown(run)[1])
    assert series["b (lower bound)"].colour == series["b"].number == 1
