"""estimates.npz: a run's running estimates, saved so that watching it needn't read its trials."""

import io
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, is_dataclass
from typing import Any

import numpy as np

from tuiexp import __version__
from tuiexp.comparison.estimates import PairEstimates, PointEstimates
from tuiexp.files import replace_file
from tuiexp.store.folder import ESTIMATES, TRIALS, Run
from tuiexp.store.state import State


@dataclass(frozen=True)
class SavedEstimates:
    """By indicator: the estimates of every point, and of the pairs that the design compares."""

    points: Mapping[str, PointEstimates]
    pairs: Mapping[str, PairEstimates]


def save_estimates(
    run: Run, points: Mapping[str, PointEstimates], pairs: Mapping[str, PairEstimates]
) -> None:
    """Replace the file whole, so that a reader finds points and pairs that belong together."""
    arrays: dict[str, Any] = {"key": _key(run)}
    for kind, by_indicator in (("points", points), ("pairs", pairs)):
        for place, name in enumerate(run.design.indicators):
            if name in by_indicator:
                arrays[f"{kind}{place}"] = _table(by_indicator[name])
    buffer = io.BytesIO()
    np.savez(buffer, **arrays)
    replace_file(run.path / ESTIMATES, buffer.getvalue(), durable=False)


def read_estimates(run: Run, state: State) -> SavedEstimates | None:
    """None if the file is missing or damaged, or if the trials or the design have changed."""
    trials = run.path / TRIALS
    if not (state.live or (trials.exists() and trials.stat().st_size == state.bytes)):
        return None
    names = list(enumerate(run.design.indicators))
    try:
        with np.load(run.path / ESTIMATES) as saved:
            if saved["key"] != _key(run):
                return None
            points = {name: _built(PointEstimates, saved[f"points{i}"]) for i, name in names}
            compared = [(i, name) for i, name in names if f"pairs{i}" in saved]
            pairs = {name: _built(PairEstimates, saved[f"pairs{i}"]) for i, name in compared}
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        return None
    counted = next(iter(points.values())).trials.sum()
    return SavedEstimates(points, pairs) if state.live or counted == state.done else None


def _key(run: Run) -> str:
    """What the estimates depend on besides the trials."""
    design = run.design
    judged_by = (
        design.roles.rivals,
        design.outputs.margin,
        design.outputs.interval,
        design.limits.timeout,
    )
    return repr((__version__, len(run.points), run.indicators, judged_by))


def _table(estimates: PointEstimates | PairEstimates) -> Any:
    """The estimates as one structured array, with a field for each of theirs."""
    columns = dict(_flattened(estimates))
    layout = [(name, np.asarray(column).dtype) for name, column in columns.items()]
    table = np.empty(max(map(np.size, columns.values())), layout)
    for name, column in columns.items():
        table[name] = column
    return table


def _flattened(value: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for field in fields(value):
        if is_dataclass(part := getattr(value, field.name)):
            yield from _flattened(part, f"{prefix}{field.name}.")
        else:
            yield prefix + field.name, part


def _built(kind: Any, table: Any, prefix: str = "") -> Any:
    values = {}
    for field in fields(kind):
        if is_dataclass(field.type):
            values[field.name] = _built(field.type, table, f"{prefix}{field.name}.")
        else:
            column = table[prefix + field.name].copy()
            values[field.name] = bool(column.all()) if field.type is bool else column
    return kind(**values)
