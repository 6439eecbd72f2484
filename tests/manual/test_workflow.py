"""The GitHub Actions workflow of docs/commits.md. Its shell steps run on local repositories.

Each event is set up as GitHub documents it. `gh` and `pipx` are mocks, and so is `tuiexp` where a
test asks only which commits are compared.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml
from git_repository import commit, git
from manual.pages import DOCS, blocks
from manual.projects import bench

(WORKFLOW,) = (one for one in blocks((DOCS / "commits.md").read_text()) if one.language == "yaml")
JOB = yaml.safe_load(WORKFLOW.text)["jobs"]["benchmark"]
NO_COMMIT = "0" * 40
TUIEXP = 'echo "$@" > ../raced; echo "the table" > gate.md; exit {}'
GH = '[ "$GH_TOKEN" = writing ] && echo "$@" > ../posted && cat "$5" >> ../posted'


def mock(name, script):
    path = Path("../bin", name)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


@pytest.fixture(autouse=True)
def first_commit(monkeypatch):
    """The current folder is the repository on GitHub, with one commit on `main`."""
    for name in ("bin", "origin"):
        Path(name).mkdir()
    monkeypatch.chdir("origin")
    mock("pipx", "")
    mock("gh", GH)
    mock("tuiexp", TUIEXP.format(0))
    return commit("Start", bench(0.001))


def change(name):
    return commit(f"Add {name}", {name: name})


def run_job(event, ref, context, token="writing"):
    """Check out the ref as actions/checkout does with all history, and run the shell steps."""
    top = Path.cwd().parent
    git("init", "-q", "../runner")
    runner = ("-C", "../runner")
    git(*runner, "remote", "add", "origin", Path.cwd().as_uri())
    git(*runner, "fetch", "-q", "origin", "+refs/heads/*:refs/remotes/origin/*", f"{ref}:refs/job")
    git(*runner, "checkout", "-q", "--detach", "refs/job")
    context |= {"github.event.repository.default_branch": "main", "github.token": token}

    def filled(text):
        return re.sub(r"\$\{\{ (.*?) \}\}", lambda found: context.get(found[1], ""), text)

    given = {
        "GITHUB_EVENT_NAME": event,
        "GITHUB_REF_NAME": ref.split("/", 2)[2],
        "GITHUB_STEP_SUMMARY": str(top / "summary"),
        "PATH": f"{top / 'bin'}:{Path(sys.executable).parent}:{os.environ['PATH']}",
    }
    status = 0
    for step in JOB["steps"]:
        if "run" in step and {"": not status, "always()": True}[step.get("if", "")]:
            own = {name: filled(text) for name, text in (JOB["env"] | step.get("env", {})).items()}
            command = ["bash", "-e", "-c", filled(step["run"])]
            done = subprocess.run(command, cwd="../runner", env=os.environ | given | own)
            status = status or done.returncode
    raced, summary, posted = (
        path.read_text() if (path := top / name).exists() else None
        for name in ("raced", "summary", "posted")
    )
    base = raced and git(*runner, "rev-parse", re.search(r"--revisions (\S+),HEAD ", raced)[1])
    return SimpleNamespace(status=status, base=base, summary=summary, posted=posted)


def push(branch, before):
    created = "true" if before == NO_COMMIT else "false"
    context = {"github.event.before": before, "github.event.created": created}
    return run_job("push", f"refs/heads/{branch}", context)


def pull_request(branch, **options):
    """The event `synchronize`, which has a `before` too: the branch's last commit but one."""
    git("switch", "-q", "--detach", "main")
    git("merge", "-q", "--no-ff", "-m", "Merge", branch)
    git("update-ref", "refs/pull/7/merge", "HEAD")
    context = {"github.event.number": "7", "github.event.before": git("rev-parse", f"{branch}~1")}
    return run_job("pull_request", "refs/pull/7/merge", context, **options)


def diverge():
    """Give `feature` two commits and `main` one more. Returns that one."""
    git("switch", "-q", "-c", "feature")
    change("a")
    change("b")
    git("switch", "-q", "main")
    return change("c")


def test_a_push_of_several_commits_is_compared_with_what_was_there(first_commit):
    change("a")
    change("b")
    job = push("main", first_commit)
    assert (job.status, job.base, job.summary, job.posted) == (0, first_commit, "the table\n", None)


def test_a_force_push_to_the_default_branch_fetches_the_lost_commit():
    lost = change("a")
    git("reset", "-q", "--hard", "HEAD~1")
    change("b")
    change("c")
    job = push("main", lost)
    assert (job.status, job.base) == (0, lost)


def test_a_baseline_that_cannot_be_fetched_fails_the_job():
    job = push("main", "1" * 40)
    assert job.status and job.base is None


@pytest.mark.parametrize("before", [NO_COMMIT, "feature~1"], ids=["first push", "later push"])
def test_a_branch_is_compared_with_where_it_began(first_commit, before):
    diverge()
    job = push("feature", git("rev-parse", before))
    assert (job.status, job.base) == (0, first_commit)


def test_a_rebased_branch_is_not_blamed_for_the_default_branch():
    newest, before = diverge(), git("rev-parse", "feature")
    git("rebase", "-q", "main", "feature")
    job = push("feature", before)
    assert (job.status, job.base) == (0, newest)


@pytest.mark.parametrize("branch", ["main", "copy"])
def test_a_first_push_with_nothing_to_compare_passes(branch):
    git("branch", "copy")
    job = push(branch, NO_COMMIT)
    assert (job.status, job.base, job.summary) == (0, None, None)


@pytest.mark.parametrize("status", [0, 1, 3])
@pytest.mark.parametrize("from_a_fork", [False, True])
def test_a_pull_request_is_compared_with_its_target(status, from_a_fork):
    mock("tuiexp", TUIEXP.format(status))
    target = diverge()
    job = pull_request("feature", token="reading" if from_a_fork else "writing")
    assert (job.status, job.base, job.summary) == (status, target, "the table\n")
    assert job.posted == (None if from_a_fork else "pr comment 7 --body-file gate.md\nthe table\n")


@pytest.mark.slow
def test_the_real_table_is_posted():
    Path("../bin/tuiexp").unlink()
    git("switch", "-q", "-c", "feature")
    commit("Do more", bench(0.03))
    job = pull_request("feature")
    assert job.status in (0, 1, 3)  # a busy machine may come to any answer
    assert "95% CI" in job.summary and job.posted.endswith(job.summary)
    assert Path("../runner/gate/trials.csv").read_text().count(",ok,") >= 2


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_actionlint_accepts_it():
    subprocess.run(["actionlint", "-"], input=WORKFLOW.text, text=True, check=True)
