"""The start screen: begin a design, open one, or go back to a run."""

import os
from pathlib import Path

from textual import work
from textual.app import ComposeResult
from textual.containers import Container, Horizontal, Vertical
from textual.content import Content
from textual.widgets import OptionList, Static

from tuiexp.design.templates import TEMPLATES
from tuiexp.store.folder import open_run
from tuiexp.store.state import LIVE
from tuiexp.text import counted
from tuiexp.tui.actions import Action
from tuiexp.tui.design.document_paths import get
from tuiexp.tui.design.recovery import recoverable
from tuiexp.tui.rich_text import lines, listing
from tuiexp.tui.screen import BaseScreen
from tuiexp.tui.start import items
from tuiexp.tui.start.item_list import ItemList
from tuiexp.tui.start.items import Item
from tuiexp.tui.theme import WIDE


class StartScreen(BaseScreen):
    """Three lists (ways to begin, designs and runs), and the details of the chosen item."""

    _been_away = False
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
        Action("f", "new('function')", "Function", "Start a design for a function", footer=False),
        Action("w", "new('starter')", "Starter", "Write a Python file for your algorithms", False),
        Action("d", "choose_cluster", "Cluster", "Send runs to a Dask cluster, or keep them here"),
        Action("tab,right,l", "app.focus_next", "Next list", "Go to the next list", footer=False),
        Action("left,h", "app.focus_previous", "Last list", "Go to the list before", footer=False),
    )
    DEFAULT_CSS = """
    StartScreen {
        #lists, Horizontal { height: 1fr; }
        #new { width: 20; }
        #designs { width: 1fr; }
        #runs { height: auto; max-height: 42%; }
        #details { height: 5; padding: 0 1; border: round $frame; border-title-color: $primary; }
        &.-short #details { height: 2; border: none; }
        &.-wide #panels { layout: horizontal; }
        &.-wide #lists { width: 5fr; height: 100%; }
        &.-wide #details { width: 3fr; height: 100%; }
    }
    """

    def body(self) -> ComposeResult:
        self._new = ItemList("New", id="new")
        self._designs = ItemList("Designs and examples", id="designs")
        self._runs = ItemList("Runs", "None yet. Press r on a design to run it.", id="runs")
        self._details = Static(id="details")
        self._described: object = None
        lists = Vertical(Horizontal(self._new, self._designs), self._runs, id="lists")
        yield Container(lists, self._details, id="panels")

    def on_mount(self) -> None:
        self._new.set_items(items.new_design_items())
        self._designs.set_items(items.designs())
        self._refresh_runs()
        live = [index for index, item in enumerate(self._runs.items) if item.tag in LIVE]
        if live:
            self._runs.highlighted = live[0]
        self.set_focus(self._runs if live else self._designs, scroll_visible=False)
        self._timer = self.set_interval(1, self._refresh_runs)

    def on_screen_resume(self) -> None:
        self._update_title()
        if self._been_away:
            self._designs.set_items(items.designs())
            self._refresh_runs()
            self._timer.resume()

    def on_screen_suspend(self) -> None:
        self._been_away = True
        self._timer.pause()

    @property
    def _focused_list(self) -> ItemList:
        return self.focused if isinstance(self.focused, ItemList) else self._designs

    def _update_title(self) -> None:
        here = os.getcwd().replace(os.path.expanduser("~/"), "~/", 1)
        cluster = get(self.workbench.run_settings, "run", "scheduler")
        self.sub_title = f"runs go to {cluster}" if cluster else here

    def _refresh_runs(self) -> None:
        self._runs.set_items(items.runs())
        self._describe()

    def on_descendant_focus(self) -> None:
        self._describe()

    def on_resize(self) -> None:
        self._describe()

    def on_option_list_option_highlighted(self) -> None:
        self._describe()

    def _describe(self) -> None:
        item, wide = self._focused_list.item, self.size.width >= WIDE
        if item and (item, wide) != self._described:
            self._described = item, wide
            parts = [lines(item.details), *([listing(item.text)] if wide else [])]
            self._details.border_title = lines(item.name)
            self._details.update(Content("\n\n").join(parts), layout=False)
            self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        kind = item.kind if (item := self._focused_list.item) else ""
        return {
            "run": kind in ("design", "example") or bool(self._designs.marked),
            "analyse": kind == "run" or bool(self._runs.marked),
            "mark": kind in ("design", "example", "run"),
        }.get(action, True)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if isinstance(event.option_list, ItemList) and event.option_list.item:
            self._open(event.option_list.item)

    def action_open(self) -> None:
        if self._focused_list.item:
            self._open(self._focused_list.item)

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
        with self.showing_errors("Can't open this run"):
            self.workbench.open_run(open_run(path))

    def action_new(self, kind: str) -> None:
        if kind == "import":
            self.action_import()
        elif kind == "starter":
            self.workbench.open_starter()
        elif kind == "command":
            self.workbench.open_document({"command": "", "indicators": ["wall_time"]})
        else:
            self.workbench.open_document({"program": ""} if kind == "function" else {})

    def action_mark(self) -> None:
        self._focused_list.mark()
        self.refresh_bindings()

    def action_run(self) -> None:
        """Run the chosen designs. Every one is checked before any is queued."""
        from tuiexp.api.designs import prepare_files
        from tuiexp.tui.run_settings import start_in_background

        run_settings = self.workbench.run_settings
        with self.showing_errors("Nothing was run"):
            files = [item.target for item in self._designs.chosen]
            batch = prepare_files(files, local=not get(run_settings, "run", "scheduler"))
            first, *rest = start_in_background(batch, run_settings)
            self._designs.unmark()
            if not rest:
                self.workbench.open_run(first)
                return
            self._refresh_runs()
            self.set_focus(self._runs)
            self.say(f"Queued {counted(len(batch), 'design')}. They go on if you quit.")

    def action_analyse(self) -> None:
        with self.showing_errors("Can't open this run"):
            # The list has the newest first, and the first run given is the baseline.
            chosen = sorted(self._runs.chosen, key=self._runs.items.index, reverse=True)
            self.workbench.open_analyses([open_run(Path(item.target)) for item in chosen])

    @work
    async def action_find(self) -> None:
        from tuiexp.tui.dialogs import ChoiceDialog, MenuItem

        items = [*self._designs.items, *self._runs.items]
        choices = [MenuItem(item, item.name, item.note, item.details) for item in items]
        if item := await self.app.push_screen_wait(ChoiceDialog("Open", choices)):
            self._open(item)

    @work
    async def action_open_path(self) -> None:
        from tuiexp.tui.start.prompts import ask_path

        if path := await ask_path(self.app, "Open", "A design file or a run folder."):
            self._open_path(path)

    @work
    async def action_import(self) -> None:
        from tuiexp.tui.dialogs import TextDialog
        from tuiexp.tui.start.importing import import_results
        from tuiexp.tui.start.prompts import ask_path

        if not (path := await ask_path(self.app, "Import", items.IMPORTABLE)):
            return
        self.say(f"Importing {path}")
        with self.showing_errors("Can't import this file"):
            if imported := await import_results(self.app, path):
                run, notes = imported
                self.workbench.open_analyses([run])
                if notes:
                    self.app.push_screen(TextDialog(f"Imported {path.name}", "\n".join(notes)))

    @work
    async def action_choose_cluster(self) -> None:
        from tuiexp.tui.start.prompts import ask_scheduler

        await ask_scheduler(self.app, self.workbench.run_settings)
        self._update_title()
