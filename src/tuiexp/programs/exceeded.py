"""What it means for a trial to pass a limit on its time or memory."""

from typing import NamedTuple

from tuiexp.design.keys.limits import memory_text
from tuiexp.design.model import Design
from tuiexp.design.status import MEMOUT, TIMEOUT
from tuiexp.programs.batch import Outcome


class ExceededLimit(NamedTuple):
    """A limit that a trial has passed, and the times that it had reached."""

    status: int
    message: str
    wall_time: float = 0.0
    cpu_time: float = 0.0

    def record(self, design: Design, outcome: Outcome, row: int) -> None:
        """Give the trial its status. A timeout keeps its times, and a memout keeps nothing."""
        if self.status == TIMEOUT:
            outcome.time_out(row, design.indicators, self.wall_time, self.cpu_time)
        else:
            outcome.values[row], outcome.status[row] = float("nan"), self.status
        outcome.explain(row, self.message)


def exceeded_limit(design: Design, wall: float, cpu: float, memory: int) -> ExceededLimit | None:
    """The limit on memory or CPU time that this usage passes, if any."""
    if design.limits.memory_limit and memory > design.limits.memory_limit:
        return memout(design.limits.memory_limit)
    if design.limits.cpu_limit and cpu > design.limits.cpu_limit:
        message = f"still running after {design.limits.cpu_limit:g} s of CPU time"
        return ExceededLimit(TIMEOUT, message, wall, design.limits.cpu_limit)
    return None


def timeout(limit: float, cpu: float) -> ExceededLimit:
    """A limit on the elapsed time, passed by a trial that had used this much CPU time."""
    return ExceededLimit(TIMEOUT, f"still running after {limit:g} s", limit, cpu)


def memout(limit: int) -> ExceededLimit:
    return ExceededLimit(MEMOUT, f"it used more than {memory_text(limit)} of memory")
