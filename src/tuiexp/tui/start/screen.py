"""The start screen: begin a design, open one, or go back to a run."""

import os
from dataclasses import replace
from pathlib import Path

from textual import work
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import OptionList, Static

from tuiexp.design.file import read_document
from tuiexp.design.templates import TEMPLATES
from tuiexp.errors import InputError, Problem, refusal
from tuiexp.runner.preflight import inspect
from tuiexp.store.folder import RESULTS, open_run
from tuiexp.text import counted
from tuiexp.tui.actions import Action
from tuiexp.tui.dialogs import Ask, Choice, Choose, lines
from tuiexp.tui.form.places import get
from tuiexp.tui.form.recovery import recoverable
from tuiexp.tui.placement import start_runs
from tuiexp.tui.screen import BaseScreen
from tuiexp.tui.start import shelves
from tuiexp.tui.start.shelf import Shelf
from tuiexp.tui.start.shelves import Item

_LIVE = ("queued", "running", "paused")


class StartScreen(BaseScreen):
    AUTO_FOCUS = ""
    GUIDE = (
        "Designs are the TOML files in this folder and one folder down, then the examples. "
        "Runs are the folders under results/. A run goes on when you quit or disconnect."
    )
    ACTIONS = (
        Action("enter", "open", "Open", "Open the design or run"),
        Action("r", "run", "Run", "Run the design, or the marked ones one after another"),
        Action("a", "analyse", "Analyse", "Analyse the run, or the marked ones together"),
        Action("n", "new('blank')", "New", "Start from an empty form"),
        Action("space", "mark", "Mark", "Mark a design for a batch, or a run for comparing"),
        Action("slash", "find", "Find", "Find a design or run by name or question"),
        Action("i", "import", "Import", "Import a CSV of trials, or another tool's JSON"),
        Action("o", "open_path", "Path", "Open a design file or run folder elsewhere"),
        Action("c", "new('command')", "Command", "Start a design for a command", footer=False),
        Action("w", "new('starter')", "Starter", "Write a Python file for your algorithms", False),
        Action("tab,right,l", "app.focus_next", "Next list", "Go to the next list", footer=False),
        Action("left,h", "app.focus_previous", "Last list", "Go to the list before", footer=False),
    )
    DEFAULT_CSS = """
    StartScreen {
        Horizontal { height: 1fr; }
        #new { width: 20; }
        #designs { width: 1fr; }
        #runs { height: auto; max-height: 32%; }
        #details { height: 5; padding: 0 1; border: round $frame; }
        &.-short #details { height: 3; }
    }
    """

    def body(self) -> ComposeResult:
        self._new, self._designs = (
            Shelf("New", id="new"),
            Shelf("Designs and examples", id="designs"),
        )
        self._runs = Shelf("Runs", "None yet. Press r on a design to run it.", id="runs")
        self._details = Static(id="details")
        yield Horizontal(self._new, self._designs)
        yield self._runs
        yield self._details

    def on_mount(self) -> None:
        self.sub_title = os.getcwd().replace(os.path.expanduser("~/"), "~/", 1)
        self._new.stock(shelves.beginnings())
        self._designs.stock(shelves.designs())
        self._look_at_runs()
        live = [index for index, item in enumerate(self._runs.items) if item.tag in _LIVE]
        if live:
            self._runs.highlighted = live[0]
        self.set_focus(self._runs if live else self._designs)
        self._timer = self.set_interval(1, self._look_at_runs)

    def on_screen_resume(self) -> None:
        self._designs.stock(shelves.designs())
        self._look_at_runs()
        self._timer.resume()

    def on_screen_suspend(self) -> None:
        self._timer.pause()

    @property
    def _shelf(self) -> Shelf:
        return self.focused if isinstance(self.focused, Shelf) else self._designs

    def _look_at_runs(self) -> None:
        self._runs.stock(shelves.runs())

    def on_descendant_focus(self) -> None:
        self._describe()

    def on_option_list_option_highlighted(self) -> None:
        self._describe()

    def _describe(self) -> None:
        details = lines(item.details if (item := self._shelf.item) else "")
        if details != self._details.content:
            self._details.update(details)
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        kind = item.kind if (item := self._shelf.item) else ""
        return {
            "run": kind in ("design", "example") or bool(self._designs.marked),
            "analyse": kind == "run" or bool(self._runs.marked),
            "mark": kind in ("design", "example", "run"),
        }.get(action, True)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if isinstance(event.option_list, Shelf) and event.option_list.item:
            self._open(event.option_list.item)

    def action_open(self) -> None:
        if self._shelf.item:
            self._open(self._shelf.item)

    def _open(self, item: Item) -> None:
        if item.kind == "new":
            self.action_new(item.target)
        elif item.kind == "template":
            self.workbench.open_document(TEMPLATES[item.target].document, item.target)
        elif item.kind == "unsaved":
            for found in recoverable():
                if found.backup.file == Path(item.target):
                    self.workbench.open_draft(found.draft, found.backup)
        else:
            self._open_path(Path(item.target))

    def _open_path(self, path: Path) -> None:
        if not os.path.isdir(path):
            self.workbench.open_design(path)
            return
        with self.refusals("Can't open this run"):
            self.workbench.open_run(open_run(path))

    def action_new(self, kind: str) -> None:
        if kind == "import":
            self.action_import()
        elif kind == "starter":
            self.workbench.open_starter()
        elif kind == "command":
            self.workbench.open_document({"command": "", "indicators": ["wall_time"]})
        else:
            self.workbench.open_document({})

    def action_mark(self) -> None:
        self._shelf.mark()

    def action_run(self) -> None:
        """Every design is checked before any is queued."""
        placement, batch, problems = self.workbench.placement, [], list[Problem]()
        local = not get(placement, "run", "scheduler")
        for path in (Path(item.target) for item in self._designs.chosen):
            try:
                found = inspect(read_document(path), path.parent, RESULTS, local=local)
                batch.append((path.stem, found))
                problems += [replace(p, where=f"{path.name}, {p.where}") for p in found.problems]
            except InputError as error:
                problems += error.problems
        with self.refusals("Nothing was run"):
            if problems:
                raise InputError(*problems)
            first, *rest = start_runs(batch, placement)
            self._designs.unmark()
            if not rest:
                self.workbench.open_run(first)
                return
            self._look_at_runs()
            self.set_focus(self._runs)
            self.say(f"Queued {counted(len(batch), 'design')}. They go on if you quit.")

    def action_analyse(self) -> None:
        with self.refusals("Can't open this run"):
            self.workbench.open_analyses([open_run(Path(i.target)) for i in self._runs.chosen])

    @work
    async def action_find(self) -> None:
        items = [*self._designs.items, *self._runs.items]
        choices = [Choice(item, item.name, item.note, item.details) for item in items]
        if item := await self.app.push_screen_wait(Choose("Open", choices)):
            self._open(item)

    @work
    async def action_open_path(self) -> None:
        ask = Ask("Open", "A design file or a run folder.", "", _existing, paths=True)
        if typed := await self.app.push_screen_wait(ask):
            self._open_path(_existing(typed))

    @work
    async def action_import(self) -> None:
        import asyncio

        prompt = "A CSV of trials, or the JSON of hyperfine, Google Benchmark or pyperf."
        typed = await self.app.push_screen_wait(Ask("Import", prompt, "", _existing, paths=True))
        if not typed:
            return
        self.say(f"Importing {typed}")
        with self.refusals("Can't import this file"):
            from tuiexp.store.importing import import_file

            run = await asyncio.to_thread(import_file, _existing(typed), None)
            self.workbench.open_analyses([run])


def _existing(typed: str) -> Path:
    path = Path(os.path.expanduser(typed))
    if not (typed and os.path.exists(path)):
        raise refusal(typed, "There is no such file", "Tab completes a name.")
    return path
