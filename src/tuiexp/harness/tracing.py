"""Reading a trial's trace from what a function yields or returns."""

import math
import operator
import time
from collections.abc import Callable, Iterator, Mapping
from itertools import compress, count, filterfalse
from numbers import Real
from typing import Any

from tuiexp.errors import match_name
from tuiexp.harness.compile_watch import CompileWatch
from tuiexp.harness.job import TraceNames
from tuiexp.harness.libraries import is_array
from tuiexp.harness.results import Outputs, TrialError, as_number, lookup, named_parts
from tuiexp.harness.trace_buffer import Points, TraceBuffer

TRACE_OUTPUT = "trace"
"""The name under which a result may hold its trace, beside its indicators."""
_FORMS = "Yield its values as they come, or return them in an array."


def checked_points(trace: TraceNames, x: list[float], y: list[float]) -> Points:
    """A whole trace, without the points whose value is infinite. Raises TrialError if invalid."""
    if len(x) != len(y):
        counts = f"{len(y):,} values of '{trace.y}' and {len(x):,} of '{trace.x_name}'"
        raise TrialError(f"the trace has {counts}")
    for name, wrong in (
        (trace.x_name, filterfalse(math.isfinite, x)),
        (trace.y, filter(math.isnan, y)),
    ):
        for value in wrong:
            raise TrialError(f"'{name}' is {value}, not a finite number")
    for place in compress(count(), map(operator.gt, x, x[1:])):
        raise _x_fell(trace, x[place], x[place + 1])
    finite = list(map(math.isfinite, y))
    return Points(list(compress(x, finite)), list(compress(y, finite)))


def _x_fell(trace: TraceNames, before: float, after: float) -> TrialError:
    return TrialError(
        f"'{trace.x_name}' fell from {before:g} to {after:g}. A trace's x must never fall, so "
        "count it from the start of the trial."
    )


class FunctionTracer:
    """Records the trace of each call in `buffer`, and finds the call's other outputs."""

    def __init__(self, trace: TraceNames, wanted: Outputs, compiling: CompileWatch) -> None:
        self.buffer = TraceBuffer()
        self._trace, self._compiling = trace, compiling
        self._indicators, self._may_be_empty = wanted.indicators, trace.y in wanted.optional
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
            if not (name in columns and _is_sequence(value))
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
        if not (isinstance(y, (float, Real)) and abs(y) == math.inf):  # no solution yet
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
        if not _is_sequence(y):
            raise TrialError(f"the function gave no trace of '{trace.y}'. {_FORMS}")
        y = _as_list(y)
        if x is None and y and all(_is_sequence(item) and len(item) == 2 for item in y):
            self._require_named_x()
            x, y = zip(*y, strict=True)
        y = _numbers(y, trace.y)
        if x is None and not trace.x:
            raise TrialError(
                "an array doesn't say when its values were reached. Yield them instead or, to "
                'number them from 1, write x = "steps" under [trace].'
            )
        x = _numbers(range(1, len(y) + 1) if x is None else x, trace.x_name)
        self.buffer.replace(checked_points(trace, x, y))
        if y:
            self._count, self._x, self._y = len(y), x[-1], y[-1]


def _is_sequence(value: Any) -> bool:
    return isinstance(value, list | tuple | range) or is_array(value)


def _as_list(values: Any) -> Any:
    return values.tolist() if hasattr(values, "tolist") else values


def _numbers(values: Any, name: str) -> list[float]:
    values = _as_list(values)
    if not _is_sequence(values) or (values and _is_sequence(values[0])):
        raise TrialError("a trace is one array of numbers, two such arrays, or a list of pairs")
    try:
        return list(map(float, values))
    except (TypeError, ValueError):
        raise TrialError(f"the trace of '{name}' holds something other than numbers") from None
