"""Put your own algorithms here. tuiexp calls `trial` once for each trial, and numba compiles it."""

from collections import namedtuple

import numpy as np
from numba import njit

Counts = namedtuple("Counts", "moves comparisons")  # the indicators; a bare number will do too


@njit(cache=True)
def insertion_sort(items):
    moves = comparisons = 0
    for end in range(1, len(items)):
        item, place = items[end], end
        while place > 0 and items[place - 1] > item:
            items[place] = items[place - 1]
            place -= 1
        items[place] = item
        moves += end - place + 1
        comparisons += end - place + (place > 0)
    return Counts(moves, comparisons)


@njit(cache=True)
def selection_sort(items):
    moves = comparisons = 0
    for start in range(len(items) - 1):
        least = start
        for place in range(start + 1, len(items)):
            comparisons += 1
            if items[place] < items[least]:
                least = place
        items[start], items[least] = items[least], items[start]
        moves += 3
    return Counts(moves, comparisons)


@njit(cache=True)
def trial(rng, algorithm="insertion", n=100):
    """Sort random numbers, and count the work.

    algorithm: insertion or selection
    n: how many numbers
    """
    # Take all randomness from rng, and rivals get the same input in each round.
    items = rng.random(n)
    if algorithm == "insertion":
        counts = insertion_sort(items)
    elif algorithm == "selection":
        counts = selection_sort(items)
    else:
        raise ValueError("there is no such algorithm")
    if np.any(items[1:] < items[:-1]):
        raise ValueError("the result is not sorted")  # this trial fails; the run goes on
    return counts
