"""The Design screen's panels: the form, the help on its current row, and the design as a file."""

from textual.app import ComposeResult
from textual.containers import Container, Vertical, VerticalScroll
from textual.content import Content
from textual.widgets import Static

from tuiexp.text import printable
from tuiexp.tui.design.form_state import FormState
from tuiexp.tui.design.form_widget import FormWidget
from tuiexp.tui.design.recovery import Backup
from tuiexp.tui.design.row import Change, FormRow
from tuiexp.tui.rich_text import highlighted_toml, lines
from tuiexp.tui.screen import BaseScreen, ScreenPart

_LONGEST_PREVIEW = 20_000
"""A longer file is shown as it was opened, since laying it out again at each key would be slow."""


class Panels(ScreenPart[BaseScreen]):
    """Shows the form's state. The other parts change that state, and then call it."""

    def __init__(self, screen: BaseScreen, editing: FormState, backup: Backup) -> None:
        super().__init__(screen)
        self.editing, self.backup = editing, backup
        self.form, self._help, self._preview = FormWidget(), Static(id="help"), Static()
        self.typed_row: FormRow | None = None
        """The row that is being typed in, as it was when typing began."""
        self.run_tried = False
        """Whether a run was tried, after which an empty field is a problem like any other."""
        self._texts = ("", "", "", "")
        self._previewed: object = None

    def compose(self) -> ComposeResult:
        with Container(id="panels"):
            yield self.form
            with Vertical(id="side"):
                yield self._help
                with VerticalScroll(self._preview, id="preview", can_focus=False) as preview:
                    preview.border_title = "As a file"

    def apply(self, change: Change, go_to: object = None) -> None:
        """Change the design and show the result, with the cursor on the row of this key."""
        self.editing.apply(change)
        if go_to:
            self.editing.go_to(go_to)
        self.changed()

    def require_valid(self) -> bool:
        """Check the design again before it is run. If it has a problem, go there and say so."""
        self.editing.update()
        if invalid := self.editing.go_to_problem():
            self.run_tried = True
            self.redraw()
            self.screen.say("The design can't run until this is fixed.")
        return not invalid

    def recheck(self) -> None:
        self.editing.update()
        self.changed()

    def changed(self) -> None:
        self.backup.keep(self.editing.draft, self.editing.draft.current)
        self.redraw()

    def redraw(self) -> None:
        editing, form, typing = self.editing, self.form, bool(self.typed_row)
        form.show(
            editing.rows, editing.cursor, editing.box, run_tried=self.run_tried, typing=typing
        )
        key = "" if editing.row.parameter else next(iter(editing.row.fields), "")
        texts = editing.summary(), editing.heading(), editing.help(), key
        if texts != self._texts:
            self._texts = summary, heading, help, key = texts
            self._help.border_subtitle = Content(printable(key))
            form.border_subtitle = Content(summary)
            self._help.border_title = Content(printable(heading))
            self._help.update(lines(help), layout=False)
        form.set_class(bool(editing.found.problems), "-invalid")
        self.screen.sub_title = editing.draft.title
        self.screen.call_after_refresh(self.show_file)
        self.screen.refresh_bindings()

    def show_file(self) -> None:
        version = self.editing.version
        if self.screen.has_class("-wide") and version is not self._previewed:
            self._previewed = version
            short = len(version.source_text) < _LONGEST_PREVIEW
            self._preview.update(highlighted_toml(version.text if short else version.source_text))


class FormPart(ScreenPart[BaseScreen]):
    """One job of the Design screen."""

    def __init__(self, panels: Panels) -> None:
        super().__init__(panels.screen)
        self.panels, self.editing, self.draft = panels, panels.editing, panels.editing.draft
