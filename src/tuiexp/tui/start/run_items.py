"""The start screen's runs, each with its age and its answer."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from textual.message_pump import MessagePump

from tuiexp.errors import InputError
from tuiexp.store.folder import DESIGN, RESULTS, Run, find_runs, is_run
from tuiexp.store.housekeeping import NOTE, read_note
from tuiexp.store.origin import read_origin
from tuiexp.store.state import STATE, State
from tuiexp.text import duration, label
from tuiexp.tui.run_summary import age, progress, run_answer
from tuiexp.tui.start.items import Item, design_item, write_stamp
from tuiexp.tui.widgets.background import Background

if TYPE_CHECKING:
    from tuiexp.analysis.answer import Heatmap, Plot

_SETTLING_NANOSECONDS = 3 * 10**9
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
    change: str = ""
    """What changed since the run that it followed from."""


class _Entry(NamedTuple):
    """What is known of a run without reading its results."""

    stamp: object
    state: State
    note: str


class RunItems:
    """The runs in this folder. Their answers are read one by one, off the interface's thread."""

    def __init__(self, owner: MessagePump, on_preview: Callable[[], None]) -> None:
        self._reader, self._on_preview = Background(owner), on_preview
        self._folders: object = None
        self._entries: dict[str, _Entry] = {}
        self._items: dict[str, Item] = {}
        self._origins: dict[Path, Path | None] = {}
        self._earlier: set[str] = set()
        self.previews: dict[str, RunPreview] = {}
        self.read_all = False
        """Whether to read every run's answer, and not only those in sight."""

    def items(self) -> list[Item]:
        """Newest first, with each run above those that it followed from."""
        return list(self._items.values())

    def find(self) -> None:
        """Look for the runs anew."""
        self._folders = _folder_stamps()
        paths = [run.path for run in (*find_runs(), *find_runs(Path()))]
        self._origins = {path: read_origin(path) for path in paths}
        families = _families(self._origins)
        self._earlier = {str(path) for family in families for path in family[1:]}
        targets = [str(path) for family in families for path in family]
        self._items = {target: self._read(target) for target in targets}

    def update(self, in_sight: Sequence[str]) -> None:
        """Read again what may have changed. This is asked every second, so it must be cheap."""
        if _folder_stamps() != self._folders:
            self.find()
            return
        live = (target for target in self._items if self._entries[target].state.live)
        self._items |= {one: self._read(one) for one in (*in_sight, *live) if one in self._items}

    def read_next(self, selected: str, in_sight: Sequence[str]) -> None:
        """Read the next preview that is missing or outdated, beginning with the selected run's."""
        if self._reader.busy:
            return
        for target in (selected, *in_sight, *(self._items if self.read_all else ())):
            entry, known = self._entries.get(target), self.previews.get(target)
            if entry is None or (known and known.stamp == (entry.stamp, entry.state.live)):
                continue
            rested = not known or self._reader.rested(_REST)
            if entry.state.live and not (target == selected and rested):
                continue
            stamp = entry.stamp, entry.state.live
            self._reader.submit(
                partial(_preview, Run(Path(target)), stamp),
                partial(self._keep, target),
                partial(self._keep_reason, target, stamp),
            )
            return

    def _keep(self, target: str, preview: RunPreview) -> None:
        self.previews[target] = preview
        if target in self._items:
            self._items[target] = self._read(target)
        self._on_preview()

    def _keep_reason(self, target: str, stamp: object, reason: str) -> None:
        self._keep(target, RunPreview(stamp, reason))

    def _read(self, target: str) -> Item:
        """A run's item. An ended run's files are read only if they have changed."""
        run, entry = Run(Path(target)), self._entries.get(target)
        stamp = write_stamp(run.path / STATE), write_stamp(run.path / NOTE)
        if not (entry and entry.stamp == stamp and not entry.state.live):
            entry = self._entries[target] = _Entry(stamp, run.state(), read_note(run))
        state, preview = entry.state, self.previews.get(target)
        sentence = preview.sentence if preview else ""
        if state.status == "failed":
            sentence = state.message or sentence
        design = design_item(run.path / DESIGN) if preview and not sentence else None
        details, change = (
            [design.summary if design else sentence],
            preview.change if preview else "",
        )
        if change and (origin := self._origins.get(run.path)):
            details.append(f"After {origin.name}: {change}.")
        if state.status != "finished":
            details.insert(0, f"{state.status.capitalize()}: {progress(state)}.")
        item = Item(
            "run",
            target,
            run.path.name,
            sentence,
            age(state.updated) if state.status == "finished" else state.status,
            " ".join(details),
            note=entry.note,
            change=change,
            has_later=target in self._earlier,
        )
        if not state.live:
            return item
        left = f"about {duration(state.seconds_left)} left" if state.seconds_left >= 0 else ""
        return item._replace(summary=left, done=min(state.done / max(state.total, 1), 1))


def _folder_stamps() -> object:
    """What changes when a run is made, renamed or deleted."""
    recent = max(write_stamp(RESULTS)[:1] + write_stamp(Path())[:1], default=0)
    # A new folder becomes a run only once its first files are there.
    settling = time.time_ns() if 0 <= time.time_ns() - recent < _SETTLING_NANOSECONDS else 0
    return write_stamp(RESULTS), write_stamp(Path()), settling


def _families(origins: Mapping[Path, Path | None]) -> list[list[Path]]:
    """The runs in groups that follow from each other. Both keep the order that they have."""
    families: dict[Path, list[Path]] = {}
    roots: dict[Path, Path] = {}
    for path in origins:
        line = {path: None}
        while (last := next(reversed(line))) not in roots:
            if (earlier := origins[last]) is None or earlier not in origins or earlier in line:
                break
            line[earlier] = None
        roots |= dict.fromkeys(line, roots.get(last, last))
        families.setdefault(roots[path], []).append(path)
    return list(families.values())


def _preview(run: Run, stamp: object) -> RunPreview:
    from tuiexp.analysis.run_differences import RunDifferences

    levels = "\n".join(label(level) for factor in run.design.factors for level in factor.levels)
    change = ""
    if (origin := read_origin(run.path)) and is_run(origin):
        with suppress(InputError):
            change = RunDifferences(Run(origin), run).brief()
    if not (answer := run_answer(run)):
        return RunPreview(stamp, levels=levels, change=change)
    return RunPreview(stamp, answer.sentence, next(iter(answer.plots), None), levels, change)
