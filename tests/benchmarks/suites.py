"""The regression check on a suite of 20 benchmarks, beside pytest-benchmark and asv.

In each check with a slowdown, another benchmark does 10% more work. The other tools compare
separate runs, so they are judged on every ordered pair of their runs.
"""

import itertools
import json
import os
import re
import shutil
import statistics
import subprocess
import time
from pathlib import Path

from figures import Figure, python_with
from git_repository import commit
from support import tuiexp

RUNS = int(os.environ.get("TUIEXP_BENCHMARK_RUNS", "20"))
KINDS, SIZES = ("parse", "render", "sort", "count", "search"), (10, 100, 1000, 10_000)
CASES = list(itertools.product(KINDS, SIZES))
CODE = """
import re
SLOWER = %r
def parse(words): return [int(word) for word in words]
def render(words): return ", ".join(f"<{word}>" for word in words)
def sort(words): return sorted(words)
def count(words):
    counts = {}
    for word in words:
        counts[word] = counts.get(word, 0) + 1
    return counts
def search(words): return [word for word in words if re.match(r"\\d*7$", word)]
def run(kind, words):
    work = globals()[kind]
    for _ in range(11 if (kind, len(words)) == SLOWER else 10):
        work(words)
"""
WORDS = "[str(n * 7919 % 100_003) for n in range(size)]"
PYTEST = f"""
import pytest, shop
@pytest.fixture(params={SIZES})
def words(request):
    size = request.param
    return {WORDS}
@pytest.mark.parametrize("kind", {KINDS})
def test_run(benchmark, kind, words):
    benchmark(shop.run, kind, words)
"""
ASV = f"""
import shop
class Shop:
    params = {KINDS}, {SIZES}
    def setup(self, kind, size):
        self.words = {WORDS}
    def time_run(self, kind, size):
        shop.run(kind, self.words)
"""
ASV_CONFIG = {"version": 1, "project": "shop", "repo": ".", "benchmark_dir": "asv_benchmarks"}
CHECK = "race", "--benchmarks", "benchmarks", "--revisions", "main,.", "--fail-on-regression"


def make_project():
    os.environ["XDG_CACHE_HOME"] = str(Path("cache").resolve())
    Path("project").mkdir()
    os.chdir("project")
    files = {"shop.py": CODE % None, "benchmarks/test_shop.py": PYTEST, "conftest.py": ""}
    files |= {"asv_benchmarks/__init__.py": "", "asv_benchmarks/bench.py": ASV}
    files |= {
        "asv.conf.json": json.dumps(
            {**ASV_CONFIG, "branches": ["main"], "environment_type": "existing"}
        )
    }
    commit("Begin", {**files, ".gitignore": "results\nout.json\n__pycache__\n.asv*\n"})


def timed(slower, run):
    Path("shop.py").write_text(CODE % (slower,) + "\n")
    start = time.monotonic()
    return run(), time.monotonic() - start


def check(python, slower):
    """The exit status, the benchmarks that are named as slower, and the seconds."""
    for folder in ("../run", os.environ["XDG_CACHE_HOME"]):  # as on a fresh CI machine
        shutil.rmtree(folder, ignore_errors=True)
    ended, seconds = timed(slower, lambda: tuiexp(*CHECK, "--python", python, "-o", "../run"))
    rows = re.findall(r"^ *test_run\[(\d+)-(\w+)\].* slower$", ended.stdout, re.MULTILINE)
    return ended.returncode, [(kind, int(size)) for size, kind in rows], seconds


def pytest_benchmark(python, slower):
    """Each benchmark's statistics, and the seconds."""
    line = python, "-B", "-m", "pytest", "benchmarks", "--benchmark-json=out.json"
    _, seconds = timed(slower, lambda: subprocess.run(line, capture_output=True, check=True))
    found = json.loads(Path("out.json").read_text())["benchmarks"]
    keys = ((one["params"]["kind"], one["params"]["words"]) for one in found)
    stats = ({name: one["stats"][name] for name in ("min", "mean")} for one in found)
    return dict(zip(keys, stats, strict=True)), seconds


def asv(python, slower):
    """The file of its results, and the seconds."""
    commit = subprocess.check_output(["git", "rev-parse", "HEAD"], text=True).strip()
    shutil.rmtree("results", ignore_errors=True)
    options = {"env": {**os.environ, "ASV_PYTHONPATH": os.getcwd(), "HOME": os.getcwd()}}
    options |= {"capture_output": True, "check": True}
    subprocess.run([python, "-m", "asv", "machine", "--yes"], **options)
    line = python, "-m", "asv", "run", "--python=same", "--record-samples", "--set-commit-hash"
    _, seconds = timed(slower, lambda: subprocess.run([*line, commit], **options))
    return next(Path("results").glob(f"*/{commit[:8]}*.json")).read_text(), seconds


def asv_slower(python, before, after):
    """The benchmarks that `asv compare --factor 1.05` marks as worse."""
    (folder,) = (one for one in Path("results").iterdir() if one.is_dir())
    for file in folder.glob("*-*.json"):
        file.unlink()
    for digit, text in (("1", before), ("2", after)):
        results = {**json.loads(text), "commit_hash": digit * 40}
        (folder / f"{digit * 8}-{results['env_name']}.json").write_text(json.dumps(results))
    line = python, "-m", "asv", "compare", "--python=same", "--factor=1.05", "1" * 40, "2" * 40
    variables = {**os.environ, "HOME": os.getcwd()}
    said = subprocess.check_output([*line, "-m", folder.name], text=True, env=variables)
    return [(kind, int(n)) for kind, n in re.findall(r"\| \+ .*\('(\w+)', (\d+)\)", said)]


def pair_figures(tool, runs, slower_in):
    """`runs` are pairs of the benchmark that was slowed down, if any, and what the run gave."""
    pairs = [(a, b) for a, b in itertools.permutations(runs, 2) if not a[0]]
    found = [(slower, slower_in(before[0], after[0])) for (_, before), (slower, after) in pairs]
    same = [bool(named) for slower, named in found if not slower]
    caught = [slower in named for slower, named in found if slower]
    yield Figure(f"{tool} fails unchanged code", sum(same), f"of {len(same)} pairs")
    yield Figure(f"{tool} names the slower benchmark", sum(caught), f"of {len(caught)} pairs")


def over_margin(statistic):
    """As `--benchmark-compare-fail=mean:5%` judges."""
    return lambda a, b: [case for case in a if b[case][statistic] > 1.05 * a[case][statistic]]


def check_figures(checks):
    """`checks` are pairs of the benchmark that was slowed down, if any, and the check's result."""
    same = [status for case, (status, *_) in checks if not case]
    slower = [(status, case in named, len(named)) for case, (status, named, _) in checks if case]
    unit, undecided = f"of {RUNS}", f"{same.count(3)} undecided, {same.count(1)} false regressions"
    failed = RUNS - same.count(0)
    yield Figure("the check fails unchanged code", failed, unit, None, 0.05 * RUNS, undecided)
    named = sum(status == 1 and found for status, found, _ in slower)
    statuses, others = [one[0] for one in slower], sum(count - found for _, found, count in slower)
    missed = f"{statuses.count(3)} undecided, {statuses.count(0)} passed, {others} others named"
    yield Figure("it names the slower benchmark", named, unit, 0.95 * RUNS, None, missed)


def measure():
    python = python_with("suite-tools", "pytest-benchmark", "asv")
    make_project()
    checks, of_pytest, of_asv = [], [], []
    for run in range(RUNS):  # in turn, so that the tools meet the same machine
        for case in (None, CASES[7 * run % len(CASES)]):
            checks.append((case, check(python, case)))
            if run % 2 == 0:
                of_pytest.append((case, pytest_benchmark(python, case)))
                of_asv.append((case, asv(python, case)))
    yield from check_figures(checks)
    ours, theirs = ([one[-1] for _, one in runs] for runs in (checks, of_pytest))
    own, both = statistics.mean(ours), 2 * statistics.mean(theirs)
    detail = f"{own:.1f} s, from {min(ours):.1f} to {max(ours):.1f} s, against {both:.1f} s"
    yield Figure("its time, beside pytest-benchmark's", own / both, "times", None, 0.5, detail)
    for statistic in ("mean", "min"):
        yield from pair_figures(
            f"pytest-benchmark's {statistic}", of_pytest, over_margin(statistic)
        )
    yield Figure("asv on both revisions", 2 * statistics.mean(one[-1] for _, one in of_asv), "s")
    yield from pair_figures("asv", of_asv, lambda a, b: asv_slower(python, a, b))
