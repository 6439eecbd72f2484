"""A trial's first order and its requests, as functions of the trial's key.

Any request can be drawn without those before it. It inverts the Zipf distribution at a 53-bit
uniform number, whose first 14 bits are a quarter of one random word and nearly always settle it.
Stored runs are extended with these draws, so they must not change.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuiexp.programs.builtin.list_search.arrays import CELL_BITS, CELLS, MAX_SHORT, Word, Zipf
from tuiexp.programs.builtin.shared.compiling import routine
from tuiexp.programs.builtin.shared.splitmix import random_word

# Where each use of random words starts in a trial's stream.
_REMAINDERS, _SHUFFLE = 1 << 60, 1 << 61


@routine
def tabulate(zipf: Zipf, n: int, skew: float) -> None:
    """Fill the tables for this n and skew, unless they already hold them."""
    if zipf.tabulated[0] == n and zipf.tabulated[1] == skew:
        return
    zipf.tabulated[0], zipf.tabulated[1] = n, skew
    total = 0.0
    for k in range(n):
        zipf.probability[k] = 1 / _power(k + 1.0, skew)
        total += zipf.probability[k]
        zipf.cumulative[k] = total
    start = 0
    for k in range(n):
        zipf.probability[k] /= total
        zipf.cumulative[k] /= total
        end = math.ceil(zipf.cumulative[k] * CELLS)
        for cell in range(start, end):
            zipf.guide[Word(cell)] = k
            zipf.short_guide[Word(cell)] = k
        zipf.short_guide[end - 1] = MAX_SHORT
        start = end
    zipf.guide[CELLS] = n - 1


@routine
def _power(base: float, exponent: float) -> float:
    """A power by products and square roots, which all processors round alike, as pow does not."""
    power = 1.0
    while exponent >= 1:
        power, exponent = power * base, exponent - 1
    while exponent > 0 and base > 1:
        base, exponent = math.sqrt(base), 2 * exponent
        if exponent >= 1:
            power, exponent = power * base, exponent - 1
    return power


@routine
def request(guide: NDArray[np.uint32], cumulative: NDArray[np.float64], key: Word, t: int) -> Word:
    """The key asked for after t earlier requests."""
    cell = (random_word(key, t >> 2) >> Word(16 * (t & 3))) & Word(CELLS - 1)
    low, high = Word(guide[cell]), Word(guide[cell + Word(1)])
    if low == high:
        return low
    remainder = random_word(key, _REMAINDERS + t) >> Word(11 + CELL_BITS)
    uniform = np.int64(cell << Word(53 - CELL_BITS) | remainder) * 2.0**-53
    while low < high:
        middle = (low + high) >> Word(1)
        if cumulative[middle] > uniform:
            high = middle
        else:
            low = middle + Word(1)
    return low


@routine
def draw(requests: NDArray[np.uint32], zipf: Zipf, key: Word, start: int) -> None:
    """Fill `requests` with those from number `start` on."""
    guide, cumulative = zipf.guide, zipf.cumulative
    word = random_word(key, start >> 2) >> Word(16 * (start & 3))
    for i in range(len(requests)):
        t = start + i
        if t & 3 == 0:
            word = random_word(key, t >> 2)
        cell = word & Word(CELLS - 1)
        word >>= Word(16)
        requests[i] = guide[cell]
        if guide[cell] != guide[cell + Word(1)]:
            requests[i] = request(guide, cumulative, key, t)


@routine
def shuffle(order: NDArray[Any], n: int, key: Word) -> None:
    """The inside-out Fisher-Yates shuffle. Forty random bits times a 24-bit n fit in a word."""
    for i in range(n):
        j = (random_word(key, _SHUFFLE + i) >> Word(24)) * Word(i + 1) >> Word(40)
        order[i] = order[j]
        order[j] = i
