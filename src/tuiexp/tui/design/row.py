"""A row of the form: what it shows, and how it changes the document."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from tuiexp.design.document import Document, Place, get, listed, put, table
from tuiexp.design.value_syntax import ValueSyntax
from tuiexp.errors import Problem, input_error

MAX_ENTRIES = 200
"""The rest of a longer list is left to $EDITOR."""

Change = Callable[[Document], None]


class Checkbox(NamedTuple):
    """One of a row's boxes, and the change that pressing it makes."""

    label: str
    on: bool
    change: Change | None
    """None for the last of a row, which opens a line for typing."""
    help: str = ""


@dataclass
class FormRow:
    """One row of the form."""

    key: Hashable
    """It stays the same through edits, so that the cursor stays on the row."""
    label: str
    text: str = ""
    help: str = ""
    placeholder: str = ""
    """What holds while the text is empty."""
    aside: str = ""
    """A word or two at the right."""
    aside_is_count: bool = False
    role: str = ""
    """For a factor: rivals, instances or size."""
    depth: int = 0
    fields: tuple[str, ...] = ()
    """The `where` of the problems that show here."""
    write: Callable[[Document, str], None] | None = None
    adds: bool = False
    """Whether what is typed makes a new row. It takes effect on Enter, not at each key."""
    invites_more: bool = False
    """For a row that `adds`: whether it opens again after each entry, until it is left empty."""
    clear: Change | None = None
    boxes: Sequence[Checkbox] = ()
    one_of: bool = False
    action: str = ""
    """The screen's action that Enter runs."""
    opened: bool | None = None
    """For a row that has a section under it."""
    parameter: str = ""
    needed: bool = False
    """Whether it waits for a value."""
    notes: Sequence[str] = ()
    problems: list[Problem] = field(default_factory=list)

    @property
    def toml_keys(self) -> str:
        """Its keys in a design file, whole and in parts, a line each."""
        return "\n".join(part for key in self.fields for part in (key, *key.split(".")))

    @property
    def takes_text(self) -> bool:
        return bool(self.write and not self.boxes)

    @property
    def heading(self) -> bool:
        return not (self.write or self.boxes or self.action or self.opened is not None)


def where(place: Place) -> str:
    return ".".join(step for step in place if isinstance(step, str))


def setting(place: Place, value: object) -> Change:
    return lambda document: put(document, place, value)


def text_row(
    document: Document, place: Place, label: str, syntax: ValueSyntax, help: str, depth: int = 0
) -> FormRow:
    return FormRow(
        place,
        label,
        syntax.text(get(document, *place)),
        help,
        depth=depth,
        fields=(where(place),),
        write=lambda document, text: put(document, place, syntax.value(text)),
        clear=setting(place, None),
    )


def toggled(items: Sequence[object], item: object) -> list[object]:
    return [other for other in items if other != item] if item in items else [*items, item]


def list_rows(
    document: Document, place: Place, label: str, syntax: ValueSyntax, help: str, add: str
) -> Iterator[FormRow]:
    """A row for each item of a list, and one that adds an item."""
    count = len(listed(document, *place))

    def write_at(index: int) -> Callable[[Document, str], None]:
        return lambda document, text: put(document, (*place, index), syntax.value(text))

    for index, item in enumerate(listed(document, *place)[:MAX_ENTRIES]):
        row = text_row(document, (*place, index), "" if index else label, syntax, help, 1)
        row.text = syntax.text(item)
        yield row
    yield _adding(place, "" if count else label, help, add, count, write_at(count))


def table_rows(
    document: Document, place: Place, label: str, syntax: ValueSyntax, help: str, add: str
) -> Iterator[FormRow]:
    """A `name = value` row for each entry of a table, and one that adds an entry."""
    entries = table(document, *place)

    def write_over(former: str | None) -> Callable[[Document, str], None]:
        def write(document: Document, text: str) -> None:
            name, _, typed = (part.strip() for part in text.partition("="))
            value = syntax.value(typed)
            if text.strip() and (not name or value is None):
                raise input_error("", "Write a name, = and a value")
            pairs = list(table(document, *place).items())
            if name != former and name in dict(pairs):
                raise input_error("", f"'{name}' has a row already", "Change that one.")
            index = next((i for i, (key, _) in enumerate(pairs) if key == former), len(pairs))
            pairs[index : index + 1] = [(name, value)] if name else []
            put(document, place, dict(pairs) or None)

        return write

    for index, (name, value) in enumerate(list(entries.items())[:MAX_ENTRIES]):
        write = write_over(name)
        yield FormRow(
            (*place, index),
            "" if index else label,
            f"{name} = {syntax.text(value)}",
            help,
            depth=1,
            fields=(where((*place, name)), where(place)),
            write=write,
            clear=lambda document, write=write: write(document, ""),  # type: ignore[misc]
        )
    row = _adding(place, "" if entries else label, help, add, len(entries), write_over(None))
    row.clear = None if entries else setting(place, None)
    yield row


def dotted_rows(
    document: Document, place: Place, label: str, syntax: ValueSyntax, help: str, add: str
) -> Iterator[FormRow]:
    """As `table_rows`, for a table of tables. Each row is `outer.inner = value`."""
    plain = [name for name, value in table(document, *place).items() if not isinstance(value, dict)]

    def nest(entries: Document) -> Document:
        tables = Document()
        for name, value in entries.items():
            if "." not in name and name not in plain:
                raise input_error("", f"Write it as {add.removeprefix('add ')}")
            put(tables, tuple(name.split(".", 1)), value)
        return tables

    return nested_rows(document, place, label, syntax, help, add, nest)


def nested_rows(
    document: Document,
    place: Place,
    label: str,
    syntax: ValueSyntax,
    help: str,
    add: str,
    nest: Callable[[Document], Document],
) -> Iterator[FormRow]:
    """As `table_rows`, with dotted names for inner tables. `nest` makes those tables again."""

    def flattened(document: Document) -> Document:
        entries: Document = {}
        for outer, inner in table(document, *place).items():
            if isinstance(inner, dict):
                entries |= {f"{outer}.{name}": value for name, value in inner.items()}
            else:
                entries[outer] = inner
        flat: Document = {}
        put(flat, place, entries)
        return flat

    def nesting(row: FormRow) -> Callable[[Document, str], None]:
        def write(document: Document, text: str) -> None:
            flat = flattened(document)
            if row.write:
                row.write(flat, text)
            put(document, place, nest(table(flat, *place)) or None)

        return write

    for row in table_rows(flattened(document), place, label, syntax, help, add):
        write = nesting(row)
        clear = row.clear if row.adds else partial(write, text="")  # type: ignore[call-arg]
        yield replace(row, write=write, clear=clear)


def _adding(
    place: Place,
    label: str,
    help: str,
    add: str,
    count: int,
    write: Callable[[Document, str], None],
) -> FormRow:
    hidden = f" ({count - MAX_ENTRIES:,} more are not shown)" if count > MAX_ENTRIES else ""
    return FormRow(
        (*place, "add"),
        label,
        help=help,
        placeholder=f"+ {add}{hidden}",
        depth=1,
        fields=(where(place),),
        write=write,
        adds=True,
    )
