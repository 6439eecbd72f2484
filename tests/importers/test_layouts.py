"""Tables with several columns for each rival, or for each repeat, and results in several files."""

from pathlib import Path

import numpy as np
import pytest
from imported_runs import import_file

from tuiexp.analysis.views import Request, analyze
from tuiexp.errors import InputError

ROWS = """
g1.col,0.42,optimal,310,1.93,optimal,122
g2.col,60.0,timeout,48211,21.75,optimal,1530
g3.col,0.01,error,0,9.64,optimal,688
g4.col,NA,NA,NA,60.0,timeout,4180"""
HEADER = "instance,ant_time,ant_status,ant_nodes,bee_time,bee_status,bee_nodes"


@pytest.mark.parametrize(
    ("header", "options"),
    [
        (HEADER, {}),
        (HEADER, {"rivals": ["ant_time", "bee_time"]}),
        (HEADER, {"rivals": ["ant", "bee"]}),
        (HEADER, {"indicators": ["ant_time", "bee_time", "nodes"]}),
        ("instance,time_ant,status_ant,nodes_ant,time_bee,status_bee,nodes_bee", {}),
        (HEADER.replace("_", " "), {}),
        ("instance,ant,,,bee,,\n,time,status,nodes,time,status,nodes", {}),
        (",ant,,,bee,,\ninstance,time,status,nodes,time,status,nodes", {}),
        (",ant,ant,ant,bee,bee,bee\n,time,status,nodes,time,status,nodes\ninstance,,,,,,", {}),
    ],
)
def test_columns_that_share_a_solvers_name_belong_to_it(imported, header, options):
    trials = imported(header + ROWS, *options.pop("indicators", ()), **options)
    design = trials.design
    assert (design.factor_names, design.indicators[:2]) == (
        ("instance", "solver"),
        ("time", "nodes"),
    )
    assert design.factor("solver").levels == ("ant", "bee")
    assert trials.rows.status.tolist() == [0, 0, 2, 0, 1, 0, 2]
    np.testing.assert_array_equal(
        trials.rows.columns["time"], [0.42, 1.93, 60, 21.75, np.nan, 9.64, 60]
    )


def test_only_one_solver_may_have_a_status(imported):
    trials = imported("instance,a_time,a_new_time,a_new_status\ni,1.5,0.1,crash\nj,2.5,3.5,ok")
    assert trials.design.factor("solver").levels == ("a", "a_new")
    assert trials.rows.status.tolist() == [0, 1, 0, 0]


@pytest.mark.parametrize(
    ("result", "cells", "options"),
    [
        ("solved", ("true", "false"), {}),
        ("exit_code", (0, 1), {}),
        ("correct", ("yes", "no"), {"column": ["correct=status"]}),
    ],
)
def test_other_kinds_of_status_for_each_solver(imported, result, cells, options):
    text = "instance,a_time,a_{0},b_time,b_{0}\ni,1.5,{1},0.1,{2}\nj,2.5,{1},NA,NA"
    assert imported(text.format(result, *cells), **options).rows.status.tolist() == [0, 1, 0]


def test_parts_of_a_study_are_no_rivals(imported):
    text = "dataset,train_time,train_loss,test_time,test_loss\na,1.5,0.1,0.5,0.2\nb,2.5,0.3,0.7,0.4"
    assert imported(text).design.factor_names == ("dataset",)


def test_a_column_for_each_repeat(imported):
    trials = imported("algorithm,run1,run2,run3,mean,sd\nA,1,2,3,2,1\nB,4,5,9,6,2.6", "time_ms")
    assert (trials.points, trials.design.indicators) == ([("A",), ("B",)], ("time_ms",))
    assert trials.rows.columns["time_ms"].tolist() == [1, 2, 3, 4, 5, 9]


def test_a_row_for_each_metric(imported):
    rows = [
        f"{a},{m},{10 * 'AB'.index(a) + k + len(m)},{u}"
        for a in "AB"
        for m, u in (("time", "ms"), ("depth", ""))
        for k in (0, 1)
    ]
    trials = imported("\n".join(["algorithm,metric,value,unit", *rows]))
    assert trials.rows.columns["time (ms)"].tolist() == [4, 5, 14, 15]
    assert trials.rows.columns["depth"].tolist() == [5, 6, 15, 16]


def times(factor, count=12, header="instance,seconds"):
    return "\n".join([header, *(f"i{k},{factor * (k + 1) + k % 3 / 50}" for k in range(count))])


@pytest.mark.parametrize(
    "files",
    [
        {"old.csv": times(2), "new.csv": times(1)},
        {"old/times.csv": times(2), "new/times.csv": times(1, header="Instance,Seconds")},
        {"old.csv": times(2), "new.tsv": times(1).replace(",", ";").replace(".", ",")},
    ],
)
def test_a_file_for_each_rival(imported, files):
    trials = imported(files)
    design = trials.design
    assert (design.rivals, design.roles.instances, design.outputs.margin) == (
        "source",
        "instance",
        "10%",
    )
    assert design.factor("source").levels == ("old", "new")
    assert trials.at(trials.points.index(("new", "i1"))).columns["seconds"] == [2.02]
    assert "new is 1.996 times faster" in analyze("suite", trials, Request()).sentence


def test_the_files_together_show_what_describes_an_instance(imported):
    files = {
        name: f"instance,vars,nodes,time\ni,5,{k},1.5\nj,7,{k + 1},2.5"
        for name, k in (("a.csv", 1), ("b.csv", 8))
    }
    assert imported(files).design.indicators == ("nodes", "time")


def test_files_that_name_their_solvers_keep_them_as_rivals(imported):
    files = {
        f"{city}.csv": "solver,seconds\nA,1.5\nA,1.6\nB,2.5\nB,2.6" for city in ("bonn", "lyon")
    }
    design = imported(files).design
    assert (design.rivals, design.outputs.margin) == ("solver", None)


@pytest.mark.parametrize(("second", "rivals"), [("ls", "source"), ("find", "command")])
def test_two_exports_of_a_tool(imported, second, rivals):
    def export(command, time):
        return {
            "results": [{"command": command, "times": [time, time], "exit_codes": [0, time - 1]}]
        }

    trials = imported({"old.json": export("ls", 1), "new.json": export(second, 2)})
    assert (trials.design.rivals, trials.points) == (rivals, [("old", "ls"), ("new", second)])
    np.testing.assert_array_equal(trials.rows.columns["wall_time"], [1, 1, 2, np.nan])


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (times(1, header="instance,time_ms"), "a.csv: it has no column 'time_ms', which b.csv has"),
        (times(1) + "\ni12,1.5.2", "line 14 of b.csv: '1.5.2'"),
        ({"results": [{"command": "ls", "times": [1]}]}, "can't be imported together"),
    ],
)
def test_files_that_do_not_fit_together(imported, second, message):
    with pytest.raises(InputError, match=message):
        imported({"a.csv": times(1), "b.csv": second})


def test_a_file_twice_is_refused():
    Path("a.csv").write_text(times(1))
    with pytest.raises(InputError, match="given twice"):
        import_file([Path("a.csv"), Path("./a.csv")], None)
