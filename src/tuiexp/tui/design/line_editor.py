"""Typing into a row of the form. The design is checked at each key."""

import asyncio
from contextlib import suppress

from tuiexp.design.model import CODE
from tuiexp.errors import InputError
from tuiexp.text import printable
from tuiexp.tui.design.panels import FormPart, Panels
from tuiexp.tui.design.row import FormRow


class LineEditor(FormPart):
    """Opens the line for typing over the current row, and accepts or cancels what is typed."""

    def __init__(self, panels: Panels) -> None:
        super().__init__(panels)
        self._checking = False

    def start(self, first: str = "") -> None:
        """`first` replaces the row's text."""
        row, field = self.editing.row, self.panels.form.field
        self.panels.typed_row = row
        self.editing.hold_open()
        with field.prevent(field.Changed):
            field.value = printable(row.text)
        field.placeholder = printable(row.placeholder.removeprefix("+ ")) if not row.boxes else ""
        if row.invites_more and not row.needed:
            noun = "statement" if row.parameter == CODE else "command"
            field.placeholder = f"another {noun}, or just enter to go on"
        field.display = True
        field.select_all()
        field.select_on_focus = not first
        if first:
            field.replace(first, *field.selection)
        self.screen.set_focus(field, scroll_visible=False)
        self.panels.redraw()

    def start_if_text(self) -> None:
        if self.editing.row.takes_text:
            self.start()

    def ask_for_value(self) -> None:
        """Open the current row's line or, if it has one, its dialog."""
        if action := self.editing.row.action:
            self.screen.call_next(self.screen.run_action, action)
        else:
            self.start_if_text()

    def text_changed(self) -> None:
        row = self.panels.typed_row
        if row and not (row.adds or self.editing.on_run_setting or self._checking):
            self._checking = True
            self.screen.run_worker(self._check_as_typed(row))

    def finish(self) -> bool:
        """Accept the typed text. Returns False if it is refused, and typing goes on."""
        if not (row := self.panels.typed_row):
            return True
        try:
            if (text := self.panels.form.field.value) != printable(row.text):
                self.editing.enter(row, text)
            else:
                self.editing.update()
        except InputError as error:
            self.editing.row.problems, self.editing.row.needed = [*error.problems], False
            self.panels.redraw()
            return False
        self._close()
        self.panels.changed()
        return True

    def action_accept(self, step: int, go_on: bool = False) -> None:
        """Leave for a neighbouring row. With `go_on`, typing goes on there."""
        if self.finish():
            self.editing.move(step)
            self.panels.redraw()
            if go_on:
                self.start_if_text()

    def action_submit(self) -> None:
        """Stay on a row that is wrong. Otherwise ask for the next value that is missing."""
        row, editing, place = self.panels.typed_row, self.editing, self.editing.cursor
        blank = not self.panels.form.field.value.strip()
        if not (row and self.finish()):
            return
        wrong = editing.rows[min(place, len(editing.rows) - 1)].problems
        waiting = next((later for later in editing.rows[place + 1 :] if later.needed), None)
        inviting = next((one for one in editing.rows if one.invites_more), None)
        is_first_command = row.key == ("command",) and row.needed
        # Further rivals come first, or one would be typed as the value of the last one's parameter.
        if inviting and not blank and (row.invites_more or (is_first_command and not wrong)):
            editing.go_to(inviting.key)
            self.start()
        elif waiting and not (wrong or (blank and row.needed)):
            editing.go_to(waiting.key)
            self.ask_for_value()
        elif not (wrong or row.adds) and editing.row.key == row.key:
            editing.move(1)
        self.panels.redraw()

    def action_cancel(self) -> None:
        self._close()
        self.panels.recheck()

    async def _check_as_typed(self, row: FormRow) -> None:
        """Check the design on a thread, since a pattern or a range may be slow to expand."""
        panels, checked = self.panels, None
        while panels.typed_row is row and (text := panels.form.field.value) != checked:
            checked = text
            with suppress(InputError):  # it is half typed
                version = self.editing.with_text(row, text)
                panels.backup.keep(self.draft, version)
                found = await asyncio.to_thread(self.editing.inspect, version)
                if panels.typed_row is row and self.editing.preview(row, version, found):
                    panels.redraw()
        self._checking = False
        if panels.typed_row is not row:
            self.text_changed()

    def _close(self) -> None:
        self.panels.typed_row = None
        self.screen.set_focus(None)
        self.panels.form.field.display = False
