"""Seeding, for each trial, every random stream that the function is seen to draw from.

Those are the global streams of `random` and of `np.random`, in Python and in compiled code, and the
generators that any object holds. Left alone, they would repeat their numbers in every trial.
"""

import gc
import pickle
import random
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from tuiexp.harness.batch import DONE, Outcome
from tuiexp.harness.functions.own_modules import OwnModules
from tuiexp.harness.libraries import after_import, loaded_types

# Equal seeds would make all global streams but Python's `random` give the same numbers.
_COMPILED_NUMPY_MASK, _COMPILED_RANDOM_MASK, _NUMPY_MASK = 0x9E3779B9, 0x85EBCA6B, 0xC2B2AE35
_FEW_ROWS = 32
"""Seeding a stream takes about 10 us. A larger batch seeds only those that have been drawn from."""


class Stream(NamedTuple):
    """A source of random numbers."""

    seed: Callable[[int], object]
    """Seeds it from a trial's key."""
    state: Callable[[], object]
    compiled: bool = False


class Seeder:
    """Seeds the streams from a trial's key. Make it once the functions have been imported."""

    def __init__(self, modules: OwnModules, *, keep_state: bool) -> None:
        """With `keep_state`, the generators that objects hold are left alone."""
        self.modules, self._keep_state = modules, keep_state
        self._streams: list[Stream] = []
        self._used: list[Stream] = []
        self.active: list[Stream] = []
        """The streams that are seeded in the present batch."""
        self._generators: list[Any] = []
        self._key, self._module_count = 0, 0
        with_numba = "numba" in sys.modules
        numpy_mask, compiled_mask = (_NUMPY_MASK, 0) if with_numba else (0, _COMPILED_NUMPY_MASK)
        self.compiled_masks = compiled_mask, _COMPILED_RANDOM_MASK
        """What the seeds of `np.random` and of `random` are XORed with in compiled code."""
        self._add(Stream(lambda key: random.seed(key >> 32), random.getstate))
        after_import("numpy.random", partial(self._add_numpy, numpy_mask))
        after_import("numba", self._add_compiled)
        self.generators()

    def seed(self, key: int) -> None:
        self._key = key
        for stream in self.active:
            stream.seed(key)

    def run_seeded(self, outcome: Outcome, run: Callable[[], None]) -> None:
        """Call `run`, which runs the outcome's remaining rows and calls `seed` for each.

        If they draw from a stream that seemed unused, or import a new one, they are run again.
        """
        first = outcome.progress[DONE]
        if (rows := len(outcome.status) - first) <= _FEW_ROWS or self._keep_state:
            self.active = self._streams
            run()
            if rows > 1:
                self._used += [one for one in self.drawn_from() if one not in self._used]
            return
        while True:
            self.active = self._used
            idle = [(one, one.state()) for one in self._streams if one not in self._used]
            known = len(self._streams)
            run()
            missed = [one for one, state in idle if one.state() != state] + self._streams[known:]
            if not missed:
                return
            self._used += missed
            outcome.clear(first)

    def drawn_from(self) -> list[Stream]:
        """The streams that have moved on since they were last seeded."""
        states = [stream.state() for stream in self.active]
        self.seed(self._key)
        return [one for one, state in zip(self.active, states, strict=True) if one.state() != state]

    def generators(self) -> Sequence[object]:
        """The generators that are seeded, with any that newly imported modules hold."""
        if not self._keep_state and self._module_count != len(sys.modules):
            self._module_count = len(sys.modules)
            for generator in _held_generators(self.modules, self._generators):
                self._generators.append(generator)
                self._streams.append(_own_stream(generator, len(self._generators)))
        return self._generators

    def _add(self, stream: Stream) -> None:
        """A stream may appear in the middle of a trial, if the function imports its library."""
        self._streams.append(stream)
        if self._key:
            stream.seed(self._key)

    def _add_numpy(self, mask: int) -> None:
        legacy = sys.modules["numpy.random"]
        state = partial(legacy.get_state, legacy=False)
        self._add(Stream(lambda key: legacy.seed(key >> 32 ^ mask), lambda: pickle.dumps(state())))

    def _add_compiled(self) -> None:
        helper = sys.modules["numba._helperlib"]

        def stream(address: Callable[[], int], mask: int) -> Stream:
            return Stream(
                lambda key: helper.rnd_seed(address(), key >> 32 ^ mask),
                lambda: helper.rnd_get_state(address()),
                compiled=True,
            )

        addresses = helper.rnd_get_np_state_ptr, helper.rnd_get_py_state_ptr
        for address, mask in zip(addresses, self.compiled_masks, strict=True):
            self._add(stream(address, mask))


def _own_stream(generator: Any, number: int) -> Stream:
    if isinstance(generator, random.Random):
        return Stream(lambda key: generator.seed(number << 64 | key), generator.getstate)
    if hasattr(generator, "get_state"):  # a RandomState
        return Stream(
            lambda key: generator.seed([number, key >> 32, key & 0xFFFFFFFF]),
            lambda: pickle.dumps(generator.get_state(legacy=False)),
        )
    bits = generator.bit_generator
    return Stream(
        lambda key: setattr(bits, "state", type(bits)(number << 64 | key).state),
        lambda: pickle.dumps(bits.state),
    )


def _held_generators(modules: OwnModules, known: Sequence[object]) -> Iterator[Any]:
    """Every generator that the user's modules lead to, even through a library, nearest first.

    That order is the same in every process, so each can be given a number.
    """
    kinds: tuple[type, ...] = (
        random.Random,
        *loaded_types("numpy.random", "Generator", "RandomState"),
    )
    objects = gc.get_objects()
    types = {kind for kind in set(map(type, objects)) if issubclass(kind, kinds)}
    types = {kind for kind in types if not issubclass(kind, random.SystemRandom)}
    shared = (
        getattr(sys.modules.get(module), name, None)
        for module, name in (("random", "_inst"), ("numpy.random.mtrand", "_rand"))
    )
    names = getattr(getattr(sys.modules.get("tempfile"), "_name_sequence", None), "_rng", None)
    wanted = {id(one) for one in objects if type(one) in types}
    wanted -= set(map(id, (*known, *shared, names)))
    level: list[Any] = [vars(module) for module in modules.loaded() or [*sys.modules.values()]]
    seen = {id(sys.modules)}
    while level and wanted:
        unseen = {id(one): one for one in level if id(one) not in seen}
        seen.update(unseen)
        yield from (one for address, one in unseen.items() if address in wanted)
        wanted -= unseen.keys()
        level = gc.get_referents(*unseen.values())
