"""The worker process: it loads a job, then runs the batches that its supervisor sends."""

import atexit
import faulthandler
import fcntl
import gc
import mmap
import os
import signal
import sys
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial

from tuiexp.errors import InputError, RunError, describe_os_error
from tuiexp.harness import processes
from tuiexp.harness.batch import Batch, Outcome, Settings, outcome_bytes, outcome_in
from tuiexp.harness.channel import Channel
from tuiexp.harness.clock_watch import READS_CLOCK, ClockWatch
from tuiexp.harness.interpreter import INTERPRETER, InterpreterWatch
from tuiexp.harness.isolation.choice import isolated, prepare_to_isolate
from tuiexp.harness.job import COMPILED, Job, UnfitPython, checks_bounds
from tuiexp.harness.libraries import after_import
from tuiexp.harness.ready_numba import LOAD_NUMBA, ReadyNumba
from tuiexp.harness.session import Session


def main() -> None:
    descriptors = channel, lifeline, memory = [int(word) for word in sys.argv[1:]]
    for descriptor in descriptors:
        os.set_inheritable(descriptor, False)
    _die_with_supervisor(lifeline)
    faulthandler.enable()
    # Should memory run out all the same, the kernel is to end this rather than another program.
    with suppress(OSError), open("/proc/self/oom_score_adj", "w") as score:
        score.write("1000")
    with suppress(EOFError, ConnectionError):
        _run_job(Channel(channel), memory)
    os._exit(0)  # a user's threads must not hold it up


def _die_with_supervisor(lifeline: int) -> None:
    """Have the kernel kill this process, with any group that it leads, when the pipe closes.

    No Python code could do it: a compiled loop never returns to the interpreter.
    """
    pid = os.getpid()
    fcntl.fcntl(lifeline, fcntl.F_SETOWN, -pid if os.getpgrp() == pid else pid)
    fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
    fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)


def _run_job(channel: Channel, memory: int) -> None:
    if checks_bounds():
        after_import("numba", _note_compiled_failures)
    ready = ReadyNumba() if (message := channel.receive()) == LOAD_NUMBA else None
    source, job, points, rows = channel.receive() if ready else message
    width = len(job.indicators)
    shared = replace(
        outcome_in(mmap.mmap(memory, outcome_bytes(rows, width)), rows, width),
        explain=lambda *why: channel.send(("explain", *why)),
        keep=lambda *output: channel.send(("keep", *output)),
        keep_trace=lambda *trace: channel.send(("trace", *trace)),
        report=lambda *fact: channel.send(("fact", *fact)),
    )
    try:
        job.enter()
        prepare_to_isolate(job)
        if ready:
            ready.check_job(job, getattr(source, "known_files", ()))
        clocks = ClockWatch() if job.watches_clocks else None
        source.run(job, partial(_serve, job, channel, points, shared, clocks, ready))
        if job.users_code:
            _finish_as_python_would()
        # It stays until it is killed, since only a living process's descendants can be found.
        channel.send(("closed",))
        channel.receive()
    except UnfitPython as error:
        channel.send(("unfit", str(error)))
    except (RunError, InputError) as error:
        channel.send(("error", str(error)))
    except ConnectionError:
        raise
    except OSError as error:
        channel.send(("error", f"{describe_os_error(error)}. Fix that, then resume the run."))


def _serve(
    job: Job,
    channel: Channel,
    points: list[Settings],
    shared: Outcome,
    clocks: ClockWatch | None,
    ready: ReadyNumba | None,
    loaded: Session,
) -> None:
    """Run batches until the supervisor has no more."""
    if ready:
        ready.check_loaded(loaded)
    loaded.echo, interpreter = job.foreground, InterpreterWatch()

    def report_packages() -> None:
        if job.users_code and (facts := interpreter.news()):
            shared.report(INTERPRETER, facts)

    with closing(isolated(job, loaded)) as session:
        if job.timed:
            processes.wait_until_idle()
        if clocks:
            clocks.was_read()  # while importing, which doesn't count
        report_packages()
        if job.users_code and loaded.uses_numba():
            shared.report(COMPILED, None)
        channel.send(("ready", loaded.imported, session.forks_trials))
        while message := channel.receive():
            batch: Batch = message
            points += batch.points  # only the new ones are sent
            session.run(replace(batch, points=points), shared.first(len(batch)))
            report_packages()
            if clocks and clocks.was_read():
                shared.report(READS_CLOCK, None)
                clocks = None
            if job.foreground:
                processes.flush([sys.stdout, sys.stderr])
            channel.send(("done", session.needs_new_worker))
            if job.users_code:
                processes.reap_orphans()


def _note_compiled_failures() -> None:
    # With a version of numba that this doesn't fit, bounds are checked but no line is named.
    with suppress(ImportError, AttributeError):
        from tuiexp.harness.compiled.bounds import note_failures

        note_failures()


def _finish_as_python_would() -> None:
    """Run exit handlers and write out open files, which a user's code may count on."""
    atexit._run_exitfuncs()
    gc.unfreeze()
    processes.flush(processes.open_files())
