"""A dot product with and without skipping zeros."""

from collections.abc import Mapping
from typing import Any

from tuiexp.design.indicator import CPU_TIME, WALL_TIME, Indicator
from tuiexp.programs.builtin.declaration import BuiltIn
from tuiexp.programs.interface import Parameter


class Dot(BuiltIn):
    """The declaration of the dot product."""

    name = "dot"
    help = (
        "A dot product with and without skipping zeros.\n"
        "Skipping does fewer operations, so it can finish sooner at a lower rate. "
        "A trial fails unless its sum agrees with NumPy's."
    )
    method = (
        "Both vectors are dense arrays of doubles, and the first has its zeros at random places. "
        "The products are added one by one, in order."
    )
    counting = (
        "Each product that is used counts one multiplication and one addition. The test for zero "
        "counts nothing, which is why the rate misleads."
    )
    limits = "The loops are scalar. Neither is a measure of the machine's peak; dgemm is."
    parameters = (
        Parameter(
            "algorithm",
            "algorithm",
            str,
            "dense",
            "skip-zeros tests each element of the first vector before using it",
            choices=("dense", "skip-zeros"),
        ),
        Parameter("n", "instance", int, 50_000, "length of the vectors", 1, 10**12),
        Parameter(
            "density",
            "instance",
            float,
            0.1,
            "chance that an element of the first vector is not zero",
            0,
            1,
        ),
    )
    indicators = (
        Indicator("operations", "", "multiplications and additions", better="lower"),
        Indicator(
            "mflops", "MFLOP/s", "millions of operations per second of CPU time", "rate", "higher"
        ),
        CPU_TIME,
        WALL_TIME,
    )

    def memory(self, settings: Mapping[str, Any]) -> int:
        return 33 * int(settings["n"])


PROGRAM = Dot()
