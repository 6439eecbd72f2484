"""An isolated session in a process of its own, which stays as it was after import."""

import os
import traceback
from contextlib import suppress
from dataclasses import replace
from typing import NoReturn

from tuiexp.errors import RunError
from tuiexp.harness import processes
from tuiexp.harness.batch import Batch, Outcome, blank_outcome
from tuiexp.harness.channel import Channel, channel_pair
from tuiexp.harness.isolation.isolated import IsolatedSession
from tuiexp.harness.isolation.module_state import ModuleState
from tuiexp.harness.isolation.trial import TrialByTrial, TrialResult
from tuiexp.harness.job import Job
from tuiexp.harness.session import Session


class RemoteSession(TrialByTrial):
    """Make it before any trial has run here. Its process does nothing until it is first asked."""

    def __init__(self, job: Job, session: Session, state: ModuleState) -> None:
        super().__init__(job, session, state)
        self._channel, theirs = channel_pair()
        self._points_sent = 0
        processes.flush(processes.open_files())
        # Forked twice, it is no child of this process, whose function may wait for all of those.
        # It stays in the process group, and so ends with the worker.
        if not (pid := os.fork()):
            if not os.fork():
                self._channel.close()
                _serve(theirs, job, session, state)
            os._exit(0)
        os.waitpid(pid, 0)
        theirs.close()

    def run_trial(self, trial: Batch, outcome: Outcome) -> TrialResult:
        try:
            self._channel.send(replace(trial, points=trial.points[self._points_sent :]))
            self._points_sent = len(trial.points)
            result: TrialResult | RunError = self._channel.receive()
        except (EOFError, ConnectionError):
            raise RunError("the process that isolates trials was ended. Resume the run.") from None
        if isinstance(result, RunError):
            raise result
        return result

    def close(self) -> None:
        self._channel.close()
        super().close()


def _serve(channel: Channel, job: Job, session: Session, state: ModuleState) -> NoReturn:
    try:
        with suppress(EOFError, ConnectionError):
            trial, points = channel.receive(), []
            processes.adopt_orphans()
            isolated, unused = IsolatedSession(job, session, state), blank_outcome(0, 0)
            while True:
                points += trial.points
                channel.send(isolated.run_trial(replace(trial, points=points), unused))
                trial = channel.receive()
    except RunError as error:
        channel.send(error)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(0)
