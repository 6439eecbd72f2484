"""The Design screen. It passes events to its parts, which have a job each."""

from dataclasses import replace

from textual import events
from textual.app import ComposeResult

from tuiexp.design.document import Document
from tuiexp.tui.actions import Action
from tuiexp.tui.design.draft import Draft
from tuiexp.tui.design.file_actions import FileActions
from tuiexp.tui.design.form_state import FormState
from tuiexp.tui.design.form_widget import FormWidget
from tuiexp.tui.design.keys import ACTIONS, MOVES, WHILE_TYPING
from tuiexp.tui.design.launcher import Launcher
from tuiexp.tui.design.line_editor import LineEditor
from tuiexp.tui.design.panels import Panels
from tuiexp.tui.design.program_actions import ProgramActions
from tuiexp.tui.design.recovery import Backup, edits_of
from tuiexp.tui.design.row_actions import RowActions
from tuiexp.tui.design.standby import Standby
from tuiexp.tui.design.trying import Trying
from tuiexp.tui.screen import BaseScreen


class DesignScreen(BaseScreen):
    """The form in which a design is edited, saved and run."""

    TAB = "Design"
    ACTIONS = ACTIONS
    AUTO_FOCUS = ""
    DEFAULT_CSS = """
    DesignScreen {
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

    def __init__(self, draft: Draft, run_settings: Document, backup: Backup | None = None) -> None:
        super().__init__()
        if not backup and (recovered := edits_of(draft)):
            draft.adopt(recovered.draft.current)
            backup = recovered.backup
        self.draft, self.backup = draft, backup or Backup()
        self.editing = FormState(draft, run_settings)
        self._panels = panels = Panels(self, self.editing, self.backup)
        self._editor, self._files = LineEditor(panels), FileActions(panels)
        self._rows = RowActions(panels, self._editor)
        ProgramActions(panels, self._editor)
        self._standby, self._trying = Standby(panels), Trying(panels)
        Launcher(panels, self._files, self._standby)

    def body(self) -> ComposeResult:
        yield from self._panels.compose()

    def footer(self) -> tuple[list[Action], list[Action]]:
        if self._panels.typed_row:
            return WHILE_TYPING
        (press, *left), right = super().footer()
        row, box = self.editing.row, self.editing.current_box
        if box and box.change:
            move = Action("←→", "sideways(1)", "Move", "")
            return [replace(press, keys="space", label="Tick"), move, *left], right
        verb = {True: "Close", False: "Open", None: "Choose" if row.action else "Edit"}[row.opened]
        return [replace(press, label=verb), *left], right

    def guide(self) -> str:
        return self.editing.help()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if self._panels.typed_row:
            return action in ("accept", "submit", "cancel", "help")
        return super().check_action(action, parameters)

    async def may_close(self) -> bool:
        """Whether the form may go, which with unsaved edits is for the user to say."""
        self._editor.finish()
        return await self._files.settle_edits()

    def on_mount(self) -> None:
        if self.draft.edited:
            self.say("These unsaved edits were recovered. Press s to save or u to undo them.")
        elif not (self.draft.document or self.draft.current.syntax_error):
            self._editor.start()
        elif self.editing.go_to_problem() and self.editing.row.needed and not self.draft.path:
            self._editor.ask_for_value()
        self._panels.redraw()
        if not self.app.is_headless:
            self.run_worker(self._standby.keep_ready())

    def on_screen_resume(self) -> None:
        self._files.follow_file()
        self.call_after_refresh(self.run_worker, self._trying.read_earlier_run)

    def on_resize(self) -> None:
        self.call_after_refresh(self._panels.show_file)

    async def on_key(self, event: events.Key) -> None:
        if self._panels.typed_row:
            return
        # A digit that has no screen to go to is the start of a value.
        idle_digits = "1456789" if self.workbench.has_run else "123456789"
        if event.key in MOVES:
            event.stop()
            await self.run_action(MOVES[event.key])
        elif event.key in [*idle_digits] and self.editing.row.takes_text:
            event.stop()
            event.prevent_default()
            self._editor.start(event.key)

    def on_form_widget_pressed(self, event: FormWidget.Pressed) -> None:
        self._rows.click(event.row, event.box)

    def on_input_changed(self) -> None:
        self._editor.text_changed()

    def on_input_submitted(self) -> None:
        self._editor.action_submit()
