"""Where the rivals cross, in words."""

from tuiexp.comparison.crossings import Crossing, other_factors, rival_curves
from tuiexp.comparison.engine import Comparison
from tuiexp.design.points import describe_levels

_MOST_CROSSINGS = 3


def crossings_sentence(comparison: Comparison, along: str) -> str:
    """Where each pair of rivals crosses. Several crossings are told apart by who crosses."""
    curves = list(rival_curves(comparison, along))
    found = sorted((one for curve in curves for one in curve.crossings), key=lambda c: c.estimate)
    if len(curves) == 1 == len(found):
        return f"The rivals cross between {_span(found[0], along)}."
    rivals, parts = comparison.rivals, []
    varied = [f.name for f in rivals.layout.varied if f.name in other_factors(comparison, along)]
    for one in found[:_MOST_CROSSINGS]:
        point = comparison.pairs.a[one.before]
        levels = describe_levels(varied, (rivals.layout.level(point, name) for name in varied))
        place = levels and f", for {levels}"
        a, b = comparison.pair_names[one.before]
        parts.append(f"{a} and {b} cross between {_span(one, along)}{place}.")
    if len(found) > _MOST_CROSSINGS:
        parts.append(f"The crossover view has all {len(found):,} crossings.")
    return " ".join(parts)


def _span(crossing: Crossing, along: str) -> str:
    low, high = crossing.low, crossing.high
    width = f" (within {(high - low) / abs(high + low):.2%})" if low * high > 0 else ""
    return f"{along} = {low:,.12g} and {high:,.12g}{width}"
