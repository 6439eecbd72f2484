"""Where the interface's runs go: jobs, cluster and taking turns.

The settings are a document with one table, "run", which the form edits as it does a design.
They hold for every run started until the interface ends.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from tuiexp.design.document import Document
from tuiexp.errors import InputError, Problem
from tuiexp.store.folder import Run

if TYPE_CHECKING:
    from tuiexp.api.designs import ReadyDesign
    from tuiexp.runner.background import BackgroundRunner
    from tuiexp.runner.launch import RunOptions


def options_of(run_settings: Document) -> "RunOptions":
    from tuiexp.api.running import run_options

    return run_options(**run_settings.get("run", {}))


def settings_problems(run_settings: Document) -> list[Problem]:
    """What is wrong with the settings, each problem placed at its field of the form."""
    problems = []
    for name, value in run_settings.get("run", {}).items():
        try:
            options_of({"run": {name: value}})
        except InputError as error:
            problems += [replace(problem, where=f"run.{name}") for problem in error.problems]
    return problems


def start_in_background(
    designs: Sequence["ReadyDesign"],
    run_settings: Document,
    ready: "BackgroundRunner | None" = None,
) -> list[Run]:
    from tuiexp.api.running import start_runs

    return start_runs(designs, replace(options_of(run_settings), ready=ready))
