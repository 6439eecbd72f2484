"""Memory bandwidth, by STREAM's four kernels."""

from collections.abc import Mapping
from typing import Any

from tuiexp.design.indicator import CPU_TIME, WALL_TIME, Indicator
from tuiexp.programs.builtin.declaration import BuiltIn
from tuiexp.programs.interface import Parameter

KERNELS = ("copy", "scale", "add", "triad")


class Stream(BuiltIn):
    """The declaration of the memory bandwidth benchmark."""

    name = "stream"
    help = (
        "Memory bandwidth of one core, by STREAM's four kernels.\n"
        "A trial reports its best repetition, and its times are those of one sweep. "
        "Arrays that fit in a cache measure that cache. Not an official STREAM result."
    )
    method = (
        "One timing sweeps the arrays often enough to cover a million elements. The first timing "
        "is ignored. A trial fails unless every element of the result is right to 1 part in 10^13."
    )
    counting = (
        "copy and scale count 16 bytes an element, add and triad 24. As in STREAM, the extra read "
        "by which a cache allocates a line for writing is not counted. A GB is 10^9 bytes."
    )
    limits = (
        "It uses one core, which seldom saturates a server's memory. By STREAM's rule, the rate is "
        "main memory's only if each array is at least four times the size of the caches."
    )
    parameters = (
        Parameter(
            "kernel",
            "algorithm",
            str,
            "triad",
            "copy is a = b, scale a = 3 b, add a = b + c, triad a = b + 3 c",
            choices=KERNELS,
        ),
        Parameter("n", "instance", int, 4_000_000, "8-byte elements in each array", 1, 10**12),
        Parameter(
            "repetitions", "environment", int, 9, "timings after a first that is ignored", 1, 10**6
        ),
    )
    indicators = (
        Indicator("bandwidth", "GB/s", "bytes read and written per second", "rate", "higher"),
        Indicator("footprint", "B", "size of the arrays that the kernel uses"),
        CPU_TIME,
        WALL_TIME,
    )

    def memory(self, settings: Mapping[str, Any]) -> int:
        return 24 * int(settings["n"])


PROGRAM = Stream()
