"""The start screen's lists and preview, and keeping them up to date."""

from textual.app import ComposeResult
from textual.containers import Container, Vertical

from tuiexp.tui.start import items
from tuiexp.tui.start.item_list import ItemList
from tuiexp.tui.start.preview import Preview
from tuiexp.tui.start.run_items import RunItems
from tuiexp.tui.theme import TALL, WIDE

_PLOT_LINES, _TEXT_LINES = 11, 4
"""The least room of a preview under the lists, with a plot and without one."""
_ROOMY = 36
"""From this many lines the preview fits under the lists, which then have room for whole answers."""


class Lists(Container):
    """The user's runs and designs, with a preview of the selected one."""

    DEFAULT_CSS = """
    Lists {
        Preview { height: 1fr; }
        #lists { height: auto; }
        &.-beside { layout: horizontal; }
        &.-beside #lists { width: 5fr; }
        &.-beside Preview { width: 4fr; height: 100%; margin-left: 2; }
    }
    """

    def __init__(self) -> None:
        super().__init__()
        self.runs, self.designs = ItemList("Runs"), ItemList("Designs")
        self.run_items, self.preview = RunItems(self, self._show_runs), Preview()
        self._with_examples = False
        self._selected_kind = ""

    def compose(self) -> ComposeResult:
        yield Vertical(self.runs, self.designs, id="lists")
        yield self.preview

    def on_mount(self) -> None:
        self.run_items.find()
        self.runs.set_items(self.run_items.items())
        self.refresh_designs()
        if live := [item for item in self.runs.items if item.done is not None]:
            self.runs.go_to(live[0].target)
        self.timer = self.set_interval(1, self.poll)

    @property
    def focused_list(self) -> ItemList:
        return self.runs if self.is_attached and self.screen.focused is self.runs else self.designs

    def refresh_runs(self) -> None:
        self.run_items.find()
        self._show_runs()

    def poll(self) -> None:
        self.run_items.update(self.runs.in_sight)
        self._show_runs()

    def _show_runs(self) -> None:
        had_runs = bool(self.runs.items)
        self.runs.set_items(self.run_items.items())
        if had_runs != bool(self.runs.items):
            self.refresh_designs()
        self._arrange()

    def refresh_designs(self) -> None:
        """List the designs and, if asked, the examples. Without any work, list ways to begin."""
        own = items.designs()
        if not (self._with_examples or own or self.runs.items):
            self.designs.title = "Ways to begin"
            self.designs.set_items(items.ways_to_begin())
        elif self._with_examples:
            self.designs.title = "Designs and examples" if own else "Examples"
            self.designs.set_items([*own, *items.examples()])
        else:
            self.designs.title = "Designs"
            self.designs.set_items(own)
        self._arrange()

    def toggle_examples(self) -> None:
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
        if not (isinstance(self.screen.focused, ItemList) and self.screen.focused.items):
            self.screen.set_focus(
                self.runs if self.runs.items else self.designs, scroll_visible=False
            )
        self._describe()

    def _describe(self) -> None:
        if not (item := self.focused_list.item):
            return
        preview = self.run_items.previews.get(item.target)
        self.preview.show(item, preview.plot if preview else None)
        if self.screen.is_current:
            self.run_items.read_next(item.target, self.runs.in_sight)
        if item.kind != self._selected_kind:
            self._selected_kind = item.kind
            self.screen.refresh_bindings()
