"""The margin: a difference between rivals that is too small to matter."""

import math
from dataclasses import dataclass
from typing import Any

from tuiexp.errors import input_error
from tuiexp.text import quantity


@dataclass(frozen=True)
class Margin:
    """An amount in the indicator's unit, plus a share of the smaller of the two values."""

    amount: float = 0.0
    share: float = 0.0

    def __bool__(self) -> bool:
        return bool(self.amount or self.share)

    def at(self, smaller: Any) -> Any:
        """Its size where the smaller of two values has this magnitude."""
        return self.amount + self.share * smaller

    def describe(self, unit: str) -> str:
        """The margin in words: "2%" or "0.5 ms"."""
        parts = []
        if self.amount:
            parts.append(quantity(self.amount, unit))
        if self.share or not parts:
            parts.append(f"{round(100 * self.share, 1) or 100 * self.share:g}%")
        return " + ".join(parts)


def read_margin(written: object, where: str) -> Margin:
    """A margin from a number, or from text such as "0.5" or "2%". Zero means no margin."""
    text = str(written).strip()
    try:
        size = float(text.removesuffix("%"))
    except ValueError:
        size = math.nan
    if not 0 <= size < 1e300:
        what = f"'{text[:60]}' is not a number from 0, or a percentage"
        raise input_error(where, what, "Write one like 0.5, or 2%.")
    return Margin(share=size / 100) if text.endswith("%") else Margin(amount=size)
