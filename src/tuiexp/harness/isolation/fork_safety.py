"""Whether this process can be forked. A fork has none of its parent's other threads."""

import os
import sys
from contextlib import suppress

from tuiexp.harness.processes import descendants, thread_count


def prefer_fork_safe_threads() -> None:
    """Keep numba's parallel loops off GNU OpenMP, which aborts in a fork, unless it was chosen."""
    os.environ.setdefault("NUMBA_THREADING_LAYER", "forksafe")
    if numba := sys.modules.get("numba"):
        numba.config.reload_config()


def can_fork() -> bool:
    """False if importing started threads or processes that the trials may rely on."""
    restartable = 0
    if numba := sys.modules.get("numba"):
        layer = numba.config.THREADING_LAYER
        with suppress(ValueError):  # no parallel loop has been compiled yet
            layer = numba.threading_layer()
            restartable = numba.config.NUMBA_NUM_THREADS if layer == "workqueue" else 0
        if layer == "omp":
            return False
    if thread_count() > 1:
        # OpenBLAS and TBB end their threads at a fork, and start them again when they are needed.
        if not (pid := os.fork()):
            os._exit(0)
        os.waitpid(pid, 0)
    return thread_count() <= 1 + restartable and not descendants()
