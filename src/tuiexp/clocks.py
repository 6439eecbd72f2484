"""Clocks for timing part of a trial. They work in plain Python and inside numba functions.

start = cpu_time()
result = keep(algorithm(data))
seconds = cpu_time() - start
"""

from importlib import import_module

from tuiexp.harness.clocks import cpu_time, keep, wall_time
from tuiexp.harness.libraries import after_import

__all__ = ["cpu_time", "keep", "wall_time"]

after_import("numba", lambda: import_module("tuiexp.harness.compiled.intrinsics"))
