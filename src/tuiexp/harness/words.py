"""Indicator values that are words, such as SAT and UNSAT, and how they travel among numbers."""

import math
import re
from enum import Enum
from typing import Any

WORD_BYTES = 64
HOLDS_WORD = -math.inf
"""In `Outcome.values`, it marks a cell whose value is in `Outcome.words`. No number equals it."""
_NO_WORD = re.compile(
    r"\s*([-+.\d].*|nan|inf|infinity|n/?a|none|null|)\s*", re.IGNORECASE | re.DOTALL
)
"""Text that is more likely a number gone wrong, or a missing one."""


def as_word(value: Any, *, declared: bool) -> str | None:
    """The word that a value stands for, if any. For a `declared` text indicator, any text does."""
    if isinstance(value, Enum) and (declared or not isinstance(value, int | float)):
        return value.name
    if isinstance(value, str) and (declared or not _NO_WORD.fullmatch(value)):
        return value
    return None
