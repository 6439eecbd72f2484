"""Numbers and users' words as text for people."""

import math
import re
from collections.abc import Sequence

from tuiexp.options import as_flag, spell_options

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_SCALES = {
    "s": ((1.0, "s"), (1e-3, "ms"), (1e-6, "us"), (1e-9, "ns")),
    "B": ((2.0**40, "TiB"), (2.0**30, "GiB"), (2.0**20, "MiB"), (2.0**10, "KiB"), (1.0, "B")),
}
MISSING = "-"
_ROUNDING = 1e-13
"""An error under this share of its value comes from the arithmetic, not from the trials."""


def printable(text: object) -> str:
    """One line in which control characters are spelled out, so a terminal can't obey them."""
    spelled = spell_options(str(text), as_flag)  # a mention that no front end has spelled
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], spelled)


def label(value: object) -> str:
    """A level as it is spelled in CSV files, commands and on screen."""
    if isinstance(value, bool):
        return "true" if value else "false"
    return str(value)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def confidence_level(alpha: float) -> str:
    """The confidence that goes with a significance level: "95%" for 0.05."""
    return f"{100 * (1 - alpha):g}%"


def listing(items: Sequence[str], most: int = 4) -> str:
    """A list in words: "a, b and c", or "a, b, c and 5 more"."""
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1:,} more"]
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


def scale_for(unit: str, size: float) -> tuple[float, str]:
    """The divisor and unit in which a value of this size reads best: (0.001, "ms")."""
    scales = _SCALES.get(unit)
    if not scales or not size or not math.isfinite(size):
        return 1.0, unit
    return next((scale for scale in scales if abs(size) >= scale[0]), scales[-1])


def number(value: float | None, error: float | None = None, *, sign: bool = False) -> str:
    """`value` to the second digit of `error` (an interval's half-width), or to four digits."""
    if value is None or not math.isfinite(value):
        return MISSING
    plus = "+" if sign and value else ""
    magnitude = math.floor(math.log10(abs(value))) if value else 0
    if not error or not _ROUNDING * abs(value) < abs(error) < math.inf:
        if value == int(value) and abs(value) < 1e12:
            return f"{int(value):{plus},}"
        return f"{value:{plus},.0f}" if 3 <= magnitude < 12 else f"{value:{plus}.4g}"
    last = math.floor(math.log10(abs(error))) - 1
    if magnitude >= 12 or (value and magnitude < -4 and last < -6):
        return f"{value:{plus}.{max(magnitude - last, 0)}e}"
    return f"{value:{plus}z,.{min(max(-last, 0), 15)}f}"


def quantity(
    value: float | None, unit: str = "", error: float | None = None, *, sign: bool = False
) -> str:
    """A number with its unit, scaled to read well: 0.00153 s is "1.53 ms"."""
    if value is None or not math.isfinite(value):
        return MISSING
    divisor, shown = scale_for(unit, value)
    return f"{number(value / divisor, error and error / divisor, sign=sign)} {shown}".rstrip()


def interval(low: float | None, high: float | None, unit: str = "", *, sign: bool = False) -> str:
    if low is None or high is None or not math.isfinite(high - low):
        return MISSING
    divisor, shown = scale_for(unit, (low + high) / 2 or high)
    error = (high - low) / 2 / divisor
    # An end that is rounded to zero would contradict the verdict that rests on its sign.
    nearest = min(abs(low), abs(high)) / divisor
    error = (
        min(error, max(10 * nearest, error / 1000)) if nearest < error / 10 and nearest else error
    )
    ends = ", ".join(number(end / divisor, error, sign=sign) for end in (low, high))
    return f"[{ends}] {shown}".rstrip()


def size(count: float) -> str:
    """Bytes, roughly: "12 MB"."""
    for divisor, unit in ((1e12, "TB"), (1e9, "GB"), (1e6, "MB"), (1e3, "kB")):
        if count >= divisor:
            return f"{count / divisor:,.{1 if count < 10 * divisor else 0}f} {unit}"
    return f"{count:.0f} B"


def duration(seconds: float) -> str:
    """A waiting time, roughly: "4 s", "12 min", "3.5 h"."""
    if seconds < 90:
        return f"{seconds:.{1 if seconds < 9.5 else 0}f} s"
    if seconds < 5400:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:.1f} h" if seconds < 172_800 else f"{seconds / 86_400:,.0f} days"
