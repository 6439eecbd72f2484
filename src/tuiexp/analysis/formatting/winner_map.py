"""The map of who wins where: a grid of settings, each with the marker of its winner."""

from tuiexp.analysis.answer import GREY, Axis, Plot, Series
from tuiexp.analysis.formatting.plots import MAX_PANELS
from tuiexp.comparison.engine import Comparison
from tuiexp.comparison.instance_wording import wording_of
from tuiexp.comparison.settings import telling_factors
from tuiexp.comparison.standings import WON
from tuiexp.comparison.verdicts import EQUIVALENT, TIE, UNDECIDED, UNFINISHED
from tuiexp.design.model import Factor, Point
from tuiexp.text import label

_UNWON = {
    TIE: ("a tie", "="),
    EQUIVALENT: ("equivalent", "~"),
    UNDECIDED: ("undecided", "?"),
    UNFINISHED: ("unfinished", "!"),
}
"""The name and symbol of each way in which a setting can have no winner."""


def has_rows(comparison: Comparison) -> bool:
    """Whether the settings differ in several factors, so that a map shows more than a curve."""
    return len(telling_factors(comparison.conclusive.rivals)) > 1


def winner_maps(comparison: Comparison, near: int | None = None) -> list[Plot]:
    """A map for each combination of the factors beyond the first two; none without any factor.

    With `near`, only the one that holds that design point.
    """
    if not (factors := telling_factors(comparison.conclusive.rivals)):
        return []
    rivals, further = comparison.conclusive.rivals, [factor.name for factor in factors[2:]]
    keys = rivals.layout.levels(further)
    owners: dict[Point, dict[int | str, list[int]]] = {}
    for standing in comparison.conclusive.standings:
        point = int(comparison.conclusive.pairs.a[standing.pair])
        owner = int(rivals.rival[standing.leaders[0]]) if standing.kind == WON else standing.kind
        owners.setdefault(keys[point], {}).setdefault(owner, []).append(point)
    shown = list(owners)[:MAX_PANELS]
    if near is not None:
        own = tuple(comparison.rivals.layout.level(near, name) for name in further)
        shown = [own] if own in owners else shown[:1]
    indicator, plots = comparison.estimates.indicator, []
    words = wording_of(comparison.conclusive)
    ahead = words.best if len(rivals.names) > 2 else words.lead
    for key in shown:
        title = f"{indicator.name}: which {rivals.factor} is {ahead}"
        title += "".join(f"; {name} = {label(v)}" for name, v in zip(further, key, strict=True))
        if near is None and len(owners) > len(shown):
            title += f" ({len(shown)} of {len(owners):,} maps)"
        plots.append(_map(comparison.conclusive, title, factors[:2], owners[key]))
    return plots


def _map(
    comparison: Comparison, title: str, factors: list[Factor], owners: dict[int | str, list[int]]
) -> Plot:
    """`owners` has the points of each winning rival, and of each way of having no winner."""
    rivals = comparison.rivals
    axes, places = [Axis("", categories=("",))] * 2, [[0] * len(rivals.points)] * 2
    for side, factor in enumerate(factors):
        levels = sorted(factor.levels) if factor.numeric else factor.levels
        place = {level: at for at, level in enumerate(levels)}
        axes[side] = Axis(factor.name, categories=tuple(map(label, levels)))
        places[side] = [place[level] for (level,) in rivals.layout.levels([factor.name])]
    series = []
    for owner in (owner for owner in (*range(len(rivals.names)), *_UNWON) if owner in owners):
        x, y = ([side[point] for point in owners[owner]] for side in places)
        if isinstance(owner, int):
            series.append(Series(rivals.names[owner], x, y, style="cells"))
        else:
            name, symbol = _UNWON[owner]
            series.append(Series(name, x, y, style="cells", number=GREY, symbol=symbol))
    return Plot(title, axes[0], axes[1], tuple(series), name="map")
