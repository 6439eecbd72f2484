"""What the built-ins' declarations have in common."""

from __future__ import annotations

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from tuiexp.design.indicator import CLOCKED, CPU_TIME, MAX_RSS, WALL_TIME, Indicator
from tuiexp.design.model import Design
from tuiexp.harness.session import Session
from tuiexp.programs.interface import Parameter, Program

if TYPE_CHECKING:
    from tuiexp.harness.per_trial import Trial

_HERE = Path(__file__).parent

THREADS = Parameter("threads", "environment", int, 1, "BLAS threads; 0 is every core", 0, 1024)
RESIDUAL = Indicator("residual", "", "error, scaled by what rounding allows; 16 or more fails")


class BuiltIn(Program):
    """A program declared in its folder's __init__.py, beside a trial.py that has its `trial`."""

    method: str
    counting: str
    """What its counts, rates and times include."""
    limits: str

    def __init__(self) -> None:
        self.indicators = (*self.indicators, MAX_RSS)

    def automatic_indicators(self, design: Design) -> tuple[Indicator, ...]:
        # A program that simulates its costs does extra work to be timed at all.
        timing = not self.shares_rounds or not set(CLOCKED).isdisjoint(design.indicators)
        return (WALL_TIME, CPU_TIME, MAX_RSS) if timing else ()

    def notes(self) -> dict[str, str]:
        return {"Method": self.method, "Counting": self.counting, "Limits": self.limits}

    def examples(self) -> dict[str, str]:
        """The question of each example design that uses it, by the example's name."""
        from tuiexp.design.file import EXAMPLES, read_document

        documents = {path.stem: read_document(path) for path in sorted(EXAMPLES.glob("*.toml"))}
        return {n: d["question"] for n, d in documents.items() if d.get("program") == self.name}

    def sources(self) -> list[Path]:
        folder = _HERE / type(self).__module__.rpartition(".")[2]
        return sorted([*folder.glob("*.py"), *_HERE.glob("shared/*.py")])

    def open(self, design: Design) -> Session:
        return self.session(design, self.trial(traced=bool(design.trace)))

    def session(self, design: Design, trial: Trial) -> Session:
        from tuiexp.harness.per_trial import PerTrialSession
        from tuiexp.programs.jobs import function_outputs, job_of

        return PerTrialSession(job_of(design), trial, function_outputs(design))

    def trial(self, *, traced: bool = False) -> Trial:
        module = import_module(f"{type(self).__module__}.trial")
        function: Trial = module.traced_trial if traced else module.trial
        return function
