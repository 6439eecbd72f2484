"""What a screen may ask of the app. Screens depend on this, and only the app on the screens."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, cast

if TYPE_CHECKING:
    from textual.dom import DOMNode

    from tuiexp.design.document import Document
    from tuiexp.errors import InputError, RunError
    from tuiexp.store.folder import Run
    from tuiexp.store.housekeeping import DeletedRun
    from tuiexp.tui.design.draft import Draft
    from tuiexp.tui.design.recovery import Backup


class Navigator(Protocol):
    """The app's shared settings, and its ways to open a screen or show a message."""

    plot_style: str
    run_settings: Document
    """Where runs go: see `tui.run_settings`."""
    watched: Run | None
    """The run of the Run tab."""
    deleted: list[list[DeletedRun]]
    """The runs in the trash, by deletion. Quitting removes them for good."""

    @property
    def has_run(self) -> bool: ...

    def open_design(self, path: Path) -> None: ...

    def open_document(self, document: Document, name: str = "", folder: Path = Path()) -> None: ...

    def open_draft(self, draft: Draft, backup: Backup | None = None) -> None: ...

    def open_starter(self) -> object: ...

    def open_run(self, run: Run) -> None: ...

    def run_again(self, run: Run) -> None: ...

    def open_analyses(self, runs: Sequence[Run]) -> None: ...

    def forget_run(self, path: Path) -> None: ...

    def action_analysis(self) -> None: ...

    def say(self, message: str) -> None: ...

    def show_error(self, title: str, error: InputError | RunError) -> None: ...


def navigator_of(node: DOMNode) -> Navigator:
    return cast(Navigator, node.app)
