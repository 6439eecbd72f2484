"""The keys of [trace]."""

from collections.abc import Iterator

from tuiexp.design.document import Document, get, listed, put
from tuiexp.design.keys.key import Key, grouped
from tuiexp.design.keys.limits import read_output_name
from tuiexp.design.keys.scopes import Scope, has
from tuiexp.design.keys.types import Entry, ValueType
from tuiexp.design.model import Design, Trace
from tuiexp.design.parameters import check_name
from tuiexp.errors import InputError, Problem, input_error

_TRACED = Scope(
    "a trace", lambda document: has(document, "trace.y"), 'Name the traced value, as in y = "cost".'
)


def _read_trace(entry: Entry) -> Trace | None:
    if entry.raw == "":
        raise input_error(entry.where, "the traced value has no name", _TRACED.remedy)
    return Trace(name) if (name := read_output_name(entry)) else None


def _name_conflicts(design: Design) -> Iterator[Problem]:
    """A trace's names head columns of traces.csv, beside the factors."""
    if not (trace := design.trace):
        return
    if trace.x_name == trace.y:
        remedy = "Leave x out to trace the value against the elapsed time."
        yield Problem("trace.x", f"'{trace.y}' is both x and y", remedy)
    try:
        check_name(trace.y, "trace.y", design.factor_names, ["trial"])
        check_name(trace.x_name, "trace.x", design.factor_names, ["trial"])
    except InputError as error:
        yield from error.problems


def _measure_traced_value(before: Document, document: Document) -> None:
    """Make the trace's last value the first indicator, so that verdicts are about it."""
    traced, indicators = get(document, "trace", "y"), listed(document, "indicators")
    if traced and traced not in indicators:
        former = get(before, "trace", "y")
        put(document, ("indicators",), [traced, *(name for name in indicators if name != former)])


TRACE = grouped(
    "Trace",
    Key(
        "trace.y",
        ValueType(_read_trace, write=lambda trace: trace.y),
        "Traced value",
        "A value that a trial reports again and again as it improves, such as `cost`. A function "
        "yields it, and a command prints `cost=12`. The Run screen then plots it.",
        check=_name_conflicts,
        field="trace",
        after_edit=_measure_traced_value,
    ),
    Key(
        "trace.x",
        ValueType(read_output_name),
        "Traced against",
        "What the trial reports with each traced value, such as `steps`.",
        unset="the elapsed time",
        applies=_TRACED,
    ),
    manual="designs.md#traces",
)
