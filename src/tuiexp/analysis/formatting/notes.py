"""Notes and phrases that several views share."""

import math

import numpy as np

from tuiexp.analysis.compute.selection import Selection
from tuiexp.analysis.formatting.values import UNRESOLVED, shown_ends, unresolved
from tuiexp.design.indicator import Indicator
from tuiexp.stats.estimate import Estimate, too_skewed
from tuiexp.stats.sequences import LAST_LOOK_FROM, SEQUENCE_FROM
from tuiexp.text import counted, interval

MORE_TRIALS = "The plan view says how many trials would settle it."
ONE_TRIAL = "One trial gives no interval. Run more trials of each point."
UNDER_WAY = "The run is still going, so this is provisional."
PROVISIONAL = (
    "The run did not end at the size planned at its start. If it was stopped or extended for what "
    "it showed, these intervals are too narrow: confirm them with a fresh run of fixed size."
)


def with_interval(indicator: Indicator, value: float, low: float, high: float) -> str:
    """ "15.26 [14.82, 15.70]", or the value alone if it is exact or has no interval."""
    shown = indicator.show(value, (high - low) / 2)
    if not math.isfinite(high - low) or low == high or unresolved(indicator, value):
        return shown
    return f"{shown} {interval(*shown_ends(indicator, value, low, high), indicator.unit)}"


def loss_notes(selection: Selection, consequence: str) -> list[str]:
    losses = selection.losses()
    return [f"{losses}. {consequence} {selection.remedies()}".rstrip()] if losses else []


def floor_notes(selection: Selection) -> list[str]:
    return [UNRESOLVED] if selection.unresolved.any() else []


def skew_notes(indicator: Indicator, means: Estimate) -> list[str]:
    """Where even an interval that allows for skew covers too rarely."""
    skewed = (np.abs(means.skewness) > 2) & too_skewed(means, means.skewness)
    if means.proportion or not skewed.any():
        return []
    return [
        f"At {counted(int(skewed.sum()), 'point')} {indicator.name} is very skewed, so its mean "
        "depends on rare trials. Run more trials, or look at the median."
    ]


def too_few(selection: Selection) -> str:
    """Why no point has two values."""
    lost = selection.values.sizes.max() > 1 and selection.losses()
    return lost or "one trial of each point says nothing of the noise"


def sequence_note(selection: Selection) -> str:
    why = "is still going" if selection.trials.state.live else "did not end at its planned size"
    rounds = selection.design.trials // selection.design.variance.block
    if selection.trials.state.status == "finished" and LAST_LOOK_FROM <= rounds < SEQUENCE_FROM:
        return f"The run {why}, so verdicts use a stricter test, which allows for earlier looks."
    return (
        f"The run {why}, so verdicts use a confidence sequence. That is safe at any stopping "
        f"point but wider, and needs {SEQUENCE_FROM} rounds for a verdict on the means."
    )


def size_notes(selection: Selection) -> list[str]:
    """For a view whose intervals assume a number of trials fixed in advance."""
    if selection.trials.state.live:
        return [UNDER_WAY]
    return [] if selection.trials.fixed_size else [PROVISIONAL]
