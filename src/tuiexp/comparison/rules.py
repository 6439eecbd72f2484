"""The rules of a comparison: its margin, its score, and what a timeout counts as."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tuiexp.comparison.rivals import Rivals
from tuiexp.comparison.rows import Rows
from tuiexp.comparison.score import Score, choose_score
from tuiexp.design.indicator import Indicator
from tuiexp.design.margin import Margin, read_margin
from tuiexp.design.model import Design
from tuiexp.design.status import TIMEOUT
from tuiexp.design.strategy import strategy_of
from tuiexp.stats.estimate import Floats

TIME_MARGIN = Margin(share=0.02)
"""Memory layout alone can change a measured time by this much."""
MAX_RACED_PAIRS = 50_000
"""Where rivals are dropped, all pairs are compared, up to so many."""
_PER_SECOND = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9, "min": 1 / 60, "h": 1 / 3600}


@dataclass(frozen=True)
class Rules:
    """All that a comparison knows of how a design wants one indicator judged."""

    score: Score
    margin: Margin
    exact: bool = False
    """Whether the indicator is known to give one value in every trial of a point."""
    limit_name: str = "timeout"
    block: int = 1
    """How many consecutive trials make one observation."""
    last_look: int = 0
    """The observations of a point that has had all of its trials."""
    of_suite: bool = False
    """Whether each setting is a benchmark that stops by itself, and so is judged early."""
    weighted: bool = False
    """Whether the trials have the weights of importance sampling."""
    drops_rivals: bool = False
    """Whether a rival that is beaten gets no more trials."""
    baseline_ran: bool = False
    """Whether a baseline's failures are known to be its own, and not those of a broken build."""


def needs_every_pair(rivals: Rivals, *, drops_rivals: bool) -> bool:
    """A rival stays beaten by one that was itself dropped later, so the leader alone won't do."""
    return drops_rivals and rivals.pair_count <= MAX_RACED_PAIRS


def rules_of(design: Design, indicator: Indicator, timed_out_at: Floats | None = None) -> Rules:
    """The design's own rules. `timed_out_at` is as in `time_limit`."""
    return Rules(
        score_of(design, indicator, timed_out_at),
        margin_of(design, indicator),
        exact=indicator.name in design.outputs.exact,
        limit_name="CPU limit" if design.limits.cpu_limit else "timeout",
        block=design.variance.block,
        last_look=design.trials // design.variance.block,
        of_suite=bool(design.program.benchmarks),
        weighted=bool(design.variance.importance),
        drops_rivals=strategy_of(design).compares_every_pair,
    )


def score_of(
    design: Design,
    indicator: Indicator,
    timed_out_at: Floats | None = None,
    name: str | None = None,
) -> Score:
    """The score of this name, or else the design's. A penalty can't take weights."""
    limit = None if design.variance.importance else time_limit(design, indicator, timed_out_at)
    return choose_score(indicator, limit, name or design.outputs.score)


def stated_margin(design: Design, indicator: Indicator) -> Margin | None:
    """The design's margin, if it applies. An amount is in the first indicator's unit."""
    if design.outputs.margin is None:
        return None
    margin = read_margin(design.outputs.margin, "outputs.margin")
    return margin if not margin.amount or indicator.name == design.indicators[0] else None


def margin_of(design: Design, indicator: Indicator) -> Margin:
    return usual_margin(indicator, stated_margin(design, indicator))


def usual_margin(indicator: Indicator, stated: Margin | None) -> Margin:
    """The `stated` margin, or else the default for this kind of indicator."""
    if stated is not None:
        return stated
    return TIME_MARGIN if indicator.timed else Margin()


def time_limit(design: Design, indicator: Indicator, times: Floats | None = None) -> float | None:
    """The time limit in the indicator's unit, if it is a time.

    Where the design gives none, the longest of these `times` stands for it.
    """
    if indicator.kind != "time":
        return None
    if (limit := design.time_limit(indicator.name)) and indicator.unit in _PER_SECOND:
        return limit * _PER_SECOND[indicator.unit]
    longest = np.nan if times is None else np.fmax.reduce(times, initial=np.nan)
    return float(longest) if longest > 0 else None


def measured_values(indicator: Indicator, rows: Rows) -> Floats:
    """The values that statistics rest on. Of a timeout only the times count, as lower bounds.

    Whatever else it had reported may be above or below what it would have come to.
    """
    values: Floats = rows.values(indicator.name)
    if indicator.kind == "time" or not (ran_out := rows.status == TIMEOUT).any():
        return values
    return np.where(ran_out, np.nan, values)


def capped_values(
    design: Design, indicator: Indicator, values: Floats, status: NDArray[np.uint8]
) -> Floats:
    """The values to compare: a time that ran out counts as the limit, and anything else as NaN.

    The recorded time may be far less, as with the CPU time of a trial that hung. But a limit that
    is only assumed doesn't stand for a trial that was ended much sooner.
    """
    if not (ran_out := status == TIMEOUT).any():
        return values
    limit = time_limit(design, indicator, values) or np.nan
    reached = True if time_limit(design, indicator) else values >= limit / 2
    return np.where(ran_out, np.where(reached, limit, np.nan), values)
