"""Reading a trial's trace from what a function yields or returns."""

import math
import time
from collections.abc import Callable, Iterator, Mapping
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuiexp.design.model import Design, Trace
from tuiexp.errors import match_name
from tuiexp.programs.compile_watch import CompileWatch
from tuiexp.programs.results import TrialError, as_number, lookup, named_parts
from tuiexp.programs.trace_buffer import Points, TraceBuffer

TRACE_OUTPUT = "trace"
"""The name under which a result may hold its trace, beside its indicators."""
_SEQUENCES = (list, tuple, range, np.ndarray)
_FORMS = "Yield its values as they come, or return them in an array."


def checked_points(trace: Trace, x: NDArray[np.float64], y: NDArray[np.float64]) -> Points:
    """A whole trace, without the points whose value is infinite. Raises TrialError if invalid."""
    if len(x) != len(y):
        counts = f"{len(y):,} values of '{trace.y}' and {len(x):,} of '{trace.x_name}'"
        raise TrialError(f"the trace has {counts}")
    for name, column, wrong in ((trace.x_name, x, ~np.isfinite(x)), (trace.y, y, np.isnan(y))):
        if wrong.any():
            raise TrialError(f"'{name}' is {column[wrong][0]}, not a finite number")
    for place in np.flatnonzero(np.diff(x) < 0)[:1]:
        raise _x_fell(trace, x[place], x[place + 1])
    return np.column_stack([x, y])[np.isfinite(y)]


def _x_fell(trace: Trace, before: float, after: float) -> TrialError:
    return TrialError(
        f"'{trace.x_name}' fell from {before:g} to {after:g}. A trace's x must never fall, so "
        "count it from the start of the trial."
    )


class FunctionTracer:
    """Records the trace of each call in `buffer`, and finds the call's other outputs."""

    def __init__(self, design: Design, trace: Trace, compiling: CompileWatch) -> None:
        self.buffer = TraceBuffer()
        self._trace, self._compiling = trace, compiling
        self._indicators, self._may_be_empty = design.indicators, trace.y in design.checks.optional
        self._start, self._count, self._x, self._y = 0.0, 0, -math.inf, math.inf
        self._last_item: Any = None
        self._yielded = False

    def follow(self, call: Callable[[], Any]) -> Any:
        """Make the call, record all that it yields, and give what it returns in the end."""
        self.buffer.clear()
        self._count, self._x, self._last_item = 0, -math.inf, None
        self._start = time.monotonic()
        result = call()
        self._yielded = isinstance(result, Iterator)
        while self._yielded:
            try:
                item = next(result)
            except StopIteration as end:
                return end.value
            self._record(item)
        return result

    def outputs(self, result: Any) -> dict[str, Any]:
        """The call's outputs by name. The trace's last point stands for any that it lacks."""
        trace, named = self._trace, dict(named_parts(result) or {})
        if not self._yielded:
            self._record_whole(named.pop(TRACE_OUTPUT, result))
        elif isinstance(result, Real) and self._indicators[0] not in (trace.x, trace.y):
            named[self._indicators[0]] = result
        if not (self._count or self._may_be_empty):
            raise TrialError(f"the trial gave no value of '{trace.y}' for its trace. {_FORMS}")
        last = dict(named_parts(self._last_item) or {})
        if self._count:
            last = {trace.x_name: self._x, trace.y: self._y} | last
        columns = {match_name(name, map(str, named)) for name in (trace.x_name, trace.y)}
        return last | {
            name: value
            for name, value in named.items()
            if not (name in columns and isinstance(value, _SEQUENCES))
        }

    def _record(self, item: Any) -> None:
        trace, x = self._trace, None
        self._count += 1
        self._last_item = y = item
        if type(item) not in (float, int):
            x, y = self._parts(item)
        if x is not None:
            x = as_number(x, trace.x_name)
        elif trace.x:
            x = self._count
        else:
            x = round(time.monotonic() - self._start - self._compiling.wall_seconds, 9)
        if x < self._x:
            raise _x_fell(trace, self._x, x)
        self._x, self._y = x, y
        if not (isinstance(y, float | np.floating) and math.isinf(y)):  # no solution yet
            self.buffer.append(x, as_number(y, trace.y))

    def _parts(self, item: Any) -> tuple[Any, Any]:
        """The x, if there is one, and the y of a yielded item or of a result that holds arrays."""
        trace = self._trace
        if type(item) is tuple and len(item) == 2:
            self._require_named_x()
            return item[0], item[1]
        if (named := named_parts(item)) is not None:
            return self._named_x(named), lookup(named, trace.y)
        return None, item

    def _named_x(self, named: Mapping[str, Any]) -> Any:
        """Beside other names, one of which may be a misspelling of it, x must not be missing."""
        name = self._trace.x_name
        if name in named or (self._trace.x and len(named) > 1):
            return lookup(named, name)
        return None

    def _require_named_x(self) -> None:
        if not self._trace.x:
            raise TrialError(
                "the trace is made of pairs, and their first part has no name. Name it under "
                '[trace], as in x = "steps".'
            )

    def _record_whole(self, result: Any) -> None:
        trace = self._trace
        x, y = self._parts(result)
        if not isinstance(y, _SEQUENCES):
            raise TrialError(f"the function gave no trace of '{trace.y}'. {_FORMS}")
        if (y := _numbers(y, trace.y)).shape[1:] == (2,) and x is None:
            self._require_named_x()
            x, y = y.T
        if x is None and not trace.x:
            raise TrialError(
                "an array doesn't say when its values were reached. Yield them instead or, to "
                'number them from 1, write x = "steps" under [trace].'
            )
        x = np.arange(1.0, y.size + 1) if x is None else _numbers(x, trace.x_name)
        if x.ndim != 1 or y.ndim != 1:
            raise TrialError("a trace is one array of numbers, two such arrays, or a list of pairs")
        self.buffer.replace(checked_points(trace, x, y))
        if len(y):
            self._count, self._x, self._y = len(y), x.item(-1), y.item(-1)


def _numbers(values: Any, name: str) -> NDArray[np.float64]:
    try:
        return np.asarray(values, np.float64)
    except (TypeError, ValueError):
        raise TrialError(f"the trace of '{name}' holds something other than numbers") from None
