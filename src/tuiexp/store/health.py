"""Whether the machine was quiet and steady enough for a run's times to be trusted."""

from tuiexp.design.indicator import CPU_TIME, DETAILS, Indicator
from tuiexp.store.state import State

_MOST_WAITING, _MOST_DRIFT = 0.1, 0.2
_PROCESSOR_TIMES = {indicator.name for indicator in (CPU_TIME, *DETAILS)}
"""These leave out the time spent waiting for a processor."""


def health_warning(state: State, indicator: Indicator) -> str:
    """One line on what disturbed this indicator in a run, and what to do; otherwise empty."""
    if not indicator.timed:
        return ""
    if state.cpu_waiting > _MOST_WAITING and indicator.name not in _PROCESSOR_TIMES:
        return "The machine was busy: trials waited for a CPU. Stop other work and run again."
    if state.speed_drift > _MOST_DRIFT:
        drift = f"{state.speed_drift:.0%}"
        return f"The machine's speed drifted by {drift}. Go by ratios, not times, or run again."
    return ""
