"""Existing pytest-benchmark and asv suites. Their slowdowns are sleeps, which load can't hide."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from git_repository import commit
from observed import write
from steered import counts_by, steered
from support import csv_rows

from tuiexp import race
from tuiexp.api.race.design import prepare_race
from tuiexp.api.race.options import Race
from tuiexp.cli.group import tuiexp
from tuiexp.errors import InputError
from tuiexp.harness.suites.names import full_name, selected, short_names
from tuiexp.programs.suite import suite_files

NAMES = [
    "b/test_a.py::test_parse[1.5-a/b]",
    "b/test_a.py::test_parse[large]",
    "b/test_a.py::test_load",
    "b/test_b.py::test_load",
    "b/test_b.py::TestX::test_reload",
    "text.Wrap.time_wrap(10, 'a.b')",
    "text.Fold.time_wrap",
]
PYTEST = """
import itertools, os, pytest

@pytest.fixture(params=[1, 2], ids=["small", "large"])
def size(request, monkeypatch, tmp_path):
    assert "SIZE" not in os.environ
    monkeypatch.setenv("SIZE", str(request.param))
    (tmp_path / "size").write_text(str(request.param))
    yield tmp_path / "size"
    with open("torn-down", "a") as log:
        log.write(".")

def test_fixtures(benchmark, size):
    def work():
        assert size.read_text() == os.environ["SIZE"]
        return itertools.count()
    assert next(benchmark(work)) == 0

def test_set_up(benchmark):
    benchmark.pedantic(list.pop, setup=lambda: (([1],), {}), rounds=5)

def test_once(benchmark):
    benchmark.pedantic([1].pop)

def test_wrong(benchmark):
    assert benchmark(int) == 1, "a wrong result"

def test_skipped(benchmark):
    pytest.skip("there is no GPU")

def test_ordinary():
    assert False
"""
ASV = """
from .data import ITEMS

def setup(*_):
    global READY
    READY = True

class Sizes:
    params = [1, 2], ["a", None]
    def setup(self, size, word):
        if word is None and size == 2:
            raise NotImplementedError
        self.size = size
    def time_read(self, size, word):
        assert READY and self.size == size
    def peakmem_read(self, size, word): pass

class Changes:
    def setup(self):
        self.items = list(ITEMS)
    def time_pop(self):
        self.items.pop()

class Cached:
    def setup_cache(self):
        open("file", "w").write("7")
        return 7
    def time_file(self, cached):
        assert int(open("file").read()) == cached
"""
SLOWER_WHEN_WARM = """
import pytest, time
calls = []
@pytest.mark.parametrize("size", [1, 2])
def test_sleep(benchmark, size):
    benchmark(lambda: (time.sleep(0.02 if calls else 0.002), calls.append(1)))
"""
SHOP = "import time\ndef parse(): time.sleep({})\ndef render(): time.sleep(0.002)\n"
SUITE = """
import shop
def test_parse(benchmark): benchmark(shop.parse)
def test_render(benchmark): benchmark(shop.render)
"""
FIRST = {"shop.py": SHOP.format(0.002), "benchmarks/test_shop.py": SUITE}
SIMULATED = f"""
benchmarks = ["."]
indicators = ["wall_time"]
trials = 2000
factors = {{ version = ["old", "new"], benchmark = {[f"b{n}" for n in range(20)]} }}
stop.goal = "regression"
outputs.margin = "5%"
"""

pytestmark = pytest.mark.usefixtures("empty_project")


def command(*words):
    shutil.rmtree("../run", ignore_errors=True)
    result = CliRunner().invoke(tuiexp, (*words, "-o", "../run"), catch_exceptions=False)
    return result.exit_code, " ".join(result.output.split())


def check(*options, path="benchmarks"):
    words = "--revisions", "HEAD~1,HEAD", "--fail-on-regression", "--margin", "100%"
    return command("race", "--benchmarks", path, *words, *options)


def statuses():
    return {(row["benchmark"], row["status"]) for row in csv_rows("../run/trials.csv")}


def test_a_short_name_leads_back_to_its_benchmark():
    short = short_names(NAMES)
    assert list(short.values()) == [
        "test_parse[1.5-a/b]",
        "test_parse[large]",
        "test_a.py::test_load",
        "test_b.py::test_load",
        "test_reload",
        "Wrap.time_wrap(10, 'a.b')",
        "Fold.time_wrap",
    ]
    assert [full_name(name, NAMES) for name in short.values()] == NAMES
    assert full_name("test_load", NAMES) is None


@pytest.mark.parametrize(
    ("pattern", "chosen"),
    [
        ("parse[large]", [1]),
        ("time_wrap(10, 'a.b')", [5]),
        ("load and not (test_a or testx)", [3]),
        ("Fold|reload$", [4, 6]),
        ("nothing", []),
    ],
)
def test_a_pattern_selects(pattern, chosen):
    assert selected(pattern, NAMES) == [NAMES[index] for index in chosen]


@pytest.mark.parametrize(
    ("path", "taken"),
    [
        ("benchmarks", {"benchmarks"}),
        ("benchmarks/test_a.py", {"benchmarks"}),
        ("shop", {"shop/tests"}),
        ("speed", {"speed"}),
        (".", {"benchmarks", "shop/tests", "perf/test_a.py"}),
    ],
)
def test_the_code_under_test_is_no_part_of_the_suite(path, taken):
    plain = "conftest.py shop/t_test.py shop/performance/core.py shop/tests/a.py speed/sort.py"
    files = dict.fromkeys(plain.split(), "") | {"benchmarks/test_a.py": "", "perf/test_a.py": SUITE}
    write(files)
    assert suite_files(Path.cwd(), path, files) == {*taken, "conftest.py"}


def simulated_check(seed, slowdown):
    """Of 20 benchmarks, b0 is slower by this much and b1 is noisy. Gives the rounds and the end."""
    rng = np.random.default_rng(seed)

    def measure(trial, version, benchmark):
        slower = slowdown * ((version, benchmark) == ("new", "b0"))
        return (1 + slower) * rng.lognormal(0, 0.15 if benchmark == "b1" else 0.02, len(trial))

    trials, ending = steered(SIMULATED, measure)
    return counts_by(trials, "benchmark"), ending


def test_only_a_noisy_benchmark_gets_many_rounds():
    rounds, ending = simulated_check(1, 0)
    assert ending.startswith("no regression")
    assert rounds.pop("b1") > 2 * max(rounds.values())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("slowdown", "wrong", "most"),
    [(0, "a regression", 0), (0.052, "no regression", 3), (0.1, "no regression", 0)],
)
def test_a_check_of_many_benchmarks_is_rarely_wrong(slowdown, wrong, most):
    endings = [simulated_check(seed, slowdown)[1] for seed in range(40)]
    assert sum(ending.startswith(wrong) for ending in endings) <= most


@pytest.mark.slow
def test_a_pytest_suite_runs_unchanged():
    write({"benchmarks/test_all.py": PYTEST})
    write({"pytest.ini": "[pytest]\naddopts = --benchmark-skip -n 2 -m unit\n"})
    _, said = command("race", "--benchmarks", "benchmarks", "--runs", "2")
    working = "test_fixtures[small]", "test_fixtures[large]", "test_set_up", "test_once"
    assert statuses() == {*((name, "ok") for name in working), ("test_wrong", "failed")}
    assert "a wrong result" in said
    assert "test_skipped (there is no GPU)" in said
    assert len(Path("torn-down").read_text()) == 2 * 4  # to list, to trace, to check and to time


@pytest.mark.slow
def test_a_benchmark_that_is_set_up_again_is_warmed_up_again():
    conftest = "from tuiexp.harness.suites import source\nsource._MOST_KEPT = 1"
    write({"benchmarks/conftest.py": conftest, "benchmarks/test_all.py": SLOWER_WHEN_WARM})
    command("race", "--benchmarks", "benchmarks", "--runs", "3")
    times = [float(row["wall_time"]) for row in csv_rows("../run/trials.csv")]
    assert len(times) == 6 and min(times) > 0.019


@pytest.mark.slow
@pytest.mark.parametrize(("given", "seconds"), [({}, 200), ({"seconds": 120}, 120)])
def test_a_check_of_a_large_suite_gets_more_time(given, seconds):
    many = "params = range(100)\ndef time_parse(size): pass"
    commit("first", {"benchmarks/cases.py": many})
    commit("second")
    check = Race((), revisions="HEAD~1,HEAD", benchmarks=["benchmarks"], fail_on_regression=True)
    assert prepare_race(replace(check, **given)).checked.design.stop.seconds == seconds


@pytest.mark.slow
def test_a_long_run_has_several_workers():
    suite = """
import os, time
open("../workers", "a").write(f"{os.getpid()}\\n")
def time_sleep(): time.sleep(0.04)
"""
    write({"benchmarks/cases.py": suite})
    command("race", "--benchmarks", "benchmarks", "--runs", "60")
    assert [row["status"] for row in csv_rows("../run/trials.csv")] == ["ok"] * 60
    assert len(set(Path("../workers").read_text().split())) > 3  # to list, to trace and to time


@pytest.mark.slow
def test_an_asv_suite_runs_unchanged():
    write({"asv.conf.json": '{\n// "benchmark_dir": "other",\n"benchmark_dir": "speed"}'})
    for name, text in {"__init__": "", "data": "ITEMS = [1]", "cases": ASV}.items():
        write({f"speed/{name}.py": text})
    results = race(benchmarks=".", runs=2, out="../run")
    read = "time_read(1, 'a')", "time_read(1, None)", "time_read(2, 'a')"
    assert statuses() == {(name, "ok") for name in (*read, "time_pop", "time_file")}
    assert "peakmem_read" in results.markdown()


@pytest.mark.slow
def test_a_marked_test_is_timed_and_bad_suites_are_refused():
    marked = "import pytest\n@pytest.mark.benchmark\ndef test_parse(tmp_path): pass"
    write({"benchmarks/test_shop.py": f"{marked}\ndef test_sort(benchmark): benchmark(int)"})
    command("race", "--benchmarks", "benchmarks", "--runs", "1")
    assert statuses() == {("test_parse", "ok"), ("test_sort", "ok")}
    write({"speed/cases.py": "def time_sort(): pass"})
    with pytest.raises(InputError, match="some are asv's"):
        race(benchmarks=["benchmarks", "speed"])
    with pytest.raises(InputError, match="The suite has test_parse"):
        race(benchmarks="benchmarks", benchmark_pattern="render")
    with pytest.raises(InputError, match="not a valid expression"):
        race(benchmarks="benchmarks", benchmark_pattern="a and")
    write({"benchmarks/test_broken.py": "import absent"})
    with pytest.raises(InputError, match=r"test_broken.py can't be imported.*absent"):
        race(benchmarks="benchmarks")


@pytest.mark.slow
def test_a_check_runs_the_newest_suite_and_names_what_is_slower_or_new():
    hiding = SUITE.replace("(shop.parse)", "(lambda: [shop.parse() for _ in range(15)])")
    commit("fast", {**FIRST, "benchmarks/test_shop.py": hiding})
    new = f"{SUITE}def test_added(benchmark): benchmark(shop.added)\n"
    commit("slow", {"shop.py": f"{SHOP.format(0.03)}added = int\n", "benchmarks/test_shop.py": new})
    status, said = check("--export-markdown", "../table.md", path=".")
    assert status == 1
    assert "Regression: test_parse is" in said
    table = Path("../table.md").read_text().replace("\\", "")
    cells = [[cell.strip() for cell in line.split("|")] for line in table.splitlines()]
    verdicts = {row[1]: row[-2] for row in cells if len(row) > 1}
    assert (verdicts["test_parse"], verdicts["test_added"]) == ("slower", "new")
    profile = CliRunner().invoke(tuiexp, ["profile", "../run", "--csv"]).stdout
    assert "shop.py:2" in profile.splitlines()[1]
    assert check("-k", "not parse")[0] == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("head", "seconds", "status", "told"),
    [
        ("from shop import parse, added", 0.03, 1, "Regression: test_parse is"),
        ("from shop import parse\nadded = shop.added", 0.002, 0, "test_added is new"),
        ("from shop import parse\nshop.added()\nadded = int", 0.03, 3, "can't load all"),
        ("from tests.helpers import parse\nadded = int", 0.03, 1, "Regression: test_parse is"),
    ],
)
def test_a_new_benchmark_does_not_hide_the_others_in_its_file(head, seconds, status, told):
    other = "import shop\ndef test_other(benchmark): benchmark(shop.render)"
    commit("fast", {**FIRST, "benchmarks/test_other.py": other})
    tests = (f"def test_{name}(benchmark): benchmark({name})" for name in ("parse", "added"))
    files = {"benchmarks/test_shop.py": "\n".join(["import shop", head, *tests])}
    files["tests/helpers.py"] = "from shop import parse"
    commit("a feature", {**files, "shop.py": f"{SHOP.format(seconds)}added = int\n"})
    found, said = check()
    assert (found, told in said) == (status, True), said


@pytest.mark.slow
@pytest.mark.parametrize(
    ("case", "status", "told"),
    [
        ("pytest.param(0, id=__file__)", 1, "test_parse[benchmarks/test_shop.py] is"),
        ("shop.VERSION", 3, "names the cases of 'test_parse[2]' otherwise"),
    ],
)
def test_a_case_whose_name_differs_by_revision_is_not_taken_for_new(case, status, told):
    mark = f"import pytest\n@pytest.mark.parametrize('case', [{case}])\n"
    suite = SUITE.replace("def test_parse(benchmark", f"{mark}def test_parse(benchmark, case")
    commit(
        "fast", {"shop.py": f"{SHOP.format(0.002)}VERSION = 1", "benchmarks/test_shop.py": suite}
    )
    commit("slow", {"shop.py": f"{SHOP.format(0.03)}VERSION = 2"})
    found, said = check()
    assert (found, told in said) == (status, True), said


@pytest.mark.slow
@pytest.mark.parametrize(("first", "status"), [(FIRST, 3), ({"shop.py": FIRST["shop.py"]}, 0)])
def test_only_a_new_suite_passes_if_the_baseline_can_run_none_of_it(first, status):
    commit("fast", first)
    fixture = "import pytest, shop\n@pytest.fixture(autouse=True)\ndef reset(): shop.reset()"
    slow = f"{SHOP.format(0.03)}reset = int"
    commit("slow", {**FIRST, "shop.py": slow, "benchmarks/conftest.py": fixture})
    assert check()[0] == status


@pytest.mark.slow
def test_a_helper_that_does_less_work_does_not_hide_slower_code():
    suite = "from tests.helpers import work\ndef test_work(benchmark): benchmark(work)"
    helper = "import shop\ndef work(): [shop.parse() for _ in range({})]"
    commit(
        "fast", {**FIRST, "benchmarks/test_shop.py": suite, "tests/helpers.py": helper.format(20)}
    )
    commit("slow", {"shop.py": SHOP.format(0.03), "tests/helpers.py": helper.format(1)})
    status, said = check()
    assert status == 3 and "--benchmark-file tests/helpers.py" in said


@pytest.mark.slow
def test_a_suite_that_runs_none_of_a_revisions_code_does_not_pass():
    files = {"benchmarks/shop.py": FIRST["shop.py"], "benchmarks/test_shop.py": SUITE}
    commit("fast", {**files, "pytest.ini": ""})
    commit("slow", {"benchmarks/shop.py": SHOP.format(0.03)})
    status, said = check()
    assert status == 3
    assert "no file of that revision's own" in said


@pytest.mark.slow
def test_a_range_and_a_bisection_find_the_commit():
    commit("first", FIRST)
    commit("notes")
    slow = commit("slow", {"shop.py": SHOP.format(0.03)})
    commit("more notes")
    words = "HEAD~3..HEAD", "--benchmarks", "benchmarks"
    with pytest.raises(InputError, match="test_parse and test_render"):
        race(revisions=words[0], benchmarks=words[2], set={"stop.goal": "bisect"})
    status, said = command("bisect", *words, "-k", "parse")
    assert status == 0
    assert slow in said
    _, said = command("race", "--revisions", *words, "--runs", "10")
    assert f"{slow[:7]} 'slow' is" in said
    assert "test_parse" in said
