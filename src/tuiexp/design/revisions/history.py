"""Commits and the history between them, as git gives them."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from tuiexp.design.revisions.git import GitError, git
from tuiexp.design.revisions.revision import MAX_REVISIONS, WORKING_TREE, Revision
from tuiexp.errors import input_error, suggest

_KEY = "revisions"


def revision_named(word: str, root: Path) -> Revision:
    """The working tree, or the commit that git knows by this word. Raises InputError."""
    if word == WORKING_TREE:
        return Revision(word, WORKING_TREE, parent=revision_named("HEAD", root).commit)
    with suppress(GitError):
        found = git(root, "rev-parse", "--verify", "--end-of-options", f"{word}^{{commit}}")
        for commit in _log(root, "--max-count=1", found):
            return commit if commit.commit.startswith(word) else replace(commit, name=word)
    names = git(root, "for-each-ref", "--format=%(refname:short)").splitlines()
    remedy = suggest(word, names) if names else "Make a commit first."
    raise input_error(_KEY, f"unknown revision '{word}'", remedy + _if_shallow(root))


def merge_base(old: Revision, new: Revision, root: Path) -> Revision:
    """The newest commit that both have. It keeps the name of `old`."""
    try:
        found = git(root, "merge-base", old.newest_commit, new.newest_commit)
    except GitError:
        what = f"{old.name} and {new.name} have no commit in common"
        raise input_error(_KEY, what, f"Name commits of one history.{_if_shallow(root)}") from None
    if found == old.commit:
        return old
    (base,) = _log(root, "--max-count=1", found)
    return replace(base, name=old.name, merge_base="yes")


def commits_between(old: Revision, new: Revision, root: Path) -> list[Revision]:
    """A range, oldest first and named by short hashes. A merged branch counts as one commit."""
    (first,) = _log(root, "--max-count=1", merge_base(old, new, root).commit)
    span = f"{first.commit}..{new.newest_commit}"
    descendants = set(git(root, "rev-list", "--ancestry-path", span).split())
    later = _log(root, "--first-parent", f"--max-count={MAX_REVISIONS}", span)
    if not (later := [commit for commit in later if commit.commit in descendants]):
        what = f"in '{old.name}..{new.name}', the second revision does not come after the first"
        raise input_error(_KEY, what, "Write the older one first, or list both with a comma.")
    if later[-1].parent != first.commit:  # the old end was merged in, and is compared as its parent
        later[-1] = replace(later[-1], parent=first.commit, merged=later[-1].parent)
    if first.commit != old.commit:
        first = replace(first, name=old.name, merge_base="yes")
    return [first, *reversed(later)]


def with_merged_commits(line: list[Revision], root: Path) -> list[Revision]:
    """A range with the commits of its merged branches, and those at which they began.

    The ends stay first and last. If there would be too many, the range is left as it is.
    """
    own = {revision.commit: revision for revision in line}
    span = f"{line[0].commit}..{line[-1].commit}"
    found = _log(root, "--topo-order", "--boundary", f"--max-count={MAX_REVISIONS}", span)
    if len(found) >= MAX_REVISIONS:
        return line
    inner = (own.get(one.commit, one) for one in reversed(found) if one.commit != line[0].commit)
    return [line[0], *inner]


def _if_shallow(root: Path) -> str:
    if git(root, "rev-parse", "--is-shallow-repository") == "true":
        return " This clone is shallow: fetch the whole history with git fetch --unshallow."
    return ""


def _log(root: Path, *selection: str) -> list[Revision]:
    """The commits that git selects, newest first, each named by its short hash."""
    form = "--format=%h%x00%H%x00%P%x00%s"
    text = git(root, "log", "--no-show-signature", "--encoding=UTF-8", form, *selection, "--")
    commits = []
    for line in filter(None, os.fsencode(text).decode(errors="replace").split("\n")):
        short, commit, parents, subject = line.split("\0", 3)
        first, *others = parents.split(" ")
        commits.append(Revision(short, commit, subject, first, " ".join(others)))
    return commits
