"""Running each trial of a command in its revision's folder."""

import pickle
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tuiexp.design.model import Argument
from tuiexp.design.revisions.revision import REVISION_FACTOR
from tuiexp.harness.batch import DONE, Batch, Outcome
from tuiexp.harness.job import Job, Source
from tuiexp.harness.session import Session
from tuiexp.programs.loading import load
from tuiexp.programs.named import program_in_directory
from tuiexp.programs.revisions.checkout import Checkout

Settings = Sequence[Mapping[str, Argument]]


@dataclass(frozen=True)
class RevisionsSource(Source):
    """The checkouts of a run. The runner builds each before a worker comes to it."""

    area: Path

    def open(self, job: Job) -> Session:
        return RevisionsSession(self.area)


class RevisionsSession(Session):
    """Hands each trial to a session of its revision."""

    def __init__(self, area: Path) -> None:
        self._area = area
        self._opened: dict[str, tuple[Session, Settings] | str] = {}
        """Each revision's session and settings, or why it has none."""

    def run(self, batch: Batch, outcome: Outcome) -> None:
        while (row := int(outcome.progress[DONE])) < len(batch):
            commit = str(batch.points[batch.point[row]][REVISION_FACTOR])
            through_row = outcome.first(row + 1)
            if commit not in self._opened:
                self._opened[commit] = self._open(commit, batch.points)
            if isinstance(opened := self._opened[commit], str):
                for failed in through_row.rows():
                    outcome.fail(failed, opened)
            else:
                opened[0].run(replace(batch[: row + 1], points=opened[1]), through_row)
            if outcome.progress[DONE] == row:  # the time slice is over
                return

    def close(self) -> None:
        for opened in self._opened.values():
            if not isinstance(opened, str):
                opened[0].close()

    def _open(self, commit: str, points: Settings) -> tuple[Session, Settings] | str:
        launch = pickle.loads(Checkout(self._area, commit).launch.read_bytes())
        if isinstance(launch, str):
            return launch
        design, relocation = launch
        session = load(design, program_in_directory(design))
        session.echo = self.echo
        return session, [{**design.fixed, **relocation.settings(one)} for one in points]
