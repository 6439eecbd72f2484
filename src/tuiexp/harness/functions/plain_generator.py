"""A trial's random numbers without NumPy, for the ready-made inputs. They equal NumPy's."""

import sys
from array import array
from collections.abc import Iterator
from importlib.util import find_spec
from itertools import islice
from typing import Any

from tuiexp.harness.trial_keys import DISCARDED, WORD, seed_words

_WORTH_NUMPY = 10_000
"""For more numbers than this, loading NumPy saves time."""


def _numpy_is_quicker(size: int) -> bool:
    return "numpy" in sys.modules or (size > _WORTH_NUMPY and find_spec("numpy") is not None)


class Numbers(array):  # type: ignore[type-arg]
    """An array that can be sorted in place, as NumPy's can."""

    def sort(self) -> None:
        self[:] = array(self.typecode, sorted(self))


class PlainGenerator:
    """Stands in for a trial's new NumPy Generator, for one call of `integers` or `random`."""

    def __init__(self, key: int) -> None:
        self._key = key

    def integers(self, low: int, high: int, size: int, dtype: str = "int64") -> Any:
        """Uniform whole numbers, by Lemire's method of multiplying and rejecting."""
        if _numpy_is_quicker(size):
            return self._real().integers(low, high, size, dtype)
        code, bits = ("B", 8) if dtype == "uint8" else ("q", 32)
        span, mask = high - low, 2**bits - 1
        parts = (word >> shift & mask for word in self._words() for shift in range(0, 64, bits))
        products, least = (part * span for part in parts), 2**bits % span
        accepted = (low + (product >> bits) for product in products if product & mask >= least)
        return Numbers(code, islice(accepted, size))

    def random(self, size: int) -> Any:
        return self._real().random(size)

    def _real(self) -> Any:
        from tuiexp.harness.generators import new_generator

        return new_generator(self._key)

    def _words(self) -> Iterator[int]:
        a, b, c = seed_words(self._key)
        for counter in range(1, WORD):
            output = (a + b + counter) & WORD
            a, b, c = b ^ (b >> 11), (c + (c << 3)) & WORD, ((c << 24 | c >> 40) + output) & WORD
            if counter > DISCARDED:
                yield output
