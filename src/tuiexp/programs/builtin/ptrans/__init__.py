"""A matrix transpose in the style of PTRANS."""

from collections.abc import Mapping
from typing import Any

from tuiexp.design.indicator import CPU_TIME, WALL_TIME, Indicator
from tuiexp.programs.builtin.declaration import RESIDUAL, BuiltIn
from tuiexp.programs.interface import Parameter


class Ptrans(BuiltIn):
    """The declaration of the matrix transpose benchmark."""

    name = "ptrans"
    help = (
        "A matrix transpose in the style of PTRANS, on one core.\n"
        "It times A = transpose(A) + B, in place and tile by tile. PTRANS itself measures a "
        "network; this measures memory. Not an official HPC Challenge result."
    )
    method = (
        "Each tile on or above the diagonal trades places with its mirror image. The result is "
        "compared with NumPy's."
    )
    counting = (
        "8 n^2 bytes, the size of one matrix, as in PTRANS. The traffic to memory is three times "
        "that."
    )
    limits = (
        "Where n is a multiple of a large power of two, a column's elements compete for the same "
        "cache sets and the rate drops."
    )
    parameters = (
        Parameter("n", "instance", int, 1000, "order of the matrices", 1, 10**6),
        Parameter(
            "block", "algorithm", int, 128, "side of a tile; n or more is no tiling", 1, 10**6
        ),
    )
    indicators = (
        Indicator("bandwidth", "GB/s", "gigabytes a second, of 8 n^2 bytes", "rate", "higher"),
        RESIDUAL,
        CPU_TIME,
        WALL_TIME,
    )

    def memory(self, settings: Mapping[str, Any]) -> int:
        return 32 * int(settings["n"]) ** 2


PROGRAM = Ptrans()
