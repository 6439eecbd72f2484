"""Running a suite's own code with seeded generators, and hearing what went wrong."""

import random
import sys
from collections.abc import Callable
from typing import Any

from tuiexp.harness.isolation.fork import run_in_fork
from tuiexp.harness.libraries import after_import
from tuiexp.harness.processes import Died
from tuiexp.harness.suites.benchmark import Skipped
from tuiexp.harness.tracebacks import describe_exception


def attempt(work: Callable[[], None]) -> Skipped | str:
    """What kept the work from its end, if anything."""
    try:
        seed_generators()
        work()
    except Skipped as skipped:
        return skipped
    except BaseException as error:  # pytest's failures are no ordinary exceptions
        return describe_exception(error)
    return ""


def attempt_in_fork(work: Callable[[], None]) -> Any:
    ended = run_in_fork(lambda _: attempt(work), None, None)
    return ended.message("the benchmark's process") if isinstance(ended, Died) else ended


def seed_generators() -> None:
    """Every process, and so every revision, must make the same data."""
    random.seed(0)
    after_import("numpy.random", lambda: sys.modules["numpy.random"].seed(0))
