"""Saying which calls of a function, and how many, each of its times rests on."""

from collections.abc import Mapping

import numpy as np

from tuiexp.comparison.engine import Comparison
from tuiexp.comparison.sentence import verdict_sentence
from tuiexp.design.indicator import CLOCKED, LOOPS, Indicator
from tuiexp.stats.estimate import Floats
from tuiexp.text import counted

_SHORT_CALL = 1e-5
"""Seconds under which the clock's own cost is a visible part of a call's time."""


def counts_calls(indicators: Mapping[str, Indicator], shown: str) -> bool:
    """Whether the indicator is the time of a function, with its number of calls on record."""
    loops = indicators.get(LOOPS.name)
    return loops is not None and loops.help == LOOPS.help and shown in CLOCKED


def other_call_notes(other: Comparison | None) -> list[str]:
    """The verdict on the kind of call that the run's own times are not of."""
    if not (other and other.estimates.points.means.count.all()):
        return []
    kind = other.estimates.indicator.name.partition("_")[0].capitalize()
    return [f"{kind} calls: {verdict_sentence(other)}"]


def call_notes(seconds: Floats, calls: Floats) -> list[str]:
    """A caution for points whose short time is that of a single call."""
    if not (count := np.count_nonzero((calls == 1) & (seconds < _SHORT_CALL))):
        return []
    return [
        f"At {counted(int(count), 'point')} a short call was timed once, not in a loop, so the "
        "clock's own cost is part of its time."
    ]
