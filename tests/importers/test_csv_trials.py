from pathlib import Path

import numpy as np
import pytest
from imported_runs import import_file
from support import csv_rows, made_up

from tuiexp.design.status import OK
from tuiexp.errors import InputError
from tuiexp.options import as_flag
from tuiexp.store.finished_run import write_finished_run


def lines(*rows):
    return "\n".join(rows) + "\n"


def test_the_solver_table_gives_the_published_par10(imported, reference):
    trials = imported(reference / "solvers/mip_2016.csv")
    assert (trials.design.paired, trials.design.rivals) == (True, "solver")
    assert trials.design.limits.timeout == 7200
    rows = trials.rows[np.array([p[1] == "Gurobi" for p in trials.points])[trials.rows.point]]
    finished = rows.status == OK
    assert (finished.sum(), len(rows)) == (210, 218)
    par10 = rows.columns["seconds"] * np.where(finished, 1, 10)
    assert par10.mean() == pytest.approx(3007.93, abs=0.005)


def test_run_order_is_no_factor(imported, reference):
    trials = imported(reference / "factorial/eddy_current.csv")
    assert trials.design.factor_names == ("turns", "winding_distance", "wire_gauge")
    first = trials.at(trials.points.index((1, -1, -1))).columns
    assert (first["impedance"][0], first["run_order"][0]) == (4.57, 8)


@pytest.mark.parametrize(
    ("numbers", "paired"), [("1212", True), ("0101", True), ("1221", True), ("1234", False)]
)
def test_only_shared_trial_numbers_pair(imported, numbers, paired):
    rows = (f"{a},{trial},{x}" for a, trial, x in zip("aabb", numbers, "5678", strict=True))
    trials = imported(lines("rule,Trial,x", *rows))
    assert trials.design.paired == paired
    assert trials.rows.trial.min() == 1


def test_without_trial_numbers_rows_are_counted_off_unpaired(imported):
    trials = imported(lines("rule,Host,Run Order,x", "b,h1,1,5", "a,h2,2,6", "b,h1,3,7"))
    assert (trials.design.paired, trials.points) == (False, [("b",), ("a",)])
    assert trials.rows.trial.tolist() == [1, 2, 1]
    assert trials.rows.columns["x"].tolist() == [5, 7, 6]
    assert trials.rows.columns["host"].tolist() == ["h1", "h1", "h2"]


def test_an_incomplete_grid_is_listed(imported):
    trials = imported(lines("rule,n,x", "a,20,1", "a,10,2", "b,10,3"), "X")
    assert trials.points == [("a", 10), ("a", 20), ("b", 10)]
    assert trials.rows.columns["x"].tolist() == [2, 1, 3]


def test_a_timeout_keeps_its_values_and_a_failure_nothing(imported):
    text = lines("status,seconds,colors", "OK,1.5,4", "Timeout,60,9", "error,0.1,n/a")
    trials = imported(text, "seconds", "colors")
    assert trials.rows.status.tolist() == [0, 2, 1]
    np.testing.assert_array_equal(trials.rows.columns["seconds"], [1.5, 60, np.nan])
    np.testing.assert_array_equal(trials.rows.columns["colors"], [4, 9, np.nan])
    assert csv_rows("run/summary.csv")[0]["mean_is"] == "survivors only"


@pytest.mark.parametrize(
    ("words", "levels"),
    [
        (["20", "1e1", "20.0"], (10, 20)),
        (["0.50", "1.00"], (0.5, 1.0)),
        (["3.9", "3.10"], ("3.9", "3.10")),
        (["007", "8"], ("007", "8")),
        (["9007199254740993", "9007199254740992"], (2**53, 2**53 + 1)),
        (["TRUE", "false"], (False, True)),
        (["1", "2", "auto"], ("1", "2", "auto")),
        (['"1,2"', '"3,4"'], ("1,2", "3,4")),
        (["é", "e\u0301", "*.col", "1..5"], ("é", "*.col", "1..5")),
        (["'=1+1", "-O2", "-o2"], ("=1+1", "-O2", "-o2")),
    ],
)
def test_levels_keep_their_meaning(imported, words, levels):
    trials = imported(lines("f,x", *(f"{word},1" for word in words)), "x")
    assert repr(trials.design.factors[0].levels) == repr(levels)


@pytest.mark.parametrize(
    ("heading", "unit", "kind"),
    [
        ("time_ms", "ms", "time"),
        ("Time (s)", "s", "time"),
        ("ops_per_sec", "", "rate"),
        ("ElapsedMs", "ms", "time"),
    ],
)
def test_a_heading_gives_unit_and_kind(imported, heading, unit, kind):
    indicator = imported(lines(heading, "1.5")).indicators[heading]
    assert (indicator.unit, indicator.kind) == (unit, kind)


def test_factors_named_like_results_or_commands_are_renamed(imported):
    trials = imported(lines("mean,variance,command,x", *["0,1,ls,5", "0,1,ls,6"] * 2), "x")
    assert trials.design.factor_names == ("factor_mean", "factor_variance", "command")


@pytest.mark.parametrize(
    ("text", "indicators"),
    [
        (lines("n,x", "1,0.5", "1,0.6", "2,0.7", "2,0.8"), ("x",)),
        (lines("*,x", "1,0.5", "1,0.6", "2,0.7", "2,0.8"), ("x",)),
        (lines("n,trial,status,a,b", "1,1,ok,4,4", "2,1,ok,4,4"), ("a", "b")),
        (lines("n,trial,a,b", "1,1,1,5", "1,2,2,6", "2,1,3,7", "2,2,4,8"), ("a", "b")),
        (lines("rule,cpu_time,wall_time", "a,1,2", "b,3,4"), ("cpu_time", "wall_time")),
    ],
)
def test_evident_indicators_need_no_option(imported, text, indicators):
    assert imported(text).design.indicators == indicators


@pytest.mark.parametrize(
    ("text", "indicators", "message"),
    [
        (lines("n,colors", "10,4", "20,4", "30,5", "40,5"), (), "--indicators colors"),
        (lines("p,seconds", "0.1,1.5", "0.2,2.5"), (), "--indicators seconds"),
        (lines("rule,seconds", "a,1"), ("second",), "Did you mean 'seconds'"),
        (lines("rule,x"), (), "no trials"),
        (lines("n,time", "1,1.5 ms", "1,2 ms", "2,3 ms", "2,4 ms"), (), "line 2: '1.5 ms'"),
        (lines("rule,kind", "a,b"), (), "no column holds numbers"),
        (lines("rule,x", "a,1", "a,fast", "a,2"), (), "line 3: 'fast' in 'x' is not a number"),
        (lines("status,x", "ok,1", "timeout,6o"), ("x",), "line 3: '6o' in 'x'"),
        (lines("n,x", "1,1", "1,2", "2,3", "2,4", "two,5"), ("x",), "line 6: 'two' in 'n'"),
        (lines("f,x", "a,1", "a,2", "A,3"), (), "line 4: 'A' in 'f' is 'a' in other rows"),
        (lines("f,x", "a,1", ",2"), (), "line 3: 'f' is empty"),
        (lines("f,trial,x", "a,1,1", "a,1,2"), (), "line 3: line 2 is also trial 1"),
        (lines("command,mean,stddev,user", "ls,1,0.1,1"), ("user",), "only summaries"),
        (lines("f,avg_time", "a,1", "b,2"), (), "only summaries"),
        (lines("x,sample_weight", "1,2"), ("x",), "can't be averaged without their design"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(imported, text, indicators, message):
    with pytest.raises(InputError) as refusal:
        imported(text, *indicators)
    assert message in refusal.value.message(as_flag)
    assert not Path("run").exists()


@pytest.mark.parametrize(("last", "levels"), [("Total", ("a", "b")), ("mean", ("a", "b", "mean"))])
def test_a_row_of_totals_is_left_out(imported, last, levels):
    assert imported(lines("f,x", "a,1", "b,2", f"{last},3")).design.factors[0].levels == levels


@pytest.fixture
def own():
    design = """
        indicators = ["cost"]
        paired = false
        [factors]
        command = ["-a", "b,c"]
        p = [0.1, 1.0]
        """
    draw = np.random.default_rng(1)
    return write_finished_run(made_up(design, lambda **_: draw.normal(size=3)), Path("own"), {})


def test_our_own_trials_come_back_bit_for_bit(imported, own):
    text = (own.path / "trials.csv").read_text()
    imported(text)
    assert Path("run/trials.csv").read_text() == text


@pytest.mark.parametrize("place", ["in its folder", "copied", "resaved"])
def test_our_own_text_indicators_come_back(imported, place):
    text = lines("rule,trial,status,x,y,shape", "a,1,ok,1,1,'=flat", "a,2,ok,2,1,steep")
    text += lines("b,1,ok,3,1,steep", "b,2,failed,,,")
    Path("first.csv").write_text(text)
    source = import_file(Path("first.csv"), Path("own")).path / "trials.csv"
    assert source.read_text() == text
    if place == "resaved":
        source.write_text(text.replace(",", ";"))
    trials = imported(text if place == "copied" else source)
    assert (trials.design.indicators, trials.indicators["shape"].kind) == (
        ("x", "y", "shape"),
        "text",
    )
    assert trials.rows.columns["shape"].tolist() == ["=flat", "steep", "steep", ""]


@pytest.mark.parametrize("start", ["trial", "trial,status"])
def test_words_after_a_row_number_are_still_levels(imported, start):
    ok = ",ok" if "status" in start else ""
    rows = (f"{row}{ok},{'ab'[row % 2]},{row // 4 + 1},{row}.5" for row in range(8))
    assert imported(lines(f"{start},mode,n,x", *rows)).design.factor_names == ("mode", "n")


def test_trials_in_their_run_folder_keep_its_design(imported, own):
    assert not imported(own.path / "trials.csv").design.paired


@pytest.mark.parametrize("name", ["summary.csv", "differences.csv"])
def test_our_own_summaries_are_refused(imported, own, name):
    with pytest.raises(InputError, match="only summaries"):
        imported(own.path / name)
