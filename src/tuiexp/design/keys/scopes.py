"""Which designs a key applies to. They are told from the document, which may have errors."""

from collections.abc import Callable
from typing import NamedTuple

from tuiexp.design.document import FACTORS, TUNE, Document, get, table
from tuiexp.design.model import BENCHMARKS, CODE, COMMAND_FACTOR, PROGRAM_FACTOR, function_named


class Scope(NamedTuple):
    """The designs that have a use for a key. In any other, the key is an error."""

    noun: str
    holds: Callable[[Document], bool]
    remedy: str = "Remove it."


def has(document: Document, *paths: str) -> bool:
    """Whether the document sets any of these dotted keys."""
    return any(get(document, *path.split(".")) is not None for path in paths)


def races_commands(document: Document) -> bool:
    """Whether whole commands are the levels of a factor."""
    return has(document, f"{FACTORS}.{COMMAND_FACTOR}") and not has(document, "program", "imported")


def runs_commands(document: Document) -> bool:
    return has(document, "command") or races_commands(document)


def races_functions(document: Document) -> bool:
    """Whether functions are the levels of a factor."""
    other = runs_commands(document) or any(get(document, key) for key in ("program", "imported"))
    return has(document, f"{FACTORS}.{PROGRAM_FACTOR}") and not other


def races_statements(document: Document) -> bool:
    """Whether Python statements are the levels of a factor."""
    other = runs_commands(document) or races_functions(document)
    return has(document, f"{FACTORS}.{CODE}") and not (
        other or has(document, "program", "imported")
    )


def runs_statements(document: Document) -> bool:
    return has(document, CODE) or races_statements(document)


def runs_functions(document: Document) -> bool:
    program = get(document, "program")
    named = bool(isinstance(program, str) and function_named(program))
    return (
        named or races_functions(document) or runs_statements(document) or has(document, BENCHMARKS)
    )


EVERY_DESIGN = Scope("every design", lambda _: True)
COMMANDS = Scope("a command", runs_commands, "Remove it, or give a command.")
FUNCTIONS = Scope("functions", runs_functions)
TUNING = Scope(
    "tuning", lambda document: bool(table(document, TUNE)), "Remove it, or add a [tune] table."
)
