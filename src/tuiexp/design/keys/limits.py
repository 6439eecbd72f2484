"""The keys that limit a trial, and those that check its answer."""

import re
from collections.abc import Iterator, Mapping

from tuiexp.design.keys.key import Key, grouped
from tuiexp.design.keys.types import (
    INDICATOR,
    Entry,
    ValueType,
    choices,
    number,
    some_of,
    table_of,
    text,
)
from tuiexp.design.model import Design
from tuiexp.design.parameters import TRIAL_COLUMNS
from tuiexp.design.strategy import no_rivals
from tuiexp.design.value_syntax import NUMBER, VALUE, ValueSyntax
from tuiexp.errors import Problem, input_error, match_name
from tuiexp.harness.answers import Tolerance

_LEAST_MEMORY, _MOST_MEMORY = 16_000_000, 10**18
_SIZE = re.compile(r"(\d{1,20}(?:\.\d{1,20})?) ?([a-z]{0,3})")
_UNITS = {
    "TiB": 2**40,
    "TB": 10**12,
    "GiB": 2**30,
    "GB": 10**9,
    "MiB": 2**20,
    "MB": 10**6,
    "KiB": 2**10,
    "kB": 10**3,
    "B": 1,
}
_SPELLINGS = {
    **{unit.lower(): count for unit, count in _UNITS.items()},
    # A letter alone is a power of 1,024, as it is to Slurm, Java and Docker.
    **{unit[0].lower(): count for unit, count in _UNITS.items() if "i" in unit},
    "": 1,
}


def memory_text(count: int) -> str:
    """So many bytes, exactly, in the unit that gives the smallest whole number."""
    unit = next(unit for unit, size in _UNITS.items() if count % size == 0)
    return f"{count // _UNITS[unit]} {unit}"


def _read_memory(entry: Entry) -> int | None:
    found = _SIZE.fullmatch(str(entry.raw).strip().lower())
    if found and found[2] in _SPELLINGS:
        count = round(float(found[1]) * _SPELLINGS[found[2]])
        if _LEAST_MEMORY <= count <= _MOST_MEMORY:
            return count
    wanted = f"an amount of memory from {memory_text(_LEAST_MEMORY)}"
    entry.table.wrong(entry.name, wanted, 'Write it with its unit, as in "2 GB" or "512 MiB".')
    return None


def read_output_name(entry: Entry) -> str | None:
    """The name of any output of the program. An indicator's is spelled as the indicator is."""
    word = entry.table.text(entry.name)
    known = [*entry.design.indicators, *entry.words.indicators]
    return (match_name(word, known) or word) if word else None


def _agree_conflicts(design: Design) -> Iterator[Problem]:
    if not design.factors:
        yield no_rivals("agree")
    if not design.paired:
        yield Problem("agree", "unpaired rivals get different inputs", "Turn pairing on.")
    if (name := design.checks.agree) in (*design.factor_names, *design.noise, *TRIAL_COLUMNS):
        remedy = "Name an output of the program."
        yield Problem("agree", f"'{name}' is another column's name", remedy)


def _read_tolerance(entry: Entry) -> Tolerance | None:
    if not isinstance(entry.raw, Mapping):
        both = number(0, 1).read(entry)
        return Tolerance(both, both) if both else None
    parts = table_of(number(0), choices("tolerance", *Tolerance._fields)).read(entry)
    if (found := Tolerance(**parts or {})).relative >= 1:
        raise input_error(entry.where, "a relative tolerance must be below 1", "Write 1% as 0.01.")
    return found if parts else None


def _tolerance_conflicts(design: Design) -> Iterator[Problem]:
    if not (design.checks.agree or design.checks.expected):
        yield Problem("tolerance", "no answers are compared", "Add 'agree' or [expected].")


TOLERANCE = Key(
    "tolerance",
    ValueType(
        _read_tolerance,
        ValueSyntax(NUMBER.show, lambda text: (VALUE if "{" in text else NUMBER).parse(text)),
        write=lambda one: one.relative if one.relative == one.absolute else one._asdict(),
    ),
    "Tolerance",
    "Numbers in answers agree if they differ by at most this share, or by at most this amount. A "
    "table sets the two apart.",
    unset="by their type",
    example={"relative": 1e-6, "absolute": 1e-12},
    manual="designs.md#checking-answers",
    check=_tolerance_conflicts,
)
LIMITS = grouped(
    "Limits",
    Key(
        "timeout",
        number(0, 1e9),
        "Timeout",
        "Seconds for one trial. A longer one is ended, and counts as a timeout.",
    ),
    Key(
        "cpu_limit",
        number(0, 1e9),
        "CPU limit",
        "Seconds of CPU time for one trial, with all its processes. Unlike the timeout, this does "
        "not depend on how busy the machine is.",
    ),
    Key(
        "memory_limit",
        ValueType(_read_memory, write=memory_text),
        "Memory limit",
        "The memory for one trial, with all its processes. A trial that needs more is ended, and "
        "counts as a memout.",
        example="2 GB",
    ),
    manual="designs.md#limits",
)
CHECKING = grouped(
    "Checking",
    Key(
        "agree",
        ValueType(read_output_name),
        "Agree on",
        "An output that rivals must agree on in each round, so that a fast wrong answer fails. "
        "For functions, write `result` to check what they return, or the input that they change.",
        manual="designs.md#checking-answers",
        check=_agree_conflicts,
    ),
    Key(
        "expected",
        table_of(text(), INDICATOR),
        "Expected",
        "An indicator, and the attribute that holds its right value. Any other answer counts as "
        "wrong.",
        unset="add indicator = attribute",
        example={"answer": "known"},
        manual="designs.md#checking-answers",
        changes_trials=False,
    ),
    TOLERANCE,
    Key(
        "optional",
        some_of(INDICATOR),
        "Optional",
        "The indicators that a trial may leave out without failing.",
        manual="commands.md#indicators",
        changes_trials=False,
    ),
)
