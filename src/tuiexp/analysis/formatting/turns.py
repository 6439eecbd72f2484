"""Words for a response that falls and then rises, or rises and then falls."""

from dataclasses import replace

import numpy as np

from tuiexp.analysis.compute.selection import Selection
from tuiexp.comparison.rules import margin_of
from tuiexp.stats.estimate import Estimate, Floats
from tuiexp.stats.turning_point import find_valley
from tuiexp.text import listing, number

_LEAST_ARM = 0.1
"""Among bins, a turn by a smaller share of the range is a detail of the trend."""


def turn_phrase(
    selection: Selection, factor: str, levels: Floats, means: Estimate, *, binned: bool = False
) -> str:
    """ "falls from 9.8 s at block = 1 to 2.0 s at block = 5 (the best), then rises to ...".

    It is empty unless the means at these ascending levels are shown to turn. If they are `binned`,
    each level stands for the values around it.
    """
    indicator = selection.indicator
    margin, half = margin_of(selection.design, indicator).share, means.half_width(selection.alpha)
    preposition = "near" if binned else "at"

    def at(place: int) -> str:
        value = indicator.show(means.mean[place], half[place])
        return f"{value} {preposition} {factor} = {number(levels[place])}"

    for sign, first, then, way in (
        (1, "falls", "rises", "lower"),
        (-1, "rises", "falls", "higher"),
    ):
        if found := find_valley(replace(means, mean=sign * means.mean), selection.alpha, margin):
            shorter_arm = min(sign * (means.mean[[0, -1]] - means.mean[found.lowest]))
            if binned and shorter_arm < _LEAST_ARM * np.ptp(means.mean):
                continue
            word = "best" if indicator.better == way else f"{way[:-1]}st"
            alike = [number(levels[place]) for place in found.as_low if place != found.lowest]
            remark = f"the {word}" + (f"; {listing(alike)} may match it" if alike else "")
            return f"{first} from {at(0)} to {at(found.lowest)} ({remark}), then {then} to {at(-1)}"
    return ""
