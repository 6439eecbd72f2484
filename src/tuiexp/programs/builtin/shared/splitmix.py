"""Random numbers inside kernels, without the cost of passing them a NumPy Generator."""

import numpy as np
from numpy.typing import NDArray

from tuiexp.programs.builtin.shared.compiling import routine

Word = np.uint64
Stream = NDArray[np.uint64]
"""A key, and how many words have been taken from it."""

_GOLDEN = Word(0x9E3779B97F4A7C15)
_FIRST_MULTIPLIER, _SECOND_MULTIPLIER = Word(0xBF58476D1CE4E5B9), Word(0x94D049BB133111EB)


@routine
def random_word(key: Word, index: int) -> Word:
    """SplitMix64's output at a place in its stream."""
    word = key + Word(index + 1) * _GOLDEN
    word = (word ^ (word >> Word(30))) * _FIRST_MULTIPLIER
    word = (word ^ (word >> Word(27))) * _SECOND_MULTIPLIER
    return word ^ (word >> Word(31))


def stream_from(rng: np.random.Generator) -> Stream:
    return np.array([rng.bit_generator.random_raw(), 0], np.uint64)


@routine
def below(stream: Stream, limit: int) -> int:
    """A whole number from 0 to limit - 1."""
    word = random_word(stream[0], int(np.int64(stream[1])))
    stream[1] += Word(1)
    return int(np.int64(word >> Word(11)) * 2.0**-53 * limit)
