"""What follows an answer: the next design in the form, a pin or a report."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from tuiexp.analysis.views import Request, default_views
from tuiexp.api.run_names import next_design_name
from tuiexp.api.saved_designs import editable_document
from tuiexp.errors import InputError
from tuiexp.store.folder import Run
from tuiexp.store.pins import Pin, add_pin, read_pins, remove_pin
from tuiexp.tui.analysis.loaded_runs import LoadedRuns
from tuiexp.tui.choices import ChoiceDialog, MenuItem
from tuiexp.tui.dialogs import ConfirmDialog, InputDialog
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
    screen: PlotScreen, source: LoadedRuns, requests: Mapping[str, Request], shown: str | None
) -> None:
    """Write a report of the design's views and the one `shown`, with the options that are set."""
    folder = source.runs[0].path if len(source.runs) == 1 else Path()
    if not (chosen := await screen.ask_file("Report, as .md or .html", folder / "report.md")):
        return
    path, overwrite = chosen

    def write() -> str:
        from tuiexp.render.report.writing import write_report

        views = {}
        if shown not in (None, source.views[0]) or any(one.given() for one in requests.values()):
            first, *others = default_views(source.trials().design)
            views = {view: requests[view] for view in (first, shown or first, *others)}
        return f"Wrote {write_report(source.runs, path, views, overwrite=overwrite)}"

    screen.say("Writing the report...")
    screen.in_background("Can't write the report", write)


async def ask_to_pin(screen: PlotScreen, run: Run, shown: Pin) -> None:
    """Pin the view on show for the run's report, with a note; or change or remove its pin."""
    try:
        pinned = next((pin for pin in read_pins(run.path) if pin == shown), None)
        if pinned:
            answers = {"e": "Edit its note", "d": "Unpin it"}
            question = ConfirmDialog("Pin", "This view is pinned for the report.", answers)
            if not (answer := await screen.app.push_screen_wait(question)):
                return
            if answer == "d":
                remove_pin(run.path, pinned)
                screen.say("Unpinned.")
                return
        prompt = "A note to stand under it in the report, if you like:"
        dialog = InputDialog("Pin this view", prompt, (pinned or shown).note)
        if (note := await screen.app.push_screen_wait(dialog)) is not None:
            add_pin(run.path, replace(shown, note=note))
            screen.say("Pinned. R writes the report.")
    except InputError as error:
        screen.explain("Can't pin this view", str(error))
