"""What follows an answer: the next design in the form, or a report."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from tuiexp.analysis.views import Request, default_views
from tuiexp.api.run_names import next_design_name
from tuiexp.api.saved_designs import editable_document
from tuiexp.tui.analysis.loaded_runs import LoadedRuns
from tuiexp.tui.choices import ChoiceDialog, MenuItem
from tuiexp.tui.widgets.background import Background
from tuiexp.tui.widgets.plot_screen import PlotScreen

if TYPE_CHECKING:
    from tuiexp.analysis.views.plan.suggestions import Suggestion

_NONE = "A next design is offered only for a single run that tuiexp itself measured."


def offer_next_design(
    screen: PlotScreen, source: LoadedRuns, request: Request, rank: int | None = None
) -> None:
    """Open the suggestion of this `rank`, from 0, or else let the user choose."""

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
            name = next_design_name(source.runs[0])
            document, folder = editable_document(source.runs[0], chosen.design)
            screen.workbench.open_document(document, name, folder)

    screen.say("Planning...")
    suggest = partial(source.next_designs, request)
    Background(screen).submit(suggest, offer, partial(screen.explain, "No next design"))


async def ask_for_report(
    screen: PlotScreen, source: LoadedRuns, requests: Mapping[str, Request], also: Sequence[str]
) -> None:
    """Write a report of the design's views and `also` these, with the options that are set."""
    folder = source.runs[0].path if len(source.runs) == 1 else Path()
    if not (chosen := await screen.ask_file("Report", folder / "report.md")):
        return
    path, overwrite = chosen

    def write() -> str:
        views = {view: requests[view] for view in (*default_views(source.trials().design), *also)}
        source.write_report(path, views, overwrite=overwrite)
        return f"Wrote {path}"

    screen.say("Writing the report...")
    screen.in_background("Can't write the report", write)
