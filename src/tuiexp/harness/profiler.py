"""Profiling one call with cProfile. A function's own time includes that of the C code it calls."""

import cProfile
import os
import sys
from functools import partial
from types import CodeType
from typing import Any, NamedTuple

from tuiexp.harness.batch import Meter
from tuiexp.harness.libraries import file_of, is_installed
from tuiexp.harness.stopwatch import finish, is_lazy

_HARNESS = os.path.dirname(__file__)


class FunctionCost(NamedTuple):
    """What one function cost in a profiled call."""

    module: str
    name: str
    """With its module, this identifies it in every revision."""
    location: str
    seconds: float
    calls: int
    events: int
    """The calls of it and by it, each of which the profiler makes slower."""
    caller: str
    """For a library's function: the user's function that mostly led to it, with its location."""


class Profiler(Meter):
    """It surrounds the call alone, so that none of the harness's work is in the profile."""

    def __init__(self) -> None:
        self._profile = cProfile.Profile(builtins=False)
        self._called = ""

    def start(self) -> None: ...

    def stop(self) -> None: ...

    def around(self, call: "partial[Any]") -> "partial[Any]":
        self._called = getattr(call.func, "__name__", "the call")
        return partial(self._finished, call)

    def _finished(self, call: "partial[Any]") -> Any:
        result = self._profile.runcall(lambda: call())  # a frame to hold compiled code's time
        if is_lazy(result):
            result, _ = self._profile.runcall(finish, result, keep_items=True)
        return result

    def costs(self) -> list[FunctionCost]:
        entries: list[Any] = self._profile.getstats()
        modules = {file_of(module): name for name, module in list(sys.modules.items())}
        edges = [(edge, entry.code) for entry in entries for edge in entry.calls or ()]
        edges.sort(key=lambda pair: pair[0].totaltime)
        callers = {edge.code: caller for edge, caller in edges if edge.code is not caller}
        found = []
        for entry in entries:
            code, inner = entry.code, sum(edge.callcount for edge in entry.calls or ())
            named = modules.get(code.co_filename, ""), _name(code), _location(code)
            if code.co_filename.startswith(_HARNESS):  # it called compiled code, or an iterator's
                named = "", f"{self._called} (compiled code)", ""
            cost = entry.inlinetime, entry.callcount, entry.callcount + inner
            found.append(FunctionCost(*named, *cost, _users_caller(code, callers)))
        return found


def _name(code: CodeType) -> str:
    return getattr(code, "co_qualname", code.co_name).replace(".<locals>", "")


def _location(code: CodeType) -> str:
    """Its file and line: from the design's folder or, in a library, from where that is found."""
    file = code.co_filename
    if not os.path.isabs(file):
        return file
    folders = [one for one in sys.path if is_installed(file) and file.startswith(f"{one}/")]
    return f"{os.path.relpath(file, max(folders, key=len, default='.'))}:{code.co_firstlineno}"


def _users_caller(code: CodeType, callers: dict[CodeType, CodeType]) -> str:
    chain = [code]
    while is_installed(chain[-1].co_filename) or chain[-1].co_filename.startswith("<frozen"):
        if (caller := callers.get(chain[-1])) is None or caller in chain:
            return ""
        chain.append(caller)
    last = chain[-1]
    is_users = last is not code and not last.co_filename.startswith(_HARNESS)
    return f"{_name(last)} ({_location(last)})" if is_users else ""
