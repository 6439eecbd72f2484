"""A trial's own NumPy Generator, made from its key."""

import ctypes
from array import array
from collections.abc import Callable
from functools import cache
from sys import getrefcount
from typing import Any

import numpy as np
from numpy.random.bit_generator import ISpawnableSeedSequence
from numpy.typing import NDArray

from tuiexp.harness import trial_keys
from tuiexp.harness.trial_keys import DISCARDED, GOLDEN, mix

_MANY_KEYS = 100
"""From this many on, seeding all of them in NumPy is quicker than a new Generator for each."""
_KEYS_IN_CACHE = 8192
"""Arrays of this many stay in the processor's cache, and come from `malloc` without page faults."""


def seed_words(keys: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """Three words of SFC64 state for each key."""
    return mix(keys[:, None] + np.arange(1, 4, dtype=np.uint64) * np.uint64(GOLDEN))


def new_generator(key: int) -> np.random.Generator:
    return np.random.Generator(np.random.SFC64(_Mixed(key)))  # type: ignore[arg-type]


def row_generators(keys: "array[int]") -> Callable[[int], np.random.Generator]:
    """A function from a row's number to its Generator, which nothing else holds."""
    if len(keys) < _MANY_KEYS:
        return lambda row: new_generator(keys[row])
    # The states are bytes because slicing an array would be a large part of a trivial trial's cost.
    states = _seeded_states(np.asarray(keys, np.uint64)).view("V40").ravel().tolist()
    reused = _reusable()
    state, own_references, whole = reused.state, reused.own_references, slice(None)

    def reseeded(row: int) -> np.random.Generator:
        references = getrefcount(reused.rng) + getrefcount(reused.bits) + getrefcount(reused.seed)
        if references != own_references:  # an earlier trial has kept it, or a part of it
            return new_generator(keys[row])
        reused.seed.key, reused.seed.parent = keys[row], None
        state[whole] = states[row]
        return reused.rng

    return reseeded


def state_of(rng: np.random.Generator) -> NDArray[np.uint64]:
    """A writable view of an SFC64's state: three words, a counter, and a spare half word."""
    address = rng.bit_generator.ctypes.state_address
    return np.ctypeslib.as_array((ctypes.c_uint64 * 5).from_address(address))


def _seeded_states(keys: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """For each key, SFC64's state after seeding with its words."""
    states = np.zeros((len(keys), 5), np.uint64)
    states[:, 3] = DISCARDED + 1
    for first in range(0, len(keys), _KEYS_IN_CACHE):
        rows = slice(first, first + _KEYS_IN_CACHE)
        a, b, c = np.ascontiguousarray(seed_words(keys[rows]).T)
        for counter in range(1, DISCARDED + 1):
            output = a + b + np.uint64(counter)
            a, b, c = b ^ (b >> 11), c + (c << 3), ((c << 24) | (c >> 40)) + output
        states[rows, 0], states[rows, 1], states[rows, 2] = a, b, c
    return states


class _Mixed(ISpawnableSeedSequence):
    """A key that is well mixed already. NumPy's own hashing would cost more than a short trial."""

    def __init__(self, key: int) -> None:
        self.key = key
        self.parent: np.random.SeedSequence | None = None

    def generate_state(self, n_words: int, dtype: Any = np.uint32) -> NDArray[Any]:
        if n_words == 3:
            return np.array(trial_keys.seed_words(self.key), np.uint64)
        return self._sequence().generate_state(n_words, dtype)

    def spawn(self, n_children: int) -> list[Any]:
        return self._sequence().spawn(n_children)

    def _sequence(self) -> np.random.SeedSequence:
        self.parent = self.parent or np.random.SeedSequence(trial_keys.seed_words(self.key))
        return self.parent


class _ReusableGenerator:
    """One Generator that is reseeded in place, since making one costs more than a short trial."""

    def __init__(self) -> None:
        self.seed = _Mixed(0)
        self.rng = np.random.Generator(np.random.SFC64(self.seed))  # type: ignore[arg-type]
        self.bits, self.state = self.rng.bit_generator, state_of(self.rng).view(np.uint8).data
        self.own_references = (
            getrefcount(self.rng) + getrefcount(self.bits) + getrefcount(self.seed)
        )


_reusable = cache(_ReusableGenerator)
