"""A trial's own NumPy Generator, made from its key."""

from typing import Any

import numpy as np
from numpy.random.bit_generator import ISpawnableSeedSequence
from numpy.typing import NDArray

from tuiexp.programs.random_streams import GOLDEN, mix

DISCARDED = 12
"""SFC64 throws away this many outputs after seeding."""


def seed_words(keys: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """Three words of SFC64 state for each key."""
    return mix(keys[:, None] + np.arange(1, 4, dtype=np.uint64) * GOLDEN)


def whole_seed(key: int) -> int:
    """The trial's seed for programs that take a number. It fits a signed 32-bit integer."""
    return key >> 33


class _Mixed(ISpawnableSeedSequence):
    """Words that are well mixed already. NumPy's own hashing would cost more than a short trial."""

    def __init__(self, words: NDArray[np.uint64]) -> None:
        self._words = words
        self._parent: np.random.SeedSequence | None = None

    def generate_state(self, n_words: int, dtype: Any = np.uint32) -> NDArray[Any]:
        return self._words if n_words == 3 else self._sequence().generate_state(n_words, dtype)

    def spawn(self, n_children: int) -> list[Any]:
        return self._sequence().spawn(n_children)

    def _sequence(self) -> np.random.SeedSequence:
        self._parent = self._parent or np.random.SeedSequence(self._words.tolist())
        return self._parent


def generator(words: NDArray[np.uint64]) -> np.random.Generator:
    return np.random.Generator(np.random.SFC64(_Mixed(words)))  # type: ignore[arg-type]
