"""The declaration of a design key.

Reading, writing, checking, `--set`, the form's field and the row in the manual all follow from it.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import reduce
from typing import Any, Generic, TypeVar, cast

from tuiexp.design.document import Document, Place
from tuiexp.design.keys.scopes import EVERY_DESIGN, Scope
from tuiexp.design.keys.types import ValueType
from tuiexp.design.model import Command, Design, ProgramSpec, Trace
from tuiexp.errors import Problem

T = TypeVar("T")
_PLAIN = Design(program=ProgramSpec(command=Command()), trace=Trace(""))
"""A design that has every part, each with its defaults."""


@dataclass(eq=False)
class Key(Generic[T]):
    """A key of a design file."""

    path: str
    """Its name, after that of its table if it is in one: `timeout`, or `stop.seconds`."""
    type: ValueType[T]
    label: str
    """The name of its field in the form."""
    help: str
    """For the form and the manual. Code stands in backticks."""
    _: KW_ONLY
    default: T | None = None
    """A key that has a field takes the field's default."""
    unset: str = ""
    """The default in words, if it is no value. For a list or a table, what to add to it."""
    example: object = None
    """A value, as TOML gives it."""
    manual: str = ""
    """The page of the manual that says more."""
    group: str = ""
    """The title that it stands under in the form and the manual."""
    applies: Scope = EVERY_DESIGN
    check: Callable[[Design], Iterable[Problem]] | None = None
    """Its conflicts with the rest of a design. It is called only where the key is given."""
    field: str | Callable[[Design], str] = ""
    """The field of `Design` that holds it, if that has another name than the key.

    A key needs no field: its value is then kept in `Design.other_keys`.
    """
    changes_trials: bool = True
    """Whether it can change what a trial gives. If not, trials are reused whatever its value."""
    recorded: bool = False
    """Whether a run's design spells out its default, so that a later default can't change it."""
    in_use: Callable[[Design], object] | None = None
    """For a choice whose default depends on the design: the option that holds now."""
    after_edit: Callable[[Document, Document], None] | None = None
    """Adjusts other keys once the form has changed this one. It gets the old and new document."""

    def __post_init__(self) -> None:
        if not (self.field or self.type.apart):
            self.field = _field_named(self.path)
            self.default = self.get(_PLAIN)

    @property
    def place(self) -> Place:
        return tuple(self.path.split("."))

    def get(self, design: Design) -> T | None:
        """Its value in this design, or else its default."""
        if field := self._field(design):
            value: T | None = reduce(_attribute, field.split("."), cast(Any, design))
        else:
            value = design.other_keys.get(self.path)
        return self.default if value is None else value

    def of(self, design: Design) -> T:
        """As `get`, for a key that has a default."""
        value = self.get(design)
        assert value is not None, self.path
        return value

    def set(self, design: Design, value: T | None) -> Design:
        """The design with this value. None stands for the default."""
        value = self.default if value is None else value
        if field := self._field(design):
            changed: Design = _replaced(design, field.split("."), value)
            return changed
        others = {**design.other_keys, self.path: value}
        if value == self.default:
            del others[self.path]
        return replace(design, other_keys=others)

    def written(self, value: T | None) -> object:
        """The value as TOML, or None if a document leaves it out."""
        unused = value == self.default or value in ("", (), {})
        if value is None or (unused and not self.recorded):
            return None
        return as_toml(self.type.write(value))

    def _field(self, design: Design) -> str:
        return self.field(design) if callable(self.field) else self.field


def grouped(title: str, *keys: Key[Any], **shared: Any) -> tuple[Key[Any], ...]:
    """These keys under one title, with any further options of `Key` that they share."""
    return tuple(replace(key, group=title, **shared) for key in keys)


def names_in(table: str, keys: Sequence[Key[Any]]) -> list[str]:
    """The names that may stand in a table of keys or, with "", at the top of a design."""
    if not table:
        return list(dict.fromkeys(key.path.partition(".")[0] for key in keys))
    return [key.path.partition(".")[2] for key in keys if key.path.startswith(f"{table}.")]


def as_toml(value: object) -> object:
    """The value with lists in place of its tuples."""
    if isinstance(value, dict):
        return {name: as_toml(item) for name, item in value.items()}
    return [as_toml(item) for item in value] if isinstance(value, tuple | list) else value


def _field_named(path: str) -> str:
    """The field of `Design`, or of one of its parts, that has a key's name. Empty if none has."""
    for part in ("", "program.", "program.command.", "limits.", "checks.", "timing."):
        *above, name = f"{part}{path}".split(".")
        if name in getattr(reduce(_attribute, above, cast(Any, _PLAIN)), "__dict__", ()):
            return f"{part}{path}"
    return ""


def _attribute(owner: Any, name: str) -> Any:
    """A part of a design may be None, as its command is where it runs a function."""
    return getattr(owner, name, None)


def _replaced(owner: Any, attributes: Sequence[str], value: object) -> Any:
    if owner is None:
        return None
    first, *rest = attributes
    inner = _replaced(getattr(owner, first), rest, value) if rest else value
    return replace(owner, **{first: inner})
