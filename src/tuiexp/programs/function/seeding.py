"""Seeding, for each trial, the global random streams and the generators in the user's globals."""

import random
import sys
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from types import BuiltinMethodType, MethodType, ModuleType

import numpy as np

from tuiexp.programs.function.global_streams import Stream

OwnGenerator = random.Random | np.random.Generator | np.random.RandomState
_METHODS = (MethodType, BuiltinMethodType)


class Seeder:
    """Seeds streams from a trial's key. Left alone, they would repeat in every trial."""

    def __init__(
        self, masks: Mapping[Stream, int] | None, own: Sequence[OwnGenerator] = ()
    ) -> None:
        """Without `masks`, the global streams are left alone."""
        self._masks, self._own = masks, own

    def seed(self, key: int) -> None:
        if masks := self._masks:
            seed = key >> 32
            random.seed(seed)
            np.random.seed(seed ^ masks[Stream.NUMPY])
            if "numba" in sys.modules:
                _compiled().seed_streams(*(seed ^ mask for mask in self.compiled_masks))
        for number, generator in enumerate(self._own, 1):
            if isinstance(generator, random.Random):
                generator.seed(number << 64 | key)
            elif isinstance(generator, np.random.RandomState):
                generator.seed([number, key >> 32, key & 0xFFFFFFFF])
            else:
                bits = generator.bit_generator
                bits.state = type(bits)(number << 64 | key).state

    @property
    def compiled_masks(self) -> tuple[int, int]:
        """The masks of `np.random` and of `random` in compiled code."""
        masks = self._masks or dict.fromkeys(Stream, 0)
        return masks[Stream.COMPILED_NUMPY], masks[Stream.COMPILED_RANDOM]

    def drawn_since_seeding(self, key: int) -> bool:
        """Whether any stream has moved on from that seed. Asking moves them all."""
        now = self._next_draws()
        self.seed(key)
        return now != self._next_draws()

    def compiled_code_drew(self, key: int) -> bool:
        """The same as `drawn_since_seeding`, where only the compiled streams were seeded."""
        now = _compiled().next_draws()
        self.seed(key)
        return bool(now != _compiled().next_draws())

    def _next_draws(self) -> list[float]:
        draws = [generator.random() for generator in self._own]
        if self._masks:
            draws += [random.random(), np.random.random()]
            draws += _compiled().next_draws() if "numba" in sys.modules else ()
        return draws


def own_generators(modules: Iterable[ModuleType], used: Collection[str]) -> list[OwnGenerator]:
    """The generators that the modules' globals with these names hold, or are methods of."""
    found: dict[int, OwnGenerator] = {}
    for module in modules:
        for name, value in vars(module).items():
            owner = value.__self__ if isinstance(value, _METHODS) else value
            if name in used and isinstance(owner, OwnGenerator):
                found[id(owner)] = owner
    shared = (id(random.random.__self__), id(np.random.mtrand._rand))  # type: ignore[attr-defined]
    return [
        generator
        for address, generator in found.items()
        if address not in shared and not isinstance(generator, random.SystemRandom)
    ]


@cache
def _compiled() -> ModuleType:
    from tuiexp.programs.function import compiled_streams

    return compiled_streams
