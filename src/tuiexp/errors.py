"""Errors in what a user gave: where the problem is, what it is, and how to fix it."""

from collections.abc import Iterable
from dataclasses import dataclass

from tuiexp.options import Spelling, as_keyword, mentioned_options, spell_options


@dataclass(frozen=True)
class Problem:
    """One thing that is wrong with a design, an option or a file."""

    where: str
    """A design's field (`factors.m`), an option (`option("along")`), or a file and line."""
    what: str
    remedy: str = ""
    parameter: str = ""
    """The parameter that it is about, where `where` names another field."""
    line: int | None = None
    """The line of the text that it is in, from 1, if it is a syntax error."""

    def __str__(self) -> str:
        return self.message(as_keyword)

    def message(self, spelling: Spelling) -> str:
        """The place, then the advice, with options spelled as a front end does."""
        place = f"{self.where}: " if self.where else ""
        return spell_options(place, spelling) + self.advice(spelling)

    def advice(self, spelling: Spelling) -> str:
        """What is wrong and how to fix it, for showing beside the field."""
        return spell_options(f"{self.what.rstrip('.')}. {self.remedy}".strip(), spelling)


class InputError(Exception):
    """Bad input, which the user can fix. Commands print the problems and exit with status 2."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return self.message(as_keyword)

    def message(self, spelling: Spelling) -> str:
        """A line for each problem, with options spelled as a front end does."""
        return "\n".join(problem.message(spelling) for problem in self.problems)

    @property
    def options(self) -> set[str]:
        """The options that are wrong, or that would fix a problem."""
        return mentioned_options("".join(p.where + p.what + p.remedy for p in self.problems))


class RunError(Exception):
    """A run can't go on. Its trials so far are kept, and commands exit with status 1."""

    def __str__(self) -> str:
        return self.message(as_keyword)

    def message(self, spelling: Spelling) -> str:
        """The reason, with options spelled as a front end does."""
        return spell_options(super().__str__(), spelling)


def input_error(where: str, what: str, remedy: str = "") -> InputError:
    """An InputError with one problem."""
    return InputError(Problem(where, what, remedy))


def file_error(path: object, action: str, error: OSError, remedy: str) -> InputError:
    """The InputError for a file that can't be "read", "written" or the like."""
    return input_error(str(path), f"can't be {action}: {error.strerror}", remedy)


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
    """The known name that `word` spells, or an error that suggests one."""
    known = list(names)
    if (name := match_name(word, known)) is None:
        raise input_error(where, f"unknown {noun} '{word}'", suggest(word, known))
    return name
