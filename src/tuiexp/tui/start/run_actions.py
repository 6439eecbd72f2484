"""Noting, renaming and deleting runs from the start screen."""

from functools import partial
from pathlib import Path

from tuiexp.store import housekeeping
from tuiexp.store.folder import Run
from tuiexp.text import counted, listing
from tuiexp.tui.screen import BaseScreen, ScreenPart
from tuiexp.tui.start.lists import Lists


class RunActions(ScreenPart[BaseScreen]):
    """The actions that change the listed runs. Dialogs are imported after the first frame."""

    def __init__(self, screen: BaseScreen, lists: Lists) -> None:
        super().__init__(screen)
        self._lists = lists

    def allowed(self) -> dict[str, bool]:
        on_run = bool((item := self._lists.focused_list.item) and item.kind == "run")
        undoable = bool(self.screen.workbench.deleted)
        return {"note": on_run, "rename": on_run, "delete": on_run, "undelete": undoable}

    async def action_note(self) -> None:
        from tuiexp.tui.dialogs import InputDialog

        if not (item := self._lists.runs.item):
            return
        run = Run(Path(item.target))
        prompt = "A few words to remember this run by. An empty line removes the note."
        with self.screen.showing_errors("Can't write the note"):
            dialog = InputDialog(f"Note on {run.path.name}", prompt, housekeeping.read_note(run))
            if (typed := await self.screen.app.push_screen_wait(dialog)) is not None:
                housekeeping.write_note(run, typed)
        self._lists.refresh_runs()

    async def action_rename(self) -> None:
        from tuiexp.tui.dialogs import InputDialog

        if not (item := self._lists.runs.item):
            return
        run = Run(Path(item.target))
        with self.screen.showing_errors("Can't rename this run"):
            housekeeping.require_ended(run)
            check = partial(housekeeping.renamed_path, run)
            dialog = InputDialog("Rename", "The new name of the run's folder.", item.name, check)
            if (typed := await self.screen.app.push_screen_wait(dialog)) is not None:
                renamed = housekeeping.rename_run(run, typed)
                self.screen.workbench.forget_run(run.path)
                self._lists.refresh_runs()
                self._lists.runs.go_to(str(renamed.path))

    async def action_delete(self) -> None:
        runs = [Run(Path(item.target)) for item in self._lists.runs.chosen]
        screen, deleted = self.screen, list[housekeeping.DeletedRun]()
        with screen.showing_errors("Can't delete this run"):
            for run in runs if runs and await self._confirm_deleting(runs) else ():
                deleted.append(housekeeping.delete_run(run))
                screen.workbench.forget_run(run.path)
        if deleted:
            screen.workbench.deleted.append(deleted)
            self._lists.refresh_runs()
            screen.refresh_bindings()
            screen.say(
                f"Deleted {listing([run.original.name for run in deleted])}. Press u to undo."
            )

    async def _confirm_deleting(self, runs: list[Run]) -> bool:
        from tuiexp.tui.dialogs import ConfirmDialog

        staying = [
            f"{run.path.name}/{name}" for run in runs for name in housekeeping.files_that_stay(run)
        ]
        done = sum(run.state().done for run in runs)  # it is 0 also where the state is lost
        trials = f", with {counted(done, 'trial')}" if done else ""
        question = f"Delete {listing([run.path.name for run in runs], 8)}{trials}?\n"
        if staying:
            question += f"Only the run's own files go. These stay: {listing(staying, 6)}.\n"
        question += "Until you quit, u undoes this."
        return bool(await self.screen.app.push_screen_wait(ConfirmDialog("Delete", question)))

    def action_undelete(self) -> None:
        screen = self.screen
        restored, waiting = [], screen.workbench.deleted[-1]
        with screen.showing_errors("Can't bring this run back"):
            while waiting:
                # One that can't be restored is left in the trash, and quitting won't remove it.
                restored.append(housekeeping.restore_run(waiting.pop()))
        if not waiting:
            screen.workbench.deleted.pop()
        self._lists.refresh_runs()
        screen.refresh_bindings()
        if restored:
            self._lists.runs.go_to(str(restored[-1].path))
            screen.say(f"Restored {listing([run.path.name for run in restored])}.")
