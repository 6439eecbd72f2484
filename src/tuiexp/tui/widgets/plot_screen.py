"""What a screen with a plot over a table can do: zoom, give either all the room, and export."""

import os
import re
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from textual import work
from textual.content import Content

from tuiexp.errors import input_error
from tuiexp.render.export import (
    TABLE_SUFFIXES,
    check_plot_path,
    check_table_path,
    free_path,
    plot_bytes,
    save,
    table_bytes,
)
from tuiexp.text import printable
from tuiexp.tui.actions import Action
from tuiexp.tui.choices import ChoiceDialog, MenuItem
from tuiexp.tui.dialogs import ConfirmDialog, InputDialog, TextDialog
from tuiexp.tui.screen import BaseScreen
from tuiexp.tui.widgets.background import Background
from tuiexp.tui.widgets.paragraphs import QuietText, StyledText
from tuiexp.tui.widgets.plot import PlotView
from tuiexp.tui.widgets.table import TableView

_MAX_ZOOM = 4096
_FORMATS = (
    MenuItem(".csv", "Table as CSV", "every column, at full precision"),
    MenuItem(".md", "Table as Markdown", "for a README or an issue"),
    MenuItem(".tex", "Table as LaTeX", "with booktabs, and the best values in bold"),
    MenuItem(".txt", "Plot as text", "to paste into a message"),
    MenuItem(".pdf", "Plot as PDF", "for a paper"),
    MenuItem(".png", "Plot as PNG", "for slides"),
    MenuItem(".svg", "Plot as SVG", "for the web"),
)
LOG_Y = Action("l", "log('y')", "Log", "Make the y axis logarithmic, or linear")
LOG_X = Action("L", "log('x')", "Log x", "Make the x axis logarithmic, or linear", footer=False)
ZOOM_OUT = Action("Z,minus", "zoom(-1)", "Out", "Zoom out")
EXPAND = Action("e", "expand", "Expand", "Give the plot all the room, then the table, then both")
COLUMNS = Action(
    "right_square_bracket", "shift(1)", "Columns", "Show more columns; [ goes back", False
)
EXPORT = Action("w", "export", "Export", "Write the table or the plot to a file")


class PlotScreen(BaseScreen):
    """A screen with a plot over a table: the base of the Run and Analysis screens."""

    AUTO_FOCUS = "TableView"
    DEFAULT_CSS = """
    PlotScreen { overflow: hidden hidden; }
    PlotScreen #plots { height: 5fr; }
    PlotScreen #lower { height: 2fr; min-height: 2; }
    PlotScreen #aside { height: 1fr; padding: 0 1; border-left: solid $frame; }
    PlotScreen #remarks { height: auto; padding: 0 1; background: $surface; }
    PlotScreen.-short #lower, PlotScreen.-plot #lower { height: 2; }
    PlotScreen.-table #plots, PlotScreen.-plotless #plots { display: none; }
    PlotScreen.-table #lower, PlotScreen.-plotless #lower { height: 1fr; }
    """

    def __init__(self) -> None:
        super().__init__()
        self.plot_view, self.table_view = PlotView(), TableView()
        self.zoom = 1
        self.aside, self.remarks = QuietText("aside"), QuietText("remarks")
        """Words go beside the rest where there is room, and otherwise below it."""

    def describe(self) -> None:
        """Show everything but the plots and the table."""
        raise NotImplementedError

    def on_resize(self) -> None:
        self.call_after_refresh(self.describe)

    def on_table_view_resized(self) -> None:
        self.describe()

    def arrange_text(self, *, aside: bool, least: int = 0) -> None:
        """Put the text beside the table or below it, and give the plot any lines to spare.

        The table keeps at least `least` lines.
        """
        self.aside.display, self.remarks.display = aside, not aside
        alone = self.has_class("-table") or self.has_class("-plotless")
        needed = max(len(self.table_view.table.rows) + 1, least, 2)
        self.query_one("#lower").styles.max_height = "100%" if alone else needed

    def replot(self) -> None:
        """Show the plot again, after a change of zoom."""
        raise NotImplementedError

    def export_name(self) -> str:
        raise NotImplementedError

    def restyle(self) -> None:
        for view in self.query(PlotView):
            view.redraw()
        self.table_view.redraw()
        self.describe()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if (action, parameters) == ("zoom", (-1,)):
            return self.zoom > 1
        return super().check_action(action, parameters)

    def action_zoom(self, direction: int) -> None:
        self.zoom = min(self.zoom * 2, _MAX_ZOOM) if direction > 0 else max(self.zoom // 2, 1)
        self.replot()
        self.refresh_bindings()

    def action_shift(self, direction: int) -> None:
        self.table_view.action_shift(direction)

    def action_expand(self) -> None:
        plot, table = self.has_class("-plot"), self.has_class("-table")
        self.set_class(not plot and not table, "-plot")
        self.set_class(plot, "-table")
        self.describe()

    @work
    async def action_export(self) -> None:
        table, plot, style = self.table_view.table, self.plot_view.plot, self.workbench.plot_style
        formats = [f for f in _FORMATS if (table.rows if f.value in TABLE_SUFFIXES else plot)]
        if not formats:
            self.say("There is nothing to export yet.")
            return
        if not (suffix := await self.app.push_screen_wait(ChoiceDialog("Export", formats))):
            return

        check = check_table_path if suffix in TABLE_SUFFIXES else check_plot_path
        name = re.sub(r"[^\w.-]+", "-", self.export_name())[:100]
        if not (chosen := await self.ask_file("Export", Path(name + suffix), check)):
            return
        path, overwrite = chosen

        def write() -> str:
            if plot and suffix not in TABLE_SUFFIXES:
                data = plot_bytes(plot, path, style)
            else:
                data = table_bytes(table, path)
            save(path, data, overwrite=overwrite)
            return f"Wrote {path}"

        self.in_background("Can't export", write)

    async def ask_file(
        self, title: str, usual: Path, check: Callable[[Path], None] = lambda _: None
    ) -> tuple[Path, bool] | None:
        """A file to write, and whether the user has agreed to replace it."""

        def path_of(text: str) -> Path:
            path = Path(os.path.expanduser(text))
            if not path.name or os.path.isdir(path):
                raise input_error("", "This is a folder", "Add a name for the file.")
            path = path if path.suffix else path.with_suffix(usual.suffix)
            check(path)
            return path

        question = InputDialog(
            title, "The file to write:", str(free_path(usual)), path_of, paths=True
        )
        if (text := await self.app.push_screen_wait(question)) is None:
            return None
        if not os.path.exists(path := path_of(text)):
            return path, False
        replace = ConfirmDialog(title, f"{path} exists already. Replace it?")
        return (path, True) if await self.app.push_screen_wait(replace) else None

    def in_background(self, error_title: str, job: Callable[[], str | None]) -> None:
        """Run a job on a thread. Say what it returns, or show why it failed under this title."""
        Background(self).submit(
            job,
            lambda message: self.say(message) if message else None,
            partial(self.explain, error_title),
        )

    def show_whole(self, title: str, parts: Iterable[StyledText]) -> None:
        paragraphs = (Content.styled(printable(text), style) for text, style in parts if text)
        self.app.push_screen(TextDialog(title, Content("\n\n").join(paragraphs)))

    def explain(self, title: str, reason: str) -> None:
        self.app.push_screen(TextDialog(title, reason))
