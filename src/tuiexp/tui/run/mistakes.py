"""A mistake in the user's code: showing its line, editing it, and running again."""

from functools import partial
from pathlib import Path

from textual.content import Content

from tuiexp.analysis.live.failures import brief_message, first_mistake
from tuiexp.design.file import EXAMPLES
from tuiexp.harness.tracebacks import users_frame
from tuiexp.store.folder import Run
from tuiexp.store.state import State
from tuiexp.text import printable
from tuiexp.tui.dialogs import TextDialog
from tuiexp.tui.editor import edit_file
from tuiexp.tui.screen import ScreenPart
from tuiexp.tui.widgets.background import Background
from tuiexp.tui.widgets.plot_screen import PlotScreen

_OFFERS = {"o": "Edit this line", "r": "Run again", "t": "Whole message"}
_ACTIONS = {"o": "open_source", "r": "run_again", "t": "failures"}


class Mistakes(ScreenPart[PlotScreen]):
    """Finds the run's first failure that names a line. If that ended the run, it is shown."""

    def __init__(self, screen: PlotScreen, run: Run) -> None:
        super().__init__(screen)
        self._run, self._state, self._search = run, State(), Background(screen)
        self._message, self._edited = "", False
        self.brief = ""
        """The mistake in a few lines; empty if there is none."""

    def allowed(self) -> dict[str, bool]:
        state, imported = self._state, bool(self._run.design.program.imported)
        beyond_resuming = self._edited or (bool(self.brief) and state.status == "failed")
        again = not (state.live or imported) and (state.status == "finished" or beyond_resuming)
        return {
            "open_source": not state.live and bool(self._place()),
            "run_again": again,
            "resume": not again,
        }

    def follow(self, state: State) -> None:
        before, self._state = self._state, state
        if (before.status, bool(before.failed)) != (state.status, bool(state.failed)):
            self._search.submit(partial(first_mistake, self._run, state), self._found, str)

    def action_open_source(self) -> None:
        if place := self._place():
            with self.screen.showing_errors("Can't edit the file"):
                edit_file(self.screen.app, *place)
                self._edited = True
                self.screen.refresh_bindings()

    def action_run_again(self) -> None:
        self.screen.workbench.run_again(self._run)

    def _place(self) -> tuple[Path, int | None] | None:
        """The file to edit, and its line. An example's code stays as it is."""
        design, frame = self._run.design, users_frame(self._message)
        named = design.function and design.function.file
        path = design.directory / Path(frame.file if frame else named or "").expanduser()
        editable = path.is_file() and path.parent != EXAMPLES.resolve()
        return (path, frame.line if frame else None) if editable else None

    def _found(self, message: str) -> None:
        self._message, self.brief = message, brief_message(message)
        self.screen.refresh_bindings()
        self.screen.describe()
        if message and self._state.status == "failed" and self.screen.is_active:
            dialog = TextDialog("A mistake in the code", _styled(self.brief), _OFFERS)
            self.screen.app.push_screen(dialog, self._answer)

    def _answer(self, key: str | None) -> None:
        if key:
            self.screen.call_later(self.screen.run_action, _ACTIONS[key])


def _styled(brief: str) -> Content:
    cause, *rest = map(printable, brief.expandtabs(4).split("\n"))
    styles = {">": "bold", " ": "$muted"}
    details = [Content.styled(line, styles.get(line[:1], "")) for line in rest]
    return Content("\n").join([Content.styled(cause, "bold $error"), Content(), *details])
