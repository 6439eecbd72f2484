"""Where the interface's runs go. It is kept under "run", for every run started later."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from tuiexp.design.toml_fields import Fields
from tuiexp.design.writing import Document
from tuiexp.errors import InputError, Problem
from tuiexp.runner.preflight import Inspection
from tuiexp.store.folder import Run

if TYPE_CHECKING:
    from tuiexp.runner.launch import Options

MAX_JOBS = 1024


def placement_problems(placement: Document) -> list[Problem]:
    problems: list[Problem] = []
    Fields(placement.get("run", {}), problems, "run").whole("jobs", 1, MAX_JOBS)
    return problems


def run_options(placement: Document) -> "Options":
    from tuiexp.runner.launch import Options

    if problems := placement_problems(placement):
        raise InputError(*problems)
    chosen = placement.get("run", {})
    jobs = chosen.get("jobs")
    return Options(jobs and int(jobs), chosen.get("scheduler"), chosen.get("wait", True))


def start_runs(designs: Sequence[tuple[str, Inspection]], placement: Document) -> list[Run]:
    """Queue the designs, each with its name, to run one after another in the background."""
    from tuiexp.runner.launch import begin, detach

    options = run_options(placement)
    queue = []
    try:
        for name, inspection in designs:
            queue.append(begin(inspection, None, name))
    except InputError:
        for claimed in queue:  # or they would stay queued for as long as the interface is open
            os.close(claimed.lock)
        raise
    detach(queue, options)
    return [claimed.run for claimed in queue]
