"""Dense matrix multiplication, by BLAS."""

from collections.abc import Mapping
from typing import Any

from tuiexp.design.indicator import CPU_TIME, WALL_TIME, Indicator
from tuiexp.programs.builtin.declaration import RESIDUAL, THREADS, BuiltIn
from tuiexp.programs.interface import Parameter


class Dgemm(BuiltIn):
    """The declaration of the matrix multiplication benchmark."""

    name = "dgemm"
    help = (
        "Dense matrix multiplication, by the BLAS that SciPy uses.\n"
        "It times C = alpha A B + beta C in double precision. Not an official HPC Challenge result."
    )
    method = (
        "The matrices and both scalars are random. The result is checked against a random vector, "
        "without BLAS, and the error is scaled by n, the norms and the unit roundoff."
    )
    counting = (
        "2 n^3 operations, whatever the library really does. Only the call is timed. cpu_time adds "
        "up all threads."
    )
    limits = (
        "The rate is that of the installed BLAS, which a vendor's may beat. The matrices are "
        "square."
    )
    parameters = (
        Parameter("n", "instance", int, 1000, "order of the matrices", 1, 10**6),
        THREADS,
    )
    indicators = (
        Indicator(
            "gflops", "GFLOP/s", "billions of operations a second, of 2 n^3", "rate", "higher"
        ),
        RESIDUAL,
        CPU_TIME,
        WALL_TIME,
    )

    def memory(self, settings: Mapping[str, Any]) -> int:
        return 32 * int(settings["n"]) ** 2


PROGRAM = Dgemm()
