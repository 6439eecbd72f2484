"""Loading the trials of one or several runs, and answering questions from them."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING

from tuiexp.analysis.answer import Answer
from tuiexp.analysis.views import VIEWS, Request, analyze, default_views
from tuiexp.design.model import Design
from tuiexp.options import Spelling
from tuiexp.store.folder import Run

if TYPE_CHECKING:
    from tuiexp.analysis.views.plan.suggestions import Suggestion
    from tuiexp.store.trials import Trials


class Analyzer:
    """The trials of some runs, read once when first needed, and the answers found from them.

    With several runs, the run is one more factor and the first is the baseline. Its methods may
    be slow, and may be called from any thread.
    """

    def __init__(self, runs: Sequence[Run], spelling: Spelling) -> None:
        """`spelling` is how the front end names an option in an answer."""
        self.runs = [Run(run.path) for run in runs]  # a design changes when trials are added
        self.states = [run.state() for run in runs]
        self.loaded: Trials | None = None
        self._spelling = spelling
        self._answers: dict[tuple[str, Request], Answer] = {}
        self._loading = threading.Lock()

    @property
    def design(self) -> Design:
        """That of the merged runs once they are loaded, and until then the first run's."""
        return (self.loaded or self.runs[0]).design

    @property
    def views(self) -> list[str]:
        """Every view, with those that suit the runs first."""
        first = ("compare",) if len(self.runs) > 1 else default_views(self.runs[0].design)
        return list(dict.fromkeys([*(view for view in first if view in VIEWS), *VIEWS]))

    def outdated(self) -> bool:
        """Whether trials have come in, or a run has ended, since this was made."""
        now = [run.state() for run in self.runs]
        return [(s.done, s.live) for s in now] != [(s.done, s.live) for s in self.states]

    def trials(self) -> Trials:
        from tuiexp.analysis.merge_runs import load_merged

        with self._loading:
            self.loaded = self.loaded or load_merged(self.runs)
            return self.loaded

    def answer(self, view: str, request: Request) -> Answer:
        if (view, request) not in self._answers:
            self._answers[view, request] = analyze(view, self.trials(), request, self._spelling)
        return self._answers[view, request]

    def next_designs(self, request: Request) -> list[Suggestion]:
        """The designs that could follow, best first."""
        from tuiexp.analysis.views.plan.answer import next_designs

        return next_designs(self.trials(), request)
