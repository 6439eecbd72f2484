"""The start screen's runs, each with its age and its answer."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from textual.message_pump import MessagePump

from tuiexp.store.folder import DESIGN, Run, find_runs
from tuiexp.store.housekeeping import NOTE, read_note
from tuiexp.store.state import STATE, State
from tuiexp.text import duration, label
from tuiexp.tui.run_summary import age, progress, run_answer
from tuiexp.tui.start.items import Item, design_item, write_stamp
from tuiexp.tui.widgets.background import Background

if TYPE_CHECKING:
    from tuiexp.analysis.answer import Heatmap, Plot

_REST = 100
"""A live run's preview waits this many times as long as reading it took."""


class RunPreview(NamedTuple):
    """What is read from a run's results for the start screen."""

    stamp: object
    """How the run's state file was when this was read."""
    sentence: str = ""
    plot: "Plot | Heatmap | None" = None
    levels: str = ""
    """Every level of its factors, for searching."""


class RunItems:
    """The runs in this folder. Their answers are read one by one, off the interface's thread."""

    def __init__(self, owner: MessagePump, on_preview: Callable[[], None]) -> None:
        self._reader, self._on_preview = Background(owner), on_preview
        self._ended: dict[Path, tuple[object, State, str]] = {}
        self._stamps: dict[str, object] = {}
        self.previews: dict[str, RunPreview] = {}
        self._live: set[str] = set()

    def items(self) -> list[Item]:
        """Newest first. This is asked every second, so an ended run is read only if it changed."""
        self._stamps, self._live = {}, set()
        return [self._item(run) for run in (*find_runs(), *find_runs(Path()))]

    def read_next(self, selected: str) -> None:
        """Read the next preview that is missing or outdated, beginning with the selected run's."""
        if self._reader.busy:
            return
        for target in (selected, *self._stamps):
            stamp, known = self._stamps.get(target), self.previews.get(target)
            if stamp is None or (known and known.stamp == stamp):
                continue
            if target in self._live and (
                target != selected or (known and not self._reader.rested(_REST))
            ):
                continue
            self._reader.submit(
                partial(_preview, Run(Path(target)), stamp),
                partial(self._keep, target),
                partial(self._keep_reason, target, stamp),
            )
            return

    def _keep(self, target: str, preview: RunPreview) -> None:
        self.previews[target] = preview
        self._on_preview()

    def _keep_reason(self, target: str, stamp: object, reason: str) -> None:
        self._keep(target, RunPreview(stamp, reason))

    def _item(self, run: Run) -> Item:
        target, stamp = str(run.path), write_stamp(run.path / STATE)
        key, known = (stamp, write_stamp(run.path / NOTE)), self._ended.get(run.path)
        _, state, note = known if known and known[0] == key else (key, run.state(), read_note(run))
        if state.status in ("finished", "stopped", "failed"):
            self._ended[run.path] = key, state, note
        self._stamps[target] = stamp, state.live
        design, preview = design_item(run.path / DESIGN), self.previews.get(target)
        sentence = preview.sentence if preview else ""
        if state.status == "failed":
            sentence = state.message or sentence
        details = [sentence or (design.summary if design else "")]
        if state.status != "finished":
            details.insert(0, f"{state.status.capitalize()}: {progress(state)}.")
        item = Item(
            "run",
            target,
            run.path.name,
            sentence,
            age(state.updated) if state.status == "finished" else state.status,
            " ".join(details),
            text=design.text if design else "",
            note=note,
        )
        if not state.live:
            return item
        self._live.add(target)
        left = f"about {duration(state.seconds_left)} left" if state.seconds_left >= 0 else ""
        return item._replace(summary=left, done=min(state.done / max(state.total, 1), 1))


def _preview(run: Run, stamp: object) -> RunPreview:
    levels = "\n".join(label(level) for factor in run.design.factors for level in factor.levels)
    if not (answer := run_answer(run)):
        return RunPreview(stamp, levels=levels)
    return RunPreview(stamp, answer.sentence, next(iter(answer.plots), None), levels)
