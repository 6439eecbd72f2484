"""A widget that shows a plot, which is described and drawn off the interface's thread."""

import gc
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from itertools import zip_longest

from rich.text import Text
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from tuiexp.analysis.answer import Heatmap, Plot
from tuiexp.render.text_fitting import rule
from tuiexp.text import printable
from tuiexp.tui.widgets.background import Background
from tuiexp.tui.widgets.style import drawing_style_of

_DELAY_SECONDS, _WAITING = 0.3, "Reading the trials..."


@cache
def _load_libraries() -> None:
    from tuiexp.render.plotting import plot, plotext_adapter  # noqa: F401

    plotext_adapter.load()
    gc.freeze()  # or every full collection would hold up the keys to look through these modules


@dataclass(frozen=True)
class PlotRequest:
    """A plot to draw, and the part of it to show."""

    plot: Plot | Heatmap
    zoom: int = 1
    centre: float = 0.5
    focus: tuple[float, float] | None = None
    panel: str = ""


class PlotView(Widget):
    """A plot, or a message in its place."""

    ALLOW_SELECT = False
    DEFAULT_CSS = "PlotView { width: 1fr; height: 1fr; }"

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self.background = Background(self)
        self.plot: Plot | Heatmap | None = None
        """The one on show."""
        self._source: Callable[[], PlotRequest | None] | str = ""
        self.subject: object = None
        """What the last plot was of, if it was a slow one."""
        self._lines: list[Text] = []
        self._asked = self._answered = self._cleared = 0

    def prepare(self) -> None:
        """Load the plotting libraries while there is nothing to plot yet."""
        Background(self).submit(_load_libraries, lambda _: None, self.say)

    def show(self, source: Callable[[], PlotRequest | None], slow: object = None) -> None:
        """Draw what `source` gives. The old plot stays meanwhile, unless `slow` has changed."""
        self._source, before, self.subject = source, self.subject, slow
        self.redraw()
        if slow and slow != before:
            self.set_timer(_DELAY_SECONDS, partial(self._show_waiting, self._asked))

    def _show_waiting(self, asked: int) -> None:
        if self._answered < asked > self._cleared:
            self._write(_WAITING)

    def say(self, text: str) -> None:
        """Show words in place of a plot."""
        self._source, self.plot, self._cleared = text, None, self._asked
        self._write(text)

    def on_resize(self) -> None:
        self.redraw()

    def redraw(self) -> None:
        source, size, drawing = self._source, self.size, drawing_style_of(self)
        if isinstance(source, str):
            self._write(source)
            return
        if not size.area:
            return
        self._asked = asked = self._asked + 1

        def draw() -> tuple[Plot | Heatmap, list[Text]] | None:
            from tuiexp.render.plotting.plot import Window, draw_plot

            if (request := source()) is None:
                return None
            window = Window(request.zoom, request.centre, request.focus, True, request.panel)
            return request.plot, draw_plot(request.plot, *size, drawing, window)

        def drawn(result: tuple[Plot | Heatmap, list[Text]] | None) -> None:
            if result and asked > self._cleared:
                self._answered, self.plot = asked, result[0]
                self._set(result[1])

        def refused(reason: str) -> None:
            self._answered, self.plot = asked, None
            self._write(reason)

        self.background.submit(draw, drawn, refused)

    def _write(self, text: str) -> None:
        width, height = self.size
        room = max(min(width - 4, 76), 10)
        lines = [
            part for line in text.splitlines() for part in textwrap.wrap(printable(line), room)
        ]
        indent = " " * ((width - max(map(len, lines), default=0)) // 2)
        above = [Text()] * ((height - len(lines) - 1) // 2)
        self._set(
            [rule("", width, drawing_style_of(self)), *above, *(Text(indent + t) for t in lines)]
        )

    def _set(self, lines: list[Text]) -> None:
        """Only the lines that changed are sent to the terminal."""
        before, self._lines = self._lines, lines
        for y, (old, new) in enumerate(zip_longest(before, lines)):
            if old != new or old.style != new.style:
                self.refresh(Region(0, y, self.size.width, 1))

    def render_line(self, y: int) -> Strip:
        style, width = self.rich_style, self.size.width
        if y >= len(self._lines):
            return Strip.blank(width, style)
        line = Text.assemble(self._lines[y])
        return (
            Strip(line.render(self.app.console)).apply_style(style).adjust_cell_length(width, style)
        )
