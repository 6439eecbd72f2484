"""Real revisions of small repositories. The programs report counts, so no result is a time."""

import os
import shutil
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner
from dask_cluster import Cluster
from git_repository import commit, git
from support import csv_rows, inspected, sorted_lines
from support import tuiexp as real_command

from tuiexp.cli.group import tuiexp
from tuiexp.store.folder import open_run

COUNT = "--set", "indicators=steps"
BUILD = "--setup", "sh build.sh"

pytestmark = pytest.mark.usefixtures("empty_project")


def invoke(*words):
    return CliRunner().invoke(tuiexp, words, catch_exceptions=False)


def building(steps):
    """A build that makes ./bench, and counts itself outside the repository."""
    script = f"printf '#!/bin/sh\\necho steps={steps}\\n' > bench; chmod +x bench"
    return {"build.sh": f"echo >> {Path('../builds').resolve()}; {script}"}


def values(run):
    return {(row["revision"], row["steps"]) for row in csv_rows(f"{run}/trials.csv")}


def snapshot():
    files = (path for path in Path().rglob("*") if path.is_file())
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


def test_the_gate_builds_once_sees_edits_and_leaves_the_repository_alone():
    commit("Begin", {**building(100), ".gitattributes": "build.sh export-ignore"})
    Path("README").touch()
    gate = "race", "./bench", "--revisions", "main,.", *BUILD, *COUNT, "--fail-on-regression"
    assert invoke(*gate, "--out", "../same").exit_code == 0
    Path("build.sh").write_text(building(110)["build.sh"])
    before = snapshot()
    result = invoke(*gate, "--out", "../worse")
    assert (result.exit_code, values("../worse")) == (1, {("main", "100"), (".", "110")})
    assert f"{git('rev-parse', '--short', 'HEAD')} 'Begin'" in result.stdout
    assert snapshot() == before
    assert Path("../builds").read_text() == "\n" * 3

    Path("build.sh").write_text("echo no such header >&2; exit 1")
    result = invoke(*gate, "--out", "../broken")
    assert result.exit_code == 1
    assert result.stderr.count("doesn't build") == result.stderr.count("no such header") == 1
    shutil.rmtree(".git")
    assert open_run(Path("../worse")).design.program.revisions[0].subject == "Begin"


def test_each_revision_of_a_function_has_its_own_modules_and_defaults(monkeypatch):
    code = "from tools import BASE\ndef work(extra={}):\n    return BASE + extra\n"
    commit("One", {"src/tools.py": "BASE = 10", "src/lib.py": code.format(1), "pyproject.toml": ""})
    commit("Two", {"src/tools.py": "BASE = )"})
    commit("Three", {"src/tools.py": "BASE = 20", "src/lib.py": code.format(2)})
    names = git("log", "--reverse", "--format=%h").split()
    race = "race", "--revisions", "HEAD~2..HEAD", *COUNT, "--runs", "3"
    expected = set(zip(names, ("11", "", "22"), strict=True))
    assert invoke(*race, "src/lib.py:work", "--out", "../own").exit_code == 0
    assert values("../own") == expected
    replayed = real_command("replay", "../own", "--trial", "1", "--at", f"revision={names[0]}")
    assert "11" in replayed.stdout

    # A benchmark that no revision has, of a package that is found in the working tree.
    monkeypatch.setenv("PYTHONPATH", str(Path("src").resolve()))
    Path("bench.py").write_text("import lib\ndef bench():\n    return lib.work()\n")
    assert invoke(*race, "bench.py:bench", "--out", "../new").exit_code == 0
    assert values("../new") == expected


def test_a_modules_name_leads_to_each_revisions_own_function(monkeypatch):
    code = "def work(items):\n    return {{'steps': {} * len(items)}}\n"
    commit("One", {"src/kit/__init__.py": "", "src/kit/lib.py": code.format(1)})
    Path("src/kit/lib.py").write_text(code.format(2))
    monkeypatch.syspath_prepend("src")  # as an editable install does
    given = "--revisions", "main,.", "--make-input", "random", "--set", "n=5", "--runs", "2"
    assert invoke("race", "kit.lib:work", "-n", "a", *given, *COUNT, "-o", "../run").exit_code == 0
    assert values("../run") == {("main", "5"), (".", "10")}
    assert "same in every revision" in invoke("race", "builtins:sorted", *given).stderr


def test_a_set_up_in_a_shell_counts_whole_and_stays_in_its_revision(monkeypatch):
    commit("Begin", {"a": "steps=1", "b": "steps=1"})
    monkeypatch.setenv("PWD", os.getcwd())
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("cache").resolve()))
    race = "race", "cat a", "--revisions", "main,.", *COUNT, "-r", "1", "-j", "1"
    for number, (target, steps, seen) in enumerate([("a", 2, 2), ("b", 2, 1), ("a", 3, 3)]):
        monkeypatch.setenv("STEPS", str(steps))
        invoke(*race, "--shell", "-s", f"echo steps=$STEPS > {target}", "-o", f"../{number}")
        assert values(f"../{number}") == {("main", str(seen)), (".", str(seen))}
    assert not list(Path("cache").glob("tuiexp/revisions/*/files/cache"))
    # make, unlike a shell, believes the variable PWD.
    invoke(*race, "-s", 'awk \'BEGIN { print "steps=4" > (ENVIRON["PWD"] "/a") }\'', "-o", "../w")
    assert values("../w") == {("main", "4"), (".", "4")}
    assert Path("a").read_text() == "steps=1"


def test_a_program_built_in_the_working_tree_stands_for_no_revision():
    commit("Begin", {".gitignore": "bench"})
    Path("bench").write_text("#!/bin/sh\necho steps=1\n")
    Path("bench").chmod(0o755)
    Path("README").touch()
    result = invoke("race", "./bench", "--revisions", "main,.", "--fail-on-regression")
    assert result.exit_code == 3
    assert result.stderr.count("there is no program './bench'") == 1
    result = invoke("race", str(Path("bench").resolve()), "--revisions", "main,.")
    assert (result.exit_code, "of the working tree" in result.stderr) == (2, True)


@pytest.mark.slow
def test_bisect_builds_only_what_it_needs_and_ends_with_the_hash():
    hashes = [commit(f"Change {k}", building(100 if k < 9 else 150)) for k in range(12)]
    result = invoke("bisect", "HEAD~11..HEAD", "./bench", *BUILD, *COUNT, "--out", "../run")
    assert result.exit_code == 0
    assert result.stdout.splitlines()[-1].startswith(f"{hashes[9]} 'Change 9'")
    assert Path("../builds").read_text().count("\n") <= 6
    whole = sorted_lines("../run")

    # Cut short in mid-search, it goes on to the same decisions.
    file = Path("../run/trials.csv")
    file.write_text("".join(file.read_text().splitlines(keepends=True)[: len(whole) // 2]))
    resumed = invoke("resume", "../run")
    assert resumed.stdout.splitlines()[-1].startswith(hashes[9])
    assert sorted_lines("../run") == whole


@pytest.mark.slow
def test_a_bisection_runs_on_a_cluster():
    pytest.importorskip("distributed")
    hashes = [commit(f"Change {k}", building(100 if k < 3 else 150)) for k in range(5)]
    with closing(Cluster()) as cluster:
        cluster.worker()
        far = "--scheduler", cluster.address, "--out", "../run"
        result = real_command("bisect", "HEAD~4..HEAD", "./bench", *BUILD, *COUNT, *far)
    assert result.stdout.splitlines()[-1].startswith(hashes[3]), result.stderr


@pytest.mark.parametrize(
    ("revisions", "said"),
    [
        ('["mian", "."]', "unknown revision 'mian'. Did you mean 'main'?"),
        ('["--all"]', "unknown revision '--all'"),
        ('"HEAD..HEAD~1"', "does not come after"),
        ('"main, main"', "is repeated"),
        ("[]", "not revisions"),
        ('[{name = "x", commit = "../.."}]', "full hash"),
    ],
)
def test_bad_revisions_are_refused(revisions, said):
    commit("One")
    commit("Two")
    design = f'command = "true"\nindicators = ["wall_time"]\nrevisions = {revisions}'
    (problem,) = inspected(design).problems
    assert said in str(problem)


@pytest.mark.parametrize(
    ("rival", "setup", "status"),
    [
        ("sh job.sh", "true", 0),
        ("sh job.sh", "sh job.sh", 3),
        ("job.py:f", "true", 0),
        ("top.py:f", "true", 3),
    ],
)
@pytest.mark.slow
def test_a_repaired_failure_passes_the_check_unless_the_baseline_could_not_run(
    rival, setup, status
):
    broken = {"job.sh": "exit 1", "job.py": "def f():\n    1 / 0", "top.py": "1 / 0\ndef f(): ..."}
    commit("Broken", broken)
    commit("Repaired", {"job.sh": "true", "job.py": "def f(): ...", "top.py": "def f(): ..."})
    options = "--revisions", "HEAD~1,HEAD", "--setup", setup, "--runs", "6", "--fail-on-regression"
    assert invoke("race", rival, *options).exit_code == status


def test_the_revisions_of_two_runs_are_shown_together():
    for number in "123":
        commit(f"Change {number}", {"job.sh": f"echo steps={number}"})
    for name, revisions in (("../a", "HEAD~2,HEAD~1"), ("../b", "HEAD~1,HEAD")):
        invoke("race", "sh job.sh", "--revisions", revisions, *COUNT, "--out", name)
    shown = invoke("analyze", "revisions", "../a", "../b", "--csv").stdout
    assert [line.split(",")[0] for line in shown.splitlines()[1:]] == [
        "HEAD~2",
        *["HEAD~1"] * 2,
        "HEAD",
    ]
