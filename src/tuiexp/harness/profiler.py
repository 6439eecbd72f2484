"""Profiling one call with cProfile. A function's own time includes that of the C code it calls."""

import cProfile
import math
import os
import sys
import time
from functools import partial
from types import CodeType
from typing import Any, NamedTuple

from tuiexp.harness.batch import Meter
from tuiexp.harness.libraries import file_of, is_installed
from tuiexp.harness.process_tree import proc_file
from tuiexp.harness.stopwatch import finish, is_lazy

_CALIBRATING_CALLS, _LONG_SECONDS = 200, 0.1
_HARNESS = os.path.dirname(__file__)


class FunctionCost(NamedTuple):
    """What one function cost in a profiled call."""

    module: str
    name: str
    """With its module, this identifies it in every revision."""
    location: str
    seconds: float
    """Its own, without the profiler's overhead."""
    calls: int
    caller: str
    """For a library's function: the user's function that mostly led to it, with its location."""


class Profiler(Meter):
    """It surrounds the call alone, so that none of the harness's work is in the profile."""

    def __init__(self, directory: str) -> None:
        """Locations start at the job's `directory`, which the user's code may have left."""
        self._directory = directory or "."
        self._profile = cProfile.Profile(builtins=False)
        self._called, self._waited = "", 0.0

    def start(self) -> None: ...

    def stop(self) -> None: ...

    def around(self, call: "partial[Any]") -> "partial[Any]":
        self._called = getattr(call.func, "__name__", "the call")
        return partial(self._finished, call)

    def _finished(self, call: "partial[Any]") -> Any:
        waited = _seconds_without_processor()
        result = self._profile.runcall(lambda: call())  # a frame to hold compiled code's time
        if is_lazy(result):
            result, _ = self._profile.runcall(finish, result, keep_items=True)
        self._waited = _seconds_without_processor() - waited
        return result

    def costs(self) -> list[FunctionCost]:
        entries: list[Any] = self._profile.getstats()
        modules = {file_of(module): name for name, module in list(sys.modules.items())}
        edges = [(edge, entry.code) for entry in entries for edge in entry.calls or ()]
        edges.sort(key=lambda pair: pair[0].totaltime)
        callers = {edge.code: caller for edge, caller in edges if edge.code is not caller}
        total = sum(entry.inlinetime for entry in entries)
        # On a busy machine, only a long call's waits are spread evenly over its functions.
        running = 1 - self._waited / total if total > max(_LONG_SECONDS, self._waited) else 1
        found, (per_call, per_inner_call) = [], _overheads()
        for entry in entries:
            code, inner = entry.code, sum(edge.callcount for edge in entry.calls or ())
            named = modules.get(code.co_filename, ""), _name(code), _location(code, self._directory)
            if code.co_filename.startswith(_HARNESS):  # it called compiled code, or an iterator's
                named = "", f"{self._called} (compiled code)", ""
            overhead = per_call * entry.callcount + per_inner_call * inner
            cost = max(running * entry.inlinetime - overhead, 0.0), entry.callcount
            caller = _users_caller(code, callers, self._directory)
            found.append(FunctionCost(*named, *cost, caller))
        return found


def _seconds_without_processor() -> float:
    """How long this process has been ready to run, while others had the processors."""
    fields = proc_file(os.getpid(), "schedstat").split()
    return int(fields[1]) / 1e9 if fields else 0.0


def _overheads() -> tuple[float, float]:
    """The seconds that profiling adds to a function when it is called, and when it calls another.

    Left in, they would make whatever is called often look slow.
    """

    def inner() -> None:
        pass

    def outer() -> None:
        for _ in range(_CALIBRATING_CALLS):
            inner()

    plain = callee = caller = math.inf
    for _ in range(5):
        start = time.perf_counter()
        outer()
        plain = min(plain, time.perf_counter() - start)
        (profile := cProfile.Profile(builtins=False)).runcall(outer)
        own = {entry.code: entry.inlinetime for entry in profile.getstats()}
        callee, caller = min(callee, own[inner.__code__]), min(caller, own[outer.__code__])
    # An empty call's real cost is taken to fall on both sides alike.
    return (callee - plain / 2) / _CALIBRATING_CALLS, (caller - plain / 2) / _CALIBRATING_CALLS


def _name(code: CodeType) -> str:
    return getattr(code, "co_qualname", code.co_name).replace(".<locals>", "")


def _location(code: CodeType, directory: str) -> str:
    """Its file and line: from the design's folder or, in a library, from where that is found."""
    file = code.co_filename
    if not os.path.isabs(file):
        return file
    folders = [one for one in sys.path if is_installed(file) and file.startswith(f"{one}/")]
    return (
        f"{os.path.relpath(file, max(folders, key=len, default=directory))}:{code.co_firstlineno}"
    )


def _users_caller(code: CodeType, callers: dict[CodeType, CodeType], directory: str) -> str:
    chain = [code]
    while is_installed(chain[-1].co_filename) or chain[-1].co_filename.startswith("<frozen"):
        if (caller := callers.get(chain[-1])) is None or caller in chain:
            return ""
        chain.append(caller)
    last = chain[-1]
    is_users = last is not code and not last.co_filename.startswith(_HARNESS)
    return f"{_name(last)} ({_location(last, directory)})" if is_users else ""
