"""The heap of a trial: the same rules for every rival, and a new layout for every trial."""

import gc
import os
import struct

from tuiexp.harness.processes import C_LIBRARY

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_LARGEST_MMAP_THRESHOLD = 32 << 20
_SMALL_SIZES = range(16, 480, 16)
"""Python keeps objects of each of these sizes in pools of their own."""


def fix_malloc_thresholds() -> None:
    """Set glibc's thresholds to where they end up in a process that has run for a while.

    Left alone, they rise when a large block is freed, so one rival would speed up another.
    """
    chosen_by_user = any(name.startswith(("MALLOC_", "GLIBC_TUNABLES")) for name in os.environ)
    if hasattr(C_LIBRARY, "mallopt") and not chosen_by_user:
        C_LIBRARY.mallopt(_M_MMAP_THRESHOLD, _LARGEST_MMAP_THRESHOLD)
        C_LIBRARY.mallopt(_M_TRIM_THRESHOLD, 2 * _LARGEST_MMAP_THRESHOLD)


def freeze() -> None:
    """Hide existing objects from the garbage collector, so that a trial collects only its own."""
    gc.freeze()
    release_free_memory()


def release_free_memory() -> None:
    """Give the allocator's free pages back to the system."""
    if hasattr(C_LIBRARY, "malloc_trim"):
        C_LIBRARY.malloc_trim(0)


def random_padding() -> list[bytes]:
    """Blocks of random sizes. While they are kept, later allocations lie at other addresses."""
    large, *counts = struct.unpack(f"H{len(_SMALL_SIZES)}B", os.urandom(2 + len(_SMALL_SIZES)))
    sizes = [
        size for size, count in zip(_SMALL_SIZES, counts, strict=True) for _ in range(count % 4)
    ]
    return [bytes(size) for size in (*sizes, 512 + large % 8192)]
