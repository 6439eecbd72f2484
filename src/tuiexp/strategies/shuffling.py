"""A shuffle that every machine and every release repeats."""

import hashlib
from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")


def shuffled(items: Sequence[T], seed: str) -> list[T]:
    """The items in an order that comes from a hash, which no library's version changes."""
    bits = hashlib.shake_128(seed.encode()).digest(8 * len(items))
    return [items[i] for i in sorted(range(len(items)), key=lambda i: bits[8 * i : 8 * i + 8])]
