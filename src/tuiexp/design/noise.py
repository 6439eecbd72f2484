"""Reading the distribution of a noise parameter."""

import math
import re
from collections.abc import Sequence
from pathlib import Path

from tuiexp.design.distributions import FORMS, Distribution
from tuiexp.design.levels.file_patterns import matching_files
from tuiexp.design.levels.typed_text import MAX_LINE, Item, items_of, typed_value
from tuiexp.design.model import Value
from tuiexp.design.toml_fields import scalar, shown
from tuiexp.errors import input_error, require_name
from tuiexp.text import label, listing

MAX_ZIPF_KEYS = 10_000_000
_PATH = re.compile(r"[^:]*(\w/|/\w|\*\.\w+$)[^:]*")
"""In a choice, * may also be an operator or part of a regular expression."""


def read_distribution(raw: object, where: str, directory: Path | None = None) -> Distribution:
    """A distribution from its TOML value. File patterns start at `directory`, if there is one."""
    if isinstance(raw, list):
        return _equal_choice([scalar(item, where) for item in raw], where)
    found = re.fullmatch(r"\s*(\w+)\s*\((.*)\)\s*", raw) if isinstance(raw, str) else None
    if directory is not None and isinstance(raw, str) and len(raw) <= MAX_LINE:
        entries = items_of(found[2] if found else raw)
        patterns = [e for e in entries if e.is_pattern and (not found or _PATH.fullmatch(e.text))]
        if patterns and (not found or found[1].casefold() == "choice"):
            return _choice_of_files(entries, patterns, directory, where)
    if not found:
        forms = ", ".join(FORMS.values()) + ", or a file pattern"
        raise input_error(where, f"{shown(raw)} is not a distribution", f"Write one of {forms}.")
    kind = require_name(found[1], FORMS, where, "distribution")
    items = [item.strip() for item in found[2].split(",")]
    if kind == "choice":
        return _choice(items, found[0].strip(), where)
    if kind == "zipf" and len(items) == 1:
        items.append("1")
    numbers = [_number(item, where, kind) for item in items]
    if len(numbers) != 2:
        raise input_error(where, f"{kind} takes two numbers", f"Write {FORMS[kind]}.")
    first, second = numbers
    holds, rule = {
        "uniform": (first < second, "low must be under high"),
        "integer": (
            first.is_integer() and second.is_integer() and -(2**52) < first < second < 2**52,
            "low and high must be whole numbers, low first",
        ),
        "normal": (second > 0, "sd must be above 0"),
        "lognormal": (0 < second < 50 and abs(first) < 200, "sigma must be between 0 and 50"),
        "zipf": (
            first.is_integer() and 1 < first <= MAX_ZIPF_KEYS and 0 <= second <= 20,
            f"n must be a whole number from 2 to {MAX_ZIPF_KEYS:,}, and skew from 0 to 20",
        ),
    }[kind]
    if not holds:
        raise input_error(where, rule, f"Write {FORMS[kind]}.")
    return Distribution(kind, (first, second), (), found[0].strip())


def _number(text: str, where: str, kind: str) -> float:
    value = typed_value(text)
    if isinstance(value, bool | str) or not math.isfinite(value):
        raise input_error(where, f"{shown(text)} is not a number", f"Write {FORMS[kind]}.")
    return float(value)


def _choice_of_files(
    items: list[Item], patterns: list[Item], directory: Path, where: str
) -> Distribution:
    choices: list[Value] = []
    for item in items:
        files = matching_files(item.text, directory, where) if item in patterns else [item.text]
        choices += [scalar(file, where) for file in files]
    return _equal_choice(list(dict.fromkeys(choices)), where)


def _equal_choice(choices: Sequence[Value], where: str) -> Distribution:
    _require_different(choices, where)
    written = f"choice({listing(list(map(label, choices)))})"
    shares = (1 / len(choices),) * len(choices)
    return Distribution("choice", shares, tuple(choices), written, listed=True)


def _require_different(choices: Sequence[Value], where: str) -> None:
    if "" in choices or len(set(map(str, choices))) < max(len(choices), 2):
        raise input_error(where, "a choice needs two or more different values", "List each once.")


def _choice(items: list[str], written: str, where: str) -> Distribution:
    shares = [1 / len(items)] * len(items)
    if any(":" in item for item in items):
        shares = [_number(item.rpartition(":")[2], where, "choice") for item in items]
        items = [item.rpartition(":")[0] for item in items]
    choices = tuple(scalar(typed_value(item), where) for item in items)
    _require_different(choices, where)
    if min(shares) < 0:
        raise input_error(where, "a probability is negative", "Give each from 0 to 1.")
    if not math.isclose(total := math.fsum(shares), 1, abs_tol=1e-6):
        remedy = "Make them sum to 1, or leave them out for equal chances."
        raise input_error(where, f"the probabilities sum to {total:g}", remedy)
    return Distribution("choice", tuple(share / total for share in shares), choices, written)
