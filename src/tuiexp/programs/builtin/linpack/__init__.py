"""The dense solve that HPL measures, by LAPACK."""

from collections.abc import Mapping
from typing import Any

from tuiexp.design.indicator import CPU_TIME, WALL_TIME, Indicator
from tuiexp.programs.builtin.declaration import RESIDUAL, THREADS, BuiltIn
from tuiexp.programs.interface import Parameter


class Linpack(BuiltIn):
    """The declaration of the dense solver benchmark."""

    name = "linpack"
    help = (
        "The dense solve that HPL measures, by SciPy's LAPACK.\n"
        "It times the LU factorization, with partial pivoting, and the solution of A x = b in "
        "double precision. Not an official HPL or TOP500 result."
    )
    method = (
        "LAPACK's dgesv solves a system with entries uniform from -0.5 to 0.5. The residual is "
        "HPL's: |A x - b| / (eps (|A| |x| + |b|) n), in the infinity norm."
    )
    counting = (
        "2/3 n^3 + 3/2 n^2 operations, as in HPL. Only the call is timed. cpu_time adds up all "
        "threads."
    )
    limits = (
        "It runs in one process. HPL's results come from matrices that fill the memory, so small "
        "ones fall short of them."
    )
    parameters = (
        Parameter("n", "instance", int, 1000, "order of the matrix", 1, 10**6),
        THREADS,
    )
    indicators = (
        Indicator(
            "gflops",
            "GFLOP/s",
            "billions of operations a second, of 2/3 n^3 + 3/2 n^2",
            "rate",
            "higher",
        ),
        RESIDUAL,
        CPU_TIME,
        WALL_TIME,
    )

    def memory(self, settings: Mapping[str, Any]) -> int:
        return 24 * int(settings["n"]) ** 2


PROGRAM = Linpack()
