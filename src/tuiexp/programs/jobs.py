"""Putting a design into the harness's terms."""

from collections.abc import Collection
from dataclasses import replace

from tuiexp.design.indicator import (
    CALL_TIMES,
    CLOCKED,
    LOOPS,
    MAX_RSS,
    PEAK_MEMORY,
    infer_indicator,
)
from tuiexp.design.keys.filled_in import FILLED_IN
from tuiexp.design.keys.limits import TOLERANCE, memory_text
from tuiexp.design.model import Design
from tuiexp.harness.counters import COUNTER_NAMES
from tuiexp.harness.job import Job, TraceNames, TrialLimits
from tuiexp.harness.results import Outputs
from tuiexp.programs.interface import may_record_loops


def job_of(design: Design) -> Job:
    timing, filled_in = design.timing, FILLED_IN.get(design) or {}
    return Job(
        design.indicators,
        trial_limits(design),
        trace_names(design),
        timed=bool(timing.timed),
        warmup=bool(timing.warmup),
        loops=timing.loops,
        calls=timing.calls,
        exact=bool(design.outputs.exact),
        keep_state=timing.keep_state,
        pin=timing.pin,
        isolated=not design.program.command,
        users_code=bool(design.function),
        # It is untimed only because nothing was seen to make it timed.
        watches_clocks=bool(design.function and not timing.timed and "timed" in filled_in),
    )


def trial_limits(design: Design) -> TrialLimits:
    limits = design.limits
    text = memory_text(limits.memory_limit) if limits.memory_limit else ""
    return TrialLimits(limits.timeout, limits.cpu_limit, limits.memory_limit, text)


def trace_names(design: Design) -> TraceNames | None:
    trace = design.trace
    return TraceNames(trace.y, trace.x, trace.x_name) if trace else None


def required_outputs(design: Design, measured: Collection[str]) -> Outputs:
    """What a design needs from each trial. `measured` are the indicators that tuiexp supplies."""
    agree = design.checks.agree
    own = [name for name in design.indicators if name not in measured]
    answer = None if agree in {*design.indicators} - {*own} else agree
    reported = (*own, answer) if answer and answer not in own else tuple(own)
    described = [infer_indicator(name, design.units.get(name, "")) for name in own]
    return Outputs(
        design.indicators,
        reported,
        bare=reported[:1],
        agree=agree,
        answer=answer,
        optional=design.checks.optional,
        tolerance=TOLERANCE.get(design),
        declared_text=frozenset(one.name for one in described if one.kind == "text"),
        may_be_text=frozenset(one.name for one in described if not (one.timed or one.unit)),
    )


def function_outputs(
    design: Design, returned: Collection[str] = (), *, as_written: bool = False
) -> Outputs:
    """The outputs of a function or built-in. `returned` are those that its source shows.

    A function `as_written` is a rival or takes a made input: its result is no counter's value.
    """
    timed = design.timing.timed
    later = [MAX_RSS, PEAK_MEMORY, *([LOOPS] if timed or may_record_loops(design) else [])]
    filled_later = {one.name for one in (*later, *CALL_TIMES) if timed or one.name not in returned}
    measured = {*filled_later, *COUNTER_NAMES} - {design.checks.agree}
    outputs = required_outputs(design, (*CLOCKED, *measured))
    # A function may count these itself, as it would a graph's cycles.
    either = COUNTER_NAMES if may_record_loops(design) else (*COUNTER_NAMES, LOOPS.name)
    counts = tuple(name for name in design.indicators if name in either)
    if not (outputs.reported or as_written) and len(counts) == 1:
        outputs = replace(outputs, bare=counts)
    return replace(outputs, filled_later=frozenset(filled_later))
