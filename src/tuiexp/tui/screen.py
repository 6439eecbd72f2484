"""What the screens share: the header line, and keys, footer, help and palette from one table."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import wraps
from inspect import iscoroutinefunction
from typing import Any, ClassVar, Generic, TypeVar

from textual import work
from textual.actions import parse
from textual.app import ComposeResult
from textual.content import Content
from textual.screen import Screen

from tuiexp.errors import InputError, RunError
from tuiexp.tui.actions import EVERYWHERE, HELP, QUIT, Action, bindings
from tuiexp.tui.header_footer import HeaderLine, KeyLine
from tuiexp.tui.navigator import Navigator, navigator_of
from tuiexp.tui.rich_text import key_table, lines


class BaseScreen(Screen[None]):
    """A screen with the header and key lines.

    A subclass sets TAB and ACTIONS and yields its widgets from `body`.

    Its `sub_title` shows at the right of the header. An action that `check_action` refuses is
    left out of the footer and the palette; call `refresh_bindings` when that changes.
    """

    TAB: ClassVar[str] = ""
    ACTIONS: ClassVar[tuple[Action, ...]] = ()
    GUIDE: ClassVar[str] = ""
    """A paragraph for the help screen."""

    def __init_subclass__(cls, **options: Any) -> None:
        cls.BINDINGS = [*bindings(cls.ACTIONS), *bindings(EVERYWHERE)]
        super().__init_subclass__(**options)

    def __init__(self) -> None:
        super().__init__(classes="-narrow -tall")  # the usual size; a change restyles everything
        self._header, self._keys = HeaderLine(self.TAB), KeyLine()
        self.parts: list[ScreenPart[Any]] = []

    @property
    def workbench(self) -> Navigator:
        return navigator_of(self)

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        yield self._header
        yield from self.body()
        self._keys.show(*self.footer())
        yield self._keys

    def on_mount(self) -> None:
        self.bindings_updated_signal.subscribe(self, lambda _: self._keys.show(*self.footer()))

    def watch_sub_title(self) -> None:
        if self.is_attached:
            self._header.refresh()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return all(part.allowed().get(action, True) for part in self.parts)

    def footer(self) -> tuple[list[Action], list[Action]]:
        """The actions at its left and at its right."""
        return [action for action in self._available(self.ACTIONS) if action.footer], [HELP, QUIT]

    def guide(self) -> str:
        return self.GUIDE

    def restyle(self) -> None:
        """Called when the plot style has changed."""

    def say(self, message: str) -> None:
        """A passing note that something was done."""
        self.workbench.say(message)

    @contextmanager
    def showing_errors(self, title: str) -> Iterator[None]:
        """Show bad input raised inside, and go on."""
        try:
            yield
        except (InputError, RunError) as error:
            self.workbench.show_error(title, error)

    def action_help(self) -> None:
        from tuiexp.tui.dialogs import TextDialog

        parts = [key_table(self.ACTIONS), Content.styled("On every screen", "bold $primary")]
        text = Content("\n\n").join(parts) + "\n" + key_table(EVERYWHERE)
        if guide := self.guide():
            text = lines(guide) + "\n\n" + text
        self.app.push_screen(TextDialog(f"Help: {self.TAB or 'Start'}", text))

    @work
    async def action_palette(self) -> None:
        from tuiexp.tui.choices import ChoiceDialog, MenuItem

        actions = [a for a in self._available((*self.ACTIONS, *EVERYWHERE)) if a.name != "palette"]
        choices = [MenuItem(a.name, a.label, f"{a.key:<6} {a.help}") for a in actions]
        if name := await self.app.push_screen_wait(ChoiceDialog("Commands", choices)):
            self.call_later(self.run_action, name)

    def _available(self, actions: tuple[Action, ...]) -> list[Action]:
        return [
            action
            for action in actions
            if action.name.startswith("app.") or self.check_action(*parse(action.name)[1:])
        ]


S = TypeVar("S", bound=BaseScreen)


class ScreenPart(Generic[S]):
    """One job of a screen. Its `action_` methods become the screen's; async ones run as workers."""

    def __init__(self, screen: S) -> None:
        self.screen = screen
        screen.parts.append(self)
        for name in (name for name in dir(self) if name.startswith("action_")):
            method = getattr(self, name)
            setattr(
                screen, name, self._as_worker(method) if iscoroutinefunction(method) else method
            )

    def _as_worker(self, method: Callable[..., Any]) -> Callable[..., Any]:
        return wraps(method)(lambda *given: self.screen.run_worker(method(*given)))

    def allowed(self) -> Mapping[str, bool]:
        """For each action that is not always on offer, whether it is now."""
        return {}
