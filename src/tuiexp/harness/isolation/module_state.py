"""The state of the user's own modules: saving it, noticing a change, and undoing one.

The state is every object that their globals lead to, apart from what belongs to a library.
"""

import _thread
import functools
import io
import math
import os
import sys
import types
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from gc import get_referents
from itertools import compress
from typing import Any

from tuiexp.harness.isolation import state_parts as parts
from tuiexp.harness.isolation.array_layout import ArrayLayout
from tuiexp.harness.libraries import is_array, loaded_types
from tuiexp.harness.session import Session

_LIBRARY_PACKAGES = {
    *("_abc", "_frozen_importlib", "_frozen_importlib_external", "_struct", "_thread", "abc"),
    *("asyncio", "concurrent", "dataclasses", "datetime", "decimal", "fractions", "importlib"),
    *("llvmlite", "logging", "multiprocessing", "numba", "pathlib", "re", "subprocess"),
    *("threading", "tuiexp", "typing", "weakref"),
}
"""Their objects can't change, or are machinery rather than data."""
_NUMBA_DATA = ("numba.typed", "numba.experimental")
_CONSTANTS = (
    *(type(None), int, float, complex, str, bytes, range),
    *(types.CodeType, types.ModuleType, types.GenericAlias, types.UnionType),
    *(types.GetSetDescriptorType, types.MemberDescriptorType),
)
_TRANSPARENT: tuple[type, ...] = (
    *(object, tuple, frozenset, list, deque, dict, defaultdict, set, property, staticmethod),
    *(classmethod, functools.partial, types.MethodType, types.BuiltinFunctionType),
    *(types.SimpleNamespace, types.MappingProxyType, type({}.keys()), type({}.values())),
)
"""Types written in C that hold nothing but references to other objects."""
_CACHED = type(functools.cache(len))
_HEAP_TYPE, _IMMUTABLE_TYPE = 1 << 9, 1 << 8
_RESTORABLE_INSTANCES = 100
"""Asking for an instance's `__dict__` slows access to its attributes, so most are only watched."""
_RESTORABLE_SLOTTED = 20_000
"""Reading slots one by one is slow, so the instances of a more numerous class are only watched."""
_BYTES_PER_OBJECT = 200
"""Saving this much of an array takes about as long as saving one object."""

_CONTAINERS: dict[str, tuple[Callable[[Any], Any], Callable[[Any, list[Any]], None] | None]] = {
    "sequence": (iter, parts.refill_sequence),
    "mapping": (parts.keys_and_values, parts.refill_mapping),
    "set": (iter, parts.refill_set),
    "cell": (get_referents, parts.refill_cell),
    "class": (parts.attributes, parts.refill_class),
    "slots": (parts.slot_values, parts.refill_slots),
    "instance": (get_referents, None),
}
"""For each kind of container, how to list its contents and how to put them back."""


class ModuleState:
    """A snapshot of a session's own modules."""

    def __init__(self, session: Session, max_objects: float = math.inf) -> None:
        """With more than `max_objects`, the state is not saved, and is taken to change always."""
        self._room = max_objects
        self._own_modules, self._modules = session.own_modules, session.own_modules()
        self._loaded = len(sys.modules)
        self._parts: list[parts.Part] = []
        self._offsets: dict[int, int] = {}
        self._instances = 0
        self._array_references: Counter[int] = Counter()
        """By `id`, how often the user's objects and this snapshot's containers hold each array."""
        if self._modules:
            self._walk(session.reseeded())
        arrays = [part for part in self._parts if isinstance(part, parts.Array)]
        self.arrays = ArrayLayout(arrays, self._array_references)

    def changed(self) -> bool:
        """Whether anything differs from the snapshot, or may."""
        return self.lacks_modules() or any(part.changed() for part in self._parts)

    def lacks_modules(self) -> bool:
        """Whether more of the user's modules have been imported since the snapshot."""
        if len(sys.modules) != self._loaded and len(self._own_modules()) == len(self._modules):
            self._loaded = len(sys.modules)
        return len(sys.modules) != self._loaded

    def restore(self) -> bool:
        """Undo any changes, if all can be undone. False if some remain."""
        changed = [part for part in self._parts if part.changed()]
        if self.lacks_modules() or not all(part.restorable for part in changed):
            return False
        with suppress(Exception):  # a user's subclass may refuse
            for part in changed:
                part.restore()
        return not any(part.changed() for part in changed)

    def discard(self) -> None:
        """Let go of the user's objects, without waiting for the garbage collector."""
        for part in self._parts:
            vars(part).clear()

    @contextmanager
    def input_files_rewound(self) -> Iterator[None]:
        """Open input files as they were. A fork shares their positions with its parent."""
        current = {file: os.lseek(file, 0, os.SEEK_CUR) for file in self._offsets}
        _seek(self._offsets)
        try:
            yield
        finally:
            _seek(current)

    def _walk(self, ignored: Sequence[object]) -> None:
        """Visit the objects level by level, so that a million numbers cost no Python loop."""
        self._names = {module.__name__ for module in self._modules}
        seen = _library_objects(self._modules) | set(map(id, ignored))
        level: list[Any] = [vars(module) for module in self._modules]
        while level:
            self._room -= len(level)
            if self._room < 0:
                break
            mutable = {kind for kind in set(map(type, level)) if not _is_constant(kind)}
            wanted = list(compress(level, map(mutable.__contains__, map(type, level))))
            self._count_arrays(wanted)
            found = dict(zip(map(id, wanted), wanted, strict=True))
            by_type = defaultdict(list)
            for address, thing in found.items():
                if address not in seen:
                    by_type[type(thing)].append(thing)
            seen.update(found)
            level = []
            for kind, things in by_type.items():
                level += self._save(kind, things)
        if self._room < 0:
            self._parts = [parts.Unreadable()]

    def _save(self, kind: type, things: list[Any]) -> list[Any]:
        """Save objects of one type, and give the objects that they lead to."""
        if kind in (tuple, frozenset):
            return get_referents(*things)
        if issubclass(kind, type):
            own = [one for one in things if one.__module__ in self._names]
            return [*self._contents("class", own), *(b for one in own for b in one.__bases__)]
        if kind is types.FunctionType:
            return [*map(vars, things), *self._contents("instance", things)]
        if issubclass(kind, _thread._local):
            return list(map(vars, things))
        if kind is _CACHED:
            self._parts += map(parts.cache_part, things)
            filled = [one for one in things if one.cache_info().currsize]
            return [*(one.__wrapped__ for one in things), *get_referents(*filled)]
        if kind is types.CellType:
            return self._contents("cell", things)
        for bases, name in (((list, deque), "sequence"), (dict, "mapping"), (set, "set")):
            if issubclass(kind, bases):
                attributes = [vars(one) for one in things] if kind.__dictoffset__ else []
                return [*self._contents(name, things), *attributes]
        if _is_transparent(kind):
            slotted = parts.slots_of(kind) and not kind.__dictoffset__
            if slotted and len(things) <= _RESTORABLE_SLOTTED:
                return [kind, *self._contents("slots", things)]
            self._instances += len(things)
            if kind.__dictoffset__ and self._instances <= _RESTORABLE_INSTANCES:
                if any(map(_wraps_unreadable, things)):
                    return [inner for thing in things for inner in self._save_opaque(thing)]
                return [*map(vars, things), *self._contents("instance", things)]
            return self._contents("instance", things)
        return [inner for thing in things for inner in self._save_opaque(thing)]

    def _contents(self, name: str, things: list[Any]) -> list[Any]:
        self._parts.append(part := parts.Containers(things, *_CONTAINERS[name]))
        self._count_arrays(part.items)
        return part.items

    def _count_arrays(self, things: list[Any]) -> None:
        if kinds := set(loaded_types("numpy", "ndarray")):
            arrays = compress(things, map(kinds.__contains__, map(type, things)))
            self._array_references.update(map(id, arrays))

    def _save_opaque(self, thing: Any) -> list[Any]:
        if is_array(thing):
            self._room -= thing.nbytes / _BYTES_PER_OBJECT
        if self._room >= 0 and (part := parts.opaque_part(thing)):
            self._parts.append(part)
            if isinstance(thing, io.IOBase):
                with suppress(OSError, ValueError):
                    self._offsets[thing.fileno()] = os.lseek(thing.fileno(), 0, os.SEEK_CUR)
        is_object_array = is_array(thing) and thing.dtype == object
        return list(thing.flat) if is_object_array else []


def _library_objects(own: Sequence[types.ModuleType]) -> set[int]:
    """The addresses of the libraries' globals, which a user's module may have imported by name."""
    addresses = set()
    for module in list(sys.modules.values()):
        if type(module) is types.ModuleType and module not in own:
            addresses.add(id(vars(module)))
            addresses.update(map(id, vars(module).values()))
    return addresses


def _is_constant(kind: type) -> bool:
    if issubclass(kind, (type, _thread._local)):
        return False
    if issubclass(kind, loaded_types("numpy", "generic", "dtype", "ufunc")):
        return True
    module = str(kind.__module__)
    is_machinery = module.partition(".")[0] in _LIBRARY_PACKAGES
    return issubclass(kind, _CONSTANTS) or (is_machinery and not module.startswith(_NUMBA_DATA))


def _is_transparent(kind: type) -> bool:
    """Whether the garbage collector can list all that its instances hold."""

    def is_python_class(base: type) -> bool:
        compiled_new = isinstance(vars(base).get("__new__"), types.BuiltinFunctionType)
        return base.__flags__ & (_HEAP_TYPE | _IMMUTABLE_TYPE) == _HEAP_TYPE and not compiled_new

    if str(kind.__module__).startswith(_NUMBA_DATA):
        return False
    return all(base in _TRANSPARENT or is_python_class(base) for base in kind.__mro__)


def _wraps_unreadable(thing: Any) -> bool:
    """Whether it can be pickled although a part of it can't, as with a polars frame."""
    if getattr(type(thing), "__getstate__", None) is getattr(object, "__getstate__", None):
        return False
    compiled = (one for one in vars(thing).values() if not _is_transparent(type(one)))
    return any(
        isinstance(parts.opaque_part(one), parts.Unreadable)
        for one in compiled
        if not _is_constant(type(one))
    )


def _seek(offsets: dict[int, int]) -> None:
    for file, offset in offsets.items():
        os.lseek(file, offset, os.SEEK_SET)
