"""An isolated session in a process of its own, which stays as it was after import."""

import os
import traceback
from contextlib import suppress
from dataclasses import replace
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import Any, NoReturn

from tuiexp.design.model import Design
from tuiexp.errors import RunError
from tuiexp.programs import processes
from tuiexp.programs.batch import Batch, Outcome, blank_outcome
from tuiexp.programs.interface import Session
from tuiexp.programs.isolation.module_state import ModuleState
from tuiexp.programs.isolation.trial import TrialByTrial, TrialResult


class RemoteSession(TrialByTrial):
    """Make it before any trial has run here. Its process does nothing until it is first asked."""

    def __init__(self, design: Design, session: Session, state: ModuleState) -> None:
        super().__init__(design, session, state)
        self._connection, theirs = Pipe()
        self._points_sent = 0
        processes.flush(processes.open_files())
        # Forked twice, it is no child of this process, whose function may wait for all of those.
        # It stays in the process group, and so ends with the worker.
        if not (pid := os.fork()):
            if not os.fork():
                self._connection.close()
                _serve(theirs, design, session, state)
            os._exit(0)
        os.waitpid(pid, 0)
        theirs.close()

    def run_trial(self, trial: Batch, outcome: Outcome) -> TrialResult:
        try:
            self._connection.send(replace(trial, points=trial.points[self._points_sent :]))
            self._points_sent = len(trial.points)
            result: TrialResult = self._connection.recv()
        except (EOFError, ConnectionError):
            raise RunError("the process that isolates trials was ended. Resume the run.") from None
        return result

    def close(self) -> None:
        self._connection.close()
        super().close()


def _serve(
    connection: "Connection[Any, Any]", design: Design, session: Session, state: ModuleState
) -> NoReturn:
    try:
        with suppress(EOFError, ConnectionError):
            trial, points = connection.recv(), []
            from tuiexp.programs.isolation.isolated import IsolatedSession

            processes.adopt_orphans()
            isolated, unused = IsolatedSession(design, session, state), blank_outcome(0, 0, print)
            while True:
                points += trial.points
                connection.send(isolated.run_trial(replace(trial, points=points), unused))
                trial = connection.recv()
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(0)
