"""The keys of the form that save the design, or open it or its code in an editor."""

from contextlib import suppress
from pathlib import Path

from tuiexp.design.document import FACTORS
from tuiexp.design.file import EXAMPLES
from tuiexp.errors import InputError, input_error
from tuiexp.tui.design.panels import FormPart
from tuiexp.tui.design.parameter_changes import offered
from tuiexp.tui.design.parameters import assign


class FileActions(FormPart):
    """Keeps the form and the files on disk in step."""

    def allowed(self) -> dict[str, bool]:
        return {
            "save": not self.draft.current.syntax_error,
            "open_source": bool((function := self.editing.found.design.function) and function.file),
        }

    def follow_file(self) -> None:
        """Take in what another program has saved, unless there are edits here."""
        with suppress(InputError):
            if not (self.draft.edited or self.panels.typed_row) and self.draft.changed_on_disk():
                self.draft.reload()
                self.panels.recheck()

    async def settle_edits(self) -> bool:
        """Have the user save or discard any edits. Returns False if they do neither."""
        from tuiexp.tui.dialogs import ConfirmDialog

        if self.draft.edited:
            question = f"Save {self.draft.path or 'this design'} first?"
            answers = {"s": "Save", "d": "Discard the edits"}
            dialog = ConfirmDialog("Unsaved edits", question, answers)
            answer = await self.screen.app.push_screen_wait(dialog)
            if not (answer == "d" or (answer == "s" and await self.action_save())):
                return False
            self.draft.adopt(self.draft.saved)
            self.panels.recheck()
        return True

    async def action_save(self, rename: bool = False) -> bool:
        from tuiexp.tui.design.saving import save

        with self.screen.showing_errors("Can't save"):
            if await save(self.screen.app, self.draft, rename=rename):
                self.panels.recheck()
                self.screen.say(f"Saved {self.draft.path}")
                return True
        return False

    def action_edit_file(self) -> None:
        from tuiexp.tui.design.saving import edit_design

        with self.screen.showing_errors("Can't edit the file"):
            edit_design(self.screen.app, self.draft)
        self.panels.recheck()

    async def action_open_source(self) -> None:
        """Open the function's file in the editor. An example is saved first, with its code."""
        from tuiexp.tui.editor import edit_file

        if self.draft.among_examples and not await self.action_save():
            return
        design, before = self.editing.found.design, offered(self.editing.found)
        if not design.function:
            return
        file = Path(design.function.file).expanduser()
        with self.screen.showing_errors("Can't edit the file"):
            if (design.directory / file).parent == EXAMPLES.resolve():
                remedy = "Save the example in a folder that has no file of that name."
                raise input_error(file.name, "an example's code stays as it is", remedy)
            edit_file(self.screen.app, design.directory / file)
        self.panels.recheck()
        for name, choices in offered(self.editing.found).items():
            levels = design.factor(name).levels if name in design.factor_names else None
            if levels and {*levels} == {*before.get(name, ())} != {*choices}:
                self._follow_choices(name, choices)

    def _follow_choices(self, name: str, choices: tuple[str, ...]) -> None:
        """Give a factor the code's new choices, since it had all the former ones."""
        self.panels.apply(lambda document: assign(document, name, FACTORS, [*choices]))
        self.screen.say(f"The levels of {name} are now {', '.join(choices)}.")
