"""Showing what a point's trials printed, where the design keeps that."""

from functools import partial
from typing import ClassVar

from textual.binding import Binding

from tuiexp.design.points import describe_point
from tuiexp.store.failures import Failure, read_failures
from tuiexp.store.folder import Run
from tuiexp.store.kept_output import OUTPUT, kept_trials, read_output
from tuiexp.tui.actions import Action
from tuiexp.tui.dialogs import PrintoutDialog
from tuiexp.tui.rich_text import lines
from tuiexp.tui.screen import BaseScreen
from tuiexp.tui.widgets.background import Background

_END_LINES, _LONGEST_LINE = 300, 500


def show_output(screen: BaseScreen, run: Run, point: int) -> None:
    """Open the point's first trial that did not finish, or else its first."""

    def show(found: tuple[list[int], dict[int, Failure]]) -> None:
        if not found[0]:
            screen.say("No output of this point has been kept.")
        elif screen.is_active:
            screen.app.push_screen(OutputDialog(run, point, *found))

    Background(screen).submit(partial(_trials, run, point), show, screen.say)


def _trials(run: Run, point: int) -> tuple[list[int], dict[int, Failure]]:
    failures = {one.trial: one for one in read_failures(run) if one.point == point}
    return kept_trials(run, point), failures


class OutputDialog(PrintoutDialog):
    """What one trial printed. Left and right step through the point's trials."""

    BINDINGS: ClassVar = [
        Binding("right", "step(1)", priority=True),
        Binding("left", "step(-1)", priority=True),
    ]

    def __init__(
        self, run: Run, point: int, trials: list[int], failures: dict[int, Failure]
    ) -> None:
        where = f" of {describe_point(run.design, run.points[point])}" if run.design.factors else ""
        super().__init__(f"Output{where}", "")
        self._run, self._point, self._trials, self._failures = run, point, trials, failures
        self._place = next((i for i, trial in enumerate(trials) if trial in failures), 0)
        if len(trials) > 1:
            self._offers.append(Action("←→", "step(1)", "Other trials", ""))

    def on_mount(self) -> None:
        self.action_step(0)

    def action_step(self, step: int) -> None:
        self._place = (self._place + step) % len(self._trials)
        trial = self._trials[self._place]
        failure = self._failures.get(trial)
        heading = f"Trial {trial}" + (f", {failure.status}: {failure.lines[0]}" if failure else "")
        styled = lines(heading).stylize("bold $error" if failure else "bold $primary")
        self.replace_text(styled + "\n" + lines(self._printed(trial)))
        self._page.scroll_home(animate=False)

    def _printed(self, trial: int) -> str:
        if (kept := read_output(self._run, self._point, trial)) is None:
            return "Its file is damaged."
        shown = kept.text().split("\n")
        if (hidden := len(shown) - 2 * _END_LINES) > 1:
            gap = f"--- {hidden:,} more lines are in {self._run.path / OUTPUT} ---"
            shown[_END_LINES:-_END_LINES] = [gap]
        cut = (one if len(one) <= _LONGEST_LINE else f"{one[:_LONGEST_LINE]}..." for one in shown)
        return "\n".join(cut) or "It printed nothing."
