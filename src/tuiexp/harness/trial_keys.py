"""Deriving seeds from a trial's key. Stored runs are extended with them, so they never change."""

from typing import Any, TypeVar

GOLDEN = 0x9E3779B97F4A7C15
DISCARDED = 12
"""SFC64 throws away this many outputs after seeding."""
WORD = 2**64 - 1

Words = TypeVar("Words")


def mix(words: Words) -> Words:
    """The SplitMix64 finaliser, of a 64-bit number or of an array of them.

    It is a bijection in which every input bit reaches every output bit.
    """
    mixed: Any = words
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed = (mixed ^ (mixed >> shift)) * factor
        if type(mixed) is int:  # an array wraps around by itself
            mixed &= WORD
    result: Words = mixed ^ (mixed >> 31)
    return result


def seed_words(key: int) -> list[int]:
    """Three words of SFC64 state."""
    return [mix((key + step * GOLDEN) & WORD) for step in (1, 2, 3)]


def whole_seed(key: int) -> int:
    """The trial's seed for programs that take a number. It fits a signed 32-bit integer."""
    return key >> 33
