"""The start screen's panel about the selected item: a run's answer and plot, or a design's text."""

from functools import partial

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content

from tuiexp.analysis.answer import Heatmap, Plot
from tuiexp.tui.rich_text import highlighted_toml, lines
from tuiexp.tui.start.items import Item
from tuiexp.tui.widgets.paragraphs import QuietText, fit_paragraphs
from tuiexp.tui.widgets.plot import PlotRequest, PlotView

_LEAST_PLOT, _ROOMY = 7, 20


class Preview(Vertical):
    """A few sentences about an item, over its plot or its design."""

    DEFAULT_CSS = """
    Preview { border-top: solid $frame; border-title-color: $primary; border-title-style: bold; }
    Preview QuietText { height: auto; padding: 0 1; }
    Preview #design { text-wrap: nowrap; text-overflow: ellipsis; }
    Preview PlotView { max-height: 26; }
    """

    def __init__(self) -> None:
        super().__init__()
        self._words, self._design, self.plot_view = QuietText(), QuietText("design"), PlotView()
        self._item: Item | None = None
        self._plot: Plot | Heatmap | None = None

    def compose(self) -> ComposeResult:
        yield from (self._words, self._design, self.plot_view)

    def show(self, item: Item, plot: Plot | Heatmap | None) -> None:
        if item == self._item and plot is self._plot:
            return
        if plot and plot is not self._plot:
            self.plot_view.show(partial(PlotRequest, plot))
        elif not plot:
            self.plot_view.say("")
        self._item, self._plot = item, plot
        self.border_title = lines(f" {item.name} ")
        self.on_resize()

    def on_resize(self) -> None:
        if not (item := self._item):
            return
        width, height = self.size
        is_run = item.kind == "run"
        parts = [(item.details, "bold" if is_run else ""), (item.note, "$accent")]
        most = 2 if self._plot and height < _ROOMY else 6
        words = fit_paragraphs(parts, width - 2, min(most, height), "")
        self._words.show(words)
        self.plot_view.display = bool(self._plot) and height - most >= _LEAST_PLOT
        self._design.display = not is_run and height > _LEAST_PLOT
        if self._design.display:
            self._design.show(
                Content("\n") + highlighted_toml("\n".join(item.text.split("\n")[:height]))
            )
