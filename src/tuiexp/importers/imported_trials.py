"""From what any format's reader found to trials, with a design that describes them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tuiexp.comparison.rows import Rows
from tuiexp.comparison.separate_runs import UNMEASURED_SHIFT
from tuiexp.design.model import (
    MAX_POINTS,
    Checks,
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
from tuiexp.options import option
from tuiexp.store.trials import Trials, in_order
from tuiexp.text import listing


@dataclass(frozen=True)
class ImportedTrials:
    """The trials that were read from a file, ready to be saved as a run."""

    trials: Trials
    notes: Sequence[str] = ()
    """What the user must know about how the file was read."""
    environment: Mapping[str, Any] = field(default_factory=dict)
    messages: Mapping[tuple[int, int], str] = field(default_factory=dict)
    """Why each trial that is not ok ended as it did, by its point and number."""
    needs_timeout: bool = False
    """Whether trials timed out, and their limit could only be assumed."""
    format: str = "tuiexp"
    file: str = ""
    sha256: str = ""


def as_trials(found: Measurements, file: str, *, limit_known: bool) -> ImportedTrials:
    point = combinations(list(found.factors.values()), len(found.status))
    sizes = np.bincount(point)
    columns = _kept_values(found)
    trial, paired = _trial_numbers(found, point, sizes)
    design = replace(_design(found, file, point), paired=paired, trials=int(sizes.max()))
    _, problems = read_design(to_document(design), Path())
    if problems:
        raise InputError(*(replace(p, where=f"{file}, {p.where}") for p in problems))
    rows = Rows(point.astype(np.int32), trial, found.status, {**columns, **found.extras})
    rows = in_order(rows, len(sizes))
    messages = {(point[row], trial[row]): words for row, words in found.messages.items()}
    trials = Trials(design, design_points(design), {one.name: one for one in found.values}, rows)
    needs_timeout = not limit_known and bool((found.status == TIMEOUT).any())
    return ImportedTrials(
        trials, found.notes, found.environment, messages, needs_timeout, file=file
    )


def _design(found: Measurements, file: str, point: Codes) -> Design:
    count = int(point.max()) + 1
    if count > MAX_POINTS:
        richest = max(found.factors, key=lambda name: len(found.factors[name].levels))
        raise too_many_points(file, richest)
    columns = {_stored_name(found, name): column for name, column in found.factors.items()}
    factors = tuple(Factor(name, column.levels) for name, column in columns.items())
    plan = PointPlan()
    if count < math.prod(len(factor.levels) for factor in factors):
        rows = np.unique(point, return_index=True)[1]
        plan = PointPlan(
            tuple({name: c.levels[c.codes[row]] for name, c in columns.items()} for row in rows)
        )
    varied = [factor.name for factor in factors if len(factor.levels) > 1]
    rivals = found.rivals if found.rivals in varied else next(filter(names_rivals, varied), None)
    if rivals is None and found.is_suite:
        rivals = _compared_in_suite(columns, count)
    return Design(
        question=f"What do the trials in {file} show?",
        program=ProgramSpec(imported=file),
        indicators=tuple(one.name for one in found.values),
        factors=factors,
        points=plan,
        outputs=Outputs(
            compare=rivals,
            instances=found.instances if found.instances in varied else None,
            margin=_margin(found, rivals),
        ),
        checks=Checks(optional=_incomplete(found)),
        limits=Limits(timeout=found.timeout),
        timing=Timing(timed=any(one.timed for one in found.values)),
        units={one.name: one.unit for one in found.values if one.unit},
    )


def _margin(found: Measurements, rivals: str | None) -> str | None:
    """Rivals from separate files were timed apart, so the machine's speed may have differed."""
    if not (found.source and rivals and rivals in found.factors and next(iter(found.values)).timed):
        return None
    own, count = found.factors[rivals], len(found.status)
    if combinations([own, found.factors[found.source]], count).max() + 1 > len(own.levels):
        return None
    margin = f"{UNMEASURED_SHIFT.share:.0%}"
    found.notes.append(
        f"The files were timed apart, so a difference under {margin} does not count. "
        f"An analysis can change that with {option('margin')}."
    )
    return margin


def _incomplete(found: Measurements) -> tuple[str, ...]:
    """The indicators that some finished trials lack."""
    numeric = (one for one in found.values if one.kind != "text")
    names = tuple(
        one.name for one in numeric if np.isnan(found.values[one][found.status == OK]).any()
    )
    if names:
        found.notes.append(f"Some finished trials have no finite value of {listing(names, 12)}.")
    return names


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


def _kept_values(found: Measurements) -> dict[str, NDArray[Any]]:
    """Each indicator's values. A trial that failed has none."""
    failed, columns = is_failure(found.status), {}
    for one, values in found.values.items():
        columns[one.name] = values if one.kind == "text" else np.where(failed, np.nan, values)
    return columns


def _trial_numbers(found: Measurements, point: Codes, sizes: Codes) -> tuple[Codes, bool]:
    """Each trial's number, and whether those pair the trials."""
    if found.trial is None:
        return np.array(occurrences(point.tolist())), False
    if (paired := _paired(point, found.trial, sizes)) or not found.rivals:
        return found.trial, paired
    # The rivals may share numbers that run on from one setting to the next.
    others = [column for name, column in found.factors.items() if name != found.rivals]
    rows = pl.DataFrame({"setting": combinations(others, len(point)), "trial": found.trial})
    anew = rows.select(pl.col("trial").rank("dense").over("setting")).to_series().to_numpy()
    shared = not rows.is_unique().any() and _paired(point, anew, sizes)
    return (anew.astype(np.int64), True) if shared else (found.trial, False)


def _paired(point: Codes, trial: Codes, sizes: Codes) -> bool:
    """Whether every point shares most of its trial numbers with the fullest one."""
    shared = np.bincount(point, np.isin(trial, trial[point == sizes.argmax()]))
    return len(sizes) > 1 and bool((2 * shared > sizes).all())
