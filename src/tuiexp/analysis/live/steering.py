"""What the live screen adds for a race or a crossover: who is still in, and the interval so far."""

import numpy as np

from tuiexp.analysis.live.reading import RunReading
from tuiexp.comparison.crossings import Crossing, along_curves, other_factors, rival_curves
from tuiexp.comparison.engine import Comparison
from tuiexp.comparison.estimates import Flags
from tuiexp.comparison.racing import still_in
from tuiexp.comparison.rivals import Rivals
from tuiexp.text import label

_MOST_CROSSINGS = 3
UNEQUAL_ROUNDS = "Dropped rivals ran fewer rounds, so go by the verdicts and not by the means."


def points_still_in(reading: RunReading, rivals: Rivals | None) -> Flags | None:
    """Under `stop.best`, the points whose rivals are unbeaten; otherwise None."""
    design = reading.run.design
    if not (design.stop.best and rivals and rivals.factor == design.rivals):
        return None
    comparison = reading.comparison(reading.watched, rivals)
    return still_in(comparison) if comparison else None


def steering_sentence(reading: RunReading, name: str, comparison: Comparison) -> str:
    """How far a race or a crossover has come; empty for any other run, indicator or rivals."""
    design = reading.run.design
    if name != reading.watched or comparison.rivals.factor != design.rivals:
        return ""
    if design.stop.crossover and design.roles.size:
        return _crossings(along_curves(comparison), design.roles.size)
    return _still_in(comparison, live=reading.state.live) if design.stop.best else ""


def _still_in(comparison: Comparison, *, live: bool) -> str:
    rivals = comparison.rivals
    left = np.unique(rivals.rival[still_in(comparison)]).tolist()
    if len(left) == 1 and not live:
        return ""
    if len(left) in (0, len(rivals.names)):
        return f"{'All' if left else 'None of the'} {len(rivals.names):,} rivals are still in."
    names = rivals.listed(left, most=6)
    return f"Still in, of {len(rivals.names):,} rivals: {names}."


def _crossings(comparison: Comparison, along: str) -> str:
    """Where each pair of rivals crosses. Several crossings are told apart by who crosses."""
    curves = list(rival_curves(comparison, along))
    found = sorted((one for curve in curves for one in curve.crossings), key=lambda c: c.estimate)
    if len(curves) == 1 == len(found):
        return f"The rivals cross between {_span(found[0], along)}."
    rivals, parts = comparison.rivals, []
    varied = [f.name for f in rivals.design.varied if f.name in other_factors(comparison, along)]
    for one in found[:_MOST_CROSSINGS]:
        point = rivals.points[comparison.pairs.a[one.before]]
        levels = dict(zip(rivals.design.factor_names, point, strict=True))
        place = "".join(f", for {name} = {label(levels[name])}" for name in varied)
        a, b = comparison.pair_names[one.before]
        parts.append(f"{a} and {b} cross between {_span(one, along)}{place}.")
    if len(found) > _MOST_CROSSINGS:
        parts.append(f"The crossover view has all {len(found):,} crossings.")
    return " ".join(parts)


def _span(crossing: Crossing, along: str) -> str:
    low, high = crossing.low, crossing.high
    width = f" (within {(high - low) / abs(high + low):.2%})" if low * high > 0 else ""
    return f"{along} = {low:,.12g} and {high:,.12g}{width}"
