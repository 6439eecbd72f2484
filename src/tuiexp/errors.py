"""Bad input, described so that it can be mended: where, what, and how."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Problem:
    where: str
    """A design's field (`factors.m`), an option (`--along`), or a file and line."""
    what: str
    remedy: str = ""

    def __str__(self) -> str:
        place = f"{self.where}: " if self.where else ""
        return f"{place}{self.advice}"

    @property
    def advice(self) -> str:
        """What is wrong and how to mend it, for showing beside the field."""
        return f"{self.what.rstrip('.')}. {self.remedy}".strip()


class InputError(Exception):
    """The user can mend this. Commands print the problems and exit with status 2."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class RunError(Exception):
    """A run can't go on. Its trials so far are kept, and commands exit with status 1."""


def input_error(where: str, what: str, remedy: str = "") -> InputError:
    return InputError(Problem(where, what, remedy))


def describe_os_error(error: OSError, place: object = "") -> str:
    """What the system refused, and where: at `place`, unless it names a file."""
    return f"{error.filename or place}: {error.strerror or error}".removeprefix(": ")


def match_name(word: str, names: Iterable[str]) -> str | None:
    """The name that `word` spells, in any letter case; an exact spelling wins."""
    known = list(names)
    if word in known:
        return word
    alike = [name for name in known if name.casefold() == word.strip().casefold()]
    return alike[0] if len(alike) == 1 else None


def suggest(word: str, names: Iterable[str]) -> str:
    """A remedy for an unknown name: the nearest known one, or else the choices."""
    from difflib import get_close_matches

    known = {name.casefold(): name for name in names}
    if close := get_close_matches(word[:100].casefold(), list(known)[:1000], n=1):
        return f"Did you mean '{known[close[0]]}'?"
    if not known:
        return "Remove it."
    choices = list(known.values())
    return f"Choose from {', '.join(choices[:15])}{', ...' if len(choices) > 15 else '.'}"


def require_name(word: str, names: Iterable[str], where: str, noun: str) -> str:
    """The known name that `word` spells, or a refusal that suggests one."""
    known = list(names)
    if (name := match_name(word, known)) is None:
        raise input_error(where, f"unknown {noun} '{word}'", suggest(word, known))
    return name
