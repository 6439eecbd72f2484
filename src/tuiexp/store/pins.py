"""pins.toml: the views that a user has chosen for a run's report."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from tuiexp.design.file import document_text, read_document
from tuiexp.errors import file_error, input_error
from tuiexp.files import replace_file

PINS = "pins.toml"


@dataclass(frozen=True)
class Pin:
    """A view as it was on show, with the user's note on it."""

    view: str
    options: Mapping[str, str | float] = field(default_factory=dict)
    plot: int = 1
    table: int = 1
    """The numbers of its plot and its table, from 1."""
    note: str = field(default="", compare=False)


def read_pins(folder: Path) -> list[Pin]:
    if not (file := folder / PINS).exists():
        return []
    entries = read_document(file).get("pins", [])
    if not (isinstance(entries, list) and all(map(_is_valid, entries))):
        remedy = "Each [[pins]] has a view, and may have options, a plot, a table and a note."
        raise input_error(str(file), "this is not a list of pinned views", remedy)
    return [Pin(**entry) for entry in entries]


def add_pin(folder: Path, pin: Pin) -> None:
    """Pin a view, or replace its note if it is pinned."""
    pins = read_pins(folder)
    _write(folder, [pin if own == pin else own for own in pins] if pin in pins else [*pins, pin])


def remove_pin(folder: Path, pin: Pin) -> None:
    _write(folder, [own for own in read_pins(folder) if own != pin])


def _write(folder: Path, pins: Sequence[Pin]) -> None:
    try:
        if pins:
            replace_file(folder / PINS, document_text({"pins": list(map(asdict, pins))}))
        else:
            (folder / PINS).unlink(missing_ok=True)
    except OSError as error:
        raise file_error(
            folder / PINS, "written", error, "Copy the run to a folder of yours."
        ) from None


def _is_valid(entry: object) -> bool:
    kinds = {"view": str, "options": dict, "plot": int, "table": int, "note": str}
    return (
        isinstance(entry, dict)
        and "view" in entry
        and all(type(value) is kinds.get(key) for key, value in entry.items())
        and all(type(value) in (str, int, float) for value in entry.get("options", {}).values())
    )
