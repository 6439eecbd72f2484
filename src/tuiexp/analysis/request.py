"""The options that a user has given to a view."""

from dataclasses import dataclass, fields
from typing import Any, Self


@dataclass(frozen=True)
class Request:
    """A user's choices, as typed. None leaves the choice to the design.

    The fields are the options that many views share. A view reads its own by their names.
    """

    indicator: str | None = None
    factor: str | None = None
    along: str | None = None
    where: str | None = None
    by: str | None = None
    transform: str | None = None
    alpha: float | None = None
    baseline: str | None = None
    margin: str | None = None
    better: str | None = None
    score: str | None = None
    penalty: float | None = None
    own: frozenset[tuple[str, str | float]] = frozenset()
    """The names and values of the other options that were given."""

    @classmethod
    def of(cls, **options: Any) -> Self:
        """The request with these options, whether they are shared or a view's own."""
        given = {name: value for name, value in options.items() if value is not None}
        shared = {field.name: given.pop(field.name) for field in fields(cls) if field.name in given}
        return cls(**shared, own=frozenset(given.items()))

    def given(self) -> dict[str, str | float]:
        """The options that were given, as `of` takes them."""
        shared = {name: value for name, value in vars(self).items() if name != "own"}
        return {k: v for k, v in (*shared.items(), *sorted(self.own)) if v is not None}

    def text(self, name: str) -> str | None:
        """The value of any option, if it was given."""
        value = getattr(self, name, dict(self.own).get(name))
        return None if value is None else str(value)

    def number(self, name: str) -> float | None:
        return None if (text := self.text(name)) is None else float(text)
