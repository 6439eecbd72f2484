"""Running each trial in its revision's folder."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from tuiexp.design.model import Argument
from tuiexp.design.revisions.revision import REVISION_FACTOR
from tuiexp.harness.batch import DONE, Batch, Outcome
from tuiexp.harness.session import Session
from tuiexp.programs.loading import load
from tuiexp.programs.revisions.builds import Builds, UnusableRevision

Settings = Sequence[Mapping[str, Argument]]


class RevisionsSession(Session):
    """Hands each trial of a command to a session of its revision."""

    def __init__(self, builds: Builds) -> None:
        self._builds = builds
        self._opened: dict[str, tuple[Session, Settings]] = {}

    def run(self, batch: Batch, outcome: Outcome) -> None:
        while (row := int(outcome.progress[DONE])) < len(batch):
            commit = str(batch.points[batch.point[row]][REVISION_FACTOR])
            through_row = outcome.first(row + 1)
            try:
                session, points = self._session(commit, batch.points)
                session.run(replace(batch[: row + 1], points=points), through_row)
            except UnusableRevision as error:
                for failed in through_row.rows():
                    outcome.fail(failed, str(error))
            if outcome.progress[DONE] == row:  # the time slice is over
                return

    def close(self) -> None:
        for session, _ in self._opened.values():
            session.close()

    def _session(self, commit: str, points: Settings) -> tuple[Session, Settings]:
        if commit not in self._opened:
            self._builds.build(commit)
            design, program = self._builds.at(commit)
            session = load(design, program)
            session.echo = self.echo
            own = [{**design.fixed, **self._builds.own_settings(one)} for one in points]
            self._opened[commit] = session, own
        return self._opened[commit]
