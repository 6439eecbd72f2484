"""Storing trials that were measured elsewhere as a finished run."""

from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from tuiexp.comparison.rows import needed_columns, optional_columns
from tuiexp.design.roles import assign_roles
from tuiexp.design.status import OK, STATUS_WORDS
from tuiexp.store.folder import Run, create_run, emptied_on_failure
from tuiexp.store.point_table import PointRecord, write_points
from tuiexp.store.state import State, status_counts, write_state
from tuiexp.store.summary import SummaryWriter
from tuiexp.store.trial_writer import TrialWriter
from tuiexp.store.trials import Trials


def write_finished_run(
    trials: Trials,
    out: Path | None,
    environment: Mapping[str, Any],
    stem: str = "run",
    messages: Mapping[tuple[int, int], str] | None = None,
) -> Run:
    """The trials' points must be their design's, in order. Their rows may be in any order.

    `messages` say, by point and trial, why a trial is not OK.
    """
    trials = replace(trials, design=replace(trials.design, roles=assign_roles(trials.design)))
    run = create_run(trials.design, trials.indicators.values(), out, stem)
    with emptied_on_failure(run.path):
        run.write_environment(environment)
        write_points(run.path, run.design, [PointRecord(point) for point in run.points])
        _write_trials(run, trials, messages or {})
    return run


def _write_trials(run: Run, trials: Trials, messages: Mapping[tuple[int, int], str]) -> None:
    design, rows = trials.design, trials.rows
    extras = [name for name in optional_columns(design) if name in rows.columns]
    by_row = {
        row: messages.get((rows.point[row], rows.trial[row])) or STATUS_WORDS[rows.status[row]]
        for row in (rows.status != OK).nonzero()[0].tolist()
    }
    with closing(TrialWriter(run, needed_columns(design) + extras)) as writer:
        writer.append(rows, by_row)
    stats = replace(trials, design=run.design, indicators=run.indicators).running_stats()
    SummaryWriter(stats).write(run, fixed_size=trials.fixed_size)
    counts = stats.statuses.sum(axis=0)
    state = State(
        "finished",
        done=len(rows),
        total=len(rows),
        **status_counts(counts),
        planned=design.trials,
        fixed_size=trials.fixed_size,
        bytes=writer.size,
    )
    write_state(run.path, state)
