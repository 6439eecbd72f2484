"""Trials in memory, as columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuiexp.design.model import Design
from tuiexp.design.status import is_failure

ORDER, HOST, WEIGHT = "run_order", "host", "sample_weight"
SITTING = "sitting"
"""In a timed run that reuses trials, the number of the run that measured each, from 1."""


@dataclass(frozen=True)
class Rows:
    """Some trials: each array has an entry for each."""

    point: NDArray[np.int32]
    """Indexes into the run's design points."""
    trial: NDArray[np.int64]
    status: NDArray[np.uint8]
    columns: Mapping[str, NDArray[Any]]
    """The columns after `status`: floats, NaN where empty, or text as objects.

    A noise parameter drawn from a choice is held as indexes into its choices.
    """

    def __len__(self) -> int:
        return len(self.point)

    def __getitem__(self, which: slice | NDArray[Any]) -> "Rows":
        columns = {name: column[which] for name, column in self.columns.items()}
        return Rows(self.point[which], self.trial[which], self.status[which], columns)

    def values(self, indicator: str) -> NDArray[Any]:
        """An indicator's column, without whatever a failed trial reported."""
        values, failed = self.columns[indicator], is_failure(self.status)
        return (
            np.where(failed, "" if values.dtype == object else np.nan, values)
            if failed.any()
            else values
        )

    def with_columns(self, columns: Mapping[str, NDArray[Any]]) -> "Rows":
        """The same trials, with these columns added or replaced."""
        return Rows(self.point, self.trial, self.status, {**self.columns, **columns})


def joined(parts: Sequence[Rows]) -> Rows:
    """The parts as one, with the columns that all of them have."""
    if len(parts) == 1:
        return parts[0]
    names = [name for name in parts[0].columns if all(name in part.columns for part in parts)]
    return Rows(
        np.concatenate([part.point for part in parts]),
        np.concatenate([part.trial for part in parts]),
        np.concatenate([part.status for part in parts]),
        {name: np.concatenate([part.columns[name] for part in parts]) for name in names},
    )


def no_rows(names: Sequence[str]) -> Rows:
    empty = np.empty(0, np.int32), np.empty(0, np.int64), np.empty(0, np.uint8)
    return Rows(*empty, {name: np.empty(0) for name in names})


def needed_columns(design: Design) -> list[str]:
    """The columns after `status` that every run of this design has."""
    names = [*design.indicators, *design.noise]
    return [*names, WEIGHT] if design.variance.importance else names


def optional_columns(design: Design) -> list[str]:
    answer = (
        [design.checks.agree]
        if design.checks.agree and design.checks.agree not in design.indicators
        else []
    )
    origin = [] if SITTING in (*design.names, design.checks.agree) else [SITTING]
    return [*answer, ORDER, HOST, *origin]


def is_text(design: Design, column: str) -> bool:
    return column in (design.checks.agree, HOST) and column in optional_columns(design)
