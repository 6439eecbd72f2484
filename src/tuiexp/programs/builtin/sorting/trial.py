"""One sort of one input, checked."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tuiexp.harness.results import TrialError
from tuiexp.programs.builtin.shared.compiling import kernel
from tuiexp.programs.builtin.shared.splitmix import Stream, stream_from
from tuiexp.programs.builtin.shared.timing import Times, now, reported, since
from tuiexp.programs.builtin.sorting import ALGORITHMS, PIVOTS, sorts

_INSERTION, _SELECTION, _BUBBLE, _SHELL, _MERGE, _HEAP, _QUICK, _QUICK3 = range(len(ALGORITHMS))


def trial(settings: Mapping[str, Any], rng: np.random.Generator) -> dict[str, float]:
    keys = make_input(settings, rng)
    expected = np.sort(keys)
    algorithm, pivot = ALGORITHMS.index(settings["algorithm"]), PIVOTS.index(settings["pivot"])
    # Filled, so that its pages are mapped before the clock starts.
    spare = np.ones(max(len(keys) if algorithm == _MERGE else 0, sorts.STACK), np.int64)
    (comparisons, moves), times = sort(algorithm, keys, spare, pivot, stream_from(rng))
    if not np.array_equal(keys, expected):
        raise TrialError("wrong answer: the result is not the input in order")
    return {"comparisons": comparisons, "moves": moves, **reported(times)}


def make_input(settings: Mapping[str, Any], rng: np.random.Generator) -> sorts.Keys:
    n: int = settings["n"]
    match settings["input"]:
        case "nearly-sorted":
            return np.argsort(np.arange(n) + settings["spread"] * rng.random(n), kind="stable")
        case "reversed":
            return np.arange(n - 1, -1, -1)
        case "few-unique":
            return rng.integers(int(settings["distinct"]), size=n)
    return rng.permutation(n)


@kernel
def sort(
    algorithm: int, keys: sorts.Keys, spare: sorts.Keys, pivot: int, stream: Stream
) -> tuple[sorts.Counts, Times]:
    start = now()
    if algorithm == _INSERTION:
        counts = sorts.insertion(keys, 1)
    elif algorithm == _SELECTION:
        counts = sorts.selection(keys)
    elif algorithm == _BUBBLE:
        counts = sorts.bubble(keys)
    elif algorithm == _SHELL:
        counts = sorts.shell(keys)
    elif algorithm == _MERGE:
        counts = sorts.merge(keys, spare)
    elif algorithm == _HEAP:
        counts = sorts.heap(keys)
    else:
        counts = sorts.quick(keys, spare, algorithm == _QUICK3, pivot, stream)
    return counts, since(start)
