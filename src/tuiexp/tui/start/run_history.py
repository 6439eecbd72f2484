"""The start screen's keys that set a run beside another: their differences, and reproducing it."""

from functools import partial
from pathlib import Path

from textual.content import Content

from tuiexp.store.folder import Run, is_run, open_run
from tuiexp.store.origin import read_origin
from tuiexp.text import printable
from tuiexp.tui.screen import BaseScreen, ScreenPart
from tuiexp.tui.start.lists import Lists
from tuiexp.tui.widgets.background import Background

_STYLES = {"  +": "$success", "  -": "$error", "  @": "$secondary"}


class RunHistory(ScreenPart[BaseScreen]):
    """Shows what changed between two runs, and runs one again from its folder."""

    def __init__(self, screen: BaseScreen, lists: Lists) -> None:
        super().__init__(screen)
        self._lists = lists

    def allowed(self) -> dict[str, bool]:
        on_runs = self._lists.focused_list is self._lists.runs
        return {"differences": on_runs and len(self._pair()) == 2, "reproduce": on_runs}

    def _pair(self) -> list[Path]:
        """The two marked runs, or else the selected one and its origin, with the earlier first."""
        runs = self._lists.runs
        paths = [Path(one.target) for one in sorted(runs.chosen, key=runs.items.index)[::-1]]
        origin = read_origin(paths[0]) if len(paths) == 1 else None
        return [origin, *paths] if origin and is_run(origin) else paths

    def action_differences(self) -> None:
        old, new = self._pair()
        title = f"From {old.name} to {new.name}"
        show = partial(self._show, title)
        Background(self.screen).submit(partial(_differences, old, new), show, show)

    async def action_reproduce(self) -> None:
        from tuiexp.tui.dialogs import ConfirmDialog

        if not (item := self._lists.runs.item):
            return
        question = f"Run the design and the code that {item.name} holds, and compare the results?"
        if await self.screen.app.push_screen_wait(ConfirmDialog("Reproduce", question)):
            self.screen.say("Reproducing it. Stay in the interface until the result is shown.")
            show = partial(self._show, f"Reproducing {item.name}")
            Background(self.screen).submit(partial(_reproduced, Path(item.target)), show, show)

    def _show(self, title: str, text: str) -> None:
        from tuiexp.tui.dialogs import PrintoutDialog

        lines = [printable(line.expandtabs(4)) for line in text.split("\n")]
        styled = (Content.styled(line, _style(line)) for line in lines)
        self.screen.app.push_screen(PrintoutDialog(title, Content("\n").join(styled)))


def _style(line: str) -> str:
    return _STYLES.get(line[:3], "" if line.startswith(" ") else "bold")


def _differences(old: Path, new: Path) -> str:
    from tuiexp.analysis.run_differences import RunDifferences

    return "\n".join(RunDifferences(open_run(old), open_run(new)).text())


def _reproduced(path: Path) -> str:
    from tuiexp.api.reproducing import reproduce
    from tuiexp.api.running import run_options

    return str(reproduce(Run(path), None, run_options()))
