"""Moving over the form's rows, and typing into them."""

import asyncio
from contextlib import suppress
from dataclasses import replace

from textual import events, work
from textual.app import ComposeResult
from textual.containers import Container, Vertical, VerticalScroll
from textual.content import Content
from textual.widgets import Static

from tuiexp.design.document import Document
from tuiexp.errors import InputError
from tuiexp.text import printable
from tuiexp.tui.actions import Action
from tuiexp.tui.design.draft import Draft
from tuiexp.tui.design.form_state import FormState
from tuiexp.tui.design.form_widget import FormWidget
from tuiexp.tui.design.keys import MOVES, WHILE_TYPING
from tuiexp.tui.design.recovery import Backup
from tuiexp.tui.design.row import FormRow
from tuiexp.tui.rich_text import lines, listing
from tuiexp.tui.screen import BaseScreen


class RowsScreen(BaseScreen):
    """The form's panels, with moving over its rows and typing into them."""

    AUTO_FOCUS = ""
    DEFAULT_CSS = """
    RowsScreen {
        FormWidget, #help, #preview {
            border: round $frame; border-title-color: $primary; border-title-style: bold;
        }
        FormWidget { height: 1fr; border-subtitle-color: $success; border-subtitle-style: bold; }
        FormWidget.-invalid { border-subtitle-color: $warning; }
        #side { height: 5; }
        #help { height: 100%; padding: 0 1; border-subtitle-color: $muted; }
        #preview { display: none; padding: 0 1; }
        &.-short #side { height: 3; }
        &.-short #help { border: none; border-top: solid $frame; }
        &.-wide #panels { layout: horizontal; }
        &.-wide FormWidget { width: 5fr; height: 100%; }
        &.-wide #side { width: 3fr; height: 100%; }
        &.-wide #help { height: 12; max-height: 50%; }
        &.-wide #preview { display: block; }
    }
    """

    def __init__(self, draft: Draft, run_settings: Document, backup: Backup) -> None:
        super().__init__()
        self.draft, self.backup = draft, backup
        self.editing = FormState(draft, run_settings)
        self.run_tried = False
        """Whether a run was tried, after which an empty field is a problem like any other."""
        self._form, self._help, self._preview = FormWidget(), Static(id="help"), Static()
        self._typing: FormRow | None = None
        """The row as it was when typing began."""
        self._checking = False
        self._texts = ("", "", "", "")
        self._previewed: object = None

    def body(self) -> ComposeResult:
        with Container(id="panels"):
            yield self._form
            with Vertical(id="side"):
                yield self._help
                with VerticalScroll(self._preview, id="preview", can_focus=False) as preview:
                    preview.border_title = "As a file"

    def on_resize(self) -> None:
        self.call_after_refresh(self._show_text)

    def footer(self) -> tuple[list[Action], list[Action]]:
        if self._typing:
            return WHILE_TYPING
        (press, *left), right = super().footer()
        row, box = self.editing.row, self.editing.current_box
        if box and box.change:
            move = Action("←→", "sideways(1)", "Move", "")
            return [replace(press, keys="space", label="Tick"), move, *left], right
        verb = {True: "Close", False: "Open", None: "Choose" if row.action else "Edit"}[row.opened]
        return [replace(press, label=verb), *left], right

    def row_help(self) -> str:
        row, box = self.editing.row, self.editing.current_box
        return (box and box.help) or row.help

    def redraw(self) -> None:
        editing, form = self.editing, self._form
        form.show(
            editing.rows,
            editing.cursor,
            editing.box,
            run_tried=self.run_tried,
            typing=bool(self._typing),
        )
        key = "" if editing.row.parameter else next(iter(editing.row.fields), "")
        texts = editing.summary(), editing.heading(), self.row_help(), key
        if texts != self._texts:
            self._texts = summary, heading, help, key = texts
            self._help.border_subtitle = Content(printable(key))
            form.border_subtitle = Content(summary)
            self._help.border_title = Content(printable(heading))
            self._help.update(lines(help), layout=False)
        form.set_class(bool(editing.found.problems), "-invalid")
        self.sub_title = self.draft.title
        self.call_after_refresh(self._show_text)
        self.refresh_bindings()

    def changed(self) -> None:
        self.backup.keep(self.draft, self.draft.current)
        self.redraw()

    def _show_text(self) -> None:
        version = self.editing.version
        if self.has_class("-wide") and version is not self._previewed:
            self._previewed = version
            text = version.text if len(version.source_text) < 20_000 else version.source_text
            self._preview.update(listing(text))

    async def on_key(self, event: events.Key) -> None:
        if not self._typing and event.key in MOVES:
            event.stop()
            await self.run_action(MOVES[event.key])
        elif self._begins_value(event.key):
            event.stop()
            event.prevent_default()
            self.start_typing(event.key)

    def _begins_value(self, key: str) -> bool:
        """On a row that takes text, a digit that has no screen to go to is the start of a value."""
        row, idle = self.editing.row, "1456789" if self.workbench.has_run else "123456789"
        return key in [*idle] and bool(row.write) and not (self._typing or row.boxes)

    async def on_form_widget_pressed(self, event: FormWidget.Pressed) -> None:
        row = self.editing.rows[event.row]
        if row.heading or not self._finish_typing():
            return
        self.editing.go_to(row.key)
        self.editing.box = event.box or 0
        self.redraw()
        if event.box is not None or not row.boxes:
            await self.action_press()

    def action_move(self, steps: int) -> None:
        self.editing.move(steps, wrap=abs(steps) == 1)
        self.redraw()

    def action_sideways(self, step: int) -> None:
        editing = self.editing
        if editing.row.boxes:
            editing.box = (editing.box + step) % len(editing.row.boxes)
        elif editing.row.opened == (step < 0):
            editing.fold()
        self.redraw()

    async def action_press(self) -> None:
        editing, box = self.editing, self.editing.current_box
        if box and box.change:
            editing.apply(box.change)
            self.changed()
        elif editing.row.action:
            await self.run_action(editing.row.action)
        elif editing.row.opened is not None:
            editing.fold()
            self.redraw()
        else:
            self.start_typing()

    def start_typing(self, first: str = "") -> None:
        row, field = self.editing.row, self._form.field
        self._typing = row
        self.editing.hold_open()
        with field.prevent(field.Changed):
            field.value = printable(row.text)
        field.placeholder = printable(row.placeholder.removeprefix("+ ")) if not row.boxes else ""
        if row.invites_more and not row.needed:
            field.placeholder = "another command, or just enter to go on"
        field.display = True
        field.select_all()
        field.select_on_focus = not first
        if first:
            field.replace(first, *field.selection)
        self.set_focus(field, scroll_visible=False)
        self.redraw()

    def on_input_changed(self) -> None:
        row = self._typing
        if row and not (row.adds or self.editing.on_run_setting or self._checking):
            self._checking = True
            self._check_as_typed(row)

    @work
    async def _check_as_typed(self, row: FormRow) -> None:
        """Check the design on a thread, since a pattern or a range may be slow to expand."""
        checked = None
        while self._typing is row and (text := self._form.field.value) != checked:
            checked = text
            with suppress(InputError):  # it is half typed
                version = self.editing.with_text(row, text)
                self.backup.keep(self.draft, version)
                found = await asyncio.to_thread(self.editing.inspect, version)
                if self._typing is row and self.editing.preview(row, version, found):
                    self.redraw()
        self._checking = False
        if self._typing is not row:
            self.on_input_changed()

    def on_input_submitted(self) -> None:
        self.action_submit()

    def action_accept(self, step: int, go_on: bool = False) -> None:
        """Leave for a neighbouring row. With `go_on`, typing goes on there."""
        if self._finish_typing():
            self.editing.move(step)
            self.redraw()
            if go_on and self.editing.row.write and not self.editing.row.boxes:
                self.start_typing()

    def action_submit(self) -> None:
        """Stay on a row that is wrong. Otherwise ask for the next value that is missing."""
        row, editing, place = self._typing, self.editing, self.editing.cursor
        blank = not self._form.field.value.strip()
        if not (row and self._finish_typing()):
            return
        wrong = editing.rows[min(place, len(editing.rows) - 1)].problems
        waiting = next((later for later in editing.rows[place + 1 :] if later.needed), None)
        inviting = next((one for one in editing.rows if one.invites_more), None)
        is_first_command = row.key == ("command",) and row.needed
        if waiting and not (wrong or (blank and row.needed)):
            editing.go_to(waiting.key)
            self.ask_for_value()
        elif inviting and not blank and (row.invites_more or (is_first_command and not wrong)):
            editing.go_to(inviting.key)
            self.start_typing()
        elif not (wrong or row.adds) and editing.row.key == row.key:
            editing.move(1)
        self.redraw()

    def ask_for_value(self) -> None:
        row = self.editing.row
        if row.action:
            self.call_next(self.run_action, row.action)
        elif not row.boxes:
            self.start_typing()

    def action_cancel(self) -> None:
        self._stop_typing()
        self.editing.update()
        self.changed()

    def _finish_typing(self) -> bool:
        """Accept the typed text. Returns False if it is refused, and typing goes on."""
        if not (row := self._typing):
            return True
        text = self._form.field.value
        try:
            if text != printable(row.text):
                self.editing.enter(row, text)
            else:
                self.editing.update()
        except InputError as error:
            self.editing.row.problems, self.editing.row.needed = [*error.problems], False
            self.redraw()
            return False
        self._stop_typing()
        self.changed()
        return True

    def _stop_typing(self) -> None:
        self._typing = None
        self.set_focus(None)
        self._form.field.display = False
