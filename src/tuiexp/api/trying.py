"""Trying a design from a script."""

from collections.abc import Mapping
from pathlib import Path

from tuiexp.api.arguments import assignments, script_document
from tuiexp.api.designs import prepare_document, prepare_files
from tuiexp.api.results import StrPath, as_path, refuse_inside_a_program
from tuiexp.runner.replay import ReplayResult, TrialRuns


def try_design(
    design: StrPath | Mapping[str, object], *, set: Mapping[str, object] | None = None
) -> list[ReplayResult]:
    """Run one checked trial of each rival at the smallest size, as `tuiexp try` does.

    The arguments are those of `run`. Each result has the trial's `levels`, `status`, `values`
    and `message`. Nothing is saved. Raises RunError if the code can't be loaded.
    """
    refuse_inside_a_program()
    if isinstance(design, Mapping):
        ready = prepare_document(script_document(design), Path(), "", assignments(set))
    else:
        [ready] = prepare_files([str(as_path(design, "design"))], assignments(set), None)
    return list(TrialRuns(ready.checked).each_rival())
