"""The key `revisions`: from names and ranges to commits, and back to a document.

A run's design lists each commit in full, so it opens without the repository, and a branch that
moves later doesn't change it.
"""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, fields, replace
from pathlib import Path
from re import fullmatch

from tuiexp.design.model import Factor
from tuiexp.design.revisions import REVISION_FACTOR, WORKING_TREE, Revision
from tuiexp.design.revisions.git import GitError, git, repository_root
from tuiexp.errors import input_error, suggest

MAX_REVISIONS = 10_000
_KEY = "revisions"
_FORMS = 'Write ["main", "."], or a range such as "v1.0..HEAD".'


def read_revisions(raw: object, directory: Path) -> tuple[Revision, ...]:
    """The revisions that a list, or a line with commas, names. Raises InputError."""
    items = raw.split(",") if isinstance(raw, str) else raw
    if not isinstance(items, list) or not items:
        raise input_error(_KEY, "these are not revisions", _FORMS)
    found: list[Revision] = []
    for item in items:
        if isinstance(item, dict):
            found.append(_stored(item))
        elif not isinstance(item, str) or not item.strip() or not item.isprintable():
            raise input_error(_KEY, f"{item!r} is not a revision", _FORMS)
        else:
            found += _resolved(item.strip(), directory)
    if len(found) > MAX_REVISIONS:
        what = f"these are over {MAX_REVISIONS:,} revisions"
        raise input_error(_KEY, what, "Choose a shorter range.")
    seen = set()
    for revision in found:
        if revision.name in seen:
            raise input_error(_KEY, f"'{revision.name}' is repeated", "List each revision once.")
        seen.add(revision.name)
    return tuple(found)


def revision_factor(revisions: Sequence[Revision]) -> Factor:
    """The factor that they add. Each level stands for its commit's full hash."""
    commits = {revision.name: revision.commit for revision in revisions}
    return Factor(REVISION_FACTOR, tuple(commits), commits)


def revisions_document(revisions: Sequence[Revision]) -> tuple[dict[str, str], ...]:
    """What `read_revisions` reads back as these, without asking git."""
    return tuple(map(asdict, revisions))


def _stored(table: dict[str, object]) -> Revision:
    values = {field.name: str(table.get(field.name, "")) for field in fields(Revision)}
    if not (values["name"] and fullmatch(r"\.|[0-9a-f]{40,64}", values["commit"])):
        raise input_error(_KEY, "a table here needs a name and a commit's full hash", _FORMS)
    return Revision(**values)


def _resolved(word: str, directory: Path) -> list[Revision]:
    root = repository_root(directory)
    if word == WORKING_TREE:
        return [Revision(word, WORKING_TREE, parent=_commit("HEAD", root).commit)]
    if ".." not in word:
        commit = _commit(word, root)
        is_hash = commit.commit.startswith(word)
        return [commit if is_hash else replace(commit, name=word)]
    if "..." in word:
        raise input_error(_KEY, f"'{word}' has three dots", "Write a range as OLD..NEW.")
    old, new = (_commit(end or "HEAD", root) for end in word.split("..", 1))
    span = f"{old.commit}..{new.commit}"
    descendants = set(git(root, "rev-list", "--ancestry-path", span).split())
    later = _log(root, "--first-parent", f"--max-count={MAX_REVISIONS}", span)
    if not (later := [commit for commit in later if commit.commit in descendants]):
        what = f"in '{word}', the second revision does not come after the first"
        raise input_error(_KEY, what, "Write the older one first, or list both with a comma.")
    # Where the old end was merged in, it is the parent that the first commit is compared with.
    return [old, replace(later[-1], parent=old.commit), *reversed(later[:-1])]


def _commit(word: str, root: Path) -> Revision:
    with suppress(GitError):
        found = git(root, "rev-parse", "--verify", "--end-of-options", f"{word}^{{commit}}")
        if commits := _log(root, "--max-count=1", found):
            return commits[0]
    names = git(root, "for-each-ref", "--format=%(refname:short)").splitlines()
    remedy = suggest(word, names) if names else "Make a commit first."
    if git(root, "rev-parse", "--is-shallow-repository") == "true":
        remedy += " This clone is shallow: fetch the revision, or the whole history."
    raise input_error(_KEY, f"unknown revision '{word}'", remedy)


def _log(root: Path, *selection: str) -> list[Revision]:
    """The commits that git selects, newest first, each named by its short hash."""
    form = "--format=%h%x00%H%x00%P%x00%s"
    text = git(root, "log", "--no-show-signature", "--encoding=UTF-8", form, *selection, "--")
    commits = []
    for line in filter(None, os.fsencode(text).decode(errors="replace").split("\n")):
        short, commit, parents, subject = line.split("\0", 3)
        commits.append(Revision(short, commit, subject, parents.partition(" ")[0]))
    return commits
