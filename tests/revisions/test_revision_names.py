"""What names and ranges stand for in a repository with branches."""

from pathlib import Path

import pytest
from git_repository import commit, git

from tuiexp.design.revisions.reading import read_revisions
from tuiexp.errors import InputError
from tuiexp.strategies.bisection.lines import main_line, merged_line


@pytest.fixture
def behind():
    """The branch `feature` is checked out, and main has moved on since it began."""
    commit("first", {"job": "1"})
    git("branch", "feature")
    commit("on main", {"job": "2"})
    git("checkout", "-q", "feature")
    commit("on feature", {"README": ""})


def subjects(text, use="race"):
    return [one.subject or one.commit for one in read_revisions(text, Path(), use)]


def test_a_branch_that_has_moved_on_is_taken_at_the_merge_base(behind):
    assert subjects("main...HEAD") == subjects("main..HEAD") == ["first", "on feature"]
    assert subjects("main,.", "check") == ["first", "."]
    assert read_revisions("main,.", Path(), "check")[0].title.startswith("the merge base with main")
    assert subjects("main,.") == ["on main", "."]
    assert subjects(f"{git('rev-parse', 'main')},HEAD", "check") == ["on main", "on feature"]
    assert subjects("main,main~1", "check") == ["on main", "first"]


@pytest.mark.parametrize("text", ["feature,HEAD", "feature,.", "HEAD...feature", ".,HEAD"])
def test_a_check_of_a_commit_against_itself_is_refused(behind, text):
    Path("results/run").mkdir(parents=True)
    for name in ("design.toml", "state.toml"):
        Path("results/run", name).touch()
    Path(".venv").mkdir()
    Path(".venv/pyvenv.cfg").touch()
    assert len(subjects(text)) == 2
    with pytest.raises(InputError, match="would test nothing"):
        subjects(text, "check")


@pytest.mark.parametrize("name", ["job", "new"])
def test_an_edit_makes_the_working_tree_another_revision(behind, name):
    Path(name).write_text("3")
    assert subjects("HEAD,.", "check") == ["on feature", "."]


def test_a_search_has_the_commits_of_a_branch_that_began_before_its_good_end(behind):
    commit("culprit")
    git("checkout", "-q", "main")
    git("tag", "good")
    commit("later")
    git("merge", "-q", "--no-ff", "feature", "-m", "merge")
    assert subjects("good..HEAD") == ["on main", "later", "merge"]
    revisions = read_revisions("good..HEAD", Path(), "search")
    line = main_line(revisions)
    assert [revisions[place].subject for place in line] == ["on main", "later", "merge"]
    branch = [revisions[place].subject for place in merged_line(revisions, line[-1])]
    assert branch == ["first", "on feature", "culprit"]


def test_the_variables_of_a_git_hook_are_ignored(behind, monkeypatch):
    monkeypatch.setenv("GIT_DIR", "elsewhere")
    monkeypatch.setenv("GIT_INDEX_FILE", "no-index")
    assert subjects("HEAD~1,HEAD") == ["first", "on feature"]
