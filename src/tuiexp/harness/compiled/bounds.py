"""Making numba say where an exception was raised, and which index was out of bounds.

numba's exceptions carry neither. So each path on which compiled code gives up first calls `_note`.
This is done only in a worker that checks bounds, and so never to code that is measured.
"""

import ctypes
from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba.core import cgutils
from numba.core.callconv import CPUCallConv
from numba.core.cpu_options import ParallelOptions
from numba.core.lowering import Lower

from tuiexp.harness.tracebacks import CompiledTraceback, Frame

_SYMBOL = "tuiexp_note_failure"
_RAISES, _PASSES_ON, _BAD_INDEX = range(3)
_WORD = ir.IntType(64)


@ctypes.CFUNCTYPE(None, ctypes.c_char_p, *[ctypes.c_int64] * 3)  # type: ignore[untyped-decorator]
def _note(place: bytes, kind: int, index: int, size: int) -> None:
    if kind != _PASSES_ON:
        CompiledTraceback.frames, CompiledTraceback.bad_index = [], ""
    if kind == _BAD_INDEX:
        written = index - size if index < 0 else index  # numba has added the size to it
        CompiledTraceback.bad_index = f"index {written} is out of bounds for size {size}"
    if place:
        file, line, function = place.decode().rsplit(":", 2)
        CompiledTraceback.frames.append(Frame(file, int(line), function))


def note_failures() -> None:
    """Change the compiler. Call this once, before the user's code is compiled."""
    binding.add_symbol(_SYMBOL, ctypes.cast(_note, ctypes.c_void_p).value)
    lower_instruction, raise_unnoted = Lower.lower_inst, CPUCallConv.return_user_exc

    def lower(self: Any, instruction: Any) -> Any:
        place = instruction.loc
        self.builder.place = f"{place.filename}:{place.line}:{self.func_ir.func_id.func_name}"
        return lower_instruction(self, instruction)

    def check_bounds(context: Any, builder: Any, index: Any, size: Any, axis: Any = None) -> None:
        with cgutils.if_unlikely(builder, builder.icmp_unsigned(">=", index, size)):
            _call_note(context, builder, _BAD_INDEX, index, size)
            raise_unnoted(context.call_conv, builder, IndexError, ("index is out of bounds",))

    Lower.lower_inst, cgutils.do_boundscheck = lower, check_bounds
    # An exception in a parallel loop is lost, so `prange` is made to run as `range`.
    set_options = ParallelOptions.__init__
    ParallelOptions.__init__ = lambda self, _: set_options(self, False)
    for name, kind in (
        ("return_user_exc", _RAISES),
        ("return_dynamic_user_exc", _RAISES),
        ("return_status_propagate", _PASSES_ON),
    ):
        if hasattr(CPUCallConv, name):
            setattr(CPUCallConv, name, _noting(getattr(CPUCallConv, name), kind))


def _noting(emit_return: Callable[..., Any], kind: int) -> Callable[..., Any]:
    def emit(convention: Any, builder: Any, *arguments: Any, **options: Any) -> Any:
        _call_note(convention.context, builder, kind, _WORD(0), _WORD(0))
        return emit_return(convention, builder, *arguments, **options)

    return emit


def _call_note(context: Any, builder: Any, kind: int, index: Any, size: Any) -> None:
    place = context.insert_const_string(builder.module, getattr(builder, "place", ""))
    shape = ir.FunctionType(ir.VoidType(), [place.type, _WORD, _WORD, _WORD])
    note = cgutils.get_or_insert_function(builder.module, shape, _SYMBOL)
    builder.call(note, [place, _WORD(kind), index, size])
