"""The worker process: it loads the program, then runs the batches its supervisor sends."""

import atexit
import faulthandler
import fcntl
import gc
import os
import signal
import sys
from contextlib import closing, suppress
from multiprocessing.connection import Connection
from typing import Any


def die_with_supervisor(lifeline: int) -> None:
    """Have the kernel kill this process group when the pipe's other end closes.

    No Python code could do it: a compiled loop never returns to the interpreter.
    """
    fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpgrp())
    fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
    fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)


def serve(connection: "Connection[Any, Any]", memory: int) -> None:
    from tuiexp.errors import InputError, RunError, describe_os_error
    from tuiexp.programs.batch import Batch
    from tuiexp.programs.isolation import load_isolated
    from tuiexp.programs.loading import edited_during_run, file_hash, source_hash
    from tuiexp.programs.lookup import program_of
    from tuiexp.programs.processes import reap_orphans, wait_until_idle
    from tuiexp.runner.workers.shared_memory import SharedResults

    design, levels, sources, rows = connection.recv()
    shared = SharedResults(rows, len(design.indicators), memory)
    points = [design.settings(point) for point in levels]
    try:
        program = program_of(design)
        if source_hash(program.sources()) != sources:
            raise edited_during_run(program.name)
        with closing(load_isolated(design, program)) as session:
            if design.timing.timed:
                wait_until_idle()
            hashes = {path: file_hash(path) for path in session.imported}
            connection.send(("ready", hashes, session.forks_trials))
            while message := connection.recv():
                added, *trials = message
                points += map(design.settings, added)
                batch = Batch(points, *trials)
                outcome = shared.outcome(
                    len(batch),
                    explain=lambda *why: connection.send(("explain", *why)),
                    keep=lambda *output: connection.send(("keep", *output)),
                    keep_trace=lambda *trace: connection.send(("trace", *trace)),
                )
                session.run(batch, outcome)
                connection.send(("done", session.needs_new_worker))
                if design.function:
                    reap_orphans()
        if design.function:
            _finish_as_python_would()
        # It stays until it is killed, since only a living process's descendants can be found.
        connection.send(("closed",))
        connection.recv()
    except (RunError, InputError) as error:
        connection.send(("error", str(error)))
    except ConnectionError:
        raise
    except OSError as error:
        connection.send(("error", f"{describe_os_error(error)}. Fix that, then resume the run."))


def _finish_as_python_would() -> None:
    """Run exit handlers and write out open files, which a user's code may count on."""
    from tuiexp.programs.processes import flush, open_files

    atexit._run_exitfuncs()
    gc.unfreeze()
    flush(open_files())


def main() -> None:
    descriptors = channel, lifeline, memory = [int(word) for word in sys.argv[1:]]
    for descriptor in descriptors:
        os.set_inheritable(descriptor, False)
    die_with_supervisor(lifeline)
    faulthandler.enable()
    # Should memory run out all the same, the kernel is to end this rather than another program.
    with suppress(OSError), open("/proc/self/oom_score_adj", "w") as score:
        score.write("1000")
    with suppress(EOFError, ConnectionError):
        serve(Connection(channel), memory)
    os._exit(0)  # a user's threads must not hold it up


if __name__ == "__main__":
    main()
