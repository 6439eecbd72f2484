"""Choosing as much isolation as a job needs."""

from tuiexp.harness.isolation.checked import CheckedSession
from tuiexp.harness.isolation.fork_safety import can_fork, prefer_fork_safe_threads
from tuiexp.harness.isolation.in_place import InPlaceSession
from tuiexp.harness.isolation.isolated import IsolatedSession
from tuiexp.harness.isolation.module_state import ModuleState
from tuiexp.harness.isolation.remote import RemoteSession
from tuiexp.harness.job import Job, checks_bounds
from tuiexp.harness.processes import adopt_orphans
from tuiexp.harness.session import Session

_MAX_WATCHED_OBJECTS = 300_000
"""With more, running some untimed trials again costs less than watching for a change."""


def prepare_to_isolate(job: Job) -> None:
    """What must be done before the job's code is loaded."""
    if job.isolated and (job.timed or job.measures_memory):
        adopt_orphans()
        if not job.keep_state:
            prefer_fork_safe_threads()


def isolated(job: Job, session: Session) -> Session:
    """A session that runs the loaded one's trials, and keeps them from affecting each other."""
    if checks_bounds() or not job.isolated or session.forks_trials:
        return session
    if job.timed or job.measures_memory:
        state = ModuleState(session)
        if job.keep_state or not can_fork():
            return InPlaceSession(job, session, state)
        return IsolatedSession(job, session, state)
    if session.own_modules() and not job.keep_state:
        if can_fork():
            state = ModuleState(session, _MAX_WATCHED_OBJECTS)
            session = CheckedSession(session, state, RemoteSession(job, session, state))
        else:
            state = ModuleState(session)
            session = CheckedSession(session, state, InPlaceSession(job, session, state))
    adopt_orphans()  # only now, or the remote session's process would be adopted too
    return session
