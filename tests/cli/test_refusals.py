"""A command that is refused changes no file."""

import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner
from folders import all_files
from git_repository import commit
from recorded import race

import tuiexp
from tuiexp.cli.group import tuiexp as group

DESIGN = 'command = "echo v={k}"\nindicators = ["v"]\ntrials = 2\nfactors.k = [1, 2]\n'


def invoke(line):
    return CliRunner().invoke(group, shlex.split(line), catch_exceptions=False)


def assert_refused(line, message=""):
    before = all_files()
    result = invoke(line)
    assert result.exit_code == 2 and message in result.stderr, result.stderr
    assert all_files() == before


@pytest.mark.parametrize(
    "line",
    [
        "run good.toml --out mine",
        "run good.toml --out run",
        "run good.toml bad.toml --out new",
        "run good.toml --reuse mine --out new",
        "race true false --out mine",
        "import data.csv --out mine",
        "import bad.toml --out new",
        "resume run --trials 1",
        "resume run --jobs 0",
        "resume mine",
        "stop mine",
        "race true false --export-csv run/trials.csv",
        "race true false --out new --export-csv new/summary.csv",
        "bisect a..b true --out new",
        "reproduce run --out mine",
        "diff run mine",
        "profile mine",
        "replay run --trial 0",
        "analyze summary run --pin note --save data.csv",
        "plan run --out good.toml",
        "new function --out good.toml",
        "new horse-race --out good.toml",
        "report run --out mine/notes.md",
        "report run --out run/traces.csv --force",
        "analyze summary run --save data.csv",
        "analyze distribution run --plot all --save mine/plot.txt",
        "race true false --export-csv data.csv --out mine",
        "analyze summary run --save run/trials.csv --force",
    ],
)
def test_every_subcommand(line):
    race("run")
    Path("mine").mkdir()
    files = {"good.toml": DESIGN, "bad.toml": "trials = 0", "data.csv": "x\n1.5\n"}
    for name, text in {**files, "mine/notes.md": "", "mine/plot-2.txt": ""}.items():
        Path(name).write_text(text)
    assert_refused(line)


@pytest.mark.slow
def test_a_finished_race_keeps_its_design_until_it_is_extended():
    Path("race.toml").write_text(DESIGN.replace("= 2\n", "= 1000\n", 1) + 'stop.goal = "race"')
    assert invoke("run race.toml --out race").exit_code == 0
    assert_refused("resume race --trials 2", "already planned to 25")
    for total in (30, 32):
        assert invoke(f"resume race --trials {total}").exit_code == 0
        assert len(tuiexp.load("race").trials) == 2 * total


@pytest.mark.slow
@pytest.mark.parametrize("revisions", ["", 'revisions = "main,."\n'])
def test_a_resume_that_is_refused_after_the_build(revisions):
    commit("Start", {"source": "#!/bin/sh\necho v=1\n"})
    design = 'command = "./built"\nsetup = "cp source built"\nindicators = ["v"]\ntrials = 2\n'
    Path("d.toml").write_text(design + revisions)
    assert invoke("run d.toml --out run").exit_code == 0
    Path("source").write_text("#!/bin/sh\necho v=2\n")
    before = all_files("run")
    result = invoke("resume run --trials 4")
    assert (result.exit_code, all_files("run")) == (2, before), result.stderr
    with pytest.raises(tuiexp.InputError, match="changed"):
        tuiexp.load("run").resume(4)
    assert tuiexp.load("run").status == "finished"
    assert all_files("run")["run/design.toml"] == before["run/design.toml"]
