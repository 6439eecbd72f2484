"""summary.csv and differences.csv, from a tally."""

from collections.abc import Mapping

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tuiexp.design.indicator import Indicator
from tuiexp.design.status import FAILED, TIMEOUT
from tuiexp.files import replace_file
from tuiexp.stats.estimate import Estimate, Floats
from tuiexp.store.csv_cells import cell, csv_line
from tuiexp.store.csv_encoding import csv_bytes, joined_cells, number_cells
from tuiexp.store.folder import DIFFERENCES, SUMMARY, Run
from tuiexp.store.running_stats import RunningStats
from tuiexp.store.snapshot import (
    DIFFERENCE_COLUMNS,
    LOWER_BOUND,
    PLAIN_MEAN,
    SUMMARY_COLUMNS,
    SURVIVORS,
    factor_heading,
)


def mean_kinds(tally: RunningStats, indicator: str) -> NDArray[np.str_]:
    failed, timeouts = tally.statuses[:, FAILED] > 0, tally.statuses[:, TIMEOUT] > 0
    survivors = failed | (timeouts & ~tally.censored(indicator))
    return np.where(survivors, SURVIVORS, np.where(timeouts, LOWER_BOUND, PLAIN_MEAN))


class SummaryWriter:
    def __init__(self, tally: RunningStats, indicators: Mapping[str, Indicator]) -> None:
        self._tally, self._indicators = tally, indicators
        design, points = tally.design, tally.points
        self._levels = joined_cells(points)
        column = design.factor_names.index(design.rivals) if design.rivals else 0
        self._pairs = joined_cells(
            (*points[a][:column], *points[a][column + 1 :], points[a][column], points[b][column])
            for a, b in zip(tally.a, tally.b, strict=True)
        )

    def write(self, run: Run, *, fixed_size: bool) -> None:
        replace_file(run.path / DIFFERENCES, self.differences(fixed_size=fixed_size), durable=False)
        replace_file(run.path / SUMMARY, self.summary(), durable=False)

    def summary(self) -> str:
        tally = self._tally
        parts = [csv_line([*tally.design.factor_names, *SUMMARY_COLUMNS])]
        for name in self._indicators:
            cells = [self._levels] if tally.design.factors else []
            cells += self._estimate_cells(name, tally.means(name))
            cells += [pl.Series(counts) for counts in tally.statuses.T]
            cells += [pl.Series(mean_kinds(tally, name)), _cells(tally.effective_trials())]
            parts.append(csv_bytes(cells).decode())
        return "".join(parts)

    def differences(self, *, fixed_size: bool) -> str:
        tally = self._tally
        others = [name for name in tally.design.factor_names if name != tally.design.rivals]
        headings = [factor_heading(name, DIFFERENCE_COLUMNS) for name in others]
        parts = [csv_line([*headings, *DIFFERENCE_COLUMNS])]
        for name, indicator in self._indicators.items() if len(tally.a) else ():
            found = tally.verdicts(indicator, fixed_size=fixed_size)
            cells = [self._pairs, *self._estimate_cells(name, tally.differences(name))]
            cells += [_cells(found.low), _cells(found.high), pl.Series(found.verdict)]
            parts.append(csv_bytes(cells).decode())
        return "".join(parts)

    def _estimate_cells(self, name: str, estimate: Estimate) -> list[pl.Series]:
        block = self._tally.design.variance.block
        numbers = estimate.count * block, estimate.mean, estimate.variance * block
        names = pl.Series([cell(name)] * len(estimate.count))
        return [names, *map(_cells, (*numbers, *estimate.interval()))]


def _cells(values: Floats) -> pl.Series:
    return number_cells(np.where(np.isfinite(values), values, np.nan))
