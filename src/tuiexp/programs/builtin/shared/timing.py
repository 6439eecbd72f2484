"""Both clocks around the measured part of a trial, in compiled code or in Python."""

from tuiexp.clocks import cpu_time, wall_time
from tuiexp.programs.builtin.shared.compiling import routine

Times = tuple[float, float]
"""Seconds of CPU time and of wall time."""


@routine
def now() -> Times:
    return cpu_time(), wall_time()


@routine
def since(start: Times) -> Times:
    # The wall clock is the cheaper to read, so it goes inside the other.
    wall = wall_time() - start[1]
    return cpu_time() - start[0], wall


def reported(times: Times) -> dict[str, float]:
    return {"cpu_time": times[0], "wall_time": times[1]}


def per_second(work: float, seconds: float) -> float:
    """A rate. Work too short for the clock to see is given a nanosecond."""
    return work / max(seconds, 1e-9)
