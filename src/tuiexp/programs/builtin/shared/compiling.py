"""numba's decorators, with the options that the built-ins share.

None allows fastmath: without it, floating-point results are the same on every processor.
"""

import os
from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import config, njit
from numba.extending import register_jitable

# This switch is for debugging one's own functions. Interpreted, the built-ins would report the
# interpreter's times, and their 64-bit arithmetic and vector operations would fail.
os.environ.pop("NUMBA_DISABLE_JIT", None)
config.reload_config()

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It works in the arrays it is given, and makes none.

    Leaving out numba's memory management saves its reference counting, and compiles sooner.
    """
    options = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
    # Only a folder named after the sources is safe: numba misses an edit to a routine's file.
    config.reload_config()
    return cast(Function, njit(cache=bool(config.CACHE_DIR), **options)(function))


def routine(function: Function) -> Function:
    """Compile a function into the kernels that call it."""
    return cast(Function, register_jitable(error_model="numpy", _nrt=False)(function))


def inlined(function: Function) -> Function:
    """A routine that is pasted into its callers, and so may return a view of an array."""
    return cast(Function, njit(inline="always")(function))
