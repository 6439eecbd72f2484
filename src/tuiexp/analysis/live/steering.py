"""What the live screen adds for a race or a crossover: who is still in, and the interval so far."""

import numpy as np

from tuiexp.analysis.live.reading import RunReading
from tuiexp.comparison.crossings import along_curves, rival_curves
from tuiexp.comparison.engine import Comparison
from tuiexp.comparison.estimates import Flags
from tuiexp.comparison.racing import still_in
from tuiexp.comparison.rivals import Rivals
from tuiexp.text import listing

UNEQUAL_ROUNDS = "Rivals ran on different inputs once some were dropped, so go by the verdicts."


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
    names = listing([rivals.names[rival] for rival in left], most=6)
    return f"Still in, of {len(rivals.names):,} rivals: {names}."


def _crossings(comparison: Comparison, along: str) -> str:
    crossings = [one for curve in rival_curves(comparison, along) for one in curve.crossings]
    spans = [
        f"{one.low:,.12g} and {one.high:,.12g}"
        + (
            f" (within {(one.high - one.low) / abs(one.high + one.low):.2%})"
            if one.low * one.high > 0
            else ""
        )
        for one in sorted(crossings, key=lambda one: one.estimate)
    ]
    return f"The rivals cross between {along} = {listing(spans, most=3)}." if spans else ""
