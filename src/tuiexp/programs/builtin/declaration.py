"""What the built-ins' declarations have in common."""

from importlib import import_module
from pathlib import Path

from tuiexp.design.indicator import Indicator
from tuiexp.design.model import Design
from tuiexp.programs.interface import Parameter, Program, Session

_HERE = Path(__file__).parent

THREADS = Parameter("threads", "environment", int, 1, "BLAS threads; 0 is every core", 0, 1024)
RESIDUAL = Indicator("residual", "", "error, scaled by what rounding allows; 16 or more fails")


class BuiltIn(Program):
    """A program declared in its folder's __init__.py, beside a trial.py that has its `trial`."""

    def sources(self) -> list[Path]:
        folder = _HERE / type(self).__module__.rpartition(".")[2]
        return sorted([*folder.glob("*.py"), *_HERE.glob("shared/*.py")])

    def open(self, design: Design) -> Session:
        from tuiexp.programs.per_trial import PerTrial

        return PerTrial(design, import_module(f"{type(self).__module__}.trial").trial)
