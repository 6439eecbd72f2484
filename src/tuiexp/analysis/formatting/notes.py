"""Phrases that several views share."""

import math
from collections.abc import Sequence

from tuiexp.analysis.compute.selection import Selection
from tuiexp.analysis.formatting.values import unresolved
from tuiexp.design.indicator import Indicator
from tuiexp.stats.verdicts import SEQUENCE_FROM
from tuiexp.text import interval

MORE_TRIALS = "The plan view says how many trials would settle it."
ONE_TRIAL = "One trial gives no interval. Run more trials of each point."
UNDER_WAY = "The run is still going, so this is provisional."
PROVISIONAL = (
    "The run did not end at the size planned at its start. If it was stopped or extended for what "
    "it showed, these intervals are too narrow: confirm them with a fresh run of fixed size."
)


def listing(items: Sequence[str], most: int = 4) -> str:
    """ "a, b and c", or "a, b, c and 5 more"."""
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1:,} more"]
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


def ahead(indicator: Indicator) -> str:
    """The word for the rival that leads. Without a known direction, the lower one does."""
    if (indicator.kind, indicator.better) in (("time", "lower"), ("rate", "higher")):
        return "faster"
    return indicator.better or "lower"


def with_interval(indicator: Indicator, value: float, low: float, high: float) -> str:
    """ "15.26 [14.82, 15.70]", or the value alone if it is exact or has no interval."""
    shown = indicator.show(value, (high - low) / 2)
    if not math.isfinite(high - low) or low == high or unresolved(indicator, value):
        return shown
    return f"{shown} {interval(low, high, indicator.unit)}"


def loss_notes(selection: Selection, consequence: str) -> list[str]:
    losses = selection.losses()
    return [f"{losses}. {consequence} {selection.remedies()}"] if losses else []


def floor_notes(selection: Selection) -> list[str]:
    if not selection.unresolved.any():
        return []
    return ["Some times are under the clock's resolution. Time a longer sequence of operations."]


def too_few(selection: Selection) -> str:
    """Why no point has two values."""
    lost = selection.values.sizes.max() > 1 and selection.losses()
    return lost or "one trial of each point says nothing of the noise"


def sequence_note(selection: Selection) -> str:
    why = "is still going" if selection.trials.state.live else "did not end at its planned size"
    return (
        f"The run {why}, so verdicts use a confidence sequence, which is safe at any stopping "
        f"point but wider, and needs {SEQUENCE_FROM} trials."
    )


def size_notes(selection: Selection) -> list[str]:
    """For a view whose intervals assume a number of trials fixed in advance."""
    if selection.trials.state.live:
        return [UNDER_WAY]
    return [] if selection.trials.fixed_size else [PROVISIONAL]
