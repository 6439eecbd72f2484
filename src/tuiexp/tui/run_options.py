"""Where the interface's runs go. It is kept under "run", for every run started later."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from tuiexp.design.toml_fields import TomlFields
from tuiexp.design.writing import Document
from tuiexp.errors import InputError, Problem
from tuiexp.runner.preflight import CheckedDesign
from tuiexp.store.folder import Run

if TYPE_CHECKING:
    from tuiexp.runner.launch import RunOptions

MAX_JOBS = 1024


def placement_problems(placement: Document) -> list[Problem]:
    problems: list[Problem] = []
    TomlFields(placement.get("run", {}), problems, "run").whole("jobs", 1, MAX_JOBS)
    return problems


def run_options(placement: Document) -> "RunOptions":
    from tuiexp.runner.launch import RunOptions

    if problems := placement_problems(placement):
        raise InputError(*problems)
    chosen = placement.get("run", {})
    jobs = chosen.get("jobs")
    return RunOptions(jobs and int(jobs), chosen.get("scheduler"), chosen.get("wait", True))


def start_runs(designs: Sequence[tuple[str, CheckedDesign]], placement: Document) -> list[Run]:
    """Queue the designs, each with its name, to run one after another in the background."""
    from tuiexp.runner.launch import queue_new_run, run_in_background

    options = run_options(placement)
    queue = []
    try:
        for name, checked in designs:
            queue.append(queue_new_run(checked, None, name))
    except InputError:
        for locked in queue:  # or they would stay queued for as long as the interface is open
            os.close(locked.lock)
        raise
    run_in_background(queue, options)
    return [locked.run for locked in queue]
