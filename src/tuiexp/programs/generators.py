"""A trial's own NumPy Generator, made from its key."""

import ctypes
from functools import cache
from sys import getrefcount
from typing import Any

import numpy as np
from numpy.random.bit_generator import ISpawnableSeedSequence
from numpy.typing import NDArray

from tuiexp.programs.random_streams import GOLDEN, mix

DISCARDED = 12
"""SFC64 throws away this many outputs after seeding."""
_SEED_BYTES = 3 * 8
_MANY_KEYS = 100
"""From this many on, seeding all of them in NumPy is quicker than a new Generator for each."""


def seed_words(keys: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """Three words of SFC64 state for each key."""
    return mix(keys[:, None] + np.arange(1, 4, dtype=np.uint64) * GOLDEN)


def generator_seeds(keys: NDArray[np.uint64]) -> list[bytes]:
    """Each key's seed words and, if there are many keys, SFC64's state after seeding with them.

    They are bytes because slicing an array would be a large part of a trivial trial's cost.
    """
    words = seed_words(keys)
    if len(keys) >= _MANY_KEYS:
        words = np.column_stack([words, *_seeded_state(words)])
    seeds: list[bytes] = words.view(f"V{words.shape[1] * words.itemsize}").ravel().tolist()
    return seeds


def _seeded_state(words: NDArray[np.uint64]) -> list[NDArray[np.uint64]]:
    a, b, c = words.T
    for counter in range(1, DISCARDED + 1):
        output = a + b + np.uint64(counter)
        a, b, c = b ^ (b >> 11), c + (c << 3), ((c << 24) | (c >> 40)) + output
    return [a, b, c, np.full_like(a, DISCARDED + 1), np.zeros_like(a)]


def whole_seed(key: int) -> int:
    """The trial's seed for programs that take a number. It fits a signed 32-bit integer."""
    return key >> 33


class _Mixed(ISpawnableSeedSequence):
    """Words that are well mixed already. NumPy's own hashing would cost more than a short trial."""

    def __init__(self, seed: bytes) -> None:
        self.seed = seed
        self.parent: np.random.SeedSequence | None = None

    def generate_state(self, n_words: int, dtype: Any = np.uint32) -> NDArray[Any]:
        return self._words() if n_words == 3 else self._sequence().generate_state(n_words, dtype)

    def spawn(self, n_children: int) -> list[Any]:
        return self._sequence().spawn(n_children)

    def _sequence(self) -> np.random.SeedSequence:
        self.parent = self.parent or np.random.SeedSequence(self._words().tolist())
        return self.parent

    def _words(self) -> NDArray[np.uint64]:
        return np.frombuffer(self.seed, np.uint64, 3).copy()


def state_of(rng: np.random.Generator) -> NDArray[np.uint64]:
    """A writable view of an SFC64's state: three words, a counter, and a spare half word."""
    address = rng.bit_generator.ctypes.state_address
    return np.ctypeslib.as_array((ctypes.c_uint64 * 5).from_address(address))


def generator(seed: bytes) -> np.random.Generator:
    """A Generator that nothing else holds, from one of `generator_seeds`."""
    return _reusable().reseeded(seed) if len(seed) > _SEED_BYTES else _new_generator(_Mixed(seed))


def _new_generator(seed: _Mixed) -> np.random.Generator:
    return np.random.Generator(np.random.SFC64(seed))  # type: ignore[arg-type]


class _ReusableGenerator:
    """One Generator that is reseeded in place, since making one costs more than a short trial."""

    def __init__(self) -> None:
        self._seed = _Mixed(bytes(_SEED_BYTES))
        self._rng = _new_generator(self._seed)
        self._bits, self._state = self._rng.bit_generator, state_of(self._rng).view(np.uint8).data
        self._own_references = 0
        """Those to its three parts, as counted before the first trial gets it."""

    def reseeded(self, seed: bytes) -> np.random.Generator:
        """The Generator, as if new; another if an earlier trial has kept it or a part of it."""
        references = getrefcount(self._rng) + getrefcount(self._bits) + getrefcount(self._seed)
        if references != self._own_references:
            if self._own_references:
                return _new_generator(_Mixed(seed))
            self._own_references = references
        self._seed.seed, self._seed.parent = seed, None
        self._state[:] = seed[_SEED_BYTES:]
        return self._rng


_reusable = cache(_ReusableGenerator)
