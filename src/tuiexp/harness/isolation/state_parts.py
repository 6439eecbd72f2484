"""Saved copies of the kinds of object that can hold a module's state."""

import io
import pickle
import random
import sys
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache
from itertools import chain, islice
from operator import is_
from types import MemberDescriptorType
from typing import Any

from tuiexp.harness.libraries import is_array, loaded_types

_MAX_COPIED_BYTES = 64_000_000
"""A larger array is remembered by a checksum, so a change to it is seen but can't be undone."""
_EMPTY = object()
"""Stands for a slot that has no value."""


class Part(ABC):
    """Some of a module's state, as it was when this was made."""

    restorable = False

    @abstractmethod
    def changed(self) -> bool: ...

    def restore(self) -> None:  # noqa: B027 - some state can only be watched
        """Undo any changes, if it is `restorable`."""


class Containers(Part):
    """Objects of one kind that hold other objects. They are compared together, by identity."""

    def __init__(
        self,
        containers: Sequence[Any],
        contents: Callable[[Any], Iterable[Any]],
        refill: Callable[[Any, list[Any]], None] | None = None,
    ) -> None:
        self._containers, self._contents, self._refill = containers, contents, refill
        self.restorable = refill is not None
        self.items = list(self._current())
        """The contents of each container in turn, each followed by this object as an end mark."""

    def _current(self) -> Iterable[Any]:
        ends = [(self,)] * len(self._containers)
        pairs = zip(map(self._contents, self._containers), ends, strict=True)
        return chain.from_iterable(chain.from_iterable(pairs))

    def changed(self) -> bool:
        return not all(map(is_, self._current(), self.items))

    def restore(self) -> None:
        if not self._refill:
            return
        ends = [index for index, item in enumerate(self.items) if item is self]
        start = 0
        for container, end in zip(self._containers, ends, strict=True):
            saved, now = self.items[start:end], list(self._contents(container))
            if len(now) != len(saved) or not all(map(is_, now, saved)):
                self._refill(container, saved)
            start = end + 1


def keys_and_values(mapping: Any) -> Iterable[Any]:
    return chain(mapping.keys(), mapping.values())


def attributes(kind: type) -> Iterable[Any]:
    return keys_and_values(vars(kind))


def _pairs(saved: list[Any]) -> dict[Any, Any]:
    return dict(zip(saved, islice(saved, len(saved) // 2, None), strict=False))


def refill_mapping(mapping: Any, saved: list[Any]) -> None:
    pairs = _pairs(saved)
    if len(mapping) < len(pairs) or not all(map(is_, mapping, pairs)):
        mapping.clear()
    # Where it can be, a module's dict is edited in place: its threads may be reading it.
    for key in list(mapping)[len(pairs) :]:
        del mapping[key]
    for key, value in pairs.items():
        mapping[key] = value


def refill_class(kind: type, saved: list[Any]) -> None:
    pairs = _pairs(saved)
    for name in vars(kind).keys() - pairs.keys():
        delattr(kind, name)
    for name, value in pairs.items():
        if name not in vars(kind) or vars(kind)[name] is not value:
            setattr(kind, name, value)


def _slots_of(kind: type) -> list[Any]:
    """The descriptors of the `__slots__` of a class and its bases."""
    members = (vars(base).values() for base in kind.__mro__ if "__slots__" in vars(base))
    return [one for one in chain.from_iterable(members) if type(one) is MemberDescriptorType]


slots_of: Callable[[type], list[Any]] = cache(_slots_of)


def slot_values(instance: Any) -> Iterable[Any]:
    for slot in slots_of(type(instance)):
        try:
            yield slot.__get__(instance)
        except AttributeError:
            yield _EMPTY


def refill_slots(instance: Any, saved: list[Any]) -> None:
    for slot, value in zip(slots_of(type(instance)), saved, strict=True):
        slot.__set__(instance, value)
        if value is _EMPTY:
            slot.__delete__(instance)


def refill_sequence(sequence: Any, saved: list[Any]) -> None:
    sequence.clear()
    sequence.extend(saved)


def refill_set(members: set[Any], saved: list[Any]) -> None:
    members.clear()
    members.update(saved)


def refill_cell(cell: Any, saved: list[Any]) -> None:
    if saved:
        cell.cell_contents = saved[0]
    else:
        del cell.cell_contents


class Array(Part):
    """The elements of a writable NumPy array."""

    def __init__(self, array: Any) -> None:
        self.array = sys.modules["numpy"].asarray(array)
        self._copy = self.array.copy("K") if array.nbytes <= _MAX_COPIED_BYTES else None
        self._checksum, self.restorable = self._current(), self._copy is not None

    def _current(self) -> int:
        flat = self.array.ravel("K")
        return zlib.crc32(flat.tobytes() if flat.dtype.hasobject else flat.view("uint8").data)

    @property
    def size(self) -> int:
        return int(self.array.nbytes)

    def changed(self) -> bool:
        return self._current() != self._checksum

    def restore(self) -> None:
        if self._copy is not None:
            self.array[...] = self._copy


class Value(Part):
    """An object whose state is read as a value, and perhaps set from one."""

    def __init__(
        self, read: Callable[[], Any], write: Callable[[Any], object] | None = None
    ) -> None:
        self._read, self._write, self._saved = read, write, read()
        self._pickled, self.restorable = pickle.dumps(self._saved), write is not None

    def changed(self) -> bool:
        with suppress(Exception):
            return pickle.dumps(self._read()) != self._pickled
        return True

    def restore(self) -> None:
        if self._write:
            self._write(self._saved)


class Unreadable(Part):
    """An object whose state can't be read, such as a generator or a database connection."""

    def changed(self) -> bool:
        return True


def cache_part(cached: Any) -> Part:
    """The state of a function with `functools.cache`. It can be restored only to empty."""
    clear = None if cached.cache_info().misses else lambda _: cached.cache_clear()
    return Value(lambda: cached.cache_info().misses, clear)


def opaque_part(thing: Any) -> Part | None:
    """The state of an object that is implemented in C; None if it has none that matters."""
    try:
        if is_array(thing):
            writable = thing.flags.writeable and not isinstance(
                thing, loaded_types("numpy", "memmap")
            )
            return Array(thing) if writable else None
        if isinstance(thing, random.SystemRandom):
            return None
        if isinstance(thing, random.Random):
            return Value(thing.getstate, thing.setstate)
        if isinstance(thing, loaded_types("numpy.random", "RandomState")):
            return Value(lambda: thing.get_state(legacy=False), thing.set_state)
        if isinstance(thing, loaded_types("numpy.random", "Generator")):
            bits = thing.bit_generator
            return Value(lambda: bits.state, lambda state: setattr(bits, "state", state))
        if isinstance(thing, io.IOBase) and not isinstance(thing, io.StringIO | io.BytesIO):
            is_input = not thing.closed and thing.readable() and thing.seekable()
            return Value(thing.tell, thing.seek) if is_input else None
        if isinstance(thing, bytearray):
            return Value(lambda: bytes(thing), lambda data: thing.__setitem__(slice(None), data))
        return Value(lambda: thing)
    except Exception:  # whatever a library raises where it can't be pickled
        return None if callable(thing) else Unreadable()
