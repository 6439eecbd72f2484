"""A trials.csv that still lies in its run folder, whose design says what no CSV can."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tuiexp.errors import input_error, match_name
from tuiexp.importers.imported_trials import ImportedTrials
from tuiexp.importers.options import ImportOptions
from tuiexp.options import option
from tuiexp.store.failures import read_failures
from tuiexp.store.folder import TRIALS, is_run, open_run
from tuiexp.store.trials import load_trials


def read_run_folder(paths: Sequence[Path], options: ImportOptions) -> ImportedTrials | None:
    """The run's trials. None for any other files, or if the columns are to be read another way."""
    own = [path for path in paths if path.name == TRIALS and is_run(path.parent)]
    if own and len(paths) > 1:
        remedy = (
            "Give the runs' folders to 'tuiexp analyze', which compares them with their designs."
        )
        raise input_error(
            str(own[0]), "this is part of a run, so it is imported only alone", remedy
        )
    if not own or options.rivals or options.column or options.status:
        return None
    path, wanted, timeout = own[0], options.indicators, options.timeout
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
    messages = {(one.point, one.trial): "\n".join(one.lines) for one in read_failures(run)}
    return ImportedTrials(replace(trials, design=design), notes, run.environment(), messages)
