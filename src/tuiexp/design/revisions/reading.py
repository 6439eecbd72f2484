"""The key `revisions`: from names and ranges to commits, and back to a document.

A run's design lists each commit in full, so it opens without the repository, and a branch that
moves later doesn't change it.
"""

from collections.abc import Sequence
from dataclasses import asdict, fields
from pathlib import Path
from re import fullmatch

from tuiexp.design.model import Factor
from tuiexp.design.revisions.baseline import with_fair_baseline
from tuiexp.design.revisions.git import repository_root
from tuiexp.design.revisions.history import (
    commits_between,
    merge_base,
    revision_named,
    with_merged_commits,
)
from tuiexp.design.revisions.revision import MAX_REVISIONS, REVISION_FACTOR, Revision, RevisionUse
from tuiexp.errors import input_error

_KEY = "revisions"
_FORMS = 'Write ["main", "."], or a range such as "v1.0..HEAD".'


def read_revisions(raw: object, directory: Path, use: RevisionUse = "race") -> tuple[Revision, ...]:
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
            found += _resolved(item.strip(), repository_root(directory), use)
    if len(found) > MAX_REVISIONS:
        what = f"these are over {MAX_REVISIONS:,} revisions"
        raise input_error(_KEY, what, "Choose a shorter range.")
    seen = set()
    for revision in found:
        if revision.name in seen:
            raise input_error(_KEY, f"'{revision.name}' is repeated", "List each revision once.")
        seen.add(revision.name)
    if use == "check" and not any(isinstance(item, dict) for item in items):
        found = with_fair_baseline(found, repository_root(directory))
    return tuple(found)


def revision_factor(revisions: Sequence[Revision]) -> Factor:
    """The factor that they add. Each level stands for its commit's full hash."""
    commits = {revision.name: revision.commit for revision in revisions}
    return Factor(REVISION_FACTOR, tuple(commits), commits)


def revisions_document(revisions: Sequence[Revision]) -> tuple[dict[str, str], ...]:
    """What `read_revisions` reads back as these, without asking git."""
    tables = map(asdict, revisions)
    return tuple({key: text for key, text in table.items() if text} for table in tables)


def _stored(table: dict[str, object]) -> Revision:
    values = {field.name: str(table.get(field.name, "")) for field in fields(Revision)}
    if not (values["name"] and fullmatch(r"\.|[0-9a-f]{40,64}", values["commit"])):
        raise input_error(_KEY, "a table here needs a name and a commit's full hash", _FORMS)
    return Revision(**values)


def _resolved(word: str, root: Path, use: RevisionUse) -> list[Revision]:
    if ".." not in word:
        return [revision_named(word, root)]
    dots = "..." if "..." in word else ".."
    old, new = (revision_named(end or "HEAD", root) for end in word.split(dots, 1))
    if use == "search":
        return with_merged_commits(commits_between(old, new, root), root)
    if dots == "..":
        return commits_between(old, new, root)
    return [merge_base(old, new, root), new]
