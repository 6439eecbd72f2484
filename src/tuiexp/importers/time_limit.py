"""The time limit of imported trials: as given, or else as the file suggests."""

from dataclasses import replace

import numpy as np

from tuiexp.design.indicator import Indicator
from tuiexp.design.status import OK, TIMEOUT
from tuiexp.importers.headings import penalty_factor, words_of
from tuiexp.importers.measurements import SECONDS_IN, Measurements
from tuiexp.importers.options import MAX_SECONDS
from tuiexp.options import option
from tuiexp.stats.estimate import Floats
from tuiexp.text import counted

_OVERRUN = 1.05
"""Trials that were stopped at one limit take times within this ratio."""
_ASK = f"Give the real limit with {option('timeout')}."


def settle_time_limit(found: Measurements, given: float | None) -> None:
    """Set the limit, and give it to timeouts without a time. Notes say what was assumed."""
    found.timeout = given
    if given is None and not (found.status == TIMEOUT).any():
        _note_ceiling(found)
        return
    times = [indicator for indicator in found.values if indicator.kind == "time"]
    if not times:
        return
    # A limit is on elapsed time, where the file has that.
    clock = min(times, key=lambda one: not {"wall", "wallclock", "real"} & {*words_of(one.name)})
    if not clock.unit:
        clock = _in_seconds(found, clock)
    values = found.values[clock] = found.values[clock].copy()
    _remove_penalty(found, clock, values)
    if given is None:
        limit = _assumed_limit(found, clock, values)
    else:
        limit = given / SECONDS_IN[clock.unit]
        _censor(found, clock, values, limit)
    values[(found.status == TIMEOUT) & np.isnan(values)] = limit


def _note_ceiling(found: Measurements) -> None:
    """Many files hold the limit itself for a trial that timed out, and say no more."""
    indicator, values = next(iter(found.values.items()))
    if indicator.kind in ("time", "count") and indicator.better != "higher":
        distinct, counts = np.unique(values[np.isfinite(values)], return_counts=True)
        if (
            len(counts) > 5
            and counts[-1] > max(2 * counts[len(counts) // 2 : -1].max(), 2)
            and distinct[-1] >= 10
        ):
            found.notes.append(
                f"{counts[-1]:,} trials have the largest {indicator.name}, {distinct[-1]:.10g}. If "
                f"that is the time limit, they timed out: give it with {option('timeout')}."
            )


def _in_seconds(found: Measurements, clock: Indicator) -> Indicator:
    seconds = replace(clock, unit="s")
    found.values = {seconds if one == clock else one: v for one, v in found.values.items()}
    found.notes.append(
        f"'{clock.name}' is taken to be in seconds. If it is not, put its unit in its name, as "
        f"in '{clock.name} (ms)'."
    )
    return seconds


def _longest_finished(found: Measurements, values: Floats) -> float:
    return float(values[found.status == OK].max(initial=0))


def _remove_penalty(found: Measurements, clock: Indicator, values: Floats) -> None:
    """In a PAR10 column a timeout may hold ten limits, and must not be penalised twice."""
    timed_out = (found.status == TIMEOUT) & np.isfinite(values)
    if (k := penalty_factor(clock.name)) and timed_out.any():
        least = values[timed_out].min() / k
        if least * _OVERRUN >= (found.timeout or _longest_finished(found, values)) > 0:
            values[timed_out] /= k
            found.notes.append(f"The timeouts in '{clock.name}' are divided by their penalty, {k}.")


def _assumed_limit(found: Measurements, clock: Indicator, values: Floats) -> float:
    """The limit in the clock's unit; NaN if nothing shows it."""
    stopped = values[(found.status == TIMEOUT) & np.isfinite(values)]
    longest = _longest_finished(found, values)
    if len(stopped) and longest <= stopped.max() <= _OVERRUN * stopped.min():
        limit = max(float(stopped.min()), longest)
        source = f"the {clock.name} of the trials that timed out"
    else:
        limit = max(float(stopped.max(initial=0)), longest)
        source = f"the largest {clock.name} in the file, and so perhaps too low"
    if not 0 < (seconds := limit * SECONDS_IN[clock.unit]) < MAX_SECONDS:
        found.notes.append(f"Nothing in the file shows the time limit. {_ASK}")
        return np.nan
    found.timeout = seconds
    found.notes.append(f"The time limit is assumed to be {seconds:,.10g} s: {source}. {_ASK}")
    return limit


def _censor(found: Measurements, clock: Indicator, values: Floats, limit: float) -> None:
    """Trials that went past the limit timed out. So did those at it, in a file without statuses."""
    has_statuses = (found.status != OK).any()
    if has_statuses and "cpu" in clock.name.casefold():
        return  # several threads can use more CPU time than the limit
    over = (found.status == OK) & (values > limit if has_statuses else values >= limit)
    if over.any():
        found.status = np.where(over, TIMEOUT, found.status).astype(np.uint8)
        found.notes.append(
            f"Counted as timeouts, since their {clock.name} reaches the limit: "
            f"{counted(int(over.sum()), 'trial')}."
        )
