"""What a screen can do. One table of these gives its keys, footer, help and command palette."""

from collections.abc import Iterable
from dataclasses import dataclass

from textual.binding import Binding

_KEY_NAMES = {
    "question_mark": "?",
    "exclamation_mark": "!",
    "colon": ":",
    "slash": "/",
    "plus": "+",
    "minus": "-",
    "escape": "esc",
    "left_square_bracket": "[",
    "right_square_bracket": "]",
}


@dataclass(frozen=True)
class Action:
    """One thing that a screen can do, with its keys and its help."""

    keys: str
    """Textual's names, with commas between. The first is the one shown."""
    name: str
    """A Textual action: "zoom" calls the screen's `action_zoom`."""
    label: str
    """A word or two for the footer."""
    help: str
    footer: bool = True
    """Whether the footer shows it, if there is room. Earlier actions get the room first."""

    @property
    def key(self) -> str:
        first = self.keys.split(",")[0]
        return _KEY_NAMES.get(first, first)


def bindings(actions: Iterable[Action]) -> list[Binding]:
    return [Binding(action.keys, action.name, action.label) for action in actions]


HELP = Action("question_mark,f1", "help", "Help", "Show the keys")
QUIT = Action("q,ctrl+c,ctrl+q", "app.quit", "Quit", "Quit; runs go on without the interface")
EVERYWHERE = (
    Action("1", "app.design", "Design", "Go to the design", footer=False),
    Action("2", "app.run", "Run", "Go to the run", footer=False),
    Action("3", "app.analysis", "Analysis", "Go to the analysis", footer=False),
    Action("0", "app.start", "Start", "Go to the start screen", footer=False),
    Action("escape", "app.go_back", "Back", "Go back", footer=False),
    Action("g", "app.cycle_plot_style", "Glyphs", "Draw in braille, blocks or ASCII", footer=False),
    Action("colon,ctrl+p", "palette", "Commands", "Find a command by name", footer=False),
    HELP,
    QUIT,
)
