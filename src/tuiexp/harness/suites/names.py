"""Short names for a suite's benchmarks, and choosing among them by a pattern."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

_SEPARATOR = re.compile(r"::|/|\.(?!py::)")
_WORD = re.compile(r"[()]|[^\s()]+")
_OPERATORS = ("and", "or", "not", "(", ")")


def short_names(names: Sequence[str]) -> dict[str, str]:
    """For each full name, its shortest ending that no other has. A test's parameters share it."""
    endings = {bare: _endings(bare) for bare in {_split(name)[0] for name in names}}
    counts = Counter(ending for own in endings.values() for ending in own)
    short = {
        bare: next((ending for ending in own if counts[ending] == 1), bare)
        for bare, own in endings.items()
    }
    return {name: short[bare] + parameters for name in names for bare, parameters in [_split(name)]}


def full_name(short: str, names: Sequence[str]) -> str | None:
    """The only one of the names that ends so, if there is one."""
    bare, parameters = _split(short)
    alike = (name for name in names if name.endswith(short) and _split(name)[1] == parameters)
    found = [name for name in alike if bare in _endings(_split(name)[0])]
    return short if short in found else found[0] if len(found) == 1 else None


def other_cases(short: str, names: Sequence[str]) -> list[str]:
    """The names of the same function as this one, with any parameters."""
    bare = _split(short)[0]
    return [name for name in names if bare in _endings(_split(name)[0])]


def selected(pattern: str, names: Sequence[str]) -> list[str]:
    """The names that hold the pattern, or else those that satisfy it as an expression.

    Its words are joined by and, or and not, as for pytest. Each may be a regular expression, as
    for asv. Raises SyntaxError.
    """
    if found := [name for name in names if pattern in name]:
        return found
    words = _WORD.findall(pattern)
    if not {"and", "or", "not"} & {*words}:
        words = [pattern]

    def holds(name: str) -> bool:
        parts = (word if word in _OPERATORS else str(_has(word, name)) for word in words)
        return bool(eval(" ".join(parts)))

    return list(filter(holds, names))


def _has(word: str, name: str) -> bool:
    with suppress(re.error):
        if "[" not in word and re.search(word, name):  # brackets hold a test's parameters
            return True
    return word.casefold() in name.casefold()


def _split(name: str) -> tuple[str, str]:
    """A name without its parameters, and those."""
    bare = re.split(r"[\[(](?!.*\.py::)", name, maxsplit=1)[0]
    return bare, name[len(bare) :]


def _endings(bare: str) -> list[str]:
    starts = [0, *(found.end() for found in _SEPARATOR.finditer(bare))]
    return [bare[start:] for start in reversed(starts)]
