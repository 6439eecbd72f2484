"""Fitting an axis to a number of character cells, with ticks at round numbers."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from tuiexp.analysis.answer import Axis
from tuiexp.stats.estimate import Floats
from tuiexp.text import scale_for

SCALED_UNITS = ("s", "B")
"""These are written at each tick, since they change with the size: 5 ms, 2 s."""
_PREFIXES = ((1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k"))
_BINARY_PREFIXES = ((2.0**40, "Ti"), (2.0**30, "Gi"), (2.0**20, "Mi"), (2.0**10, "Ki"))
_LIMIT = 1e300

Ticks = tuple[tuple[int, str], ...]
"""Cells and their labels, in ascending order."""


@dataclass(frozen=True)
class Scale:
    """The mapping from an axis's coordinates to cells, with its ticks."""

    start: float
    """The coordinate at the outer edge of cell 0."""
    per_cell: float
    cells: int
    ticks: Ticks = ()

    def place(self, coordinates: Floats) -> Floats:
        """Coordinates in cells. Far outliers are brought nearer, to keep later sums finite."""
        with np.errstate(over="ignore"):
            return np.clip((coordinates - self.start) / self.per_cell, -1e6, 1e6)

    def cell(self, coordinate: float) -> int:
        return math.floor(self.place(np.array(coordinate)))


def coordinates(values: Sequence[float] | Floats, axis: Axis) -> Floats:
    """Values as the axis spaces them: NaN if not finite, and -inf if too low for a log axis."""
    found = np.asarray(values, dtype=float)
    found = np.where(np.isfinite(found), np.clip(found, -_LIMIT, _LIMIT), np.nan)
    if not axis.log or axis.categories:
        return found
    with np.errstate(divide="ignore"):
        logs: Floats = np.log10(np.where(found <= 0, 0, np.maximum(found, 1 / _LIMIT)))
    return logs


@dataclass(frozen=True)
class Span:
    """What an axis must show, in its coordinates."""

    axis: Axis
    low: float
    high: float
    levels: tuple[float, ...] = ()
    """The few coordinates at which there are data, which then make the best ticks."""
    whole: bool = False
    """Whether only whole numbers make sense as ticks."""
    from_zero: bool = False
    """Whether bars stand on zero, which must then be at a cell's edge."""


def fit_scale(span: Span, cells: int, *, upright: bool, margin: int = 0) -> Scale:
    """A scale that shows the span in so many cells, of which `margin` stay free at each end."""
    axis = span.axis
    low, high = _widened(span)
    margin = min(margin, (cells - 1) // 3)
    if axis.categories:
        first, last = math.ceil(span.low), math.floor(span.high)
        count = max(last - first + 1, 1)
        # Whole cells for each category, where there are enough, keep the spacing even.
        each = cells // count if cells >= (1 if upright else 4) * count else cells / count
        # Of two middle rows the first gets the name, so that it heads a pair of series.
        before = (cells - each * count) // 2 - (0.5 if upright and each % 2 == 0 else 0)
        scale = Scale(first - 0.5 - before / each, 1 / each, cells)
        named = range(max(first, 0), min(last + 1, len(axis.categories)), math.ceil(1 / each))
        ticks = tuple((scale.cell(index), axis.categories[index]) for index in named)
        return Scale(scale.start, scale.per_cell, cells, ticks)
    per_cell = (high - low) / max(cells - 1 - 2 * margin, 0.5)
    even = Scale(low - (margin + 0.5) * per_cell, per_cell, cells)
    if span.levels and (axis.log or len(span.levels) <= 6):
        values = [10**level if axis.log else level for level in span.levels]
        labels = level_labels(values, axis.unit)
        for stride in (1, 2, 3) if axis.log else (1,):
            ticks = tuple(zip(map(even.cell, span.levels), labels, strict=True))[::stride]
            if _legible(ticks, upright) and len(set(labels)) == len(labels):
                return Scale(even.start, per_cell, cells, ticks)
    if axis.log:
        found: Scale | None = replace(even, ticks=_log_ticks(even, axis.unit, upright))
    else:
        found = _aligned(span, low, high, cells, upright, margin)
    # In a few cells, round ticks may not exist, or only by squeezing the data into one half.
    if found and len(found.ticks) > 1 and (span.from_zero or found.per_cell < 1.7 * per_cell):
        return found
    return replace(even, ticks=_end_ticks(even, low, high, axis))


def _end_ticks(scale: Scale, low: float, high: float, axis: Axis) -> Ticks:
    """The two ends, with just the digits that tell them apart."""
    ends = [10 ** min(end, 300) if axis.log else end for end in (low, high)]
    spread = abs(ends[1] - ends[0]) / max(*map(abs, ends), 1 / _LIMIT)
    digits = min(2 - math.floor(math.log10(max(min(spread * 1.01, 1), 1e-13))), 15)
    ticks = zip((low, high), ends, strict=True)
    return tuple({scale.cell(at): _short(end, axis.unit, digits) for at, end in ticks}.items())


def _widened(span: Span) -> tuple[float, float]:
    """A range that floats can divide into cells."""
    low, high = span.low, span.high
    size = max(abs(low), abs(high), 1.0 if span.axis.log else 0.0)
    if high - low > max(size * 1e-11, 1e-290):
        return low, high
    if span.axis.log:
        return low - 0.3, high + 0.3
    reach = size / 10 if size > 1e-280 else 1.0
    return (low if span.from_zero else low - reach), high + reach


def _steps(least: float) -> Iterator[float]:
    """Round steps, from about `least` up."""
    power = math.floor(math.log10(least))
    return (digit * 10.0**exponent for exponent in range(power, power + 4) for digit in (1, 2, 5))


def _aligned(
    span: Span, low: float, high: float, cells: int, upright: bool, margin: int
) -> Scale | None:
    """A linear scale with a whole number of cells between ticks, so that each tick is exact."""
    divisor, unit = _unit_of(span.axis.unit, max(abs(low), abs(high)))
    anchor = 0.0 if span.from_zero else 0.5
    room, found = cells - 2 * margin, []
    for step in _steps((high - low) / divisor / cells):
        if span.whole and step * divisor < 1:
            continue
        for apart in range(min(int(step * divisor / (high - low) * room), cells), 0, -1):
            per_cell = step * divisor / apart
            first, last = (math.floor(end / per_cell + anchor) for end in (low, high))
            if last - first < room:
                break
        else:
            continue
        if not (span.from_zero and low == 0):
            first -= (cells - 1 - (last - first)) // 2
        marked = [cell for cell in range(cells) if (first + cell) % apart == 0]
        values = [(first + cell) // apart * step for cell in marked]
        ticks = tuple(zip(marked, _labels(values, step, unit), strict=True))
        roomy = apart >= (1 + (cells > 4) + (cells > 14) if upright else 7)
        if roomy and len(ticks) > 1 and _legible(ticks, upright):
            found.append(Scale((first - anchor) * per_cell, per_cell, cells, ticks))
    if upright and (full := [scale for scale in found[:3] if len(scale.ticks) > 2]):
        return min(full, key=lambda scale: scale.per_cell)
    return found[0] if found else None


def _log_ticks(scale: Scale, unit: str, upright: bool) -> Ticks:
    """The densest round values that can be read."""
    low, high = max(scale.start, -301), min(scale.start + scale.per_cell * scale.cells, 301)
    choices: list[list[float]] = []
    if high - low < 1:
        divisor, _ = _unit_of(unit, 10**high)
        for step in _steps((10**high - 10**low) / divisor / 8):
            size = step * divisor
            multiples = range(math.ceil(10**low / size), math.floor(10**high / size) + 1)
            choices.append([multiple * size for multiple in multiples])
    else:
        base = 2.0 if unit == "B" else 10.0
        powers = range(math.floor(low / math.log10(base)), math.ceil(high / math.log10(base)) + 1)
        for digits in ((1, 2, 5), (1, 3)) if base == 10 else ():
            choices.append([digit * base**power for power in powers for digit in digits])
        for stride in (1, 2, 3, 5, 10, 20, 50, 100, 200):
            choices.append([base**power for power in powers if power % stride == 0])
    for values in choices:
        shown = [v for v in values if v > 0 and 0 <= scale.cell(math.log10(v)) < scale.cells]
        cells = (scale.cell(math.log10(value)) for value in shown)
        ticks = tuple(zip(cells, level_labels(shown, unit, 12), strict=True))
        if _legible(ticks, upright, rows=1 + (scale.cells > 5)):
            return ticks
    return ()


def _legible(ticks: Ticks, upright: bool, rows: int = 1) -> bool:
    return all(
        right - left >= (rows if upright else (len(a) + len(b) + 1) // 2 + 2)
        for (left, a), (right, b) in pairwise(ticks)
    )


def _unit_of(unit: str, size: float) -> tuple[float, str]:
    return scale_for(unit, size) if unit in SCALED_UNITS else (1.0, "")


def _labels(values: Sequence[float], step: float, unit: str) -> list[str]:
    """Evenly spaced values, all with the digits that the step needs."""
    size = max(map(abs, values), default=0.0)
    if size >= 1e15 or 0 < size < 1e-4:
        digits = max(math.floor(math.log10(size)) - math.floor(math.log10(step)), 0)
        texts = [_exponent(f"{value:.{digits}e}") if value else "0" for value in values]
    else:
        fitting = (p for p in _PREFIXES if size >= max(p[0], 1e4) and step >= p[0] / 10)
        divisor, prefix = (1.0, "") if unit else next(fitting, (1.0, ""))
        digits = max(-math.floor(math.log10(step / divisor) + 1e-9), 0)
        texts = [f"{value / divisor:.{digits}f}{prefix}" if value else "0" for value in values]
    return [f"{text} {unit}".rstrip() for text in texts]


def level_labels(values: Sequence[float], unit: str, digits: int = 4) -> list[str]:
    """Unevenly spaced values in one notation: 512, 1Ki, 16Mi; or 500, 1k, 2.5M; or 1e-6, 1e3."""
    sizes = [abs(value) for value in values if value]
    if unit in SCALED_UNITS or not sizes:
        return [_short(value, unit, digits) for value in values]
    if min(sizes) < 9.9e-5 or max(sizes) >= 1e15:
        texts = (f"{value:.{digits - 1}e}".partition("e") for value in values)
        return [f"{float(m):.{digits}g}e{int(e)}" if float(m) else "0" for m, _, e in texts]
    prefixes: Sequence[tuple[float, str]] = _PREFIXES if max(sizes) >= 9999.9 else ()
    if prefixes and all(round(size) % 1024 == 0 for size in sizes if size >= 1000):
        decimal = all(round(size) % 1000 == 0 for size in sizes if size >= 1000)
        prefixes = _PREFIXES if decimal else _BINARY_PREFIXES
    labels = []
    for value in values:
        size, prefix = next((p for p in prefixes if abs(value) >= p[0] * (1 - 1e-9)), (1.0, ""))
        labels.append(f"{value / size:.{digits}g}{prefix}")
    return labels


def _short(value: float, unit: str, digits: int = 7) -> str:
    """One value by itself."""
    divisor, shown = _unit_of(unit, value * (1 + 1e-9))
    value = float(f"{value / divisor:.{digits}g}")
    digits = max(digits, 6)
    for size, prefix in _PREFIXES if not shown and 1e4 <= abs(value) < 1e15 else ():
        if abs(value) >= size and value % (size / 10) == 0:
            return f"{value / size:g}{prefix}"
    return f"{_exponent(f'{value:.{digits}g}')} {shown}".rstrip()


def compact(value: float, unit: str, digits: int) -> str:
    """Rounded for a small space: "67.1M", "1.5 ms"."""
    divisor, shown = _unit_of(unit, value)
    value = float(f"{value / divisor:.{digits}g}")
    fitting = (p for p in _PREFIXES if not shown and max(p[0], 1e4) <= abs(value) < 1e15)
    size, prefix = next(fitting, (1.0, ""))
    return f"{_exponent(f'{value / size:g}')}{prefix} {shown}".rstrip()


def _exponent(text: str) -> str:
    return text.replace("e+", "e").replace("e0", "e").replace("e-0", "e-")
