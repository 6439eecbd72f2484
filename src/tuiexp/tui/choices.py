"""The dialogs that offer a list: to choose one of it, or to tick several."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import ClassVar, Generic, TypeVar

from rich.cells import cell_len
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Static

from tuiexp.text import printable
from tuiexp.tui.actions import Action
from tuiexp.tui.dialogs import Dialog
from tuiexp.tui.menu import Menu, MenuLine
from tuiexp.tui.rich_text import lines
from tuiexp.tui.text_input import TextInput
from tuiexp.tui.theme import TALL

T = TypeVar("T")
R = TypeVar("R")
_LABEL, _DETAIL_LINES, _DETAIL_WIDTH = 30, 5, 62


@dataclass(frozen=True)
class MenuItem(Generic[T]):
    """One choice of a ChoiceDialog."""

    value: T
    label: str
    note: str = ""
    """Shown beside the label."""
    details: str = ""
    """Shown under the list while this choice is highlighted."""
    keywords: str | Callable[[], str] = ""
    """Not shown, but typing finds them too. A function is called when they are first needed."""

    @cached_property
    def searched(self) -> str:
        """All that typing finds, with each keyword on a line of its own."""
        keywords = self.keywords() if callable(self.keywords) else self.keywords
        return f"{self.label} {self.note}\n{keywords}\n".casefold()


class _WordInput(TextInput):
    """A line for one word, which leaves the space bar to its dialog."""

    def check_consume_key(self, key: str, character: str | None) -> bool:
        return key != "space" and super().check_consume_key(key, character)


class ListDialog(Dialog[R], Generic[T, R]):
    """A list with a cursor, which typing narrows."""

    DEFAULT_CSS = "ListDialog #details { border-top: solid $frame; }"
    SEARCH_INPUT: ClassVar[type[TextInput]] = TextInput
    BINDINGS: ClassVar = [
        Binding("down,tab", "step('cursor_down')", priority=True),
        Binding("up,shift+tab", "step('cursor_up')", priority=True),
        Binding("pagedown", "step('page_down')"),
        Binding("pageup", "step('page_up')"),
    ]

    def __init__(
        self, title: str, choices: Sequence[MenuItem[T]], current: T | None, *actions: Action
    ) -> None:
        super().__init__(title, *actions)
        self._choices, self._shown, self._current = choices, list(choices), current
        self._list = Menu()
        self._list.can_focus = False
        self._details = Static(id="details", classes="note")
        self._details.display = any(choice.details for choice in choices)

    def body(self) -> ComposeResult:
        yield self.SEARCH_INPUT(placeholder="Type to narrow the list")
        yield self._list
        yield self._details

    def on_mount(self) -> None:
        self._fill(next((i for i, c in enumerate(self._shown) if c.value == self._current), 0))

    def on_resize(self) -> None:
        room = self.size.height - 5
        if self._details.display:
            most = 2 if self.size.height < TALL else _DETAIL_LINES
            needed = max(_line_count(choice.details) for choice in self._choices)
            self._details.styles.height = height = min(needed, most) + 1
            room -= height
        self._list.styles.height = max(min(len(self._choices), room), 1)
        self.call_after_refresh(self._list.scroll_to_highlight)

    def on_input_changed(self, event: TextInput.Changed) -> None:
        typed = event.value.strip().casefold()
        found = [c for c in self._choices if all(word in c.searched for word in typed.split())]
        found.sort(key=lambda choice: _distance(choice, typed))
        if found != self._shown:
            self._shown = found
            self._fill(0)

    def _fill(self, highlighted: int) -> None:
        widths = sorted(cell_len(printable(c.label)) for c in self._choices if c.note) or [0]
        # A few long labels must not push every note out of sight.
        width = widths[-1 if widths[-1] <= _LABEL else len(widths) // 2]

        def line(choice: MenuItem[T], _: int) -> Content:
            label = printable(choice.label)
            label = f" {label}{' ' * (width - cell_len(label))}  "
            return Content.assemble(
                self._mark(choice), label, (printable(choice.note), "dim not bold")
            )

        self._list.set_options(MenuLine(partial(line, choice)) for choice in self._shown)
        self._list.highlighted = highlighted if self._shown else None
        self._describe()

    def _mark(self, choice: MenuItem[T]) -> Content:
        """What stands before a choice's label."""
        return Content()

    def _describe(self) -> None:
        place = self._list.highlighted
        self._details.update(lines("" if place is None else self._shown[place].details))

    def on_option_list_option_highlighted(self) -> None:
        self._describe()

    async def action_step(self, action: str) -> None:
        await self._list.run_action(action)

    def on_input_submitted(self) -> None:
        self.action_accept()

    def action_accept(self) -> None:
        raise NotImplementedError

    @property
    def _highlighted(self) -> MenuItem[T] | None:
        return None if self._list.highlighted is None else self._shown[self._list.highlighted]


class ChoiceDialog(ListDialog[T, T]):
    """One of a list."""

    def __init__(
        self, title: str, choices: Sequence[MenuItem[T]], current: T | None = None
    ) -> None:
        super().__init__(title, choices, current, Action("enter", "accept", "Choose", ""))

    def on_option_list_option_selected(self) -> None:
        self.action_accept()

    def action_accept(self) -> None:
        if self._highlighted:
            self.finish(self._highlighted.value)


class TickDialog(ListDialog[T, list[T]]):
    """Several of a list, in the order ticked. With none ticked, it gives the highlighted one."""

    BINDINGS: ClassVar = [Binding("space", "tick", priority=True)]
    SEARCH_INPUT = _WordInput

    def __init__(
        self,
        title: str,
        choices: Sequence[MenuItem[T]],
        others: Sequence[MenuItem[T]],
        ticked: Sequence[T] = (),
        current: T | None = None,
    ) -> None:
        """The `others` end the list. They have no box, and one that is chosen is given alone."""
        keys = Action("space", "tick", "Tick", ""), Action("enter", "accept", "Accept", "")
        super().__init__(title, [*choices, *others], current, *keys)
        self.ticked, self._others = [*ticked], others

    def on_option_list_option_selected(self) -> None:
        self.action_tick()

    def _mark(self, choice: MenuItem[T]) -> Content:
        if choice in self._others:
            return Content("    ")
        return Content.styled(" [x]", "bold") if choice.value in self.ticked else Content(" [ ]")

    def action_tick(self) -> None:
        if not (choice := self._highlighted):
            return
        if choice in self._others:
            self.finish([choice.value])
            return
        rest = [value for value in self.ticked if value != choice.value]
        self.ticked = rest if choice.value in self.ticked else [*rest, choice.value]
        place = self._shown.index(choice)
        following = [one for one in self._shown[place + 1 : place + 2] if one not in self._others]
        self._fill(place + len(following))

    def action_accept(self) -> None:
        choice = self._highlighted
        if self.ticked and choice not in self._others:
            self.finish(self.ticked)
        elif choice:
            self.finish([choice.value])


def _line_count(text: str) -> int:
    """About the most lines that the text takes under the list."""
    return sum(len(line) // _DETAIL_WIDTH + 1 for line in text.splitlines())


def _distance(choice: MenuItem[T], typed: str) -> tuple[bool, ...]:
    """How poorly a choice matches. A whole label or keyword is best, then the start of a label."""
    label = choice.label.casefold()
    if not typed:
        return ()
    return (
        label != typed,
        f"\n{typed}\n" not in choice.searched,
        not label.startswith(typed),
        typed not in label,
        typed not in choice.note.casefold(),
    )
