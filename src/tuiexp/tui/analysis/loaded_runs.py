"""The trials behind the Analysis screen, and the answers already worked out from them."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING

from tuiexp.analysis.answer import Answer
from tuiexp.analysis.views import Request, analyze
from tuiexp.design.model import Design
from tuiexp.options import as_field
from tuiexp.store.folder import Run
from tuiexp.text import counted

if TYPE_CHECKING:
    from tuiexp.store.trials import Trials


class LoadedRuns:
    """The runs as they were when first asked about. Call it off the interface's thread."""

    def __init__(self, runs: Sequence[Run]) -> None:
        self.runs = [Run(run.path) for run in runs]  # a design changes when trials are added
        self.states = [run.state() for run in runs]
        self.loaded: Trials | None = None
        self._answers: dict[tuple[str, Request], Answer] = {}
        self._loading = threading.Lock()

    @property
    def design(self) -> Design:
        return (self.loaded or self.runs[0]).design

    @property
    def caption(self) -> str:
        done, live = sum(s.done for s in self.states), any(s.live for s in self.states)
        names = ", ".join(run.name for run in self.runs)
        return f"{names}: {counted(done, 'trial')}{' so far' * live}"

    def outdated(self) -> bool:
        now = [run.state() for run in self.runs]
        return [(s.done, s.live) for s in now] != [(s.done, s.live) for s in self.states]

    def trials(self) -> Trials:
        from tuiexp.analysis.merge_runs import load_merged

        with self._loading:
            self.loaded = self.loaded or load_merged(self.runs)
            return self.loaded

    def answer(self, view: str, request: Request) -> Answer:
        if (view, request) not in self._answers:
            self._answers[view, request] = analyze(view, self.trials(), request, as_field)
        return self._answers[view, request]
