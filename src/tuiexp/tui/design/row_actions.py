"""What keys and clicks do on any row of the form."""

from tuiexp.tui.design.line_editor import LineEditor
from tuiexp.tui.design.panels import FormPart, Panels


class RowActions(FormPart):
    """Moving over the rows, finding one, pressing it, clearing it, and undoing that."""

    def __init__(self, panels: Panels, editor: LineEditor) -> None:
        super().__init__(panels)
        self._editor = editor

    def allowed(self) -> dict[str, bool]:
        row = self.editing.row
        return {
            "clear": bool(row.clear and (row.text or row.problems)),
            "undo": self.draft.can_undo,
            "find": not self.draft.current.syntax_error,
        }

    def click(self, index: int, box: int | None) -> None:
        row = self.editing.rows[index]
        if row.heading or not self._editor.finish():
            return
        self.editing.go_to(row.key, box or 0)
        self.panels.redraw()
        if box is not None or not row.boxes:
            self.action_press()

    def action_move(self, steps: int) -> None:
        self.editing.move(steps, wrap=abs(steps) == 1)
        self.panels.redraw()

    def action_sideways(self, step: int) -> None:
        editing = self.editing
        if editing.row.boxes:
            editing.box = (editing.box + step) % len(editing.row.boxes)
        elif editing.row.opened == (step < 0):
            editing.fold()
        self.panels.redraw()

    def action_press(self) -> None:
        editing, box = self.editing, self.editing.current_box
        if box and box.change:
            self.panels.apply(box.change)
        elif editing.row.action:
            self._editor.ask_for_value()
        elif editing.row.opened is not None:
            editing.fold()
            self.panels.redraw()
        else:
            self._editor.start()

    def action_clear(self) -> None:
        if clear := self.editing.row.clear:
            self.panels.apply(clear)

    def action_undo(self) -> None:
        self.draft.undo()
        self.panels.recheck()

    async def action_find(self) -> None:
        from tuiexp.tui.choices import ChoiceDialog, MenuItem

        rows = [row for row in self.editing.every_row() if row.label and not row.heading]
        choices = [
            MenuItem(row.key, row.label, row.help.partition("\n")[0], keywords=row.toml_keys)
            for row in rows
        ]
        if key := await self.screen.app.push_screen_wait(ChoiceDialog("Go to a field", choices)):
            self.editing.go_to(key)
            self.panels.redraw()
            self._editor.start_if_text()
