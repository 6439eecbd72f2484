"""Eight comparison sorts on four kinds of input."""

from collections.abc import Mapping
from typing import Any

from tuiexp.design.indicator import CPU_TIME, WALL_TIME, Indicator
from tuiexp.programs.builtin.declaration import BuiltIn
from tuiexp.programs.interface import Parameter

ALGORITHMS = ("insertion", "selection", "bubble", "shell", "merge", "heap", "quick", "quick3")
PIVOTS = ("random", "first", "median")


class Sorting(BuiltIn):
    """The declaration of the sorting program."""

    name = "sorting"
    help = (
        "Eight comparison sorts on four kinds of input.\n"
        "The keys are 64-bit integers. A trial fails unless it ends with the same keys, in order."
    )
    method = (
        "Bubble sort ends each pass at the last swap of the one before. Shellsort has the gaps 1, "
        "4, 13, 40 and so on. Merge sort works bottom up. quick has Lomuto's partition and quick3 "
        "Dijkstra's. Both sort the smaller part first and don't recurse, so no input can overflow "
        "a stack."
    )
    counting = (
        "A comparison asks whether one key is below another, so quick3 spends two on a key that is "
        "not below the pivot. A move writes a key into an array. Times include the counting, and "
        "leave out making and checking the input."
    )
    limits = (
        "Unlike library sorts, these never switch to insertion sort for small parts. quick is "
        "quadratic on few-unique keys. With the first key as pivot, it is also quadratic on "
        "reversed or nearly sorted ones."
    )
    parameters = (
        Parameter(
            "algorithm",
            "algorithm",
            str,
            "quick",
            "quick3 is quicksort with a three-way partition",
            choices=ALGORITHMS,
        ),
        Parameter(
            "input",
            "instance",
            str,
            "random",
            "the order of the keys before sorting",
            choices=("random", "nearly-sorted", "reversed", "few-unique"),
        ),
        Parameter("n", "instance", int, 1000, "number of keys", 1, 10**12),
        Parameter(
            "pivot",
            "algorithm",
            str,
            "random",
            "the quicksorts' pivot; median is that of the first, middle and last keys",
            choices=PIVOTS,
        ),
        Parameter(
            "spread",
            "instance",
            int,
            8,
            "nearly-sorted keys start fewer than this many places from where they belong",
            1,
            10**12,
        ),
        Parameter("distinct", "instance", int, 10, "values that few-unique keys take", 1, 10**12),
    )
    indicators = (
        Indicator("comparisons", "", "two-way comparisons of keys", better="lower"),
        Indicator("moves", "", "keys written to an array; a swap is two", better="lower"),
        CPU_TIME,
        WALL_TIME,
    )

    def memory(self, settings: Mapping[str, Any]) -> int:
        return 33 * int(settings["n"])


PROGRAM = Sorting()
