"""What it means for a trial to pass a limit on its time or memory."""

from collections.abc import Sequence
from typing import NamedTuple

from tuiexp.harness.batch import Outcome
from tuiexp.harness.job import TrialLimits
from tuiexp.harness.status import MEMOUT, TIMEOUT


class ExceededLimit(NamedTuple):
    """A limit that a trial has passed, and the times that it had reached."""

    status: int
    message: str
    wall_time: float = 0.0
    cpu_time: float = 0.0

    def record(self, indicators: Sequence[str], outcome: Outcome, row: int) -> None:
        """Give the trial its status. A timeout keeps its times, and a memout keeps nothing."""
        outcome.end(row, self.status, self.message)
        if self.status == TIMEOUT:
            outcome.time_out(row, indicators, self.wall_time, self.cpu_time)


def exceeded_limit(
    limits: TrialLimits, wall: float, cpu: float, memory: int
) -> ExceededLimit | None:
    """The limit on memory or CPU time that this usage passes, if any."""
    if limits.memory_limit and memory > limits.memory_limit:
        return memout(limits)
    if limits.cpu_limit and cpu > limits.cpu_limit:
        message = f"still running after {limits.cpu_limit:g} s of CPU time"
        return ExceededLimit(TIMEOUT, message, wall, limits.cpu_limit)
    return None


def timeout(limit: float, cpu: float) -> ExceededLimit:
    """A limit on the elapsed time, passed by a trial that had used this much CPU time."""
    return ExceededLimit(TIMEOUT, f"still running after {limit:g} s", limit, cpu)


def memout(limits: TrialLimits) -> ExceededLimit:
    return ExceededLimit(MEMOUT, f"it used more than {limits.memory_text} of memory")
