"""The rows of [patterns], where an indicator has one pattern, or one for each rival."""

from collections.abc import Iterator

from tuiexp.design.document import Document, Place, listed, table
from tuiexp.design.value_syntax import ValueSyntax
from tuiexp.programs.command.patterns import DEFAULT
from tuiexp.tui.design.row import FormRow, nested_rows


def pattern_rows(
    document: Document, place: Place, label: str, syntax: ValueSyntax, help: str, add: str
) -> Iterator[FormRow]:
    """Each row is `indicator = pattern` or `indicator.rival = pattern`."""
    whole_names = [*table(document, *place), *listed(document, "indicators")]

    def nest(entries: Document) -> Document:
        patterns: dict[str, Document] = {}
        for name, pattern in entries.items():
            indicator, _, rival = (name, "", "") if name in whole_names else name.partition(".")
            patterns.setdefault(indicator, {})[rival or DEFAULT] = pattern
        return {
            name: own[DEFAULT] if [*own] == [DEFAULT] else own for name, own in patterns.items()
        }

    return nested_rows(document, place, label, syntax, help, add, nest)
