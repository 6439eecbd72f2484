"""Offering the trials of an earlier run to a design that has changed since."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from textual.app import App

from tuiexp.api.designs import ReadyDesign, with_reuse
from tuiexp.api.run_names import design_name
from tuiexp.design.keys.filled_in import FILLED_IN
from tuiexp.design.writing import to_document
from tuiexp.errors import InputError
from tuiexp.runner.preflight import CheckedDesign
from tuiexp.store.folder import Run, find_runs, is_run
from tuiexp.tui.design.draft import Draft

if TYPE_CHECKING:
    from tuiexp.runner.reuse import ReusePreview

_ANSWERS = {"r": "Reuse them", "a": "Run all afresh", "c": "Choose some to redo"}
_REDO = 'The points to run again, as a condition: solver == "minisat"'


def earlier_run(draft: Draft) -> Run | None:
    """The run that the form started last or came from, or else the design's newest run."""
    if draft.last_run and is_run(draft.last_run):
        return Run(draft.last_run)
    return next((run for run in find_runs() if design_name(run) == draft.name), None)


async def offer_reuse(
    app: App[None], ready: ReadyDesign, source: Run, *, local: bool
) -> ReadyDesign | None:
    """The design to run, which may reuse the trials of `source`; None if the user cancels."""
    from tuiexp.tui.dialogs import ConfirmDialog, InputDialog

    preview = await asyncio.to_thread(_worth_offering, ready, source, local)
    if not preview:
        return ready
    question = f"{preview.details}\nThey come from {source.path}, which stays as it is."
    answer = await app.push_screen_wait(ConfirmDialog("Reuse trials?", question, _ANSWERS))
    if answer is None or answer == "a":
        return ready if answer else None

    def reusing(redo: str) -> ReadyDesign:
        return with_reuse(ready, source, redo, local=local)

    if answer == "r":
        return reusing("")
    redo = await app.push_screen_wait(InputDialog("Redo", _REDO, "", reusing))
    return None if redo is None else reusing(redo)


def _worth_offering(ready: ReadyDesign, source: Run, local: bool) -> "ReusePreview | None":
    """None if nothing can be reused, or if nothing has changed, since that asks for a repeat."""
    from tuiexp.runner.reuse import preview_reuse

    with suppress(InputError):
        if not _is_repeat(ready.checked, source):
            preview = preview_reuse(ready.checked, source, local=local)
            return preview if preview.reused else None
    return None


def _is_repeat(checked: CheckedDesign, source: Run) -> bool:
    """Whether `source` ran just this design, with the same files, to its end."""
    from tuiexp.runner.reuse.source import SourceRun

    design, former = replace(checked.design, seed=source.design.seed), source.design.as_designed
    return (
        source.state().status == "finished"
        and to_document(FILLED_IN.set(design, None)) == to_document(FILLED_IN.set(former, None))
        and [one.levels for one in design.factors] == [one.levels for one in former.factors]
        and not SourceRun(source).file_changes(design, checked.require_valid()).found
    )
