"""Certified and published values, from the files as a user would import them."""

import csv
import json
import statistics

import pytest
from pytest import approx


@pytest.fixture
def certified(reference):
    with (reference / "nist/certified.csv").open() as file:
        return {(r["dataset"], r["statistic"]): float(r["certified"]) for r in csv.DictReader(file)}


@pytest.fixture
def nist(reference, imported):
    def load(name, *header):
        text = (reference / f"nist/{name}.dat").read_text().rpartition("Data:")[2]
        rows = [line.split() for line in text.splitlines()[1:]]
        numeric = [row for row in rows if row and any(c.isdigit() for c in row[0])]
        return imported([header, *numeric], "y")

    return load


@pytest.mark.parametrize("name", ["NumAcc1", "NumAcc4", "Lew", "Mavro"])
def test_nist_summaries(ask, nist, certified, name):
    trials = nist(name, "y")
    (row,), (shape,) = ask("summary", trials).table.rows, ask("distribution", trials).table.rows
    assert row["trials"] == certified[name, "n"]
    assert row["mean"] == approx(certified[name, "mean"], rel=1e-14)
    assert row["variance"] ** 0.5 == approx(certified[name, "sd"], rel=1e-8)
    assert shape["autocorrelation"] == approx(certified[name, "r1"], rel=1e-9)
    assert name == "NumAcc1" or {"autocorrelation", "drift"} & set(shape["findings"].split(", "))


def test_nist_anova(ask, nist, certified):
    (row,) = ask("effects", nist("SiRstv", "instrument", "y")).table.rows
    assert row["df"] == certified["SiRstv", "df_between"]
    assert row["sum_of_squares"] == approx(certified["SiRstv", "ss_between"], rel=1e-10)
    assert row["f"] == approx(certified["SiRstv", "F"], rel=1e-10)


@pytest.mark.parametrize(
    ("name", "formula"), [("Norris", "B0 + B1 * x"), ("Pontius", "B0 + B1 * x + B2 * x^2")]
)
def test_nist_regressions(ask, nist, certified, name, formula):
    rows = ask("growth", nist(name, "y", "x"), formula=formula).table.rows
    assert len(rows) == formula.count("B")
    for row in rows:
        found = [row[key] for key in ("estimate", "standard_error", "residual_sd", "r_squared")]
        keys = row["coefficient"], f"se_{row['coefficient']}", "residual_sd", "R2"
        assert found == approx([certified[name, key] for key in keys], rel=1e-9, abs=0)


def test_eddy_current(ask, reference, imported):
    found = ask("effects", imported(reference / "factorial/eddy_current.csv", "impedance"))
    effects = {row["term"]: row["effect"] for row in found.table.rows}
    names = {"X1": "turns", "X2": "winding_distance", "X3": "wire_gauge"}
    with (reference / "factorial/eddy_current_effects.csv").open() as file:
        published = {
            ":".join(names[part] for part in row["term"].split("*")): float(row["effect"])
            for row in csv.DictReader(file)
            if row["term"] != "mean"
        }
    assert effects == approx(published)
    assert found.sentence.startswith("turns matters most") and "Lenth" in found.method


def test_the_solver_table(ask, reference, imported):
    trials = imported(reference / "solvers/mip_2016.csv")
    for view, finished in (("suite", "finished"), ("distribution", "ok")):
        rows = ask(view, trials).table.rows
        (row,) = (row for row in rows if row["solver"] == "Gurobi")
        assert (row[finished], row["par"]) == (210, approx(3007.93, abs=0.005))
    sentence = ask("suite", trials).sentence
    assert "Gurobi has the better PAR10, 3,008 s against 3,938 s for CPLEX, with 210" in sentence


def test_the_virtual_best_solver_of_mip_2016(ask, reference, imported):
    path, times = reference / "solvers/mip_2016.csv", {}
    with path.open() as file:
        for row in csv.DictReader(file):
            par10 = float(row["seconds"]) if row["status"] == "ok" else 10 * 7200.0
            times.setdefault(row["solver"], {})[row["instance"]] = par10
    instances = list(times["Gurobi"])
    solvers = {i: [name for name, own in times.items() if own[i] < 72_000] for i in instances}
    times["virtual best"] = {i: min(own[i] for own in times.values()) for i in instances}
    rows = ask("suite", imported(path)).more_tables[0].rows
    assert len(rows) == len(times)
    for row in rows:
        own = times[row["solver"]].values()
        assert row["par"] == approx(statistics.fmean(own), rel=1e-12)
        assert row["finished"] == sum(time < 72_000 for time in own)
        assert (row["unique"] or 0) == list(solvers.values()).count([row["solver"]])


@pytest.mark.parametrize("name", ["hyperfine_scan", "hyperfine_old"])
def test_hyperfine_exports(ask, reference, imported, name):
    path = reference / f"benchmarks/{name}.json"
    rows = ask("summary", imported(path), indicator="wall_time").table.rows
    results = json.loads(path.read_text())["results"]
    assert sorted(row["mean"] for row in rows) == approx(sorted(one["mean"] for one in results))
    deviations = sorted(row["variance"] ** 0.5 for row in rows)
    assert deviations == approx(sorted(one["stddev"] for one in results))


def test_google_benchmark_export(ask, reference, imported):
    path = reference / "benchmarks/google_benchmark.json"
    rows = ask("summary", imported(path), indicator="wall_time").table.rows
    entries, scale = (
        json.loads(path.read_text())["benchmarks"],
        {"ns": 1e-9, "us": 1e-6, "ms": 1e-3},
    )
    for key in ("mean", "median"):
        own = [e for e in entries if e.get("aggregate_name") == key]
        expected = sorted(e["real_time"] * scale[e["time_unit"]] for e in own)
        assert sorted(row[key] for row in rows) == approx(expected, rel=1e-6)


def test_pyperf_export(ask, reference, imported):
    path = reference / "benchmarks/pyperf.json"
    (row,) = ask("summary", imported(path)).table.rows
    runs = json.loads(path.read_text())["benchmarks"][0]["runs"]
    means = [statistics.mean(run["values"]) for run in runs if "values" in run]
    assert (row["mean"], row["variance"]) == approx((0.0225307458, statistics.variance(means)))
