"""What the user can say about a file, and the questions that ask for it."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from tuiexp.design.status import STATUS_WORDS
from tuiexp.errors import InputError, Problem, input_error, require_name
from tuiexp.options import option

MAX_SECONDS = 1e9
ROLES = ("factor", "result", "trial", "status", "rival", "instance", "ignore")
"""What a column can hold. Rivals and instances are factors too."""
NOT_RUN = len(STATUS_WORDS)
"""Beside the statuses' codes: a row that is no trial at all."""
MEANINGS = (*STATUS_WORDS, "skipped")
"""What a file's word can mean, by code."""


@dataclass(frozen=True)
class ImportOptions:
    """What the user says about a file, where it leaves something unclear."""

    indicators: Sequence[str] = ()
    timeout: float | None = None
    """The trials' time limit, in seconds."""
    rivals: Sequence[str] = ()
    """The rivals in a table that has columns for each, by their names or their columns."""
    column: Sequence[str] = ()
    """Columns' roles, each as NAME=ROLE."""
    status: Sequence[str] = ()
    """What the file's words and exit codes mean, each as WORD=STATUS."""
    roles: Mapping[str, str] = field(init=False)
    meanings: Mapping[str, int] = field(init=False)
    """Those of `status`, as codes. The words are in lower case."""

    def __post_init__(self) -> None:
        if self.timeout is not None and not 0 < self.timeout < MAX_SECONDS:
            what = f"{self.timeout:g} is not a time limit"
            raise input_error(option("timeout"), what, "Give it in seconds, such as 3600.")
        words = _assigned(self.status, "status", MEANINGS)
        meanings = {word.casefold(): MEANINGS.index(meant) for word, meant in words.items()}
        object.__setattr__(self, "roles", _assigned(self.column, "column", ROLES))
        object.__setattr__(self, "meanings", meanings)


class Unclear(InputError):
    """A file can be read in several ways. The option `name` chooses one, as SUBJECT=CHOICE."""

    def __init__(
        self,
        where: str,
        what: str,
        name: str,
        subject: str,
        choices: Sequence[str],
        advice: str = "",
    ) -> None:
        first, *others = choices
        say = f"Say what it is with {option(name, f'{subject}={first}')} (or {', '.join(others)})."
        super().__init__(Problem(where, what, f"{advice} {say}".strip()))
        self.name, self.subject, self.choices = name, subject, choices


def listed_names(*lists: str) -> list[str]:
    """The names in an option's values, which are separated by commas and may be quoted."""
    rows = csv.reader((" ".join(text.split()) for text in lists), skipinitialspace=True)
    return [name.strip() for names in rows for name in names if name]


def _assigned(items: Iterable[str], name: str, choices: Sequence[str]) -> dict[str, str]:
    found = {}
    for item in items:
        subject, _, choice = item.rpartition("=")
        if not subject.strip():
            remedy = f"Write it as NAME={choices[0]}, or with one of {', '.join(choices[1:])}."
            raise input_error(option(name), f"'{item}' lacks a name or an equals sign", remedy)
        found[subject.strip()] = require_name(choice, choices, option(name), "choice")
    return found
