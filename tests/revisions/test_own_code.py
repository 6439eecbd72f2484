"""Each revision runs its own code on the same benchmark, or the check doesn't pass.

The programs report counts, so no result is a time.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from click.testing import CliRunner
from git_repository import commit, git
from observed import write
from support import csv_rows

from tuiexp.cli.group import tuiexp
from tuiexp.programs.revisions.checkout import build_area
from tuiexp.store.folder import open_run

BENCH = "import shop\ndef bench(): return {'steps': shop.work(10)}\n"
SCRIPT = "import shop; print(f'steps={shop.work(10)}')"
SAVED_CHECK = """
program = "bench.py:bench"
revisions = ["HEAD~1", "HEAD"]
indicators = ["steps"]
trials = 1000
stop.goal = "regression"
outputs.better = "lower"
"""

pytestmark = pytest.mark.usefixtures("empty_project")


@pytest.fixture
def site(tmp_path, monkeypatch):
    """The folder of packages of the project's own environment, which is active."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv"], check=True)
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path / "venv"))
    monkeypatch.setenv("PATH", f"{tmp_path}/venv/bin:{os.environ['PATH']}")
    return next(tmp_path.glob("venv/lib/*/site-packages"))


def shop(cost):
    return f"def work(n): return {cost} * n\n"


def check(rival, *options, revisions="HEAD~1,HEAD"):
    """The exit status, all that was said, and the values that the revisions gave."""
    shutil.rmtree("../run", ignore_errors=True)
    words = "race", rival, "--revisions", revisions, "--fail-on-regression", "-o", "../run"
    counts = "--set", "indicators=steps", "--set", "outputs.better=lower", "-j", "1"
    result = CliRunner().invoke(tuiexp, (*words, *counts, *options), catch_exceptions=False)
    rows = csv_rows("../run/trials.csv") if Path("../run/trials.csv").exists() else []
    said = " ".join(result.output.split())
    return result.exit_code, said, sorted({row["steps"] for row in rows})


@pytest.mark.parametrize("editable", ["path", "finder", "copy", "variable"])
@pytest.mark.slow
def test_an_installed_project_leads_to_each_revision(site, editable):
    commit("fast", {"lib/shop/__init__.py": shop(1), "bench.py": SCRIPT, "pyproject.toml": ""})
    commit("slow", {"lib/shop/__init__.py": shop(3)})
    lib = Path("lib").resolve()
    finder = f"import sys; sys.path.append('{lib}')"
    write(
        {
            "path": {f"{site}/shop.pth": str(lib)},
            "finder": {
                f"{site}/a.pth": "import __editable___shop",
                f"{site}/__editable___shop.py": finder,
            },
            "copy": {f"{site}/shop/__init__.py": shop(3)},
            "variable": {},
        }[editable]
    )
    prefix = f"env PYTHONPATH={lib} " if editable == "variable" else ""
    assert check(f"{prefix}python bench.py")[::2] == (1, ["10", "30"])


@pytest.mark.slow
def test_a_set_up_installs_into_the_revisions_own_environment(site):
    install = "import shutil, site; shutil.copy('code/shop.py', site.getsitepackages()[0])"
    commit("fast", {"code/shop.py": shop(1), "install.py": install, "bench.py": BENCH})
    commit("slow", {"code/shop.py": shop(3)})
    before = sorted(site.iterdir())
    assert check("bench.py:bench", "--setup", "python install.py")[::2] == (1, ["10", "30"])
    assert sorted(site.iterdir()) == before


def test_a_script_that_reaches_into_the_working_tree_is_refused():
    commit("fast", {"job.sh": "echo steps=1", "bench.sh": f". {Path('job.sh').resolve()}"})
    commit("slow", {"job.sh": "echo steps=3"})
    status, said, _ = check("sh bench.sh")
    assert status == 3 and "job.sh, which is in the working tree" in said


@pytest.mark.slow
def test_without_the_tracer_the_same_is_seen(untraceable):
    commit("fast", {"job.sh": "echo steps=1", "bench.sh": f". {Path('job.sh').resolve()}"})
    commit("slow", {"job.sh": "echo steps=3"})
    assert check("sh job.sh")[::2] == (1, ["1", "3"])
    assert "which is in the working tree" in check("sh bench.sh")[1]
    assert "opened no file of that revision's own" in check("echo steps=1")[1]


@pytest.mark.slow
def test_a_program_from_elsewhere_is_refused():
    commit("one"), commit("two", {"file": ""})
    status, said, _ = check("echo steps=1")
    assert status == 3 and "opened no file of that revision's own" in said


@pytest.mark.slow
def test_a_build_folder_that_revisions_share_is_refused_but_a_shared_input_is_not(tmp_path):
    commit("fast", {"job.in": "echo steps=1", "run.sh": f". {tmp_path}/job"})
    commit("slow", {"job.in": "echo steps=3"})
    for _ in ("built", "cached"):
        status, said, _ = check("sh run.sh", "--setup", f"cp job.in {tmp_path}/job")
        assert status == 3 and "the set-up of another revision" in said
    assert check(f"sh job.in {tmp_path}/in", "--setup", f"cp /dev/null {tmp_path}/in")[0] == 1


def test_a_link_into_the_working_tree_leads_into_the_copy():
    write({"release/job": "mine"})
    Path("build").symlink_to(Path("release").resolve())
    commit("first", {".gitignore": "release"})
    git("add", "build")
    commit("fast", {"job.in": "echo steps=1"})
    commit("slow", {"job.in": "echo steps=3"})
    assert check("sh build/job", "--setup", "cp job.in build/job")[::2] == (1, ["1", "3"])
    assert Path("release/job").read_text() == "mine"


@pytest.mark.slow
def test_set_ups_of_several_levels_must_not_write_one_file():
    commit("one", {"build.sh": 'echo "echo steps=$1" > job.sh'})
    commit("two", {"README": ""})
    status, said, _ = check("sh job.sh {n}", "--setup", "sh build.sh {n}", "-L", "n", "1,2")
    assert status == 3 and "each write job.sh" in said


@pytest.mark.slow
def test_generated_constants_are_given_to_every_revision_but_generated_code_is_not():
    files = {"shop/__init__.py": "from shop._made import COST\n" + shop("COST"), "bench.py": BENCH}
    commit("one", {**files, ".gitignore": "_made.py"})
    commit("two", {"README": ""})
    write({"shop/_made.py": "COST = 2"})
    assert check("bench.py:bench")[::2] == (0, ["20"])
    write({"shop/_made.py": "def cost(): return 2\nCOST = cost()"})
    status, said, _ = check("bench.py:bench")
    assert status == 3 and "shop/_made.py, which git ignores" in said


@pytest.mark.slow
def test_ignored_data_is_given_to_every_revision():
    commit("one", {".gitignore": "data", "bench.sh": "echo steps=$(cat data/* | wc -l)"})
    commit("two", {"README": ""})
    write({"data/a": "\n\n", "data/b": "\n"})
    assert check("sh bench.sh")[::2] == (0, ["3"])


@pytest.mark.slow
def test_an_extension_is_built_for_each_revision_or_the_check_is_refused():
    source = """#include <Python.h>
    static PyModuleDef module = {PyModuleDef_HEAD_INIT, "_fast"};
    PyMODINIT_FUNC PyInit__fast(void) {
        PyObject *made = PyModule_Create(&module);
        PyModule_AddIntConstant(made, "COST", %d);
        return made;
    }"""
    code = "try:\n    from _fast import COST\nexcept ImportError:\n    COST = 9\n" + shop("COST")
    build = f"cc -shared -fPIC -I{sysconfig.get_path('include')} _fast.c -o _fast.so"
    commit("fast", {"_fast.c": source % 1, "shop.py": code, "bench.py": BENCH, "Makefile": ""})
    commit("slow", {"_fast.c": source % 3})
    status, said, _ = check("bench.py:bench")
    assert status == 3 and "--setup make" in said
    assert check("bench.py:bench", "--setup", build)[::2] == (1, ["10", "30"])


@pytest.mark.slow
def test_a_new_benchmark_runs_on_the_baseline_or_is_listed_as_new():
    commit("one", {"shop.py": shop(1)})
    commit("two", {"bench.py": "import sizes\n" + BENCH, "sizes.py": ""})
    status, said, values = check("bench.py:bench")
    assert (status, values) == (0, ["10"]) and "bench.py and sizes.py are new" in said
    commit("three", {"shop.py": shop(1) + "new = work", "other.py": BENCH.replace("work", "new")})
    assert check("other.py:bench")[::2] == (0, ["", "10"])


@pytest.mark.slow
def test_a_file_that_may_be_the_benchmark_is_checked_both_ways():
    commit("one", {"shop.py": shop(1), "bench.py": BENCH})
    commit("slower code, less work", {"shop.py": shop(3), "bench.py": BENCH.replace("10", "2")})
    status, said, _ = check("bench.py:bench")
    assert status == 3 and "--benchmark-file bench.py" in said
    analysis = CliRunner().invoke(tuiexp, ("analyze", "compare", "../run", "--fail-on-regression"))
    assert analysis.exit_code == 3
    assert check("bench.py:bench", "--benchmark-file", "bench.py")[::2] == (1, ["2", "6"])
    assert check("bench.py:bench", "--tested-file", "bench.py")[::2] == (0, ["10", "6"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("key", "status", "verdict"),
    [
        ("", 3, "Could not tell: bench.py has changed"),
        ("benchmark_files = ['bench.py']", 1, "Regression:"),
        ("tested_files = ['bench.py']", 0, "No regression:"),
    ],
)
def test_a_saved_check_has_the_status_of_a_check(key, status, verdict):
    commit("one", {"shop.py": shop(1), "bench.py": BENCH})
    commit("slower code, less work", {"shop.py": shop(3), "bench.py": BENCH.replace("10", "2")})
    write({"check.toml": f"{key}\n{SAVED_CHECK}"})
    for words in (("run", "check.toml", "-j1", "-o", "../run"), ("resume", "../run")):
        result = CliRunner().invoke(tuiexp, words, catch_exceptions=False)
        said = " ".join(result.output.split())
        assert (result.exit_code, verdict in said) == (status, True)
        shown = open_run(Path("../run")).state().message  # on the live screen
        assert status == 0 or not shown.startswith("no regression")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rival", "data"),
    [
        *(
            (one, "data/input.txt")
            for one in ("bench.py:bench", "shop.py:bench", "python3 main.py")
        ),
        *(("bench.py:bench", one) for one in ("params.cfg", ".bench/size")),
    ],
)
def test_smaller_data_does_not_hide_slower_code(rival, data):
    bench = f"def bench(): return {{'steps': work(len(open('{data}').read()))}}\n"
    files = {"shop.py": shop(1) + bench, "bench.py": f"from shop import work\n{bench}"}
    files["main.py"] = "import shop; print(f\"steps={shop.bench()['steps']}\")"
    commit("one", {**files, data: "x" * 10})
    commit("slower code, less data", {"shop.py": shop(3) + bench, data: "xx"})
    status, said, _ = check(rival)
    assert status == 3 and f"--benchmark-file {data}" in said
    assert check(rival, "--benchmark-file", data.partition("/")[0])[::2] == (1, ["2", "6"])


@pytest.mark.slow
def test_a_bisection_tells_of_a_file_that_may_be_the_benchmark():
    commit("one", {"shop.py": shop(1), "bench.py": BENCH})
    commit("slower code, less work", {"shop.py": shop(2), "bench.py": BENCH.replace("10", "5")})
    words = "bisect", "HEAD~1..HEAD", "bench.py:bench", "--set", "indicators=steps", "-j1"
    assert "--benchmark-file bench.py" in " ".join(CliRunner().invoke(tuiexp, words).output.split())


@pytest.mark.slow
def test_a_missing_package_is_to_be_installed_in_the_projects_environment(site):
    commit("one", {"shop.py": "import absent", "bench.py": BENCH})
    commit("two")
    assert f"the environment {site.parents[2]}. Install" in check("bench.py:bench")[1]


@pytest.mark.slow
def test_a_file_that_changed_alone_is_the_code_under_test():
    commit("one", {"shop.py": shop(1), "bench.py": BENCH})
    commit("two", {"bench.py": BENCH.replace("10", "20"), "test_shop.py": ""})
    assert check("bench.py:bench")[::2] == (1, ["10", "20"])


@pytest.mark.slow
@pytest.mark.parametrize("file", ["inputs.py", "code.py"])
def test_the_maker_of_the_input_is_the_newest(file):
    def files(cost, size):
        work, make = (
            f"def work(n): return {{'steps': {cost} * n}}\n",
            f"def make(): return {size}\n",
        )
        return {"code.py": work, "inputs.py": make} if file == "inputs.py" else {file: work + make}

    commit("one", files(1, 10))
    commit("two", files(3, 2))
    assert check("code.py:work", "--make-input", f"{file}:make")[::2] == (1, ["2", "6"])


@pytest.mark.slow
def test_a_baseline_that_does_not_build_never_passes():
    commit("broken", {"build.sh": "exit 1", "job.sh": "echo steps=1"})
    commit("fixed", {"build.sh": ""})
    assert check("sh job.sh", "--setup", "sh build.sh")[0] == 3


@pytest.mark.slow
def test_a_set_up_has_a_repository_of_its_own_also_under_a_hook(monkeypatch):
    commit(
        "one",
        {
            "job.sh": "cat version",
            "build.sh": "echo steps=$(git describe --tags) > version; git add -A",
        },
    )
    git("tag", "1")
    commit("two", {"README": ""})
    git("tag", "2")
    index = Path(".git/index").read_bytes()
    monkeypatch.setenv("GIT_INDEX_FILE", str(Path(".git/index").resolve()))
    assert check("sh job.sh", "--setup", "sh build.sh")[::2] == (1, ["1", "2"])
    assert Path(".git/index").read_bytes() == index


def test_runs_at_the_same_time_have_folders_of_their_own():
    with build_area("key") as first, build_area("key") as second:
        assert first != second
    with build_area("key") as later:
        assert later == first


@pytest.mark.slow
def test_what_a_trial_left_in_a_cached_copy_is_gone_in_the_next_run():
    commit("one", {"job.sh": "echo steps=$(ls | wc -l); touch left-$1"})
    commit("two", {"job.sh": "echo steps=$(ls | wc -l); touch left-$1 #"})
    assert check("sh job.sh a", "-r", "1")[2] == check("sh job.sh b", "-r", "1")[2]


@pytest.mark.slow
def test_a_run_of_the_working_tree_does_not_resume_after_an_edit():
    commit("one", {"job.sh": "cat cost", "cost": "steps=1"})
    write({"cost": "steps=3"})
    check("sh job.sh", revisions="HEAD,.")
    resume = "resume", "../run", "--trials", "40"
    assert (first := CliRunner().invoke(tuiexp, resume)).exit_code == 0, first.output
    write({"cost": "steps=2"})
    refusal = CliRunner().invoke(tuiexp, (*resume[:-1], "50"))
    assert refusal.exit_code == 2 and "cost: this has changed" in refusal.output


@pytest.mark.slow
def test_a_repeated_bisection_is_reused_unless_its_untracked_benchmark_has_changed():
    for k in range(6):
        commit(f"Commit {k}", {"costs": f"a={1 + (k >= 2)} b={1 + (k >= 4)} # {k}"})
    design = 'command = "sh bench.sh"\nrevisions = "HEAD~5..HEAD"\nindicators = ["steps"]\n'
    write({"../bisect.toml": f'{design}directory = "project"\ntrials = 1000\nstop.goal = "bisect"'})

    def run(cost, *options):
        write({"bench.sh": f". ./costs; echo steps=${cost}"})
        said = CliRunner().invoke(tuiexp, ("run", "../bisect.toml", "-j", "1", *options)).output
        return " ".join(said.split())

    assert "'Commit 2'" in run("a", "--out", "../first").rpartition("than its parent")[0][-150:]
    count = len(csv_rows("../first/trials.csv"))
    assert f"{count} trials can be reused" in run("a", "--reuse", "../first", "--out", "../same")
    changed = run("b", "--reuse", "../first", "--out", "../changed")
    assert "Changed: bench.sh" in changed
    assert "'Commit 4'" in changed.rpartition("than its parent")[0][-150:]
