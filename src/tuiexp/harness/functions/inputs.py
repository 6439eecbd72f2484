"""The ready-made inputs that `make_input` can name. Each has the size n."""

from collections.abc import Callable
from typing import Any

from tuiexp.harness.functions.plain_generator import PlainGenerator

_SPREAD = 10
"""Whole numbers go up to this many times n, so that few repeat and a counting sort can cope."""
_FEW = 10


def _numbers(rng: PlainGenerator, n: int) -> Any:
    return rng.integers(0, _SPREAD * n + 1, n)


def _random(rng: PlainGenerator, n: int) -> Any:
    return _numbers(rng, n).tolist()


def _sorted(rng: PlainGenerator, n: int) -> Any:
    # Sorted as an array, the list's items lie in memory in its own order, as those of `random` do.
    numbers = _numbers(rng, n)
    numbers.sort()
    return numbers.tolist()


def _reversed(rng: PlainGenerator, n: int) -> Any:
    numbers = _numbers(rng, n)
    numbers.sort()
    return numbers[::-1].tolist()


def _few_unique(rng: PlainGenerator, n: int) -> Any:
    return rng.integers(0, _FEW, n).tolist()


def _array(rng: PlainGenerator, n: int) -> Any:
    return rng.random(n)


def _string(rng: PlainGenerator, n: int) -> Any:
    return rng.integers(ord("a"), ord("z") + 1, n, dtype="uint8").tobytes().decode()


_INPUTS: dict[str, tuple[Callable[[PlainGenerator, int], Any], str]] = {
    "random": (_random, "a list of n whole numbers from 0 to 10 n, in random order"),
    "sorted": (_sorted, "the same numbers in rising order"),
    "reversed": (_reversed, "the same numbers in falling order"),
    "few-unique": (_few_unique, "a list of n whole numbers from 0 to 9"),
    "array": (_array, "a NumPy array of n decimals from 0 to 1"),
    "string": (_string, "a string of n letters from a to z"),
}
MAKERS = {name: maker for name, (maker, _) in _INPUTS.items()}
READY_MADE = {name: about for name, (_, about) in _INPUTS.items()}
"""Each input's name, with a line of help."""
LISTS = ("random", "sorted", "reversed", "few-unique")
ARRAY = "array"
"""The only one that needs NumPy."""
SIZE = "n"
