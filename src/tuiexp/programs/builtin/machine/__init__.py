"""A profile of one machine, by all of the benchmarks."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from tuiexp.design.indicator import CPU_TIME, WALL_TIME, Indicator
from tuiexp.design.model import Design
from tuiexp.harness.session import Session
from tuiexp.programs.builtin.declaration import THREADS, BuiltIn
from tuiexp.programs.builtin.machine.parts import PARTS
from tuiexp.programs.interface import Parameter


class Machine(BuiltIn):
    """The declaration of the machine profile."""

    name = "machine"
    help = (
        "A profile of this machine, by all five benchmarks.\n"
        "A trial runs stream, dgemm, linpack, ptrans and graph500, each with its own check, and "
        "reports their rates side by side. None is an official result."
    )
    method = (
        "Only the benchmarks whose indicators are asked for run. Their other parameters keep their "
        "defaults."
    )
    counting = (
        "Each rate is counted as its own program counts it. cpu_time and wall_time cover the whole "
        "trial, with its inputs and checks."
    )
    limits = (
        "The default sizes give a profile in seconds. Raise them for a machine with large caches "
        "or many cores."
    )
    parameters = (
        Parameter("elements", "instance", int, 16_000_000, "length of stream's arrays", 1, 10**12),
        Parameter("order", "instance", int, 1500, "order of the matrices", 1, 10**6),
        Parameter("scale", "instance", int, 14, "the graph has 2^scale vertices", 2, 31),
        THREADS,
    )
    indicators = (
        *(
            Indicator(name, part.program.indicators[0].unit, part.help, "rate", "higher")
            for name, part in PARTS.items()
        ),
        CPU_TIME,
        WALL_TIME,
    )

    def memory(self, settings: Mapping[str, Any]) -> int:
        return max(part.program.memory(part.settings(settings)) for part in PARTS.values())

    def sources(self) -> list[Path]:
        theirs = (path for part in PARTS.values() for path in part.program.sources())
        return sorted({*super().sources(), *theirs})

    def open(self, design: Design) -> Session:
        from tuiexp.programs.builtin.machine.trial import trial

        wanted = [name for name in PARTS if name in (*design.indicators, design.checks.agree)]
        return self.session(design, partial(trial, wanted or list(PARTS)))


PROGRAM = Machine()
