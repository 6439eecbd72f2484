"""The clocks, `keep` and the seeding of the global streams, as compiled code calls them."""

import time
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import impl_ret_borrowed
from numba.extending import intrinsic, overload

from tuiexp.harness.clocks import cpu_time, keep, wall_time


def _nanoseconds(_: Any, clock: Any) -> tuple[Any, Callable[..., Any]]:
    # A call by the C library's symbol can be cached; a call through ctypes can't.
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        word, half = ir.IntType(64), ir.IntType(32)
        timespec = cgutils.alloca_once(builder, word, size=2)
        shape = ir.FunctionType(half, [half, timespec.type])
        read = cgutils.get_or_insert_function(builder.module, shape, "clock_gettime")
        builder.call(read, [builder.trunc(arguments[0], half), timespec])
        seconds, rest = (builder.load(builder.gep(timespec, [word(i)])) for i in range(2))
        return builder.add(builder.mul(seconds, word(10**9)), rest)

    return types.int64(types.int64), generate


def _escape(_: Any, value: Any) -> tuple[Any, Callable[..., Any]]:
    # Empty assembly that, for all the optimiser knows, reads and rewrites the value.
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        slot = cgutils.alloca_once_value(builder, arguments[0])
        builder.asm(ir.FunctionType(ir.VoidType(), [slot.type]), "", "r,~{memory}", [slot], True)
        return impl_ret_borrowed(context, builder, value, builder.load(slot))

    return value(value), generate


nanoseconds = intrinsic(_nanoseconds)
"""In compiled code only: the whole nanoseconds on one of `time`'s CLOCK_ constants."""
_escaped = intrinsic(_escape)
MONOTONIC, PROCESS = time.CLOCK_MONOTONIC, time.CLOCK_PROCESS_CPUTIME_ID
numpy_state = types.ExternalFunction("numba_get_np_random_state", types.voidptr())
random_state = types.ExternalFunction("numba_get_py_random_state", types.voidptr())
seed_state = types.ExternalFunction("numba_rnd_init", types.void(types.voidptr, types.uint32))
"""What `np.random.seed` and `random.seed` call. Those would take much longer to compile."""

overload(wall_time)(lambda: lambda: nanoseconds(MONOTONIC) / 1e9)
overload(cpu_time)(lambda: lambda: nanoseconds(PROCESS) / 1e9)
overload(keep)(lambda value: lambda value: _escaped(value))
