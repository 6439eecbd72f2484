"""Giving the user's NumPy arrays a new place in memory for each trial.

Where an array lies changes a loop over it by up to 10%: through its alignment, its physical pages,
and what the processor prefetches from the memory after it. A fork inherits all of that, so rivals
with arrays of their own would keep their luck for the whole run.
"""

import ctypes
import math
import mmap
import os
import sys
from collections.abc import Container, Mapping, Sequence
from itertools import accumulate
from typing import Any

from tuiexp.harness.isolation.state_parts import Array
from tuiexp.harness.libraries import is_array

_LEAST_BYTES = 16_384
"""Smaller arrays share pages with other data, so moving them apart would slow the call."""
_MOST_BYTES = 2_000_000
"""Copying this much adds about a millisecond to a trial."""
_GAP_BYTES = 1 << 18
"""The untouched memory after each array, which is further than a prefetch reaches."""
_CACHE_LINE, _MALLOC_HEADER = 64, 16


class ArrayLayout:
    """The arrays of the user's modules that are worth moving."""

    def __init__(self, arrays: Sequence[Array], references: Mapping[int, int]) -> None:
        """`references` counts, by `id`, the containers that hold each array."""
        bases = {id(part.array.base) for part in arrays}
        large = [one for one in arrays if one.size >= _LEAST_BYTES and id(one.array) not in bases]
        self._parts, self._references = _smallest(large), references
        self._mappings: list[mmap.mmap] = []

    def written(self) -> set[int]:
        """The `id` of each array that has changed."""
        return {id(part.array) for part in self._parts if part.changed()}

    def move(self, written: Container[int]) -> None:
        """Copy the arrays to new memory, where that can't be noticed. This is for a fork.

        Those that calls have `written` stay, since compiled code may have kept their addresses.
        """
        for part in self._parts:
            if id(part.array) not in written and self._has_own_memory(part):
                self._mappings.append(_moved(part.array))

    def _has_own_memory(self, part: Array) -> bool:
        """Whether it is one block of numbers that no view or buffer shares."""
        # Besides the containers, the part holds the array, and so does the argument.
        if sys.getrefcount(part.array) != self._references.get(id(part.array), 0) + 2:
            return False
        if part.array.dtype.hasobject or not part.array.flags.forc:
            return False
        if not is_array(part.array.base):
            return bool(part.array.flags.owndata)
        return bool(part.array.base.flags.owndata) and sys.getrefcount(part.array.base) == 2


def _moved(array: Any) -> mmap.mmap:
    """The new memory to which an array's elements have been moved. The old memory stays valid."""
    offset = _MALLOC_HEADER + _CACHE_LINE * os.urandom(1)[0]
    mapping = mmap.mmap(-1, offset + array.nbytes + _GAP_BYTES, mmap.MAP_PRIVATE)
    address = ctypes.addressof(ctypes.c_char.from_buffer(mapping, offset))
    # In NumPy's binary interface, the address of the elements is an array's first field.
    field = ctypes.c_void_p.from_address(id(array) + object.__basicsize__)
    if field.value == array.__array_interface__["data"][0]:
        ctypes.memmove(address, field, array.nbytes)
        field.value = address
    return mapping


def _smallest(parts: Sequence[Array]) -> list[Array]:
    """The smallest arrays that fit into `_MOST_BYTES`. Equal sizes are in or out together."""
    sizes = sorted(part.size for part in parts)
    totals = zip(sizes, accumulate(sizes), strict=True)
    too_large = next((size for size, total in totals if total > _MOST_BYTES), math.inf)
    return [part for part in parts if part.size < too_large]
