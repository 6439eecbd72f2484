"""What every format's reader returns: columns of levels and values, with a row for each trial."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuiexp.design.indicator import Indicator
from tuiexp.design.model import MAX_POINTS
from tuiexp.errors import InputError, input_error, require_name
from tuiexp.importers.factor_columns import FactorColumn
from tuiexp.options import option
from tuiexp.stats.estimate import Floats

Codes = NDArray[np.int64]
SECONDS_IN = {
    "ns": 1e-9,
    "us": 1e-6,
    "ms": 1e-3,
    "s": 1.0,
    "min": 60.0,
    "h": 3600.0,
    "nanosecond": 1e-9,
    "microsecond": 1e-6,
    "millisecond": 1e-3,
    "second": 1.0,
    "hr": 3600.0,
    "day": 86400.0,
}
"""The units of time, as the tools spell them."""
IN_BLOCKS = (
    "{tool} runs each {each} in a block of its own, so a drift in the machine's speed looks like a "
    "difference between {each}s."
)


@dataclass
class Measurements:
    """Columns with an entry for each trial, in the file's order, and what else the file says."""

    factors: Mapping[str, FactorColumn]
    values: dict[Indicator, NDArray[Any]]
    """Floats or, for a text indicator, strings."""
    status: NDArray[np.uint8]
    trial: Codes | None = None
    """The file's own trial numbers. Only they can make a run paired."""
    extras: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    """run_order and host."""
    messages: Mapping[int, str] = field(default_factory=dict)
    """The file's words for why trials are not ok, by row."""
    notes: list[str] = field(default_factory=list)
    """What the user must know about how the file was read."""
    rivals: str | None = None
    """The factor whose levels are rivals, if the reader can tell."""
    instances: str | None = None
    """The factor whose levels are instances, if the reader can tell."""
    source: str | None = None
    """The factor whose levels are the files, if there are several."""
    is_suite: bool = False
    """Whether these are named benchmarks. Their names may look like paths, but can be rivals."""
    timeout: float | None = None
    environment: Mapping[str, Any] = field(default_factory=dict)


def too_many_points(where: str, richest: str) -> InputError:
    remedy = (
        f"If '{richest}' is not a factor, give {option('column', f'{richest}=ignore')}. Otherwise "
        "import fewer of the rivals or instances at a time."
    )
    return input_error(where, f"the factors make over {MAX_POINTS:,} design points", remedy)


def combinations(columns: Sequence[FactorColumn], count: int) -> Codes:
    """Numbers each trial's combination of levels from 0, in the order of a full factorial."""
    found, span = np.zeros(count, np.int64), 1
    for column in columns:
        if span * len(column.levels) >= 2**62:
            found, span = np.unique(found, return_inverse=True)[1], count
        found, span = found * len(column.levels) + column.codes, span * len(column.levels)
    return np.unique(found, return_inverse=True)[1]


def chosen_indicators(
    offered: Mapping[Indicator, Floats], wanted: Sequence[str]
) -> dict[Indicator, Floats]:
    """The indicators that --indicators names, or all of them."""
    by_name = {indicator.name: indicator for indicator in offered}
    names = [
        require_name(word, by_name, option("indicators"), "indicator") for word in wanted
    ] or list(by_name)
    return {by_name[name]: offered[by_name[name]] for name in names}
