"""The dense solve that HPL measures, by LAPACK."""

from collections.abc import Mapping
from typing import Any

from tuiexp.design.indicator import CPU_TIME, WALL_TIME, Indicator
from tuiexp.programs.builtin.declaration import RESIDUAL, THREADS, BuiltIn
from tuiexp.programs.interface import Parameter


class Linpack(BuiltIn):
    name = "linpack"
    help = (
        "The dense solve that HPL measures, by the LAPACK that SciPy uses.\n"
        "It times the LU factorization, with partial pivoting, and the solution of A x = b in "
        "double precision. Not an official HPL or TOP500 result."
    )
    parameters = (
        Parameter("n", "instance", int, 1000, "order of the matrices", 1, 10**6),
        THREADS,
    )
    indicators = (
        Indicator(
            "gflops", "GFLOP/s", "2/3 n^3 + 3/2 n^2 operations per wall time", "rate", "higher"
        ),
        RESIDUAL,
        CPU_TIME,
        WALL_TIME,
    )

    def memory(self, settings: Mapping[str, Any]) -> int:
        return 24 * int(settings["n"]) ** 2


PROGRAM = Linpack()
