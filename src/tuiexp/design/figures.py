"""How a figure is to look: its title, axis labels, size and log axes."""

import re
from dataclasses import asdict, dataclass, fields

from tuiexp.errors import input_error

LOG_AXES = ("x", "y", "xy", "none")
EVERY_PLOT = "all"
_INCHES = {"": 1.0, "in": 1.0, "cm": 1 / 2.54, "mm": 1 / 25.4, "pt": 1 / 72.27}
_LENGTH = r"\s*(\d+\.?\d*|\.\d+)\s*(in|cm|mm|pt|)\s*"
_SIZE = re.compile(f"{_LENGTH}[x\u00d7]{_LENGTH}")
_LEAST_INCHES, _MOST_INCHES = 1.5, 30


@dataclass(frozen=True)
class FigureOptions:
    """A user's choices for a plot, as typed. None leaves the choice to the view."""

    title: str | None = None
    x_label: str | None = None
    y_label: str | None = None
    size: str | None = None
    log: str | None = None

    def given(self) -> dict[str, str]:
        return {key: value for key, value in asdict(self).items() if value is not None}


FIGURE_KEYS = tuple(field.name for field in fields(FigureOptions))


def size_in_inches(text: str, where: str) -> tuple[float, float]:
    """The width and height of "3.3x2.5" or "8.5 x 6 cm"."""
    if not (found := _SIZE.fullmatch(text.casefold())):
        remedy = "Write width x height, as 3.3x2.5 in inches, or 8.5x6cm."
        raise input_error(where, f"'{text[:60]}' is not a size", remedy)
    width = float(found[1]) * _INCHES[found[2] or found[4]]
    height = float(found[3]) * _INCHES[found[4] or found[2]]
    if not all(_LEAST_INCHES <= side <= _MOST_INCHES for side in (width, height)):
        what = f"each side must be from {_LEAST_INCHES:g} to {_MOST_INCHES} inches"
        raise input_error(where, what, "For another unit, end it in cm, mm or pt.")
    return width, height
