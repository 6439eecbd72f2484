"""Attributes in the views, the option `by`, and the tables and plots of a solver paper."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from support import made_up

from tuiexp.analysis.merge_runs import merge_trials
from tuiexp.design.status import MEMOUT, WRONG
from tuiexp.errors import InputError

SIZES = (10, 20, 40, 80)
FILES = [f"{family}/r{n}_{k}.cnf" for family in ("easy", "hard") for n in SIZES for k in range(3)]
DESIGN = f"""
program = "code.py:trial"
indicators = ["seconds", "edges"]
trials = 2
timeout = 20
factors = {{ solver = ["linear", "square"], file = {FILES} }}
attributes.file = "{{family}}/r{{n}}_*.cnf"
"""


def size(file):
    return int(file.partition("/r")[2].partition("_")[0])


def seconds(solver, file):
    luck = np.random.default_rng([FILES.index(file), len(solver + solver[0] * (solver < "m"))])
    cost = size(file) / 20 if solver == "linear" else size(file) ** 2 / 600
    return cost * (3 if "hard" in file else 1) * luck.uniform(0.95, 1.05)


def solved(solver, file):
    return seconds(solver, file) < 20


@pytest.fixture(scope="module")
def study():
    def measure(solver, file):
        if not solved(solver, file):
            return {"seconds": [20, 20], "edges": [np.nan] * 2, "status": [2, 2]}
        edges = 3 * size(file) + FILES.index(file)
        return {"seconds": seconds(solver, file) + np.array([-1e-3, 1e-3]), "edges": [edges] * 2}

    return made_up(DESIGN, measure)


def test_conditions_and_expressions_name_attributes(ask, study):
    found = ask("summary", study, where='Family == "EASY" and n > 40', indicator="seconds / n")
    assert [row["file"] for row in found.table.rows] == FILES[9:12] * 2
    assert found.table.rows[0]["mean"] == approx(seconds("linear", FILES[9]) / 80)
    reported = ask("summary", study, where="edges < 33", indicator="seconds")
    assert [row["file"] for row in reported.table.rows] == FILES[:3] * 2


def test_growth_takes_each_instance_as_one_trial(ask, study):
    found = ask("growth", study, where='family == "easy"')
    assert [row["exponent"] for row in found.table.rows] == approx([1, 2], abs=0.05)
    marks, own = found.plots[0].series[0], [seconds("linear", file) for file in FILES[:3]]
    assert list(marks.x) == list(SIZES) and marks.y[0] == approx(np.mean(own))
    student = stats.t.ppf(0.975, 2) * stats.sem(own)
    assert student * 0.999 < marks.high[0] - marks.y[0] < 3 * student
    fitted = ask("growth", study, formula="a * n", where='solver == "linear"', factor="family")
    assert [row["estimate"] for row in fitted.table.rows] == approx([0.05, 0.15], rel=0.04)


def test_a_crossover_along_an_attribute(ask, study):
    (row,) = ask("crossover", study, along="n", where='family == "easy"').table.rows
    assert 20 < row["estimate"] < 40 and row["ahead_after"] == "linear"


def test_families_are_compared_as_independent_samples_of_instances(ask, study):
    (row,) = ask("compare", study, factor="family", where='solver == "linear"').table.rows
    easy, hard = ([seconds("linear", f) for f in part] for part in (FILES[:12], FILES[12:]))
    low, high = stats.ttest_ind(easy, hard, equal_var=False).confidence_interval()
    assert row["difference"] == approx((low + high) / 2) and row["trials"] == 12
    assert 0.999 < (row["ci_high"] - row["ci_low"]) / (high - low) < 1.3


def test_a_reported_value_is_an_attribute_if_it_is_constant(ask, study):
    plot = ask("suite", study, along="edges").plots[1]
    assert plot.x.label == "edges" and plot.series[0].x[:2] == [30, 31]
    assert len(plot.series[1].x) == len(FILES) and plot.y_rules == (20,)
    with pytest.raises(InputError, match="seconds does not describe an instance"):
        ask("summary", study, indicator="edges", by="seconds")


def test_blocks_are_the_answers_of_each_family_alone(ask, study):
    for view in ("suite", "compare", "summary", "growth"):
        found, rows = ask(view, study, by="family").table, []
        for family in ("easy", "hard"):
            alone = ask(view, study, where=f'family == "{family}"').table
            rows += [[family, *(row[field] for field in alone.fields)] for row in alone.rows]
        assert found.fields == ("family", *alone.fields)
        assert [[row[field] for field in found.fields] for row in found.rows] == rows


def test_par_by_family_stands_side_by_side(ask, study):
    found = ask("suite", study, by="family", penalty=2.0)
    times = [[seconds(s, f) if solved(s, f) else 40 for f in FILES] for s in ("linear", "square")]
    times.append(np.min(times, axis=0))
    for row, own in zip(found.more_tables[1].rows, times, strict=True):
        expected = [np.mean(own[:12]), np.mean(own[12:]), np.mean(own)]
        assert [row[key] for key in ("family=easy", "family=hard", "all")] == approx(expected)
    assert [row["unique"] for row in found.more_tables[0].rows] == [0, 0, None, 3, 0, None]


def test_memouts_and_wrong_answers_count_against_a_rival(ask):
    def measure(solver, file):
        status = {FILES[0]: MEMOUT, FILES[1]: WRONG}.get(file, 0) if solver == "square" else 0
        return {"seconds": [1.0], "edges": [1], "status": [status]}

    trials = made_up(DESIGN, measure)
    found = ask("suite", trials)
    row = found.more_tables[0].rows[1]
    assert [row[key] for key in ("finished", "memouts", "wrong", "failed")] == [22, 1, 1, 0]
    assert row["par"] == approx((22 + 2 * 200) / 24)
    assert "failed (1 out of memory, 1 with a wrong answer)" in found.notes[0]
    table = ask("summary", trials).table
    assert table.fields[-1] == "kurtosis" and table.columns[-1].show(table.rows[25]) == "1"


def test_runs_opened_together_keep_their_attributes(ask, study):
    rows = ask("suite", merge_trials({"a": study, "b": study}), by="family").table.rows
    assert [(row["family"], row["run"]) for row in rows[1:3]] == [("easy", "b"), ("hard", "a")]


def test_the_plots_keep_timeouts_in_sight(ask, study):
    plots = {plot.name: plot for plot in ask("suite", study, baseline="square").plots}
    assert [max(series.x) for series in plots["cactus"].series] == [24, 21, 24]
    assert plots["cactus"].series[0].y == approx(sorted(seconds("linear", f) for f in FILES))
    scatter, (first, second) = plots["scatter"], plots["profile"].series
    assert (scatter.x.label, scatter.x.log, scatter.y.log) == ("square", True, True)
    assert scatter.series[-1].x == [20] * 3 and scatter.x_rules == (20,)
    assert (first.x[0], first.x[-1]) == (second.x[0], second.x[-1]) and first.x[0] == 1
    assert (first.y[-1], second.y[-1]) == (100, 87.5)


def test_a_rival_has_one_colour_in_every_view(ask, study):
    for view, where in (("suite", "n < 30"), ("growth", ""), ("summary", 'solver == "square"')):
        for plot in ask(view, study, where=where).plots:
            for series in plot.series:
                assert {"linear": 0, "square": 1}.get(series.name) in (None, series.number)
    assert (
        ask("distribution", study, where='solver == "square" and n < 30', factor="solver")
        .plots[0]
        .series[0]
        .number
        == 1
    )
    bars = ask("suite", study, where="n < 30").plots[0]
    assert bars.x.categories == ("square", "linear") and [s.number for s in bars.series] == [1, 0]


def test_figure_options_come_from_the_design_and_then_the_request(ask, study):
    text = DESIGN + 'figures = { all.size = "3x2", cactus = { title = "Ours", log = "xy" } }'
    stored = replace(study, design=made_up(text, lambda **_: [1]).design)
    plots = ask("suite", stored, x_label="count", log="x").plots
    assert {(plot.size, plot.x.label) for plot in plots} == {((3, 2), "count")}
    assert (plots[3].title, plots[3].x.log, plots[3].y.log) == ("Ours", True, False)


@pytest.mark.parametrize(
    ("view", "options"),
    [
        ("growth", {"factor": "solver"}),
        ("growth", {"formula": "a * n", "along": "solver"}),
        ("correlation", {"against": "edges", "along": "n"}),
        ("compare", {"along": "solver", "factor": "solver"}),
        ("suite", {"indicator": "edges", "penalty": 2.0}),
        ("distribution", {"along": "n"}),
    ],
)
def test_an_option_that_would_be_ignored_is_refused(ask, study, view, options):
    with pytest.raises(InputError, match="this has no effect"):
        ask(view, study, **options)
