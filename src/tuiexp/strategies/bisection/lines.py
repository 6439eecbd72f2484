"""The lines of commits that a bisection follows. Each commit is known by its place in the list."""

from collections.abc import Sequence

from tuiexp.design.revisions.revision import Revision


def main_line(revisions: Sequence[Revision]) -> list[int]:
    """From the first revision to the last, by first parents. Any other list is a line as it is."""
    places = _places(revisions)
    line = [len(revisions) - 1]
    while line[-1] and (parent := places.get(revisions[line[-1]].parent, line[-1])) < line[-1]:
        line.append(parent)
    has_branches = line[-1] == 0 and any(revisions[place].merged for place in line)
    return line[::-1] if has_branches else list(range(len(revisions)))


def merged_line(revisions: Sequence[Revision], merge: int) -> list[int]:
    """The branch that a commit merged, from where it began. Empty if that is not in the list."""
    places, commit = _places(revisions), revisions[merge].merged.partition(" ")[0]
    earlier, unvisited = set[str](), [revisions[merge].parent]
    while unvisited:
        if (ancestor := unvisited.pop()) in places and ancestor not in earlier:
            earlier.add(ancestor)
            revision = revisions[places[ancestor]]
            unvisited += [revision.parent, *revision.merged.split()]
    line: list[int] = []
    while commit in places and places[commit] not in line:
        line.append(places[commit])
        commit = "" if commit in earlier else revisions[line[-1]].parent
    return line[::-1] if len(line) > 1 else []


def _places(revisions: Sequence[Revision]) -> dict[str, int]:
    return {revision.commit: place for place, revision in enumerate(revisions)}
