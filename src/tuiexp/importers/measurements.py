"""From what any format's reader found to trials, with a design that describes them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuiexp.design.indicator import Indicator
from tuiexp.design.model import MAX_POINTS, Design, Factor, PointPlan
from tuiexp.design.points import design_points
from tuiexp.design.reading import RESULT_COLUMNS, read_design
from tuiexp.design.status import FAILED, OK, TIMEOUT
from tuiexp.design.writing import to_document
from tuiexp.errors import InputError, input_error, require_name
from tuiexp.importers.factor_columns import FactorColumn
from tuiexp.options import option
from tuiexp.stats.estimate import Floats
from tuiexp.store.rows import Rows
from tuiexp.store.trials import Trials, in_order
from tuiexp.text import counted, printable

Codes = NDArray[np.int64]


@dataclass(frozen=True)
class ImportedTrials:
    format: str
    trials: Trials
    notes: Sequence[str] = ()
    """What the user must know about how the file was read."""
    environment: Mapping[str, Any] = field(default_factory=dict)


@dataclass
class Measurements:
    """Columns with an entry for each trial, in the file's order."""

    file: Path
    factors: Mapping[str, FactorColumn]
    values: Mapping[Indicator, Floats]
    status: NDArray[np.uint8]
    trial: Codes | None = None
    """The file's own trial numbers. Only they can make a run paired."""
    extras: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    """run_order and host."""
    notes: list[str] = field(default_factory=list)

    def imported(self, format: str, environment: Mapping[str, Any] | None = None) -> ImportedTrials:
        point = combinations(list(self.factors.values()), len(self.status))
        sizes = np.bincount(point)
        trial = _counted_off(point, sizes) if self.trial is None else self.trial
        columns = {one.name: self._kept(one) for one in self.values}
        design = self._design(point, paired=self.trial is not None and _paired(point, trial, sizes))
        design = replace(design, trials=int(sizes.max()), timeout=self._time_limit())
        _, problems = read_design(to_document(design), Path())
        if problems:
            raise InputError(*(replace(p, where=f"{self.file}, {p.where}") for p in problems))
        rows = Rows(point.astype(np.int32), trial, self.status, columns | dict(self.extras))
        indicators = {one.name: one for one in self.values}
        trials = Trials(design, design_points(design), indicators, in_order(rows, len(sizes)))
        return ImportedTrials(format, trials, self.notes, environment or {})

    def _design(self, point: Codes, *, paired: bool) -> Design:
        count = int(point.max()) + 1
        if count > MAX_POINTS:
            richest = max(self.factors, key=lambda name: len(self.factors[name].levels))
            raise too_many_points(str(self.file), richest)
        columns = {self._stored_name(name): column for name, column in self.factors.items()}
        factors = tuple(Factor(name, column.levels) for name, column in columns.items())
        plan = PointPlan()
        if count < math.prod(len(factor.levels) for factor in factors):
            rows = np.unique(point, return_index=True)[1]
            plan = PointPlan(
                tuple({name: c.levels[c.codes[row]] for name, c in columns.items()} for row in rows)
            )
        return Design(
            question=f"What do the trials in {printable(self.file.name)} show?",
            imported=printable(self.file.name),
            indicators=tuple(one.name for one in self.values),
            paired=paired,
            factors=factors,
            points=plan,
            timed=any(one.timed for one in self.values),
            units={one.name: one.unit for one in self.values if one.unit},
        )

    def _stored_name(self, name: str) -> str:
        taken = {*self.factors, *(one.name for one in self.values)} - {name}
        stored = name
        measured = any(one.name == name for one in self.values)
        while (
            stored.casefold() in RESULT_COLUMNS or stored in taken or (measured and stored == name)
        ):
            stored = f"factor_{stored}"
        if stored != name:
            self.notes.append(f"'{name}' names a column of results, so that factor is '{stored}'.")
        return stored

    def _kept(self, indicator: Indicator) -> Floats:
        """A failure has no values. A timeout keeps its times, which are lower bounds."""
        values = self.values[indicator]
        void = self.status == FAILED
        if indicator.kind != "time" and any(one.kind == "time" for one in self.values):
            void = self.status != OK
        if dropped := int(np.isfinite(values[void]).sum()):
            self.notes.append(
                f"Left out, since those trials did not finish: {counted(dropped, 'value')} "
                f"of {indicator.name}."
            )
        return np.where(void, np.nan, values)

    def _time_limit(self) -> float | None:
        """The limit in seconds, where the timeouts agree on one."""
        for indicator, values in self.values.items():
            cut = values[(self.status == TIMEOUT) & np.isfinite(values)]
            if indicator.unit == "s" and len(cut) and 0 < cut.max() <= 1.05 * cut.min() < 1e9:
                return float(cut.min())
        return None


def too_many_points(where: str, richest: str) -> InputError:
    remedy = f"If '{richest}' is no factor, add it to {option('indicators')} or delete that column."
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


def _counted_off(point: Codes, sizes: Codes) -> Codes:
    trial = np.empty(len(point), np.int64)
    starts = np.repeat(np.cumsum(sizes) - sizes, sizes)
    trial[np.argsort(point, kind="stable")] = np.arange(len(point)) - starts + 1
    return trial


def _paired(point: Codes, trial: Codes, sizes: Codes) -> bool:
    """Whether every point shares most of its trial numbers with the fullest one."""
    shared = np.bincount(point, np.isin(trial, trial[point == sizes.argmax()]))
    return len(sizes) > 1 and bool((2 * shared > sizes).all())
