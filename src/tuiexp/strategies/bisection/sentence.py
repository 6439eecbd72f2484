"""The outcome of a bisection in words."""

from tuiexp.comparison.engine import Comparison
from tuiexp.comparison.sentence import conclusion
from tuiexp.comparison.wording import Wording
from tuiexp.design.model import Design
from tuiexp.strategies.bisection.search import CommitSearch
from tuiexp.text import counted, listing

METHOD = (
    "Bisection. Each step times one revision beside both ends, and the last confirms the commit "
    "against its parent in fresh rounds"
)
_IN_THE_BRANCH = {
    "no change": "its branch alone doesn't show the change, so the cause is in how it was merged",
    "gradual": "the change is spread over the commits that it merged",
    "broken": "the cause may be a commit that it merged, but an end of that branch doesn't run",
}
_NOT_SEARCHED = "the cause may be a commit that it merged, but none could be confirmed"


def bisection_sentence(search: CommitSearch, design: Design) -> str:
    """What the search found. If that is a commit, the sentence starts with its full hash."""
    revisions, remarks = design.program.revisions, []
    if search.merge and not search.ending:
        merge = revisions[search.merge.after].title
        return f"The change came with {merge}. The search of the merged commits has not ended."
    if search.merge and search.ending != "found":
        search, remarks = search.merge, [_IN_THE_BRANCH.get(search.ending or "", _NOT_SEARCHED)]
    before, after = revisions[search.before], revisions[search.after]
    if search.ending == "broken":
        failed = [revisions[point].title for point in search.probes if point in search.skipped]
        return f"The search needs {listing(failed)}, which failed. Choose ends that work."
    if not search.whole or (search.step == "ends" and not search.ending):
        return "No change between the two ends has been shown yet."
    if search.ending == "no change":
        return f"There is no change to find. {conclusion(search.whole)}."
    if search.ending == "undecided":
        return f"No change between the two ends could be shown. {conclusion(search.whole)}."
    whole = _claim(search.whole)
    if not search.ending:
        left = counted(len(search.between) + 1, "commit")
        return f"{whole}. The search has not ended: {left} left, up to {after.title}."
    if search.ending == "unconfirmed":
        return f"{whole}. The search led to {after.title}, but could not confirm a change there."
    last = search.compare(search.before, search.after)
    if search.ending == "gradual":
        own = "is not shown to change anything"
        if last.verdicts.winner[0] >= 0 and search.share() > 0:
            own = f"accounts for only about {search.share():.0%} of it"
        return f"The change is gradual: {whole}, and {after.title}, half way there, {own}."
    if after.parent == before.commit:
        last.rivals.names[0] = "its parent"
    parts = [Wording(last).claim(0, 1, f"{after.commit} '{after.subject}'"), *remarks]
    if between := [revisions[point].short_hash for point in search.between]:
        parts.append(f"the cause may also be {listing(between)}, which could not be run")
    if search.merge:
        parts.append(f"it was merged by {revisions[search.merge.after].title}")
    if search.changes_elsewhere():
        parts.append(
            f"that is about {search.share():.0%} of the change, and other commits add to it"
        )
    rounds = counted(int(last.pairs.rounds[0]), "round")
    return f"{'; '.join(parts)} ({last.estimates.indicator.name}, {rounds})."


def _claim(comparison: Comparison) -> str:
    return Wording(comparison).claim(0, 1)
