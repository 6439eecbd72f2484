"""The runs behind the Analysis screen."""

from collections.abc import Sequence
from dataclasses import replace

from tuiexp.analysis.views import VIEWS, Request, default_views
from tuiexp.api.analyzer import Analyzer
from tuiexp.design.model import Factor
from tuiexp.options import as_field
from tuiexp.store.folder import Run
from tuiexp.text import counted
from tuiexp.tui.analysis.keys import OPTION_KEYS


def as_key(name: str, value: str) -> str:
    """An option's field, and the key that leads to it: "transform = log (press O)"."""
    field = as_field(name, value)
    known = any(one.name == name for view in VIEWS.values() for one in view.options)
    return f"{field} (press {OPTION_KEYS.get(name, 'O')})" if known else field


class LoadedRuns(Analyzer):
    """An analyzer that speaks in the interface's words. Ask it off the interface's thread."""

    def __init__(self, runs: Sequence[Run]) -> None:
        super().__init__(runs, as_key)

    @property
    def caption(self) -> str:
        names = ", ".join(run.name for run in self.runs)
        caption = f"{names}: {counted(sum(state.done for state in self.states), 'trial')}"
        return f"{caption} so far" if self.live else caption

    @property
    def live(self) -> bool:
        """Whether a run was still going when its trials were read."""
        return any(state.live for state in self.states)

    def unmet_need(self, view: str) -> str:
        """What the runs lack for a view; empty if it applies."""
        design = self.runs[0].design
        if view in default_views(design):
            return ""
        runs = Factor("run", tuple(str(run.path) for run in self.runs))
        return VIEWS[view].unmet_need(replace(design, factors=(*design.factors, runs)))

    def options_in_use(self, view: str, request: Request) -> dict[str, str]:
        from tuiexp.analysis.answering import options_in_use

        return options_in_use(VIEWS[view], self.trials(), request)
