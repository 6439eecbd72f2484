"""Tables of solvers on instances, as competitions and papers publish them."""

import re
from pathlib import Path

import numpy as np
import pytest
from support import csv_rows

from tuiexp.analysis.views import Request, analyze
from tuiexp.errors import InputError
from tuiexp.importers.import_files import read_files
from tuiexp.importers.options import ImportOptions
from tuiexp.options import as_flag
from tuiexp.store.folder import open_run

WIDE = "instance,alpha,beta\ni1,1.5,2.5\ni2,TIMEOUT,7.25\ni3,3.5,TIMEOUT\ni4,0.5,0.75\n"
LIMIT = """solver,file,family,trial,status,cpu_time
A,i1,f,1,ok,10
A,i2,g,1,timeout,20
B,i1,f,1,ok,19
B,i2,g,1,ok,19
"""
ARFF = """% A scenario.
@RELATION runs

@ATTRIBUTE instance_id STRING
@ATTRIBUTE repetition NUMERIC
@attribute 'algorithm' STRING
@ATTRIBUTE runtime NUMERIC
@ATTRIBUTE runstatus {ok, timeout, memout, not_applicable, crash, other}

@DATA
i1,1,A,2.5,ok
i1, 1, B, 100, timeout
'it\\'s, 2',1,A,?,memout
'it\\'s, 2',1,B,1.5,ok
"""


def notes():
    return " ".join(open_run(Path("run")).environment()["imported"]["notes"])


def endings():
    """The rows of the run's failures.csv, without their trial numbers."""
    rows = csv_rows("run/failures.csv")
    return [tuple(cell for name, cell in row.items() if name != "trial") for row in rows]


def roles(trials):
    return trials.design.roles.rivals[0], trials.design.roles.instances


@pytest.mark.parametrize(
    ("heading", "finished", "unfinished", "status"),
    [
        ("runstatus", "ok", "timeout", "timeout"),
        ("status", "complete", "timeout (wallclock)", "timeout"),
        ("how it went", "UNSAT", "T/O", "timeout"),
        ("result", "SAT", "UNKNOWN", "failed"),
        ("Exit", "Done", "MEMOUT", "memout"),
        ("remark", "", "Out of memory", "memout"),
        ("timed_out", "False", "True", "timeout"),
        ("timeout", "0", "1", "timeout"),
        ("solved", "yes", "no", "failed"),
    ],
)
def test_a_status_column_is_known_by_its_values(imported, heading, finished, unfinished, status):
    rows = [
        f"i1,A,2,{finished}",
        f"i1,B,100,{unfinished}",
        f"i2,A,3,{finished}",
        f"i2,B,1,{finished}",
    ]
    trials = imported("\n".join([f"benchmark,solver,time,{heading}", *rows]))
    assert (trials.design.factor_names, roles(trials)) == (
        ("benchmark", "solver"),
        ("solver", "benchmark"),
    )
    assert endings() == [("i1", "B", status, unfinished)]


def test_two_status_columns_are_joined_and_an_expected_answer_is_none(imported):
    text = """benchmark,solver,wallclock time,status,result,expected
    i1,A,60,timeout (cpu),starexec-unknown,sat
    i1,B,1.5,complete,sat,sat
    i2,A,2.5,complete,unknown,unknown
    i2,B,3.5,complete,unsat,unknown"""
    assert imported(text).design.factor_names == ("benchmark", "solver", "expected")
    assert [row[-2:] for row in endings()] == [("timeout", "timeout (cpu)"), ("failed", "unknown")]


@pytest.mark.parametrize("levels", [("complete", "optimal"), ("success", "failure"), ("to", "mo")])
def test_a_factor_may_have_levels_like_statuses(imported, levels):
    rows = [f"{level},{trial},{trial}.5" for level in levels for trial in (1, 2)]
    assert imported("\n".join(["mode,trial,time", *rows])).design.factors[0].levels == levels


def test_remarks_on_single_trials_are_no_factors(imported):
    text = "instance,solver,family,node,time\ni1,A,f,n1,1\ni1,B,f,n2,2\ni2,A,g,n2,3\ni2,B,g,,4"
    assert imported(text).design.factor_names == ("instance", "solver", "family")
    assert "single trials: node" in notes()


@pytest.mark.parametrize(
    ("heading", "named", "indicator"),
    [("result", (), "result"), ("result", ("result", "time"), "result"), ("status", (), "answer")],
)
def test_an_answer_is_a_status_and_a_text_indicator(imported, heading, named, indicator):
    rows = "i1,A,SAT,1\ni1,B,TIMEOUT,9\ni2,A,UNSAT,3\ni2,B,UNSAT,4"
    trials = imported(f"instance,solver,{heading},time\n{rows}", *named)
    assert trials.design.indicators == ("time", indicator)
    assert trials.indicators[indicator].kind == "text"
    assert trials.rows.columns[indicator].tolist() == ["SAT", "", "UNSAT", "UNSAT"]
    assert trials.rows.status.tolist() == [0, 2, 0, 0]


def test_words_may_stand_in_place_of_times(imported):
    text = """instance,solver,vars,time,memory
    i1,A,50,TO,9
    i1,B,50,>60,8
    i2,A,70,1.5,7
    i2,B,70,INCORRECT,"""
    trials = imported(text)
    assert (trials.design.indicators, trials.design.limits.timeout) == (("time", "memory"), 60)
    np.testing.assert_array_equal(trials.rows.columns["time"], [60, 60, 1.5, np.nan])
    assert [row[-1] for row in endings()] == ["TO", ">60", "INCORRECT"]


@pytest.mark.parametrize("named", [(), ("alpha", "beta")])
@pytest.mark.parametrize(("timeout", "limit"), [(None, 7.25), (60, 60)])
def test_a_column_for_each_solver(imported, named, timeout, limit):
    trials = imported(WIDE, *named, timeout=timeout)
    assert (roles(trials), trials.design.limits.timeout) == (("solver", "instance"), limit)
    assert trials.rows.columns["time"].tolist() == [1.5, 2.5, limit, 7.25, 3.5, limit, 0.5, 0.75]
    assert endings() == [
        ("i2", "alpha", "timeout", "TIMEOUT"),
        ("i3", "beta", "timeout", "TIMEOUT"),
    ]
    assert ("assumed to be 7.25 s" in notes()) == (timeout is None)


def test_a_wide_table_keeps_what_describes_its_instances(imported):
    text = """Name;Family;Vars;Width;a_time (ms);b_time (ms);c_time (ms)
    p1;crypto;100;3;1,5;MEMOUT;TO
    p2;crypto;200;4;2,5;3,5;TO
    p3;;300;3;FAILED;;TO
    Total solved;;;;2;1;0"""
    trials = imported(text, timeout=2)
    assert trials.design.factor_names == ("Name", "Family", "Vars", "Width", "solver")
    assert (roles(trials), trials.design.indicators) == (("solver", "Name"), ("time (ms)",))
    assert trials.points[2] == ("p1", "crypto", 100, 3, "c") and len(trials.points) == 8
    assert trials.at(2).columns["time (ms)"] == [2000]


@pytest.mark.parametrize(
    ("text", "options", "indicators"),
    [
        ("instance,a,b\ni1,1.5,2.5\ni2,3.5,1", {}, ("value",)),
        ("instance,rule,solved,x\ni1,a,1,5\ni1,b,0,6\ni2,a,1,7", {}, ("x", "solved")),
        ("instance,a,b\ni1,1,2\ni2,3,9", {"timeout": 9}, ("time",)),
        ("n,a,b\n10,1,2\n20,3,4", {"rivals": ["A", "b"]}, ("value",)),
        ("instance,wall_time,cpu_time\ni1,TO,2.5\ni2,3.5,1", {}, ("wall_time", "cpu_time")),
    ],
)
def test_rivals_or_indicators(imported, text, options, indicators):
    assert imported(text, **options).design.indicators == indicators


def test_solvers_may_have_short_or_common_names(imported):
    trials = imported("instance,nodes,s1,v2,search\ni1,10,1,2,TO\ni2,20,3,TO,4")
    assert trials.design.factor("solver").levels == ("s1", "v2", "search")


@pytest.mark.parametrize(
    "text",
    [
        "instance,alpha,beta,time\ni1,0.5,1.5,3.5\ni2,0.7,2.5,4.5",
        "instance,alpha,beta,time\ni1,1,2,TO\ni2,3,4,5",
        "instance,threads,batch,mip_time\ni1,1,2,TO\ni2,3,4,5",
    ],
)
def test_settings_beside_a_time_are_not_taken_for_solvers(imported, text):
    with pytest.raises(InputError, match="it is not clear which"):
        imported(text)


def test_the_results_of_a_wide_table_can_be_named(imported):
    assert imported(WIDE, "time_ms").design.limits.timeout == pytest.approx(0.00725)


@pytest.mark.parametrize(("timeout", "par2"), [(None, (10 + 40) / 2), (100, (10 + 200) / 2)])
def test_the_limit_is_given_or_said_to_be_assumed(imported, timeout, par2):
    trials = imported(LIMIT, timeout=timeout)
    assert ("assumed to be 20 s" in notes() and "--timeout" in notes()) == (timeout is None)
    assert read_files([Path("data.csv")], ImportOptions(timeout=timeout)).needs_timeout == (
        timeout is None
    )
    rows = analyze("suite", trials, Request(penalty=2)).table.rows
    assert {row["solver"]: row["par"] for row in rows} == {"A": par2, "B": 19}


def test_a_time_at_the_limit_is_a_timeout(imported):
    trials = imported("instance,solver,time\ni1,A,60\ni1,B,59.5\ni2,A,61\ni2,B,1", timeout=60)
    assert trials.rows.status.tolist() == [2, 0, 2, 0] and "2 trials" in notes()


@pytest.mark.parametrize(("heading", "value"), [("runtime", "100"), ("PAR10", "1000")])
@pytest.mark.parametrize("described", [False, True])
def test_aslib(imported, heading, value, described):
    Path("runs.arff").write_text(ARFF.replace("runtime", heading).replace("100", value))
    if described:
        Path("description.txt").write_text("algorithm_cutoff_time: 100\n")
    trials = imported(Path("runs.arff"))
    assert (roles(trials), trials.design.limits.timeout) == (("algorithm", "instance_id"), 100)
    np.testing.assert_array_equal(trials.rows.columns[heading], [2.5, 100, np.nan, 1.5])
    assert endings() == [("i1", "B", "timeout", "timeout"), ("it's, 2", "A", "memout", "memout")]
    assert ("assumed" in notes()) != described


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (WIDE.replace("0.75", "-"), {}, "line 5: '-' in 'time' is not a number"),
        ("instance,a,b\ni1,1,2\ni2,3,9", {}, "--indicators a,b or, if .* --rivals a,b"),
        ("solver,time,end\nA,1,ok\nA,2,timeout\nB,3,okk", {}, "line 4: 'okk' in 'end' is not a"),
        ("solver,time,end\nA,1,normal\nA,2,timeout\nB,3,normal", {}, "'normal' in 'end' is not"),
        ("solver,time\nA,1\nA,2\nB,gave up", {}, "TIMEOUT or FAILED"),
        ('Benchmark,Samples,Score,"Score Error (99.9%)"\nf,20,4.5,0.2', {}, "only means"),
        (ARFF.replace("2.5,ok", "2.5"), {}, "line 11: this row has 4 values for 5"),
        (ARFF.replace("@DATA", ""), {}, "line 11: this is not ARFF"),
        ("instance;vars;a;b\ni1;90;1.5;TO\ni2;45.000;2.5;3", {}, "'45.000' in 'vars' is ambiguous"),
        (WIDE, {"timeout": 0}, "not a time limit"),
        (WIDE, {"rivals": ["alfa"]}, "Did you mean 'alpha'"),
    ],
)
def test_refusals_never_advise_deleting_a_trial(imported, text, options, message):
    with pytest.raises(InputError) as refusal:
        imported(text, **options)
    said = refusal.value.message(as_flag)
    assert re.search(message, said) and "elete" not in said


@pytest.mark.parametrize(
    "description",
    [
        "performance_measures:\n  - quality\nmaximize:\n  - {}\nscenario_id: a",
        "maximize: [{}]\r\nperformance_measures: ['quality']\r\n",
    ],
)
@pytest.mark.parametrize(("maximize", "first"), [("true", "good"), ("false", "poor")])
def test_aslib_says_which_way_is_better(imported, description, maximize, first):
    rows = [
        f"d{k},1,{name},{level + k / 100},ok"
        for k in range(6)
        for name, level in (("poor", 0.6), ("good", 0.8))
    ]
    header = ARFF[: ARFF.index("i1,")].replace("runtime", "quality")
    Path("runs.arff").write_text(header + "\n".join(rows))
    Path("description.txt").write_text(description.format(maximize))
    assert (
        analyze("suite", imported(Path("runs.arff")), Request()).table.rows[0]["algorithm"] == first
    )


def test_aslib_keeps_the_quality_at_the_cutoff(imported):
    Path("runs.arff").write_text(ARFF.replace("runtime", "obj"))
    keys = (
        "performance_measures: obj",
        "performance_type: solution_quality",
        "algorithm_cutoff_time: 9",
    )
    Path("description.txt").write_text("\n".join(keys))
    assert imported(Path("runs.arff")).rows.status.tolist() == [0, 0, 3, 0]


def test_an_odd_word_does_not_matter_beside_a_failure(imported):
    text = "instance,solver,time,status,result\ni,A,1,ok,sat\ni,B,2,ER,unknown\n"
    text += "j,A,3,crash,\nj,B,4,ok,sat"
    assert imported(text).rows.status.tolist() == [0, 1, 1, 0]
