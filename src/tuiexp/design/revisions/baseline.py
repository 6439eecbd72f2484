"""The baseline of a regression check: where a branch began, and never the commit under test."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from tuiexp.design.revisions.git import GitError, git
from tuiexp.design.revisions.history import merge_base
from tuiexp.design.revisions.revision import WORKING_TREE, Revision
from tuiexp.design.revisions.working_tree import is_clean
from tuiexp.errors import input_error


def with_fair_baseline(revisions: Sequence[Revision], root: Path) -> list[Revision]:
    """The revisions of a check. A baseline that is a branch goes back to the merge base.

    The branch's later commits would otherwise count for or against the code under test.
    """
    baseline, *others = revisions
    if others and _is_branch(baseline.name, root):
        base = merge_base(baseline, others[-1], root)
        if not _is_same(base, others[-1], root):  # or it is a check of an older commit
            baseline = base
    for other in others:
        if _is_same(baseline, other, root):
            what = f"{other.title} has the same files as {baseline.title}"
            remedy = "After a push, compare with the commit before it, as in HEAD~1,HEAD."
            if other.commit != WORKING_TREE:
                what = f"{baseline.name} and {other.name} are one commit, {baseline.short_hash}"
            raise input_error("revisions", f"{what}, so the check would test nothing", remedy)
    return [baseline, *others]


def _is_branch(name: str, root: Path) -> bool:
    with suppress(GitError):
        full = git(root, "rev-parse", "--symbolic-full-name", "--verify", "--end-of-options", name)
        return name != "HEAD" and full.startswith(("refs/heads/", "refs/remotes/"))
    return False


def _is_same(one: Revision, other: Revision, root: Path) -> bool:
    if WORKING_TREE in (one.commit, other.commit):
        return one.newest_commit == other.newest_commit and is_clean(root)
    return one.commit == other.commit
