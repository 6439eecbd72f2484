"""A trials.csv that still lies in its run folder, whose design says what no CSV can."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from tuiexp.design.status import OK, STATUS_WORDS
from tuiexp.errors import input_error, match_name
from tuiexp.importers.imported_trials import ImportedTrials
from tuiexp.options import option
from tuiexp.store.failures import read_failures
from tuiexp.store.folder import TRIALS, is_run, open_run
from tuiexp.store.trials import load_trials


def read_run_folder(
    path: Path, wanted: Sequence[str], timeout: float | None
) -> ImportedTrials | None:
    """The run's trials. None for any other file, or if the columns are to be read another way."""
    if path.name != TRIALS or not is_run(path.parent):
        return None
    run = open_run(path.parent)
    design = run.design
    if wanted and {match_name(w, design.indicators) for w in wanted} != set(design.indicators):
        if design.variance.in_use:
            what = "these trials use variance reduction, which needs the run's own indicators"
            raise input_error(option("indicators"), what, "Leave the option out.")
        return None
    trials = load_trials(run)
    if not len(trials.rows):
        raise input_error(str(path), "this run has no trials yet", "Resume it first.")
    if timeout and design.limits.timeout and timeout != design.limits.timeout:
        what = f"these trials ran with a limit of {design.limits.timeout:g} s"
        raise input_error(option("timeout"), what, "Leave the option out.")
    limits = replace(design.limits, timeout=design.limits.timeout or timeout)
    program = replace(design.program, name=None, command=None, imported=TRIALS)
    design = replace(design, program=program, limits=limits, directory=Path())
    notes = ("The design and the environment are those of the file's run folder.", *trials.notes)
    rows = trials.rows
    said = {(one.point, one.trial): "\n".join(one.lines) for one in read_failures(run)}
    messages = {
        row: said.get((rows.point[row], rows.trial[row])) or STATUS_WORDS[rows.status[row]]
        for row in np.flatnonzero(rows.status != OK).tolist()
    }
    trials = replace(trials, design=design)
    return ImportedTrials("tuiexp", trials, notes, run.environment(), messages)
