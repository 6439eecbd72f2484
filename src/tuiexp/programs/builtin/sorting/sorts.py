"""The sorts. Each works in place, and returns its comparisons and moves."""

import numpy as np
from numpy.typing import NDArray

from tuiexp.programs.builtin.shared.compiling import routine
from tuiexp.programs.builtin.shared.splitmix import Stream, below
from tuiexp.programs.builtin.sorting import PIVOTS

Keys = NDArray[np.int64]
Counts = tuple[int, int]
STACK = 128
"""Room for the ends of 64 waiting parts. Each is at most half the size of the one before."""
_RANDOM, _FIRST, _MEDIAN = range(len(PIVOTS))
at = np.uint64
"""An index as unsigned, which spares the test for counting from the end."""


@routine
def _swap(keys: Keys, i: int, j: int) -> None:
    keys[at(i)], keys[at(j)] = keys[at(j)], keys[at(i)]


@routine
def insertion(keys: Keys, gap: int) -> Counts:
    comparisons = moves = 0
    for i in range(gap, len(keys)):
        key, j = keys[at(i)], i
        while j >= gap:
            comparisons += 1
            if keys[at(j - gap)] <= key:
                break
            keys[at(j)] = keys[at(j - gap)]
            moves += 1
            j -= gap
        if j != i:
            keys[at(j)] = key
            moves += 1
    return comparisons, moves


@routine
def selection(keys: Keys) -> Counts:
    comparisons = moves = 0
    for i in range(len(keys) - 1):
        place, least = i, keys[at(i)]
        for j in range(i + 1, len(keys)):
            comparisons += 1
            if keys[at(j)] < least:
                place, least = j, keys[at(j)]
        if place != i:
            _swap(keys, i, place)
            moves += 2
    return comparisons, moves


@routine
def bubble(keys: Keys) -> Counts:
    """Bubble sort. Each pass ends where the one before made its last swap."""
    comparisons = moves = 0
    end = len(keys)
    while end > 1:
        last = 0
        for i in range(1, end):
            comparisons += 1
            if keys[at(i - 1)] > keys[at(i)]:
                _swap(keys, i - 1, i)
                moves += 2
                last = i
        end = last
    return comparisons, moves


@routine
def shell(keys: Keys) -> Counts:
    """With Knuth's gaps: 1, 4, 13, 40, ..."""
    comparisons = moves = 0
    gap = 1
    while gap < len(keys) // 3:
        gap = 3 * gap + 1
    while gap:
        compared, moved = insertion(keys, gap)
        comparisons, moves, gap = comparisons + compared, moves + moved, gap // 3
    return comparisons, moves


@routine
def merge(keys: Keys, spare: Keys) -> Counts:
    """Bottom up, from one array to the other and back."""
    comparisons = moves = 0
    n, width = len(keys), 1
    source, target, home = keys, spare, True
    while width < n or not home:
        for low in range(0, n, 2 * width):
            middle, high = min(low + width, n), min(low + 2 * width, n)
            left, right = low, middle
            for i in range(low, high):
                from_left = left < middle
                if from_left and right < high:
                    comparisons += 1
                    from_left = source[at(left)] <= source[at(right)]
                target[at(i)] = source[at(left if from_left else right)]
                left += from_left
                right += not from_left
        moves += n
        source, target, home, width = target, source, not home, 2 * width
    return comparisons, moves


@routine
def heap(keys: Keys) -> Counts:
    comparisons = moves = 0
    unbuilt, size = len(keys) // 2, len(keys)
    while size > 1:
        if unbuilt:
            unbuilt -= 1
            key = keys[at(unbuilt)]
        else:
            size -= 1
            key, keys[at(size)] = keys[at(size)], keys[0]
            moves += 1
        hole = unbuilt
        while 2 * hole + 1 < size:
            child = 2 * hole + 1
            if child + 1 < size:
                comparisons += 1
                child += keys[at(child)] < keys[at(child + 1)]
            comparisons += 1
            if keys[at(child)] <= key:
                break
            keys[at(hole)] = keys[at(child)]
            moves += 1
            hole = child
        keys[at(hole)] = key
        moves += 1
    return comparisons, moves


@routine
def quick(keys: Keys, stack: Keys, three_way: bool, pivot: int, stream: Stream) -> Counts:
    """The smaller part goes first, so the stack stays shallow even when the time is quadratic."""
    comparisons = moves = waiting = 0
    low, high = 0, len(keys)
    while high - low > 1 or waiting:
        if high - low <= 1:
            waiting -= 2
            low, high = stack[waiting], stack[waiting + 1]
            continue
        chosen = low
        if pivot == _RANDOM:
            chosen += below(stream, high - low)
        elif pivot == _MEDIAN and high - low > 2:
            chosen, compared = _median(keys, low, (low + high) // 2, high - 1)
            comparisons += compared
        if chosen != low:
            _swap(keys, low, chosen)
            moves += 2
        if three_way:
            first, end, compared, moved = _partition_in_three(keys, low, high)
        else:
            first, end, compared, moved = _partition_in_two(keys, low, high)
        comparisons, moves = comparisons + compared, moves + moved
        if first - low < high - end:
            stack[waiting], stack[waiting + 1], high = end, high, first
        else:
            stack[waiting], stack[waiting + 1], low = low, first, end
        waiting += 2
    return comparisons, moves


@routine
def _median(keys: Keys, i: int, j: int, k: int) -> tuple[int, int]:
    """The place of the median of three keys, and the comparisons that found it."""
    if keys[j] < keys[i]:
        i, j = j, i
    if keys[j] <= keys[k]:
        return j, 2
    return (k if keys[i] < keys[k] else i), 3


@routine
def _partition_in_two(keys: Keys, low: int, high: int) -> tuple[int, int, int, int]:
    """Lomuto's, around the first key: where the pivot starts and ends, comparisons and moves."""
    pivot, last = keys[at(low)], low
    for i in range(low + 1, high):
        if keys[at(i)] < pivot:
            last += 1
            _swap(keys, last, i)
    _swap(keys, low, last)
    return last, last + 1, high - low - 1, 2 * (last - low + 1)


@routine
def _partition_in_three(keys: Keys, low: int, high: int) -> tuple[int, int, int, int]:
    """Dijkstra's, which gathers every key equal to the pivot."""
    comparisons = moves = 0
    pivot, i = keys[at(low)], low + 1
    while i < high:
        if keys[at(i)] < pivot:
            _swap(keys, low, i)
            low, i, comparisons, moves = low + 1, i + 1, comparisons + 1, moves + 2
        elif keys[at(i)] > pivot:
            _swap(keys, i, high - 1)
            high, comparisons, moves = high - 1, comparisons + 2, moves + 2
        else:
            i, comparisons = i + 1, comparisons + 2
    return low, high, comparisons, moves
