import gzip
import json
from pathlib import Path

import numpy as np
import pytest
from support import csv_rows

from tuiexp.analysis.views import Request, analyze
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
    assert trials.design.indicators == ("wall_time", "cpu_time", "rare", "swaps")
    assert trials.design.checks.optional == ("rare",)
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
        ({"benchmarks": [{"name": "a", "stats": {"mean": 1}}]}, "--benchmark-save-data"),
        (
            [{"benchmark": "a", "primaryMetric": {"scoreUnit": "s/op", "score": 1}}],
            "only summaries",
        ),
        ([{"benchmark": "a", "primaryMetric": {"scoreUnit": "B/op"}}], "not a unit such as"),
        ({"schema_version": 3, "results": [{}]}, "reads 1 and 2"),
        ({"benchmarks": [{"speed": {}}]}, "no format that tuiexp knows"),
        ([1], "no format that tuiexp knows"),
        ('{\n"results": [', "line 2: this is not JSON"),
    ],
)
def test_a_refusal_names_its_cause(imported, document, message):
    with pytest.raises(InputError, match=message):
        imported(document)
    assert not Path("run").exists()


def scan(*settings, tools=("echo {}",)):
    return [
        {"command": tool.format(n), "times": [1, 2], "parameters": {"n": n}}
        for n in settings
        for tool in tools
    ]


@pytest.mark.parametrize(
    "words", [("0.1", "0.15", "0.20", "0.25", "0.30"), ("1.09", "1.10", "1.11")]
)
def test_a_scan_in_decimal_steps_is_numeric(imported, words):
    assert imported({"results": scan(*words)}).points == [(float(word),) for word in words]


def test_a_reference_stands_beside_a_scan(imported):
    reference = {"command": "sleep 0.001", "times": [1, 2]}
    trials = imported({"results": [reference, *scan(*"123", tools=("sleep 0.00{}", "echo {}"))]})
    scanned = [(command, n) for command in ("sleep 0.00{n}", "echo {n}") for n in (1, 2, 3)]
    assert trials.points == [("sleep 0.001", "none"), *scanned]


def test_no_memory_is_taken_from_hyperfine_1(imported):
    document = {"results": [{"command": "true", "times": [1], "memory_usage_byte": [2e8]}]}
    with pytest.raises(InputError, match="largest memory of all the runs so far"):
        imported(document, "max_rss")
    assert imported(document, "wall_time", "max_rss").design.indicators == ("wall_time",)
    assert "max_rss is left out" in environment()["imported"]["notes"][0]


def test_hyperfine_2(imported):
    def run(milliseconds, exit_code=0):
        return {
            "time_wall_clock": {"value": milliseconds / 1000, "unit": "second"},
            "time_cpu": {"value": milliseconds / 2, "unit": "millisecond"},
            "memory_peak_resident": {"value": 4096.0, "unit": "byte"},
            "exit_code": exit_code,
        }

    results = [
        {
            "command": f"./{name} --size {n}",
            "name": name,
            "parameters": {"n": {"value": str(n)}},
            "measurements": [run(9 * n), run(11 * n), run(1, exit_code=3)],
        }
        for n in (1, 2)
        for name in ("old", "new")
    ]
    trials = imported({"schema_version": 2, "results": results})
    assert trials.points == [("old", 1), ("old", 2), ("new", 1), ("new", 2)]
    assert trials.design.indicators == ("wall_time", "cpu_time", "max_rss")
    means = [np.nanmean(values(trials, ("new", 2), name)) for name in trials.design.indicators]
    assert means == pytest.approx([0.02, 0.01, 4096])
    assert {row["message"] for row in csv_rows("run/failures.csv")} == {"exit status 3"}


@pytest.mark.parametrize("key", ["family_index", "repetition_index"])
def test_two_benchmarks_of_one_name_stay_apart(imported, key):
    entries = [
        {"name": "f/8", "real_time": time, "cpu_time": 1, key: family if "fam" in key else repeat}
        for family, time in enumerate((4, 4000))
        for repeat in range(3)
    ]
    trials = imported({"benchmarks": entries})
    assert trials.points == [("f", 8), ("f (2)", 8)]
    assert values(trials, ("f (2)", 8)) == pytest.approx([4e-6] * 3)


def test_a_benchmark_without_an_argument_hides_no_growth(imported):
    entries = [{"name": f"scan/{n}", "real_time": n, "cpu_time": n} for n in (8, 64, 512, 4096)]
    trials = imported({"benchmarks": [*entries, *benchmarks("plain")]})
    rows = analyze("growth", trials, Request(along="arg")).table.rows
    assert {row["benchmark"]: row["model"] for row in rows} == {"scan": "linear", "plain": None}


def jmh(name, unit, forks, **fields):
    return {"benchmark": name, "primaryMetric": {"scoreUnit": unit, "rawData": forks}, **fields}


def test_a_jmh_fork_is_one_trial(imported):
    fast = jmh("x.fast", "ms/op", [[4.4, 4.6], [4.5, 4.5]])
    trials = imported([fast, jmh("x.slow", "us/op", [[9400, 9600], [9500, 9500]])])
    assert (trials.design.rivals, trials.design.roles.instances) == ("benchmark", None)
    assert values(trials, ("x.fast",)) == pytest.approx([4.5e-3] * 2)
    assert values(trials, ("x.slow",)) == pytest.approx([9.5e-3] * 2)


def test_jmh_throughputs_parameters_and_allocation(imported):
    gc = {"gc.alloc.rate.norm": {"score": 24.0, "rawData": [[24.0]]}}
    entries = [
        jmh("org.demo.Maps.get", "ops/ms", [[n, 3 * n]], params={"n": str(n)}, secondaryMetrics=gc)
        for n in (10, 2)
    ]
    trials = imported(entries)
    assert trials.points == [("Maps.get", 2), ("Maps.get", 10)]
    assert trials.rows.columns["throughput"].tolist() == [4000, 20000]
    assert trials.rows.columns["allocated"].tolist() == [24, 24]
    assert trials.indicators["throughput"].better == "higher"


def test_jmh_modes_are_kept_apart_in_one_unit(imported):
    histogram = {"scoreUnit": "s/op", "rawDataHistogram": [[[[1, 3], [5, 1]]]]}
    sampled = {"benchmark": "f", "mode": "sample", "primaryMetric": histogram}
    trials = imported([sampled, jmh("f", "ops/s", [[4]], mode="thrpt")])
    assert trials.points == [("f", "sample"), ("f", "thrpt")]
    assert trials.rows.columns["wall_time"].tolist() == [2, 0.25]


def test_a_pytest_benchmark_round_is_one_trial(imported):
    entries = [
        {"name": name, "fullname": f"t.py::{name}", "params": None, "stats": {"data": data}}
        for name, data in (("test_a", [0.0009, 0.0011]), ("test_b", [0.002]))
    ]
    trials = imported({"machine_info": {"node": "box"}, "benchmarks": entries})
    assert [values(trials, (n,)).mean() for n in ("test_a", "test_b")] == [0.001, 0.002]
    assert environment()["machine"]["host"] == "box"


def test_pytest_parameters_are_factors(imported):
    entries = [
        {
            "name": f"test_sort[{n}-{sort}]",
            "params": {"n": n, "sort": f"UNSERIALIZABLE[<function {sort} at 0x7f>]"},
            "stats": {"data": [1]},
        }
        for sort in ("heap", "merge")
        for n in (100, 20)
    ]
    trials = imported({"benchmarks": [*entries, {"name": "test_plain", "stats": {"data": [1]}}]})
    assert trials.design.rivals == "sort"
    assert trials.points[:-1] == [("test_sort", n, s) for n in (20, 100) for s in ("heap", "merge")]


def test_gzipped_json(imported):
    data, path = gzip.compress(json.dumps({"results": scan("1")}).encode()), Path("a.json.gz")
    path.write_bytes(data[:-9])
    with pytest.raises(InputError, match="gzip file is damaged"):
        imported(path)
    path.write_bytes(data)
    assert values(imported(path), (1,)).tolist() == [1, 2]


@pytest.mark.parametrize(
    ("codes", "options", "statuses"),
    [
        ((10, 10), {}, [0, 0]),
        ((10, 20), {}, [0, 0]),
        ((1, 1), {}, [0, 0]),
        ((127, 127), {}, [1, 1]),
        ((2, 0), {}, [1, 0]),
        ((2, 0), {"status": ["2=ok"]}, [0, 0]),
        ((124, 0), {}, [2, 0]),
    ],
)
def test_hyperfine_exit_codes(imported, codes, options, statuses):
    results = [
        {"command": c, "times": [1.5], "exit_codes": [code]}
        for c, code in zip("ab", codes, strict=True)
    ]
    trials = imported({"results": results}, **options)
    assert trials.rows.status.tolist() == statuses
    assert np.isnan(trials.rows.columns["wall_time"]).tolist() == [
        status == 1 for status in statuses
    ]
    assert ("--status" in " ".join(environment()["imported"]["notes"])) == (
        not options and 124 not in codes
    )


@pytest.mark.parametrize("pattern", ["{sort}-{order}-{n}", "{n}-{order}-{sort}"])
def test_hyphens_in_pytest_parameters(imported, pattern):
    entries = [
        {
            "name": f"test_sort[{pattern.format(sort=sort, order=order, n=n)}]",
            "params": {"sort": "UNSERIALIZABLE[<function>]", "order": order, "n": n},
            "stats": {"data": [1]},
        }
        for sort in ("merge", "quick-3")
        for order in ("random", "nearly-sorted", True)
        for n in (100, -1)
    ]
    assert imported({"benchmarks": entries}).design.factor("sort").levels == ("merge", "quick-3")
