"""Keeping the trials of functions and built-ins apart. docs/timing.md describes the method."""

from tuiexp.design.indicator import MAX_RSS, PEAK_MEMORY
from tuiexp.design.model import Design
from tuiexp.programs.interface import Program, Session
from tuiexp.programs.loading import load
from tuiexp.programs.processes import adopt_orphans

_MAX_WATCHED_OBJECTS = 300_000
"""With more, running some untimed trials again costs less than watching for a change."""


def load_isolated(design: Design, program: Program) -> Session:
    """Load a program in a worker, with as much isolation as the design needs."""
    if design.program.command:
        return load(design, program)
    measures_memory = any(
        indicator.name in design.indicators and indicator in program.indicators
        for indicator in (MAX_RSS, PEAK_MEMORY)
    )
    if design.timing.timed or measures_memory:
        return _measuring(design, program)
    return _counting(design, program)


def _measuring(design: Design, program: Program) -> Session:
    from tuiexp.programs.isolation.fork_safety import can_fork, prefer_fork_safe_threads
    from tuiexp.programs.isolation.in_place import InPlaceSession
    from tuiexp.programs.isolation.isolated import IsolatedSession
    from tuiexp.programs.isolation.module_state import ModuleState

    adopt_orphans()
    if not design.timing.keep_state:
        prefer_fork_safe_threads()
    session = load(design, program)
    state = ModuleState(session)
    if design.timing.keep_state or not can_fork():
        return InPlaceSession(design, session, state)
    return IsolatedSession(design, session, state)


def _counting(design: Design, program: Program) -> Session:
    session = load(design, program)
    if session.own_modules() and not design.timing.keep_state:
        from tuiexp.programs.isolation.checked import CheckedSession
        from tuiexp.programs.isolation.fork_safety import can_fork
        from tuiexp.programs.isolation.in_place import InPlaceSession
        from tuiexp.programs.isolation.module_state import ModuleState
        from tuiexp.programs.isolation.remote import RemoteSession

        if can_fork():
            state = ModuleState(session, _MAX_WATCHED_OBJECTS)
            session = CheckedSession(design, session, state, RemoteSession(design, session, state))
        else:
            state = ModuleState(session)
            session = CheckedSession(design, session, state, InPlaceSession(design, session, state))
    adopt_orphans()  # only now, or the remote session's process would be adopted too
    return session
