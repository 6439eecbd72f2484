"""What a run learnt about its functions' calls and their Python, as environment.toml holds it."""

from typing import NamedTuple

from tuiexp.design.indicator import CALL_TIMES
from tuiexp.harness.call_plan import FIRST
from tuiexp.store.folder import Run

CALLS, NOTES = "calls", "notes"


class CallRecord(NamedTuple):
    """What anyone who reads a run's answers must be told about how it was measured."""

    notes: tuple[str, ...] = ()
    other_time: str = ""
    """If a rival keeps state: the indicator of the kind of call that `wall_time` is not."""
    first: bool = False
    """Whether `wall_time` is that of a first call."""


def read_call_record(run: Run) -> CallRecord:
    if not run.design.function:
        return CallRecord()
    recorded = run.environment()
    calls = recorded.get(CALLS, {})
    first = calls.get("timed") == FIRST
    other = CALL_TIMES[first].name if calls.get("keeping_state") else ""
    notes = tuple(recorded.get(NOTES, {}).values())
    return CallRecord(notes, other if other in run.indicators else "", first)
