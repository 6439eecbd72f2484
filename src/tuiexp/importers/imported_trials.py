"""From what any format's reader found to trials, with a design that describes them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from tuiexp.comparison.rows import Rows
from tuiexp.design.indicator import Indicator
from tuiexp.design.model import (
    MAX_POINTS,
    Design,
    Factor,
    Limits,
    Outputs,
    PointPlan,
    ProgramSpec,
    Timing,
)
from tuiexp.design.parameters import RESULT_COLUMNS
from tuiexp.design.points import design_points
from tuiexp.design.reading import read_design
from tuiexp.design.status import OK, TIMEOUT, is_failure
from tuiexp.design.writing import to_document
from tuiexp.errors import InputError
from tuiexp.importers.factor_columns import FactorColumn, occurrences
from tuiexp.importers.headings import names_rivals
from tuiexp.importers.measurements import Codes, Measurements, combinations, too_many_points
from tuiexp.stats.estimate import Floats
from tuiexp.store.trials import Trials, in_order
from tuiexp.text import counted, printable


@dataclass(frozen=True)
class ImportedTrials:
    """The trials that were read from a file, ready to be saved as a run."""

    format: str
    trials: Trials
    notes: Sequence[str] = ()
    """What the user must know about how the file was read."""
    environment: Mapping[str, Any] = field(default_factory=dict)
    messages: Mapping[tuple[int, int], str] = field(default_factory=dict)
    """Why each trial that is not ok ended as it did, by its point and number."""
    needs_timeout: bool = False
    """Whether trials timed out, and their limit could only be assumed."""
    file: str = ""
    sha256: str = ""


def as_trials(found: Measurements, format: str, file: Path, *, limit_known: bool) -> ImportedTrials:
    point = combinations(list(found.factors.values()), len(found.status))
    sizes = np.bincount(point)
    trial = np.array(occurrences(point.tolist())) if found.trial is None else found.trial
    columns = {one.name: _kept_values(found, one) for one in found.values}
    paired = found.trial is not None and _paired(point, trial, sizes)
    design = replace(_design(found, file, point), paired=paired, trials=int(sizes.max()))
    _, problems = read_design(to_document(design), Path())
    if problems:
        raise InputError(*(replace(p, where=f"{file}, {p.where}") for p in problems))
    rows = Rows(point.astype(np.int32), trial, found.status, {**columns, **found.extras})
    rows = in_order(rows, len(sizes))
    messages = {(point[row], trial[row]): words for row, words in found.messages.items()}
    trials = Trials(design, design_points(design), {one.name: one for one in found.values}, rows)
    needs_timeout = not limit_known and bool((found.status == TIMEOUT).any())
    return ImportedTrials(format, trials, found.notes, found.environment, messages, needs_timeout)


def _design(found: Measurements, file: Path, point: Codes) -> Design:
    count = int(point.max()) + 1
    if count > MAX_POINTS:
        richest = max(found.factors, key=lambda name: len(found.factors[name].levels))
        raise too_many_points(str(file), richest)
    columns = {_stored_name(found, name): column for name, column in found.factors.items()}
    factors = tuple(Factor(name, column.levels) for name, column in columns.items())
    plan = PointPlan()
    if count < math.prod(len(factor.levels) for factor in factors):
        rows = np.unique(point, return_index=True)[1]
        plan = PointPlan(
            tuple({name: c.levels[c.codes[row]] for name, c in columns.items()} for row in rows)
        )
    varied = [factor.name for factor in factors if len(factor.levels) > 1]
    rivals = next(filter(names_rivals, varied), None)
    if rivals is None and found.is_suite:
        rivals = _compared_in_suite(columns, count)
    return Design(
        question=f"What do the trials in {printable(file.name)} show?",
        program=ProgramSpec(imported=printable(file.name)),
        indicators=tuple(one.name for one in found.values),
        factors=factors,
        points=plan,
        outputs=Outputs(
            compare=rivals, instances=found.instances if found.instances in varied else None
        ),
        limits=Limits(timeout=found.timeout),
        timing=Timing(timed=any(one.timed for one in found.values)),
        units={one.name: one.unit for one in found.values if one.unit},
    )


def _compared_in_suite(factors: Mapping[str, FactorColumn], points: int) -> str | None:
    """The first factor of words in which two design points alone differ."""
    for name, column in factors.items():
        others = [other for other in factors.values() if other is not column]
        words = all(isinstance(level, str) for level in column.levels)
        if words and combinations(others, len(column.codes)).max() + 1 < points:
            return name
    return None


def _stored_name(found: Measurements, name: str) -> str:
    """A factor's name, with a prefix if it is also that of a column of results."""
    taken = {*found.factors} - {name} | {one.name for one in found.values}
    stored = name
    while stored.casefold() in RESULT_COLUMNS or stored in taken:
        stored = f"factor_{stored}"
    if stored != name:
        found.notes.append(f"'{name}' names a column of results, so that factor is '{stored}'.")
    return stored


def _kept_values(found: Measurements, indicator: Indicator) -> Floats:
    """An indicator's values. A failure has none, and a timeout only its times, as lower bounds."""
    values = found.values[indicator]
    if indicator.kind == "text":
        return values
    void = is_failure(found.status)
    if indicator.kind != "time" and any(one.kind == "time" for one in found.values):
        void = found.status != OK
    if dropped := int(np.isfinite(values[void]).sum()):
        found.notes.append(
            f"Left out, since those trials did not finish: {counted(dropped, 'value')} "
            f"of {indicator.name}."
        )
    return np.where(void, np.nan, values)


def _paired(point: Codes, trial: Codes, sizes: Codes) -> bool:
    """Whether every point shares most of its trial numbers with the fullest one."""
    shared = np.bincount(point, np.isin(trial, trial[point == sizes.argmax()]))
    return len(sizes) > 1 and bool((2 * shared > sizes).all())
