"""The Design screen: what can be done with the design in the form."""

from contextlib import suppress
from pathlib import Path

from textual import work

from tuiexp.api.designs import ReadyDesign
from tuiexp.design.document import FACTORS, Document, get
from tuiexp.design.file import EXAMPLES
from tuiexp.design.model import function_named
from tuiexp.errors import InputError, input_error
from tuiexp.store.folder import Run
from tuiexp.tui.design import parameters
from tuiexp.tui.design.draft import Draft
from tuiexp.tui.design.inputs import chosen_inputs
from tuiexp.tui.design.keys import ACTIONS
from tuiexp.tui.design.parameter_changes import next_mode, offered, toggle_names, toggle_tuning
from tuiexp.tui.design.parameters import can_split, is_rival_program
from tuiexp.tui.design.program import current_programs, set_program
from tuiexp.tui.design.recovery import Backup, edits_of
from tuiexp.tui.design.reuse import earlier_run, offer_reuse
from tuiexp.tui.design.rows_screen import RowsScreen
from tuiexp.tui.design.tuning import is_tuned
from tuiexp.tui.run_settings import start_in_background

_DELAY_SECONDS = 1.0


class DesignScreen(RowsScreen):
    """The form, with running, saving and the other actions on its design."""

    TAB = "Design"
    ACTIONS = ACTIONS

    def __init__(self, draft: Draft, run_settings: Document, backup: Backup | None = None) -> None:
        if not backup and (recovered := edits_of(draft)):
            draft.adopt(recovered.draft.current)
            backup = recovered.backup
        super().__init__(draft, run_settings, backup or Backup())
        self._former_modes: dict[tuple[str, str], object] = {}
        self._starting = False

    def on_mount(self) -> None:
        if self.draft.edited:
            self.say("These unsaved edits were recovered. Press s to save or u to undo them.")
        elif not (self.draft.document or self.draft.current.syntax_error):
            self.start_typing()
        elif invalid := next((row for row in self.editing.rows if row.problems), None):
            self.editing.go_to(invalid.key)
            if invalid.needed and not self.draft.path:
                self.ask_for_value()
        self.redraw()

    def on_screen_resume(self) -> None:
        self._follow_file()

    def guide(self) -> str:
        return self.row_help()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        row, draft, found = self.editing.row, self.draft, self.editing.found
        if self._typing:
            return action in ("accept", "submit", "cancel", "help")
        tuned = is_tuned(draft.document, row.parameter)
        ordinary = bool(row.parameter) and not is_rival_program(draft.document, row.parameter)
        return {
            "next_mode": ordinary and not tuned,
            "tune": ordinary,
            "name_levels": not tuned
            and (
                row.parameter in found.design.factor_names or can_split(found.design, row.parameter)
            ),
            "clear": bool(row.clear and (row.text or row.problems)),
            "undo": draft.can_undo,
            "open_source": bool(found.design.function),
            "write_starter": not draft.current.syntax_error
            and (not found.program or (bool(found.design.function) and row.needed)),
            "find": not draft.current.syntax_error,
            "save": not draft.current.syntax_error,
        }.get(action, True)

    async def may_close(self) -> bool:
        """Whether the form may go, which with unsaved edits is for the user to say."""
        from tuiexp.tui.dialogs import ConfirmDialog

        self._finish_typing()
        if self.draft.edited:
            question = f"Save {self.draft.path or 'this design'} first?"
            answers = {"s": "Save", "d": "Discard the edits"}
            answer = await self.app.push_screen_wait(
                ConfirmDialog("Unsaved edits", question, answers)
            )
            if not (answer == "d" or (answer == "s" and await self._save())):
                return False
            self.draft.adopt(self.draft.saved)
            self._recheck()
        return True

    def action_run(self) -> None:
        if self._starting:
            return
        self._follow_file()
        self.editing.update()
        if invalid := next((row for row in self.editing.rows if row.problems), None):
            self.run_tried = True
            self.editing.go_to(invalid.key)
            self.redraw()
            self.say("The design can't run until this is fixed.")
            return
        ready = ReadyDesign(self.editing.found, self.draft.name)
        if source := earlier_run(self.draft):
            self._starting = True
            self._start_reusing(ready, source)
        else:
            self._start(ready)

    @work
    async def _start_reusing(self, ready: ReadyDesign, source: Run) -> None:
        local = not get(self.editing.run_settings, "run", "scheduler")
        slow = self.set_timer(_DELAY_SECONDS, self._say_looking)
        with self.showing_errors("Can't reuse these trials"):
            chosen = await offer_reuse(self.app, ready, source, local=local)
            if chosen:
                self._start(chosen)
        slow.stop()
        self._starting = False

    def _say_looking(self) -> None:
        if self.is_active:
            self.say("Looking for trials to reuse...")

    def _start(self, ready: ReadyDesign) -> None:
        with self.showing_errors("Can't run this design"):
            (run,) = start_in_background([ready], self.editing.run_settings)
            self.draft.record_run(run)
            self.changed()
            self.workbench.open_run(run)

    @work
    async def action_save(self, rename: bool = False) -> None:
        await self._save(rename)

    async def _save(self, rename: bool = False) -> bool:
        from tuiexp.tui.design.saving import save

        with self.showing_errors("Can't save"):
            if await save(self.app, self.draft, rename=rename):
                self._recheck()
                self.say(f"Saved {self.draft.path}")
                return True
        return False

    def action_edit_file(self) -> None:
        from tuiexp.tui.design.saving import edit_design

        with self.showing_errors("Can't edit the file"):
            edit_design(self.app, self.draft)
        self._recheck()

    @work
    async def action_open_source(self) -> None:
        """Open the function's file in the editor. An example is saved first, with its code."""
        from tuiexp.tui.design.saving import edit_file

        if self.draft.among_examples and not await self._save():
            return
        design, before = self.editing.found.design, offered(self.editing.found)
        if not design.function:
            return
        file = Path(design.function.file).expanduser()
        with self.showing_errors("Can't edit the file"):
            if (design.directory / file).parent == EXAMPLES.resolve():
                remedy = "Save the example in a folder that has no file of that name."
                raise input_error(file.name, "an example's code stays as it is", remedy)
            edit_file(self.app, design.directory / file)
        self._recheck()
        for name, choices in offered(self.editing.found).items():
            levels = design.factor(name).levels if name in design.factor_names else None
            if levels and {*levels} == {*before.get(name, ())} != {*choices}:
                self._follow_choices(name, choices)

    def _follow_choices(self, name: str, choices: tuple[str, ...]) -> None:
        """Give a factor the code's new choices, since it had all the former ones."""
        self.editing.apply(lambda d: parameters.assign(d, name, FACTORS, [*choices]))
        self.changed()
        self.say(f"The levels of {name} are now {', '.join(choices)}.")

    def action_write_starter(self) -> None:
        self.workbench.open_starter()

    @work
    async def action_choose_program(self) -> None:
        from tuiexp.tui.design.program_picker import NO_INPUT, STARTER, pick_input, pick_program

        editing, current = self.editing, current_programs(self.draft.document)
        leaving = editing.found.design.directory == EXAMPLES.resolve()
        folder = Path.cwd() if leaving else editing.found.design.directory
        own = get(self.draft.document, "program") == ""
        chosen = await pick_program(self.app, folder, current, functions_only=own)
        if chosen == [STARTER]:
            self.action_write_starter()
            return
        if not chosen or chosen == current:
            return
        inputs = None
        if function_named(chosen[0]) and not chosen_inputs(self.draft.document):
            made = await pick_input(self.app, folder, chosen)
            inputs = [made] if made and made != NO_INPUT else None
        start = folder if leaving else None
        editing.apply(lambda d: set_program(d, chosen, self.draft.folder, start, inputs))
        self._former_modes.clear()
        waiting = next((row for row in editing.rows if row.needed), None)
        editing.go_to(waiting.key if waiting else ("indicators",))
        self.changed()
        if waiting:
            self.ask_for_value()

    def action_next_mode(self) -> None:
        editing, name = self.editing, self.editing.row.parameter
        editing.apply(lambda document: next_mode(document, editing.found, name, self._former_modes))
        editing.go_to(("parameter", name))
        self.changed()

    def action_tune(self) -> None:
        editing, name = self.editing, self.editing.row.parameter
        editing.apply(lambda document: toggle_tuning(document, editing.found, name))
        editing.go_to(("parameter", name))
        self.changed()
        if is_tuned(self.draft.document, name):
            self.start_typing()

    def action_name_levels(self) -> None:
        editing, name = self.editing, self.editing.row.parameter
        with self.showing_errors("Can't take the names away"):
            editing.apply(lambda d: toggle_names(d, editing.found.design, name))
            editing.go_to(("parameter", name))
        self.changed()

    def action_clear(self) -> None:
        if clear := self.editing.row.clear:
            self.editing.apply(clear)
            self.changed()

    def action_undo(self) -> None:
        self.draft.undo()
        self._recheck()

    @work
    async def action_find(self) -> None:
        from tuiexp.tui.choices import ChoiceDialog, MenuItem

        rows = [row for row in self.editing.every_row() if row.label and not row.heading]
        choices = [
            MenuItem(row.key, row.label, row.help.partition("\n")[0], keywords=row.toml_keys)
            for row in rows
        ]
        if key := await self.app.push_screen_wait(ChoiceDialog("Go to a field", choices)):
            self.editing.go_to(key)
            self.redraw()
            if self.editing.row.write and not self.editing.row.boxes:
                self.start_typing()

    def _follow_file(self) -> None:
        """Take in what another program has saved, unless there are edits here."""
        with suppress(InputError):
            if not (self.draft.edited or self._typing) and self.draft.changed_on_disk():
                self.draft.reload()
                self._recheck()

    def _recheck(self) -> None:
        self.editing.update()
        self.changed()
