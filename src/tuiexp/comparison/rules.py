"""The defaults of a comparison: its margin, and what a timeout counts as."""

import numpy as np
from numpy.typing import NDArray

from tuiexp.comparison.score import Score, choose_score
from tuiexp.design.indicator import Indicator
from tuiexp.design.margin import Margin, read_margin
from tuiexp.design.model import Design
from tuiexp.design.status import TIMEOUT
from tuiexp.stats.estimate import Floats

TIME_MARGIN = Margin(share=0.02)
"""Memory layout alone can change a measured time by this much."""
_PER_SECOND = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9, "min": 1 / 60, "h": 1 / 3600}


def stated_margin(design: Design, indicator: Indicator) -> Margin | None:
    """The design's margin, if it applies. An amount is in the first indicator's unit."""
    if design.outputs.margin is None:
        return None
    margin = read_margin(design.outputs.margin, "outputs.margin")
    return margin if not margin.amount or indicator.name == design.indicators[0] else None


def margin_of(design: Design, indicator: Indicator) -> Margin:
    """The design's margin, or else the default for this kind of indicator."""
    if (stated := stated_margin(design, indicator)) is not None:
        return stated
    return TIME_MARGIN if indicator.timed else Margin()


def stated_limit(design: Design, indicator: Indicator) -> float | None:
    """The design's time limit in the indicator's unit, if it is a time and there is one."""
    limit = design.time_limit(indicator.name)
    if limit and indicator.kind == "time" and indicator.unit in _PER_SECOND:
        return limit * _PER_SECOND[indicator.unit]
    return None


def score_of(design: Design, indicator: Indicator) -> Score:
    """The design's score for this indicator."""
    return choose_score(indicator, stated_limit(design, indicator))


def capped_values(
    design: Design, indicator: Indicator, values: Floats, status: NDArray[np.uint8]
) -> Floats:
    """The values to compare: a time that ran out counts as the limit, and anything else as NaN.

    The recorded time may be far less, as with the CPU time of a trial that hung. Where the limit
    is not known, the longest time stands for it, unless this trial was ended much sooner.
    """
    if not (ran_out := status == TIMEOUT).any():
        return values
    if indicator.kind != "time":
        return np.where(ran_out, np.nan, values)
    if limit := stated_limit(design, indicator):
        limits = np.fmax(values, limit)
    else:
        longest = np.fmax.reduce(values)
        limits = np.where(values >= longest / 2, longest, np.nan)
    return np.where(ran_out, limits, values)
