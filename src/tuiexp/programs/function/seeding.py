"""Seeding the global random streams for each trial."""

import random
import sys
from collections.abc import Mapping
from functools import cache
from types import ModuleType

import numpy as np

from tuiexp.programs.function.global_streams import Stream


class GlobalSeeder:
    """Left alone, the global streams would repeat in each worker if the file seeds them."""

    def __init__(self, masks: Mapping[Stream, int]) -> None:
        self._numpy_mask = masks[Stream.NUMPY]
        self.compiled_masks = masks[Stream.COMPILED_NUMPY], masks[Stream.COMPILED_RANDOM]

    def seed(self, key: int) -> None:
        seed = key >> 32
        random.seed(seed)
        np.random.seed(seed ^ self._numpy_mask)
        if "numba" in sys.modules:
            numpy_mask, random_mask = self.compiled_masks
            _compiled().seed_streams(seed ^ numpy_mask, seed ^ random_mask)

    def drawn_since_seeding(self, key: int, *, compiled_only: bool = False) -> bool:
        """Whether any stream has moved on from that seed. Asking moves them all."""
        draw = _compiled().next_draws if compiled_only else _next_draws
        now = draw()
        self.seed(key)
        return bool(now != draw())


def _next_draws() -> tuple[float, ...]:
    compiled = _compiled().next_draws() if "numba" in sys.modules else ()
    return random.random(), np.random.random(), *compiled


@cache
def _compiled() -> ModuleType:
    from tuiexp.programs.function import compiled_streams

    return compiled_streams
