"""Who wins where, in a few words, for settings that differ in several factors."""

from collections import Counter

from tuiexp.comparison.engine import Comparison
from tuiexp.comparison.instance_wording import wording_of
from tuiexp.comparison.sentence import failures
from tuiexp.comparison.settings import describe_settings, levels_in_words, telling_factors
from tuiexp.comparison.standings import WON
from tuiexp.comparison.wording import counts_text
from tuiexp.design.model import Value

_MOST_RULES = 3
_MOSTLY = 0.8
"""A rule names a rival that wins at least this share of the settings that it covers."""
Winners = dict[int, int | None]
"""A point of each setting, and the rival that wins there, if any."""


def regions_sentence(comparison: Comparison) -> str:
    """ "a is lowest from n = 64, else b for input = sorted, else c; 2 of 54 settings differ."

    It is empty where the full verdict already names its places, or where no few rules will do.
    """
    rivals, estimates = comparison.rivals, comparison.estimates
    if (
        comparison.conclusive.sample
        or comparison.baseline is not None
        or len(telling_factors(rivals)) < 2
    ):
        return ""
    left: Winners = {}
    for standing in comparison.standings:
        winner = int(rivals.rival[standing.leaders[0]]) if standing.kind == WON else None
        left[int(comparison.pairs.a[standing.pair])] = winner
    every, exceptions, rules = list(left), 0, list[tuple[int, str]]()
    places = (
        describe_settings(rivals, [p for p in every if left[p] == one], every)
        for one in {*left.values()} - {None}
    )
    if not any(place.endswith(" settings") for place in places):
        return ""
    while left and len(rules) < _MOST_RULES and (rule := _widest_rule(comparison, left)):
        rival, place, covered = rule
        exceptions += sum(left.pop(point) != rival for point in covered)
        rules.append((rival, place))
    if len(rules) < 2 or len(left) > (1 - _MOSTLY) * len(every):
        return ""
    (first, place), *others = rules
    words = wording_of(comparison)
    best = words.best if len(rivals.names) > 2 else words.lead
    clauses = [f"{rivals.names[first]} is {best} {place}"]
    clauses += [f"else {rivals.names[rival]} {place}".rstrip() for rival, place in others]
    parts = [", ".join(clauses), *failures(comparison)]
    if exceptions := exceptions + len(left):
        parts.insert(
            1, f"{exceptions:,} of {len(every):,} settings differ{'s' * (exceptions == 1)}"
        )
    rounds = counts_text(comparison.pairs.difference.count * estimates.rules.block, "round")
    return f"{'; '.join(parts)} ({estimates.indicator.name}, {rounds})."


def _widest_rule(comparison: Comparison, left: Winners) -> tuple[int, str, list[int]] | None:
    """The usual winner at some levels of one factor, those levels in words, and their points.

    A rule about the size comes first, since it is the easiest to read.
    """
    if (everywhere := _usual_winner(left, list(left))) is not None:
        return everywhere, "", list(left)
    layout = comparison.rivals.layout
    for factor in telling_factors(comparison.rivals):
        by_level: dict[Value, list[int]] = {}
        for point in left:
            by_level.setdefault(layout.level(point, factor.name), []).append(point)
        held: dict[int, set[Value]] = {}
        for level, points in by_level.items():
            if (rival := _usual_winner(left, points)) is not None:
                held.setdefault(rival, set()).add(level)
        for rival, levels in sorted(held.items(), key=lambda item: -len(item[1])):
            if place := levels_in_words(factor, levels, set(by_level)):
                return rival, place, [point for level in levels for point in by_level[level]]
    return None


def _usual_winner(winners: Winners, points: list[int]) -> int | None:
    ((rival, count),) = Counter(winners[point] for point in points).most_common(1)
    return rival if count >= _MOSTLY * len(points) else None
