"""The runs behind the Analysis screen."""

from collections.abc import Sequence

from tuiexp.api.analyzer import Analyzer
from tuiexp.options import as_field
from tuiexp.store.folder import Run
from tuiexp.text import counted


class LoadedRuns(Analyzer):
    """An analyzer that speaks in the interface's words. Ask it off the interface's thread."""

    def __init__(self, runs: Sequence[Run]) -> None:
        super().__init__(runs, as_field)

    @property
    def caption(self) -> str:
        names = ", ".join(run.name for run in self.runs)
        caption = f"{names}: {counted(sum(state.done for state in self.states), 'trial')}"
        return f"{caption} so far" if any(state.live for state in self.states) else caption
