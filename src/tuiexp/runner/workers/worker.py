"""The worker process: it loads the program, then runs the batches its supervisor sends."""

import atexit
import faulthandler
import fcntl
import gc
import io
import os
import signal
import sys
import time
from contextlib import closing, suppress
from multiprocessing.connection import Connection
from typing import Any

_QUIET_TRIES = 50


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
    from tuiexp.programs.loading import file_hash, load, source_hash
    from tuiexp.programs.lookup import program_of
    from tuiexp.runner.workers.shared_memory import SharedResults

    design, levels, sources, rows = connection.recv()
    shared = SharedResults(rows, len(design.indicators), memory)
    points = [design.settings(point) for point in levels]
    try:
        program = program_of(design)
        if source_hash(program.sources()) != sources:
            raise RunError(f"{program.name} was edited during the run. Undo that, or run anew.")
        with closing(load(design, program)) as session:
            if design.timed:
                _await_quiet()
            connection.send(("ready", {path: file_hash(path) for path in session.imported}))
            while message := connection.recv():
                batch = Batch(points, *message)
                session.run(
                    batch,
                    shared.outcome(len(batch), lambda *why: connection.send(("explain", *why))),
                )
                connection.send(("done",))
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
        connection.send(("error", f"{describe_os_error(error)}. Mend that, then resume the run."))


def _finish_as_python_would() -> None:
    """A user's code may count on its exit handlers, and on its open files being written out."""
    atexit._run_exitfuncs()
    files = (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom)
    for file in [found for found in gc.get_objects() if type(found) in files]:
        with suppress(OSError, ValueError):
            file.flush()


def _await_quiet() -> None:
    """A BLAS library's threads spin for a while after loading, which would count as CPU time."""
    for _ in range(_QUIET_TRIES):
        before = time.process_time()
        time.sleep(0.01)
        if time.process_time() - before < 0.001:
            return


def main() -> None:
    descriptors = channel, lifeline, memory = [int(word) for word in sys.argv[1:]]
    for descriptor in descriptors:
        os.set_inheritable(descriptor, False)
    die_with_supervisor(lifeline)
    faulthandler.enable()
    with suppress(EOFError, ConnectionError):
        serve(Connection(channel), memory)
    os._exit(0)  # a user's threads must not hold it up


if __name__ == "__main__":
    main()
