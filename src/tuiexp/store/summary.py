"""Writing a run's summaries: summary.csv, differences.csv and the estimates behind them."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from tuiexp.comparison.engine import Comparison
from tuiexp.comparison.estimates import PointEstimates
from tuiexp.comparison.running_stats import RunningStats
from tuiexp.files import replace_file
from tuiexp.store.csv_cells import cell, csv_line
from tuiexp.store.csv_encoding import csv_bytes, joined_cells, number_cells
from tuiexp.store.folder import DIFFERENCES, SUMMARY, Run
from tuiexp.store.headings import factor_heading
from tuiexp.store.saved_estimates import save_estimates
from tuiexp.store.summary_columns import (
    DIFFERENCE_COLUMNS,
    SUMMARY_COLUMNS,
    difference_columns,
    summary_columns,
)


class SummaryWriter:
    """Writes the summaries of some running statistics, as often as it is asked."""

    def __init__(self, stats: RunningStats) -> None:
        self._stats = stats
        self._spell_levels()

    def _spell_levels(self) -> None:
        stats, design = self._stats, self._stats.design
        self._levels = joined_cells(stats.points)
        names = design.factor_names
        self._others = [name for name in names if name != design.rivals]
        if stats.rivals:
            self._others = stats.rivals.others
            columns = [names.index(name) for name in self._others]
            self._settings = joined_cells([point[c] for c in columns] for point in stats.points)
            self._rivals = joined_cells([level] for level in stats.rivals.levels)

    def write(self, run: Run, *, fixed_size: bool, reference_seconds: Sequence[float] = ()) -> None:
        """`reference_seconds` is the machine's speed in each run, if trials are reused."""
        stats = self._stats
        if len(self._levels) < len(stats.points):
            self._spell_levels()
        points = {name: stats.point_estimates(name) for name in stats.indicators}
        compare = partial(
            stats.comparison, fixed_size=fixed_size, reference_seconds=reference_seconds
        )
        comparisons = {
            name: found for name in stats.numeric if (found := compare(name, points=points[name]))
        }
        save_estimates(run, points, {name: found.pairs for name, found in comparisons.items()})
        replace_file(run.path / DIFFERENCES, self._differences(comparisons), durable=False)
        replace_file(run.path / SUMMARY, self.summary(points), durable=False)

    def summary(self, points: Mapping[str, PointEstimates] | None = None) -> str:
        """The text of summary.csv."""
        stats, design = self._stats, self._stats.design
        parts = [csv_line([*design.factor_names, *SUMMARY_COLUMNS])]
        leading = [self._levels] if design.factors else []
        for name in stats.numeric:
            estimates = points[name] if points else stats.point_estimates(name)
            parts.append(_lines(leading, name, summary_columns(design, estimates)))
        return "".join(parts)

    def _differences(self, comparisons: Mapping[str, Comparison]) -> str:
        headings = [factor_heading(name, DIFFERENCE_COLUMNS) for name in self._others]
        parts = [csv_line([*headings, *DIFFERENCE_COLUMNS])]
        for name, comparison in comparisons.items():
            a, b, rival = comparison.pairs.a, comparison.pairs.b, comparison.rivals.rival
            leading = [self._settings.gather(a)] if self._others else []
            leading += [self._rivals.gather(rival[a]), self._rivals.gather(rival[b])]
            parts.append(_lines(leading, name, difference_columns(comparison)))
        return "".join(parts)


def _lines(leading: list[pl.Series], indicator: str, columns: Mapping[str, Any]) -> str:
    cells = [*leading, pl.Series([cell(indicator)] * len(columns["trials"]))]
    for values in columns.values():
        if values.dtype.kind == "f":
            cells.append(number_cells(np.where(np.isfinite(values), values, np.nan)))
        else:
            cells.append(pl.Series(values))
    return csv_bytes(cells).decode()
