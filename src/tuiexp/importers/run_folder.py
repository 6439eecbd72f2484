"""A trials.csv that still lies in its run folder, whose design says what no CSV can."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tuiexp.errors import input_error, match_name
from tuiexp.importers.measurements import ImportedTrials
from tuiexp.options import option
from tuiexp.store.folder import TRIALS, is_run, open_run
from tuiexp.store.trials import load_trials


def read_run_folder(path: Path, wanted: Sequence[str]) -> ImportedTrials | None:
    """None for any other file, and where the user wants the columns read in another way."""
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
    design = replace(design, program=None, command=None, imported=TRIALS, directory=Path())
    notes = ("The design and the environment are those of the file's run folder.", *trials.notes)
    return ImportedTrials("tuiexp", replace(trials, design=design), notes, run.environment())
