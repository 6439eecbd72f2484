"""Saying at which settings something holds: "from n = 128", "for every input"."""

from collections.abc import Sequence
from itertools import groupby

from tuiexp.comparison.rivals import Rivals
from tuiexp.design.model import ABSENT, Factor, Value
from tuiexp.design.points import describe_levels
from tuiexp.text import label, listing

_MAX_LISTED = 3


def telling_factors(rivals: Rivals) -> list[Factor]:
    """The factors that tell settings apart, with the size first. Of merged ones, one is enough."""
    layout, found = rivals.layout, list[Factor]()
    size, instances = layout.size, layout.instances
    if instances and size in layout.merged_with(instances):
        size = None
    for factor in sorted(layout.varied, key=lambda f: (f.name != size, f.name != instances)):
        known = {name for earlier in found for name in layout.merged_with(earlier.name)}
        if factor.name in rivals.others and factor.name not in known:
            found.append(factor)
    return found


def point_setting(rivals: Rivals, point: int) -> str:
    """One point's setting: "at n = 64, input = sorted", or nothing if there is only one."""
    names = [factor.name for factor in telling_factors(rivals)]
    levels = describe_levels(names, (rivals.layout.level(point, name) for name in names))
    return levels and f"at {levels}"


def describe_settings(rivals: Rivals, chosen: Sequence[int], every: Sequence[int]) -> str:
    """The settings of the `chosen` points, among those of `every` point that could be chosen."""
    factors = telling_factors(rivals)
    if len(every) == 1:
        return point_setting(rivals, every[0])
    if len(chosen) == len(every):
        # Rivals may meet at only one level of a factor, as a conditional factor's levels do.
        levels = {f.name: {rivals.layout.level(p, f.name) for p in every} for f in factors}
        return f"for every {listing([name for name, met in levels.items() if len(met) > 1])}"
    parts, covered = [], every
    for factor in factors:
        column = rivals.layout.names.index(factor.name)
        own, present = ({rivals.points[p][column] for p in some} for some in (chosen, every))
        covered = [point for point in covered if rivals.points[point][column] in own]
        if own not in (present, {ABSENT}):
            parts.append(levels_in_words(factor, own, present))
    if parts and all(parts) and len(covered) == len(chosen):
        return ", ".join(parts)
    noun = f"values of {factors[0].name}" if len(factors) == 1 else "settings"
    return f"at {len(chosen):,} of {len(every):,} {noun}"


def levels_in_words(factor: Factor, own: set[Value], present: set[Value]) -> str:
    """Some of a factor's levels; nothing if that would be a long list."""
    if ABSENT in own:
        return ""
    ordered = [level for level in factor.levels if level in present and level != ABSENT]
    if not factor.numeric_where_present:
        names = [label(level) for level in ordered if level in own]
        return f"for {factor.name} = {listing(names)}" if len(names) <= _MAX_LISTED else ""
    ordered.sort(key=float)
    runs = [list(run) for inside, run in groupby(ordered, own.__contains__) if inside]
    if len(runs) == 1 and len(runs[0]) > 1 and runs[0][-1] == ordered[-1]:
        return f"from {factor.name} = {label(runs[0][0])}"
    spans = [" to ".join(dict.fromkeys((label(run[0]), label(run[-1])))) for run in runs]
    word = "at" if len(runs) == len(own) else "for"
    return f"{word} {factor.name} = {listing(spans)}" if len(spans) <= _MAX_LISTED else ""
