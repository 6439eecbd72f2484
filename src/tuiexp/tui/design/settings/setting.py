"""An optional field of the form, and the rows that show it."""

import copy
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

from tuiexp.design.model import Design
from tuiexp.design.writing import Document
from tuiexp.errors import match_name
from tuiexp.text import label
from tuiexp.tui.design.document_paths import Place, get, listed
from tuiexp.tui.design.patterns import pattern_rows
from tuiexp.tui.design.row import (
    Checkbox,
    FormRow,
    dotted_rows,
    list_rows,
    setting,
    table_rows,
    text_row,
    toggled,
)
from tuiexp.tui.design.value_syntax import COMMAND, NUMBER, TEXT, ValueSyntax

_ROWS_OF_SHAPE = {
    "list": list_rows,
    "table": table_rows,
    "tables": dotted_rows,
    "patterns": pattern_rows,
}


class Setting(NamedTuple):
    """The declaration of an optional key: its label, its help and how it is edited."""

    key: str
    """Dotted, as in problems."""
    label: str
    help: str
    syntax: ValueSyntax = NUMBER
    unset: str = "none"
    """What holds without it; for a list or table, what its last row offers."""
    shape: Literal["line", "list", "table", "tables", "patterns", "one", "some"] = "line"
    options: Callable[[Design], Sequence[object]] = lambda _: ()
    in_use: Callable[[Design], object] | None = None
    """For a choice of one whose default depends on the design: the option that holds now."""
    applies: Callable[[Document], bool] = lambda _: True
    """Whether the design has a use for it. If not, it has a row only while it is set."""
    after: Callable[[Document, Document], None] | None = None
    """Adjusts other keys once this one has changed. It gets the former and the new document."""

    @property
    def place(self) -> Place:
        return tuple(self.key.split("."))

    def rows(self, document: Document, design: Design) -> Iterator[FormRow]:
        place = self.place
        if not self.applies(document) and get(document, *place) is None:
            return
        if self.key == "points.merge" and isinstance(get(document, *place, 0), str):
            # One group may be written without the list around it.
            yield text_row(document, place, self.label, self.syntax, self.help, depth=1)
            return
        if rows := _ROWS_OF_SHAPE.get(self.shape):
            yield from rows(document, place, self.label, self.syntax, self.help, self.unset)
            return
        row = text_row(document, place, self.label, self.syntax, self.help, depth=1)
        row.placeholder = self.unset
        if self.shape != "line":
            row.boxes, row.one_of = self._boxes(document, design), self.shape == "one"
        if self.in_use and not row.text:
            row.aside = "default"
        if self.after:
            row.write, row.clear = self._adjusting(row.write), self._adjusting(row.clear)
            row.boxes = [box._replace(change=self._adjusting(box.change)) for box in row.boxes]
        yield row

    def _adjusting(self, change: Callable[..., None] | None) -> Callable[..., None]:
        def adjusted(document: Document, *typed: str) -> None:
            before = copy.deepcopy(document)
            if change and self.after:
                change(document, *typed)
                self.after(before, document)

        return adjusted

    def _boxes(self, document: Document, design: Design) -> list[Checkbox]:
        """The row's boxes. There are none for a value that they can't show: it is then typed."""
        options, given = list(self.options(design)), listed(document, *self.place)
        if self.key == "variance.antithetic" and given in ([True], [False]):
            given = options if given[0] else []
        words = [option for option in options if isinstance(option, str)]
        chosen = [match_name(item, words) if isinstance(item, str) else item for item in given]
        if not options or any(repr(item) not in map(repr, options) for item in chosen):
            return []
        if self.shape == "some":
            return [
                Checkbox(_word(o), o in chosen, setting(self.place, toggled(chosen, o) or None))
                for o in options
            ]
        if self.in_use:
            # The default is shown as the option that it comes to. Pressing a set option unsets it.
            current = chosen[0] if chosen else self.in_use(design)
            boxes = [
                Checkbox(_word(o), o == current, setting(self.place, None if o in chosen else o))
                for o in options
            ]
            nothing = Checkbox(self.unset, True, setting(self.place, None))
            return [nothing, *boxes] if current is None else boxes
        others = [option for option in options if _word(option) != self.unset]
        usual = not any(option in chosen for option in others)
        return [
            Checkbox(self.unset, usual, setting(self.place, None)),
            *(Checkbox(_word(o), o in chosen, setting(self.place, o)) for o in others),
        ]

    def summary(self, document: Document) -> str:
        """A few words for the closed section, if it is set."""
        raw = get(document, *self.place)
        name = self.label.lower()
        if raw is None or raw == {}:
            return ""
        if self.shape in _ROWS_OF_SHAPE or self.syntax is COMMAND:
            return name
        return f"{name} {_word(raw) if isinstance(raw, bool) else self.syntax.text(raw)}"


def flag(key: str, label: str, help: str, unset: str) -> Setting:
    """A field that is yes or no."""
    return Setting(key, label, help, TEXT, unset, "one", lambda _: (True, False))


def has(*keys: str) -> Callable[[Document], bool]:
    """A test of whether a document sets any of these dotted keys."""
    return lambda document: any(get(document, *key.split(".")) is not None for key in keys)


def _word(option: object) -> str:
    return ("yes" if option else "no") if isinstance(option, bool) else label(option)
