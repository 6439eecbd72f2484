"""How long a design will take, judged by a try or by an earlier run."""

from collections.abc import Sequence
from dataclasses import dataclass

from tuiexp.design.model import Design, Point
from tuiexp.design.strategy import strategy_of
from tuiexp.resources import usable_cores
from tuiexp.runner.preflight import CheckedDesign
from tuiexp.store.folder import Run
from tuiexp.store.state import State
from tuiexp.text import duration


@dataclass(frozen=True)
class KnownPace:
    """The mean seconds of a trial at some points of a design."""

    design: Design
    points: Sequence[Point]
    seconds: float
    one_worker: bool = True
    """False if it is the pace of a whole run, with all its workers."""

    @classmethod
    def of_run(cls, run: Run, state: State) -> "KnownPace":
        return cls(run.design, run.points, state.seconds_per_trial, one_worker=False)

    def estimate(self, checked: CheckedDesign, jobs: int | None) -> str:
        """Such as "about 3 min". It is empty unless the design has all the known points."""
        design, known = checked.design, set(self.points)
        if _work(design) != _work(self.design) or not known <= set(checked.points):
            return ""
        workers = jobs or (1 if design.timing.timed else usable_cores())
        seconds = self.seconds / (min(workers, checked.trials) if self.one_worker else 1)
        whole = len(known) == len(checked.points)
        seconds *= checked.trials * len(known) / len(checked.points)
        if not whole:  # nothing is known of the other points, nor of when a stopping rule ends it
            return "" if strategy_of(design).stops_early else f"over {duration(seconds)}"
        return f"about {duration(max(min(seconds, design.stop.seconds or seconds), 0.1))}"


def _work(design: Design) -> object:
    """What decides the time of a point's trial."""
    program, timing = design.program, design.timing
    return program.name, program.command, design.fixed, design.factor_names, bool(timing.timed)
