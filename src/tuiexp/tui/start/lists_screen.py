"""The start screen's lists and preview, and keeping them up to date."""

import os
from pathlib import Path

from textual.app import ComposeResult
from textual.containers import Container, Vertical

from tuiexp.tui.bars import KeyLine
from tuiexp.tui.design.document_paths import get
from tuiexp.tui.screen import BaseScreen
from tuiexp.tui.start import items
from tuiexp.tui.start.item_list import ItemList
from tuiexp.tui.start.keys import WAYS_TO_BEGIN
from tuiexp.tui.start.preview import Preview
from tuiexp.tui.start.run_items import RunItems
from tuiexp.tui.theme import TALL, WIDE

_PLOT_LINES, _TEXT_LINES = 11, 4
"""The least room of a preview under the lists, with a plot and without one."""
_ROOMY = 36
"""From this many lines the preview fits under the lists, which then have room for whole answers."""


class ListsScreen(BaseScreen):
    """The user's runs and designs, with a preview of the selected one."""

    AUTO_FOCUS = ""
    DEFAULT_CSS = """
    ListsScreen {
        #ways { dock: none; background: transparent; }
        #panels, Preview { height: 1fr; }
        #lists { height: auto; }
        &.-beside #panels { layout: horizontal; }
        &.-beside #lists { width: 5fr; }
        &.-beside Preview { width: 4fr; height: 100%; margin-left: 2; }
    }
    """

    def __init__(self) -> None:
        super().__init__()
        self.runs, self.designs = ItemList("Runs"), ItemList("Designs")
        self.run_items = RunItems(self, self.refresh_runs)
        self._preview = Preview()
        self._with_examples = self._been_away = False
        self._selected_kind = ""
        self._last_watched: Path | None = None

    def body(self) -> ComposeResult:
        ways = KeyLine(WAYS_TO_BEGIN)
        ways.id = "ways"
        yield ways
        yield Container(Vertical(self.runs, self.designs, id="lists"), self._preview, id="panels")

    def on_mount(self) -> None:
        self.runs.set_items(self.run_items.items())
        self.refresh_designs()
        if live := [item for item in self.runs.items if item.done is not None]:
            self.runs.go_to(live[0].target)
        self._timer = self.set_interval(1, self.refresh_runs)

    def on_screen_resume(self) -> None:
        self.update_title()
        if self._been_away:
            self.refresh_runs()
            self.refresh_designs()
            self._timer.resume()
            if (watched := self.workbench.watched) and watched.path != self._last_watched:
                self._last_watched = watched.path
                self.runs.go_to(str(watched.path))

    def on_screen_suspend(self) -> None:
        self._been_away = True
        self._timer.pause()

    @property
    def focused_list(self) -> ItemList:
        return self.focused if isinstance(self.focused, ItemList) else self.designs

    def update_title(self) -> None:
        here = os.getcwd().replace(os.path.expanduser("~/"), "~/", 1)
        cluster = get(self.workbench.run_settings, "run", "scheduler")
        self.sub_title = f"runs go to {cluster}" if cluster else here

    def refresh_runs(self) -> None:
        had_runs = bool(self.runs.items)
        self.runs.set_items(self.run_items.items())
        if had_runs != bool(self.runs.items):
            self.refresh_designs()
        self._arrange()

    def refresh_designs(self) -> None:
        """List the designs, and the examples if they are asked for or there is nothing else."""
        own = items.designs()
        if self._with_examples or not (own or self.runs.items):
            self.designs.title = "Designs and examples" if own else "Examples"
            self.designs.set_items([*own, *items.examples()])
        else:
            self.designs.title = "Designs"
            self.designs.set_items(own)
        self._arrange()

    def action_examples(self) -> None:
        self._with_examples = not self._with_examples
        self.refresh_designs()
        if first := next((item for item in self.designs.items if item.kind == "example"), None):
            self.designs.go_to(first.target)

    def on_resize(self) -> None:
        self._arrange()

    def on_descendant_focus(self) -> None:
        self._describe()

    def on_option_list_option_highlighted(self) -> None:
        self._describe()

    def restyle(self) -> None:
        self._preview.plot_view.redraw()

    def _arrange(self) -> None:
        """Share the lines among the lists and the preview, and keep the focus on a list."""
        width, height = self.app.size
        room = height - 3
        beside = width >= WIDE and height < _ROOMY
        self.set_class(beside, "-beside")
        if not beside:
            plotted = self.runs.items and not self._with_examples and height >= TALL
            room -= min(max(_PLOT_LINES, room // 2) if plotted else _TEXT_LINES, room // 2 + 1)
        runs, designs = (
            len(one.items) + 1 if one.items else 0 for one in (self.runs, self.designs)
        )
        share = room * 2 // 3 if self._with_examples else room // 3
        designs = min(designs, max(room - runs, share, 2))
        self.designs.styles.height = designs
        self.runs.styles.height = min(runs, max(room - designs, 2))
        if not (isinstance(self.focused, ItemList) and self.focused.items):
            self.set_focus(self.runs if self.runs.items else self.designs, scroll_visible=False)
        self._describe()

    def _describe(self) -> None:
        if not (item := self.focused_list.item):
            return
        preview = self.run_items.previews.get(item.target)
        self._preview.show(item, preview.plot if preview else None)
        if self.is_current:
            self.run_items.read_next(item.target)
        if item.kind != self._selected_kind:
            self._selected_kind = item.kind
            self.refresh_bindings()
