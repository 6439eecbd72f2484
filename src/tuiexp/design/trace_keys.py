"""The table [trace] of a design."""

from tuiexp.design.model import Design, Trace
from tuiexp.design.parameters import Vocabulary, check_name
from tuiexp.design.toml_fields import TomlFields
from tuiexp.errors import match_name

TRACE_KEYS = ("y", "x")


def read_trace(top: TomlFields, design: Design, words: Vocabulary) -> Trace | None:
    """The trace that the design asks for. Its names must not be those of other columns."""
    fields = top.table("trace", TRACE_KEYS)
    if not fields.raw:
        return None
    if "y" not in fields.raw:
        fields.report("y", "the traced value has no name", 'Name it, as in y = "cost".')
    known = [*design.indicators, *words.indicators]
    y, x = (word and (match_name(word, known) or word) for word in map(fields.text, TRACE_KEYS))
    if y is None:
        return None
    trace = Trace(y, x or None)
    with top.gathering():
        check_name(trace.y, fields.where("y"), design.factor_names, ["trial"])
        if trace.x_name == trace.y:
            remedy = "Leave x out to trace the value against the elapsed time."
            fields.report("x", f"'{trace.y}' is both x and y", remedy)
        check_name(trace.x_name, fields.where("x"), design.factor_names, ["trial"])
    return trace
