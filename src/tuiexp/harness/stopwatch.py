"""Timing a Python call, once or in a loop, with all of the work that it stands for."""

import itertools
import keyword
import os
import resource
import time
from collections import deque
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from operator import itemgetter
from types import FunctionType
from typing import TYPE_CHECKING, Any

from tuiexp.harness.counters import Counters
from tuiexp.harness.processes import descendants_cpu_seconds

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

_LEAST_NANOSECONDS = 1
_LOOP = """
{prefix}def loop(function, each, drain, others, {names}):
    cpu, wall = cpu_clock(), wall_clock()
    for {varying} in each:
        {statement}
    return wall_clock() - wall, cpu_clock() - cpu
"""
_drain: Callable[[Iterable[Any]], Iterable[Any]] = partial(deque, maxlen=0)


@dataclass(frozen=True)
class Reading:
    """What was measured around one call."""

    wall_seconds: float
    cpu_seconds: float
    page_faults: int
    counts: Mapping[str, float]
    awaited: bool = False
    drained: bool = False
    """Whether the call gave an iterator, which was then consumed."""


class Stopwatch:
    """Times calls, and takes off what reading the clocks and counters costs."""

    def __init__(self, counters: Sequence[str], *, keep_items: bool) -> None:
        """With `keep_items`, an iterator that a call returns becomes a list."""
        self._names, self._keep_items = counters, keep_items
        self._pid = 0
        self._counters: Counters | None = None
        self._empty = Reading(0, 0, 0, {})

    def prepare(self) -> None:
        """In a new process: open the counters, and measure an empty call."""
        if self._pid != os.getpid():
            self._pid = os.getpid()
            self._counters = Counters(self._names) if self._names else None
            empties = [self._read(partial(lambda: None))[1] for _ in range(4)]
            self._empty = min(empties[1:], key=lambda reading: reading.cpu_seconds)

    def time(self, call: "partial[Any]") -> tuple[Any, Reading]:
        """The call's finished result, and its cost."""
        children = descendants_cpu_seconds()
        result, raw = self._read(call)
        children = round(descendants_cpu_seconds() - children, 9)
        empty, least = self._empty, _LEAST_NANOSECONDS / 1e9
        wall = max(round(raw.wall_seconds - empty.wall_seconds, 9), least)
        cpu = max(round(raw.cpu_seconds - empty.cpu_seconds + children, 9), least)
        counts = {name: max(count - empty.counts[name], 0) for name, count in raw.counts.items()}
        return result, Reading(wall, cpu, raw.page_faults, counts, raw.awaited, raw.drained)

    def _read(self, call: "partial[Any]") -> tuple[Any, Reading]:
        function, arguments, keywords = call.func, call.args, call.keywords
        wall_clock, cpu_clock = time.monotonic_ns, time.process_time_ns
        faults = page_faults()
        if self._counters:
            self._counters.start()
        # The wall clock is the cheaper to read, so it goes inside the other.
        cpu, wall = cpu_clock(), wall_clock()
        result = function(*arguments, **keywords)
        wall, cpu = wall_clock() - wall, cpu_clock() - cpu
        awaited = drained = False
        if result is not None and is_lazy(result):
            if awaited := isinstance(result, Awaitable):
                _event_loop()
            more_cpu, more_wall = cpu_clock(), wall_clock()
            result, drained = finish(result, keep_items=self._keep_items)
            wall, cpu = wall + wall_clock() - more_wall, cpu + cpu_clock() - more_cpu
        counts = self._counters.stop() if self._counters else {}
        faults = page_faults() - faults
        return result, Reading(wall / 1e9, cpu / 1e9, faults, counts, awaited, drained)


def is_lazy(result: Any) -> bool:
    """Whether a result stands for work that has not been done yet."""
    kind: type = type(result)
    return _is_lazy_type(kind)


@cache
def _is_lazy_type(kind: type) -> bool:
    return issubclass(kind, Awaitable | Iterator) or hasattr(kind, "__anext__")


def finish(result: Any, *, keep_items: bool) -> tuple[Any, bool]:
    """Await a coroutine and consume an iterator. Also gives whether there was an iterator."""
    if isinstance(result, Awaitable):
        result = _event_loop().run_until_complete(result)
    if hasattr(type(result), "__anext__"):
        return _event_loop().run_until_complete(_items(result, keep_items)), True
    if not isinstance(result, Iterator):
        return result, False
    return list(result if keep_items else _drain(result)), True


async def _items(iterator: Any, keep_items: bool = False) -> list[Any]:
    return [item async for item in iterator if keep_items]


def time_loop(calls: "Sequence[partial[Any]]", loops: int, single: Reading) -> tuple[float, float]:
    """The wall and CPU seconds of each of several calls. Like timeit's, they include the loop.

    `calls` are one call to repeat, or all of them, which differ only in their arguments' values.
    `single` shows what a call returns.
    """
    call = calls[0]
    later = _positional_names(call.func)[len(call.args) :]
    positional = list(itertools.takewhile(call.keywords.__contains__, later))
    named = [
        name
        for name in call.keywords
        if name not in positional and name.isidentifier() and not keyword.iskeyword(name)
    ]
    others = {n: value for n, value in call.keywords.items() if n not in {*positional, *named}}
    rows = [(*one.args, *(one.keywords[name] for name in (*positional, *named))) for one in calls]
    variables = [f"value{index}" for index in range(len(rows[0]))]
    arguments = variables[: len(variables) - len(named)]
    arguments += map("{}={}".format, named, variables[len(arguments) :])
    statement = f"function({', '.join([*arguments, '**others'] if others else arguments)})"
    if single.awaited:
        statement = f"await {statement}"
    if single.drained:
        statement = f"drain({statement})"
    varying = [i for i, value in enumerate(rows[0]) if any(row[i] is not value for row in rows)]
    each = list(map(itemgetter(*varying), rows)) if varying else itertools.repeat(None, loops)
    targets = ", ".join(variables[index] for index in varying) or "_"
    if hasattr(call.func, "own_loop") and not (single.awaited or single.drained):  # a statement
        names = _positional_names(call.func)
        loop = partial(call.func.own_loop(tuple(names[index] for index in varying)), each)
    else:
        compiled = _compiled_loop(statement, ", ".join(variables), targets, single.awaited)
        loop = partial(compiled, call.func, each, _drain, others)
    children = descendants_cpu_seconds()
    times = loop(*rows[0])
    wall, cpu = _event_loop().run_until_complete(times) if single.awaited else times
    children = descendants_cpu_seconds() - children
    return wall / 1e9 / loops, (cpu / 1e9 + children) / loops


def _positional_names(function: Any) -> Sequence[str]:
    """The parameters that can be passed by position, which Python does sooner than by name."""
    if not isinstance(function, FunctionType):
        return ()
    return function.__code__.co_varnames[: function.__code__.co_argcount]


@cache
def _compiled_loop(statement: str, names: str, varying: str, awaited: bool) -> Callable[..., Any]:
    namespace: dict[str, Any] = {"cpu_clock": time.process_time_ns, "wall_clock": time.monotonic_ns}
    prefix = "async " if awaited else ""
    source = _LOOP.format(prefix=prefix, names=names, varying=varying, statement=statement)
    exec(compile(source, "<loop>", "exec"), namespace)
    loop: Callable[..., Any] = namespace["loop"]
    return loop


def _event_loop() -> "AbstractEventLoop":
    return _event_loop_of(os.getpid())


@cache
def _event_loop_of(pid: int) -> "AbstractEventLoop":
    """A process's event loop. An inherited one would share kernel objects with the parent."""
    import asyncio

    loop = asyncio.new_event_loop()
    loop.run_until_complete(asyncio.sleep(0))
    return loop


def page_faults() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_minflt
