"""[when] in the form: the rows under a conditional parameter, whose condition goes with it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from tuiexp.design.conditions import WHEN
from tuiexp.design.document import FACTORS, FIXED, TUNE, Document, get, put, table
from tuiexp.design.keys.points import CONDITIONS
from tuiexp.design.value_syntax import TEXT, VALUE
from tuiexp.tui.design.key_rows import key_help
from tuiexp.tui.design.row import FormRow, text_row

_ELSEWHERE_HELP = "The constant value that the program gets where this factor doesn't apply."


def with_condition_rows(rows: Sequence[FormRow], document: Document) -> Iterator[FormRow]:
    """The rows of the parameters, with each condition after the last row of its parameter."""
    last = {row.parameter: row for row in rows if row.parameter}
    for row in rows:
        yield row
        if last.get(row.parameter) is row and get(document, WHEN, row.parameter) is not None:
            yield from _rows(document, row.parameter)


def drop_unused_conditions(before: Document, document: Document) -> None:
    """Remove the condition of each parameter that a change has taken out of the design."""
    for name in list(table(document, WHEN)):
        if _may_have_condition(before, name) and not _may_have_condition(document, name):
            put(document, (WHEN, name), None)


def _may_have_condition(document: Document, name: str) -> bool:
    return any(get(document, mode, name) is not None for mode in (FACTORS, TUNE, FIXED))


def _rows(document: Document, name: str) -> Iterator[FormRow]:
    row = text_row(document, (WHEN, name), "only when", TEXT, key_help(CONDITIONS), depth=2)
    yield replace(row, key=("condition", name), help=row.help.replace("tenure = ", ""))
    if get(document, FACTORS, name) is not None:
        row = text_row(document, (FIXED, name), "elsewhere", VALUE, _ELSEWHERE_HELP, depth=2)
        yield replace(row, placeholder="its default, or else its first level")
