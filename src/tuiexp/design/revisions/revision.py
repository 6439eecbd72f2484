"""A git revision as a level of a factor."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

REVISION_FACTOR = "revision"
WORKING_TREE = "."
MAX_REVISIONS = 10_000
RevisionUse = Literal["race", "check", "search"]
"""A check needs a fair baseline, and a search needs the commits of merged branches too."""
_SHORT_HASH = 7
_LONGEST_SUBJECT = 40


@dataclass(frozen=True)
class Revision:
    """A commit, or the working tree with its uncommitted edits."""

    name: str
    """Its level: the word that the user typed, or the short hash of a commit in a range."""
    commit: str
    """The full hash, or WORKING_TREE."""
    subject: str = ""
    parent: str = ""
    """The full hash of its first parent. That of the working tree is HEAD."""
    merged: str = ""
    """The full hashes of its other parents, with spaces between."""
    merge_base: str = ""
    """Not empty if it is where a branch left the one of its name, which has moved on since."""

    @property
    def newest_commit(self) -> str:
        """The commit itself, or the one that the working tree is based on."""
        return self.parent if self.commit == WORKING_TREE else self.commit

    @property
    def short_hash(self) -> str:
        return self.name if self.commit.startswith(self.name) else self.commit[:_SHORT_HASH]

    @property
    def title(self) -> str:
        """How a sentence names it: "7e290c1 'Cache the parser'", after any branch or tag."""
        if self.commit == WORKING_TREE:
            return "the working tree"
        commit = f"{self.short_hash} '{short_subject(self.subject)}'"
        if self.merge_base:
            return f"the merge base with {self.name} ({commit})"
        return commit if self.name == self.short_hash else f"{self.name} ({commit})"


def short_subject(subject: str, longest: int = _LONGEST_SUBJECT) -> str:
    """A commit's subject, cut to fit in a sentence or a table."""
    if len(subject) <= longest:
        return subject
    return f"{subject[: longest - 3].rstrip()}..."


def is_history(revisions: tuple[Revision, ...]) -> bool:
    """Whether there are more than two, and each is the parent of the next."""
    linked = all(later.parent == earlier.commit for earlier, later in pairwise(revisions))
    return len(revisions) > 2 and linked
