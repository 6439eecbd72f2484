"""A formula to fit: an expression whose unknown letters are its coefficients."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from tuiexp.design.expression import SCALAR_FUNCTIONS, Expression
from tuiexp.design.model import Design
from tuiexp.errors import input_error, match_name

MAX_COEFFICIENTS = 12
_COEFFICIENT = re.compile(r"(?<![\w.`])[A-Za-z](?:\d{0,2}|_\w+)(?![\w`])")
"""So short that a misspelt indicator is never taken for one."""


def read_formula(
    text: str,
    where: str,
    design: Design,
    functions: Mapping[str, Callable[..., Any]] = SCALAR_FUNCTIONS,
) -> tuple[Expression, Sequence[str]]:
    """The formula, and its coefficients in the order written."""
    known = design.names
    words = dict.fromkeys(_COEFFICIENT.findall(text[:1000]))
    spelled = [word for word in words if not match_name(word, known)]
    term = Expression(text, where, [*known, *spelled], words=design.words, functions=functions)
    unknowns = [name for name in spelled if name in term.names]
    if not 0 < len(unknowns) <= MAX_COEFFICIENTS:
        what = f"a formula needs 1 to {MAX_COEFFICIENTS} coefficients, not {len(unknowns)}"
        raise input_error(where, what, "Name each by a letter that no parameter has: a * n + b.")
    return term, unknowns
