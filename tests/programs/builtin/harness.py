"""Running a built-in's trials in this process, with the compiled code that workers use."""

from contextlib import closing
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tuiexp.design.indicator import MAX_RSS
from tuiexp.design.status import OK
from tuiexp.harness.batch import blank_outcome
from tuiexp.programs.builtin.catalogue import built_in
from tuiexp.programs.loading import load
from tuiexp.programs.outcome_columns import batch_of, indicator_columns
from tuiexp.runner.preflight import check_design
from tuiexp.runner.workers.draws import TrialDraws


class Ran(NamedTuple):
    points: list
    keys: np.ndarray
    values: dict
    """For each indicator, a row per trial and a column per point."""
    messages: list

    def __getitem__(self, indicator):
        assert self.messages == []
        return self.values[indicator]


def checked(program, indicators=None, trials=1, top=None, folder=None, **parameters):
    """A list is a factor's levels. `top` has any other keys of the design."""
    document = {
        "program": program,
        "indicators": indicators or [i.name for i in built_in(program).indicators if i != MAX_RSS],
        "trials": trials,
        "seed": 1,
        "factors": {name: v for name, v in parameters.items() if isinstance(v, list)},
        "fixed": {name: v for name, v in parameters.items() if not isinstance(v, list)},
    }
    return check_design(document | (top or {}), folder or Path.cwd())


def run(*arguments, **options):
    found = checked(*arguments, **options)
    design, program, width = found.design, found.require_valid(), len(found.points)
    point = np.tile(np.arange(width, dtype=np.int32), design.trials)
    trial = np.repeat(np.arange(1, design.trials + 1), width)
    draws, settings = TrialDraws(design, found.points), list(map(design.settings, found.points))
    noise = draws.arguments(draws.noise(point, trial))
    batch = batch_of(settings, point, trial, draws.keys(point, trial), noise)
    messages = {}
    outcome = blank_outcome(len(batch), len(design.indicators), messages.__setitem__)
    with closing(load(design, program)) as session:
        session.run(batch, outcome)
    assert list(messages) == np.flatnonzero(np.array(outcome.status) != OK).tolist()
    columns = indicator_columns(design, outcome) | noise
    values = {name: column.reshape(-1, width) for name, column in columns.items()}
    return Ran(
        settings, np.array(batch.key, np.uint64).reshape(-1, width), values, list(messages.values())
    )


def module(program, name="trial"):
    """One of a program's modules, imported as a worker would, so that it shares their cache."""
    found = checked(program)
    load(found.design, found.program).close()
    return import_module(f"{type(found.program).__module__}.{name}")


def settings(program, **changes):
    return {p.name: p.default for p in built_in(program).parameters} | changes


def spoil(monkeypatch, target, name, damage):
    """Have `damage(result, *arguments)` follow each call, and give its result if it has one."""
    real = getattr(target, name)

    def spoiled(*arguments, **options):
        result = real(*arguments, **options)
        changed = damage(result, *arguments)
        return result if changed is None else changed

    monkeypatch.setattr(target, name, spoiled)


def agrees(sample, expected, slack=0.0):
    """Whether each column's mean is within 4.5 standard errors, and the slack, of its value."""
    sample = np.asarray(sample, float)
    error = sample.std(axis=0, ddof=1) / np.sqrt(len(sample))
    return bool(np.all(np.abs(sample.mean(axis=0) - expected) <= 4.5 * error + slack + 1e-9))
