import json
from pathlib import Path

import numpy as np
import pytest

from tuiexp.errors import InputError
from tuiexp.store.folder import open_run


def values(trials, point, name="wall_time"):
    return trials.at(trials.points.index(point)).columns[name]


def environment():
    return open_run(Path("run")).environment()


@pytest.mark.parametrize("name", ["hyperfine_scan.json", "hyperfine_old.json"])
def test_hyperfine_gives_its_own_means_and_deviations(imported, reference, name):
    file = reference / "benchmarks" / name
    trials, results = imported(file), json.loads(file.read_text())["results"]
    assert not trials.design.paired
    assert len(trials.points) == len(results)
    assert trials.design.factors[0].numeric == ("scan" in name)
    for point, result in enumerate(results):
        times = trials.at(point).columns["wall_time"]
        assert (times.mean(), times.std(ddof=1)) == pytest.approx(
            (result["mean"], result["stddev"])
        )


def test_hyperfine_commands_are_rivals_across_a_scan(imported):
    results = [
        {"command": f"{tool} -{n} f1", "times": [n, n + 0.5], "parameters": {"n": str(n)}}
        for n in (1, 10, 2)
        for tool in ("gzip", "xz")
    ]
    results[1]["exit_codes"], results[2]["exit_codes"] = [0, 1], [None, 0]
    trials = imported({"results": results})
    assert trials.design.rivals.lower() == "command"
    assert trials.points == [(f"{t} -{{n}} f1", n) for t in ("gzip", "xz") for n in (1, 2, 10)]
    np.testing.assert_array_equal(values(trials, ("xz -{n} f1", 1)), [1, np.nan])
    np.testing.assert_array_equal(values(trials, ("gzip -{n} f1", 10)), [np.nan, 10.5])
    assert values(trials, ("gzip -{n} f1", 10), "run_order").tolist() == [5, 6]


def test_a_command_against_itself_stays_two_rivals(imported):
    trials = imported({"results": [{"command": "ls", "times": [time]} for time in (1, 2)]})
    assert trials.points == [("ls",), ("ls (2)",)]


def test_google_benchmark_gives_its_own_aggregates(imported, reference):
    file = reference / "benchmarks/google_benchmark.json"
    trials = imported(file)
    assert len(trials.rows) == 100
    assert trials.indicators["bytes_per_second"].kind == "rate"
    assert environment()["machine"]["host"] == "fedora"
    entries = json.loads(file.read_text())["benchmarks"]
    means = [entry for entry in entries if entry.get("aggregate_name") == "mean"]
    assert len(means) == len(trials.points)
    for entry in means:
        point = tuple(entry["run_name"].replace('"', "").split("/"))
        assert values(trials, point).mean() * 1e9 == pytest.approx(entry["real_time"])
        assert values(trials, point, "cpu_time").mean() * 1e9 == pytest.approx(entry["cpu_time"])


def benchmarks(*names, **fields):
    return [{"name": name, "real_time": 2, "cpu_time": 1, **fields} for name in names]


@pytest.mark.parametrize(
    ("names", "factors", "points"),
    [
        (["f/64", "f/8", "f/8_mean", "f_BigO"], ("arg",), [("f", 8), ("f", 64)]),
        (["f/1/2/real_time"], ("arg1", "arg2"), [("f", 1, 2)]),
        (["f/n:8", "f/n:8/threads:2"], ("n", "threads"), [("f", 8, 1), ("f", 8, 2)]),
        (['F/"a/b"/8/min_time:1.0'], ("case", "arg"), [("F", "a/b", 8)]),
        (["f/8", "f/8/real_time"], ("arg",), [("f", 8), ("f/real_time", 8)]),
        (["f/8", "g"], ("arg",), [("f", 8), ("g", "none")]),
    ],
)
def test_names_split_into_factors(imported, names, factors, points):
    trials = imported({"benchmarks": benchmarks(*names)})
    assert (trials.design.factor_names, trials.points) == (("benchmark", *factors), points)
    assert len(trials.rows) == len(points)


def test_units_errors_and_counters(imported):
    entries = [
        *benchmarks("a", time_unit="ms", swaps=3, rare=1),
        *benchmarks("b", time_unit="us", swaps=4),
        *benchmarks("c", error_occurred=True, error_message="no input"),
        *benchmarks("d", skipped=True),
    ]
    trials = imported({"benchmarks": entries})
    assert trials.design.indicators == ("wall_time", "cpu_time", "swaps")
    np.testing.assert_array_equal(trials.rows.columns["wall_time"], [2e-3, 2e-6, np.nan])
    assert trials.rows.status.tolist() == [0, 0, 1]
    assert "c failed: no input" in environment()["imported"]["notes"]


def test_a_pyperf_process_is_one_trial(imported, reference):
    trials = imported(reference / "benchmarks/pyperf.json")
    assert len(trials.rows) == 40
    assert values(trials, ("telco",)).mean() == pytest.approx(0.0225307458, abs=1e-10)
    assert environment()["machine"]["host"] == "selma"


def test_pyperf_memory_is_no_time_and_warmups_are_no_trials(imported):
    runs = [{"warmups": [[1, 99]]}, {"warmups": [[1, 99]], "values": [1, 3]}, {"values": [5]}]
    suite = [{"metadata": {"name": name}, "runs": runs} for name in "ab"]
    trials = imported({"metadata": {"unit": "byte"}, "benchmarks": suite})
    assert values(trials, ("b",), "memory").tolist() == [2, 5]
    assert not trials.indicators["memory"].timed


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ({"results": [{"command": "ls", "mean": 1}]}, "only summaries"),
        ({"results": [{"command": "ls", "times": [1, "x"]}]}, r"results\[0\].times\[1\]: 'x'"),
        ({"results": [{"command": "ls", "times": [1], "exit_codes": [0, 0]}]}, "2 entries"),
        ({"results": []}, "empty"),
        ({"benchmarks": benchmarks("f_mean", run_type="aggregate")}, "only summaries"),
        ({"benchmarks": benchmarks("f", time_unit="days")}, "'days' is none of"),
        ({"benchmarks": [{"runs": [{"warmups": [[1, 2]]}]}]}, "only warm-ups"),
        ({"benchmarks": [{"stats": {}}]}, "no format that tuiexp knows"),
        ([1], "no format that tuiexp knows"),
        ('{\n"results": [', "line 2: this is not JSON"),
    ],
)
def test_a_refusal_names_its_cause(imported, document, message):
    with pytest.raises(InputError, match=message):
        imported(document)
    assert not Path("run").exists()
