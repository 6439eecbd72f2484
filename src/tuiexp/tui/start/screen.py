"""The start screen: go back to a run, open a design, or begin one."""

import os
from contextlib import suppress
from functools import partial
from pathlib import Path

from textual import work
from textual.app import ComposeResult
from textual.widgets import OptionList

from tuiexp.design.document import get
from tuiexp.design.templates import TEMPLATES
from tuiexp.store.folder import DESIGN, open_run
from tuiexp.text import counted, listing
from tuiexp.tui.design.recovery import recoverable
from tuiexp.tui.header_footer import KeyLine
from tuiexp.tui.screen import BaseScreen
from tuiexp.tui.start import items, keys
from tuiexp.tui.start.item_list import ItemList
from tuiexp.tui.start.items import Item
from tuiexp.tui.start.lists import Lists
from tuiexp.tui.start.run_actions import RunActions
from tuiexp.tui.start.run_history import RunHistory


class StartScreen(BaseScreen):
    """The start screen: its lists, and the ways to open or begin a study."""

    GUIDE = keys.GUIDE
    ACTIONS = keys.ACTIONS
    AUTO_FOCUS = ""
    DEFAULT_CSS = "StartScreen #ways { dock: none; background: transparent; }"

    def __init__(self) -> None:
        super().__init__()
        self._lists = Lists()
        RunActions(self, self._lists)
        RunHistory(self, self._lists)
        self._been_away = False
        self._last_watched: Path | None = None

    def body(self) -> ComposeResult:
        ways = KeyLine(keys.WAYS_TO_BEGIN)
        ways.id = "ways"
        yield ways
        yield self._lists

    def on_screen_resume(self) -> None:
        self._update_title()
        self._lists.timer.resume()
        if self._been_away:
            self._lists.poll()
            self._lists.refresh_designs()
            if (watched := self.workbench.watched) and watched.path != self._last_watched:
                self._last_watched = watched.path
                self._lists.runs.go_to(str(watched.path))

    def on_screen_suspend(self) -> None:
        # A dialog suspends the screen too, and must not cost a search for all the runs.
        self._been_away = self not in self.app.screen_stack
        self._lists.timer.pause()

    def _update_title(self) -> None:
        here = os.getcwd().replace(os.path.expanduser("~/"), "~/", 1)
        cluster = get(self.workbench.run_settings, "run", "scheduler")
        self.sub_title = f"runs go to {cluster}" if cluster else here

    def restyle(self) -> None:
        self._lists.preview.plot_view.redraw()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        kind = item.kind if (item := self._lists.focused_list.item) else ""
        return {
            "run": kind in ("design", "example") or bool(self._lists.designs.marked),
            "analyse": kind == "run" or bool(self._lists.runs.marked),
            "mark": kind in ("design", "example", "run"),
        }.get(action, super().check_action(action, parameters))

    def action_examples(self) -> None:
        self._lists.toggle_examples()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if isinstance(event.option_list, ItemList) and event.option_list.item:
            self._open(event.option_list.item)

    def action_open(self) -> None:
        if self._lists.focused_list.item:
            self._open(self._lists.focused_list.item)

    def _open(self, item: Item) -> None:
        if item.kind == "action":
            self.call_next(self.run_action, item.target)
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

    def action_new(self) -> None:
        self.workbench.open_document({})

    def action_starter(self) -> None:
        self.workbench.open_starter()

    def action_race(self, kind: str) -> None:
        if kind == "command":
            self.workbench.open_document({"command": "", "indicators": ["wall_time"]})
        else:
            self.workbench.open_document({"program": ""})

    def action_mark(self) -> None:
        self._lists.focused_list.mark()
        self.refresh_bindings()

    def action_run(self) -> None:
        """Run the chosen designs. Every one is checked before any is queued."""
        from tuiexp.api.designs import prepare_files
        from tuiexp.tui.run_settings import start_in_background

        run_settings = self.workbench.run_settings
        with self.showing_errors("Nothing was run"):
            files = [item.target for item in self._lists.designs.chosen]
            batch = prepare_files(files, local=not get(run_settings, "run", "scheduler"))
            first, *rest = start_in_background(batch, run_settings)
            self._lists.designs.unmark()
            if not rest:
                self.workbench.open_run(first)
                return
            self._lists.refresh_runs()
            self.set_focus(self._lists.runs)
            self.say(f"Queued {counted(len(batch), 'design')}. They go on if you quit.")

    def action_analyse(self) -> None:
        with self.showing_errors("Can't open this run"):
            # The list has the newest first, and the first run given is the baseline.
            chosen = sorted(self._lists.runs.chosen, key=self._lists.runs.items.index, reverse=True)
            self.workbench.open_analyses([open_run(Path(item.target)) for item in chosen])

    @work
    async def action_find(self) -> None:
        from tuiexp.tui.choices import ChoiceDialog, MenuItem

        def keywords(item: Item) -> str:
            preview, text = self._lists.run_items.previews.get(item.target), item.text
            if item.kind == "run":
                with suppress(OSError), open(f"{item.target}/{DESIGN}", "rb") as file:
                    text = file.read().decode(errors="replace")
            return "\n".join([item.note, text, preview.levels if preview else ""])

        self._lists.run_items.read_all = True
        every = [*self._lists.runs.items, *self._lists.designs.items, *items.examples()]
        choices = [
            MenuItem(item, item.name, item.summary, item.details, partial(keywords, item))
            for item in dict.fromkeys(every)
        ]
        if found := await self.app.push_screen_wait(ChoiceDialog("Find", choices)):
            self._open(found)

    @work
    async def action_open_path(self) -> None:
        from tuiexp.tui.start.prompts import ask_path

        if path := await ask_path(self.app, "Open", "A design file or a run folder."):
            self._open_path(path)

    @work
    async def action_import(self) -> None:
        from tuiexp.tui.dialogs import TextDialog
        from tuiexp.tui.start.importing import ask_files, import_results

        if not (paths := await ask_files(self.app)):
            return
        names = listing([path.name for path in paths])
        self.say(f"Importing {names}")
        with self.showing_errors("Can't import this"):
            if imported := await import_results(self.app, paths):
                run, notes = imported
                self.workbench.open_analyses([run])
                if notes:
                    self.app.push_screen(TextDialog(f"Imported {names}", "\n".join(notes)))

    @work
    async def action_choose_cluster(self) -> None:
        from tuiexp.tui.start.prompts import ask_scheduler

        await ask_scheduler(self.app, self.workbench.run_settings)
        self._update_title()
