"""The start screen: go back to a run, open a design, or begin one."""

import os
from pathlib import Path

from textual import work
from textual.widgets import OptionList

from tuiexp.design.templates import TEMPLATES
from tuiexp.store.folder import Run, open_run
from tuiexp.store.housekeeping import DeletedRun, delete_run, restore_run
from tuiexp.text import counted, listing
from tuiexp.tui.design.document_paths import get
from tuiexp.tui.design.recovery import recoverable
from tuiexp.tui.start import items, keys
from tuiexp.tui.start.item_list import ItemList
from tuiexp.tui.start.items import Item
from tuiexp.tui.start.lists_screen import ListsScreen


class StartScreen(ListsScreen):
    """The start screen, with what can be done to its runs and designs."""

    GUIDE = keys.GUIDE
    ACTIONS = keys.ACTIONS

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        kind = item.kind if (item := self.focused_list.item) else ""
        return {
            "run": kind in ("design", "example") or bool(self.designs.marked),
            "analyse": kind == "run" or bool(self.runs.marked),
            "mark": kind in ("design", "example", "run"),
            "note": kind == "run",
            "rename": kind == "run",
            "delete": kind == "run",
            "undelete": bool(self.workbench.deleted),
        }.get(action, True)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if isinstance(event.option_list, ItemList) and event.option_list.item:
            self._open(event.option_list.item)

    def action_open(self) -> None:
        if self.focused_list.item:
            self._open(self.focused_list.item)

    def _open(self, item: Item) -> None:
        if item.kind == "starter":
            self.action_starter()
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
        self.focused_list.mark()
        self.refresh_bindings()

    def action_run(self) -> None:
        """Run the chosen designs. Every one is checked before any is queued."""
        from tuiexp.api.designs import prepare_files
        from tuiexp.tui.run_settings import start_in_background

        run_settings = self.workbench.run_settings
        with self.showing_errors("Nothing was run"):
            files = [item.target for item in self.designs.chosen]
            batch = prepare_files(files, local=not get(run_settings, "run", "scheduler"))
            first, *rest = start_in_background(batch, run_settings)
            self.designs.unmark()
            if not rest:
                self.workbench.open_run(first)
                return
            self.refresh_runs()
            self.set_focus(self.runs)
            self.say(f"Queued {counted(len(batch), 'design')}. They go on if you quit.")

    def action_analyse(self) -> None:
        with self.showing_errors("Can't open this run"):
            # The list has the newest first, and the first run given is the baseline.
            chosen = sorted(self.runs.chosen, key=self.runs.items.index, reverse=True)
            self.workbench.open_analyses([open_run(Path(item.target)) for item in chosen])

    @work
    async def action_note(self) -> None:
        from tuiexp.tui.start.housekeeping import ask_note

        with self.showing_errors("Can't write the note"):
            if item := self.runs.item:
                await ask_note(self.app, Run(Path(item.target)))
        self.refresh_runs()

    @work
    async def action_rename(self) -> None:
        from tuiexp.tui.start.housekeeping import ask_name

        with self.showing_errors("Can't rename this run"):
            item = self.runs.item
            if item and (renamed := await ask_name(self.app, Run(Path(item.target)))):
                self.workbench.forget_run(Path(item.target))
                self.refresh_runs()
                self.runs.go_to(str(renamed.path))

    @work
    async def action_delete(self) -> None:
        from tuiexp.tui.start.housekeeping import confirm_deleting

        runs = [Run(Path(item.target)) for item in self.runs.chosen]
        deleted: list[DeletedRun] = []
        with self.showing_errors("Can't delete this run"):
            for run in runs if runs and await confirm_deleting(self.app, runs) else ():
                deleted.append(delete_run(run))
                self.workbench.forget_run(run.path)
        if deleted:
            self.workbench.deleted.append(deleted)
            self.refresh_runs()
            self.refresh_bindings()
            self.say(f"Deleted {listing([run.original.name for run in deleted])}. Press u to undo.")

    def action_undelete(self) -> None:
        restored, waiting = [], self.workbench.deleted[-1]
        with self.showing_errors("Can't bring this run back"):
            while waiting:
                # One that can't be restored is left in the trash, and quitting won't remove it.
                restored.append(restore_run(waiting.pop()))
        if not waiting:
            self.workbench.deleted.pop()
        self.refresh_runs()
        self.refresh_bindings()
        if restored:
            self.runs.go_to(str(restored[-1].path))
            self.say(f"Restored {listing([run.path.name for run in restored])}.")

    @work
    async def action_find(self) -> None:
        from tuiexp.tui.choices import ChoiceDialog, MenuItem

        choices = []
        for item in dict.fromkeys([*self.runs.items, *self.designs.items, *items.examples()]):
            preview = self.run_items.previews.get(item.target)
            words = "\n".join([item.note, item.text, preview.levels if preview else ""])
            choices.append(MenuItem(item, item.name, item.summary, item.details, words))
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
        self.update_title()
