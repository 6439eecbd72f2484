"""The dialogs that screens share. Each shows text as it is, never as markup, and Esc cancels."""

from collections.abc import Callable
from typing import ClassVar, Generic, TypeVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Static

from tuiexp.errors import InputError
from tuiexp.text import printable
from tuiexp.tui.actions import Action
from tuiexp.tui.error_text import advice_text
from tuiexp.tui.header_footer import KeyLine
from tuiexp.tui.rich_text import lines
from tuiexp.tui.text_input import TextInput

T = TypeVar("T")
CANCEL = Action("escape", "cancel", "Cancel", "")
_CLOSE = Action("escape", "cancel", "Close", "")


class Dialog(ModalScreen[T | None], Generic[T]):
    """A titled box over the screen. It gives its answer, or None if it is cancelled."""

    DEFAULT_CSS = """
    Dialog { align: center middle; background: $background 60%; }
    Dialog:ansi { background: transparent; }
    Dialog > Vertical {
        width: 76; max-width: 100%; height: auto; max-height: 100%; padding: 0 1;
        background: $surface; border: round $primary;
        border-title-color: $accent; border-title-style: bold;
    }
    Dialog.-wide > Vertical { width: 100; }
    Dialog:ansi > Vertical { background: ansi_default; }
    Dialog KeyLine { background: transparent; margin-top: 1; }
    Dialog .note { color: $muted; }
    """
    BINDINGS: ClassVar = [Binding("escape,ctrl+c", "cancel")]

    def __init__(self, title: str, *actions: Action, closing: Action = CANCEL) -> None:
        super().__init__()
        self._heading, self._keys = printable(title), KeyLine(actions, [closing])

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        with Vertical() as frame:
            frame.border_title = Content(self._heading)
            yield from self.body()
            yield self._keys

    def on_mount(self) -> None:
        self.app.clear_notifications()  # they would cover its keys

    def finish(self, answer: T | None) -> None:
        """Close with this answer, once: a key typed twice must not close the screen below."""
        if self.is_active:
            self.dismiss(answer)

    def action_cancel(self) -> None:
        self.finish(None)


class ConfirmDialog(Dialog[str]):
    """A question answered by one key. Gives that key; the usual answers give "y" or None."""

    def __init__(self, title: str, question: str, answers: dict[str, str] | None = None) -> None:
        self._question, self._answers = question, answers or {"y": "Yes", "n": "No"}
        keys = [Action(key, f"answer('{key}')", word, "") for key, word in self._answers.items()]
        super().__init__(title, *keys)

    def body(self) -> ComposeResult:
        yield Static(lines(self._question))

    def on_key(self, event: events.Key) -> None:
        if event.key in self._answers:
            event.stop()
            self.action_answer(event.key)

    def action_answer(self, key: str) -> None:
        self.finish(None if self._answers[key] == "No" else key)


class TextDialog(Dialog[str]):
    """Text to read, which scrolls if it is long. Gives the key of one of its `offers`, or None."""

    DEFAULT_CSS = "TextDialog VerticalScroll { height: auto; }"
    BINDINGS: ClassVar = [Binding("enter,q,question_mark,f1", "cancel")]

    def __init__(
        self, title: str, text: str | Content, offers: dict[str, str] | None = None
    ) -> None:
        self._offers = [
            Action(key, f"answer('{key}')", word, "") for key, word in (offers or {}).items()
        ]
        super().__init__(title, *self._offers, closing=_CLOSE)
        self._text = Static(lines(text) if isinstance(text, str) else text)
        self._page = VerticalScroll(self._text)

    def replace_text(self, text: Content) -> None:
        self._text.update(text)
        self.call_after_refresh(self._offer_scrolling)

    def on_key(self, event: events.Key) -> None:
        if any(offer.keys == event.key for offer in self._offers):
            event.stop()
            self.action_answer(event.key)

    def action_answer(self, key: str) -> None:
        self.finish(key)

    def body(self) -> ComposeResult:
        yield self._page

    def on_resize(self) -> None:
        self._page.styles.max_height = max(self.size.height - 4, 1)
        self.call_after_refresh(self._offer_scrolling)

    def _offer_scrolling(self) -> None:
        more = Action("↓", "scroll_on", "More", "")
        long = self._page.max_scroll_y > 0
        self._keys.show([*self._offers, more] if long else self._offers, [_CLOSE])

    def action_scroll_on(self) -> None:
        self._page.scroll_page_down(animate=False)


class PrintoutDialog(TextDialog):
    """What a program printed. It takes the whole window, so that lines of 79 characters fit."""

    DEFAULT_CSS = """
    PrintoutDialog > Vertical, PrintoutDialog.-wide > Vertical {
        width: 100%; height: 100%; padding: 0; border-left: none; border-right: none;
    }
    PrintoutDialog VerticalScroll { height: 1fr; }
    """


class InputDialog(Dialog[str]):
    """A line of text. While `check` raises InputError, the dialog stays and says why."""

    DEFAULT_CSS = """
    InputDialog TextInput { margin-top: 1; }
    InputDialog #problem { color: $error; display: none; }
    """

    def __init__(
        self,
        title: str,
        prompt: str,
        value: str = "",
        check: Callable[[str], object] | None = None,
        *,
        paths: bool = False,
    ) -> None:
        """With `paths`, Tab completes the names of files."""
        complete = [Action("tab", "complete", "Complete", "")] if paths else []
        super().__init__(title, Action("enter", "accept", "Accept", ""), *complete)
        self._prompt, self._check = prompt, check
        self._entry = TextInput(value, paths=paths)

    def body(self) -> ComposeResult:
        yield Static(lines(self._prompt), classes="note")
        yield self._entry
        yield Static(id="problem")

    def on_input_submitted(self) -> None:
        self.action_accept()

    def action_complete(self) -> None:
        self._entry.action_complete()

    def action_accept(self) -> None:
        text = self._entry.value.strip()
        try:
            if self._check:
                self._check(text)
        except InputError as error:
            problem = self.query_one("#problem", Static)
            problem.update(lines("\n".join(map(advice_text, error.problems))))
            problem.display = True
        else:
            self.finish(text)
