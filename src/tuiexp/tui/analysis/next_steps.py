"""What follows an answer: the next design in the form, or a report."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from tuiexp.analysis.views import Request, default_views
from tuiexp.design.writing import to_document
from tuiexp.tui.analysis.loaded_runs import LoadedRuns
from tuiexp.tui.dialogs import ChoiceDialog, MenuItem
from tuiexp.tui.widgets.background import Background
from tuiexp.tui.widgets.screen import PlotScreen

if TYPE_CHECKING:
    from tuiexp.analysis.views.plan import Suggestion

_NONE = "A next design is offered only for a single run that tuiexp itself measured."
_ENDING = re.compile(r"(-next)?(-\d{8}-\d{6}.*)?$")
"""What the planner and the runner add to a design's name."""


def offer_next_design(
    screen: PlotScreen, source: LoadedRuns, request: Request, rank: int | None = None
) -> None:
    """Opens the suggestion of this `rank`, from 0, or else lets the user choose."""

    def suggest() -> list[Suggestion]:
        from tuiexp.analysis.views.plan import next_designs

        return next_designs(source.trials(), request)

    def offer(found: list[Suggestion]) -> None:
        screen.app.clear_notifications()
        if not screen.is_active:
            return
        if not found:
            screen.explain("No next design", _NONE)
        elif rank is not None:
            open_form(found[min(rank, len(found) - 1)])
        else:
            choices = [MenuItem(s, s.title, details=f"{s.reason}\n{s.cost}") for s in found]
            screen.app.push_screen(ChoiceDialog("What to run next", choices), open_form)

    def open_form(chosen: Suggestion | None) -> None:
        if chosen:
            name = _ENDING.sub("", source.runs[0].name, count=1)
            screen.workbench.open_document(to_document(chosen.design), f"{name}-next")

    screen.say("Planning...")
    Background(screen).submit(suggest, offer, partial(screen.explain, "No next design"))


async def ask_for_report(
    screen: PlotScreen, source: LoadedRuns, requests: Mapping[str, Request], also: Sequence[str]
) -> None:
    """Of the design's own views and `also` these, each with the options that the user has set."""
    folder = source.runs[0].path if len(source.runs) == 1 else Path()
    if not (chosen := await screen.ask_file("Report", folder / "report.md")):
        return
    path, overwrite = chosen

    def write() -> str:
        from tuiexp.render.report import write_report

        trials = source.trials()
        views = {view: requests[view] for view in (*default_views(trials.design), *also)}
        write_report(source.runs, trials, path, views, overwrite=overwrite)
        return f"Wrote {path}"

    screen.say("Writing the report...")
    screen.in_background("Can't write the report", write)
