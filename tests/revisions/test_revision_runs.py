"""Real revisions of small repositories. The programs report counts, so no result is a time."""

import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from git_repository import commit, git
from support import csv_rows, inspected
from support import tuiexp as real_command

from tuiexp.cli.group import tuiexp
from tuiexp.store.folder import open_run

COUNT = "--set", "indicators=steps"
BUILD = "--setup", "sh build.sh"


@pytest.fixture(autouse=True)
def repository(tmp_path, monkeypatch, private_home):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")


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
    assert open_run(Path("../worse")).design.revisions[0].subject == "Begin"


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


def test_a_program_built_in_the_working_tree_stands_for_no_revision():
    commit("Begin", {".gitignore": "bench"})
    Path("bench").write_text("#!/bin/sh\necho steps=1\n")
    Path("bench").chmod(0o755)
    result = invoke("race", "./bench", "--revisions", "main,.", "--fail-on-regression")
    assert result.exit_code == 3
    assert result.stderr.count("there is no program './bench'") == 1
    result = invoke("race", str(Path("bench").resolve()), "--revisions", "main,.")
    assert (result.exit_code, "of the working tree" in result.stderr) == (2, True)


def test_bisect_builds_only_what_it_needs_and_ends_with_the_hash():
    hashes = [commit(f"Change {k}", building(100 if k < 9 else 150)) for k in range(12)]
    result = invoke("bisect", "HEAD~11..HEAD", "./bench", *BUILD, *COUNT, "--out", "../run")
    assert result.exit_code == 0
    assert result.stdout.splitlines()[-1].startswith(f"{hashes[9]} 'Change 9'")
    assert Path("../builds").read_text().count("\n") <= 6
    trials = Path("../run/trials.csv").read_text()
    assert invoke("resume", "../run").exit_code == 0
    assert Path("../run/trials.csv").read_text() == trials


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
