"""SIMD operations for compiled code, on a row of LANES bytes as one value.

These are LLVM's portable vectors, which it splits into whatever registers the processor has.
Written as loops over lanes, the same steps would go through memory between operations.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic, models, register_model

from tuiexp.programs.builtin.list_search.arrays import LANES

_BYTES = ir.VectorType(ir.IntType(8), LANES)


class _Row(types.Type):  # type: ignore[misc]
    def __init__(self, bits: int) -> None:
        super().__init__(f"Row({LANES} x {bits})")
        self.vector = ir.VectorType(ir.IntType(bits), LANES)


register_model(_Row)(lambda manager, row: models.PrimitiveModel(manager, row, row.vector))
_FEATURES = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
_ROW, _MASK = _Row(8), _Row(1 if "+avx512bw" in _FEATURES else 8)
"""AVX-512 has registers for masks. Elsewhere a mask is quick only with a byte for each lane."""


def _operation(result: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Make an intrinsic of a function from an IR builder and arguments to the result's IR."""

    def define(emit: Callable[..., Any]) -> Callable[..., Any]:
        def generate(context: Any, builder: Any, signature: Any, packed: Any) -> Any:
            values = cgutils.unpack_tuple(builder, packed[0])
            for i, kind in enumerate(signature.args[0]):
                if isinstance(kind, types.Array):
                    data = context.make_array(kind)(context, builder, values[i]).data
                    values[i] = builder.bitcast(data, _BYTES.as_pointer())
            return emit(builder, *values)

        def typed(context: Any, *kinds: Any) -> Any:
            return result(types.StarArgTuple.from_types(kinds)), generate

        operation: Callable[..., Any] = intrinsic(typed)
        return operation

    return define


@_operation(_ROW)
def load(builder: Any, rows: Any, index: Any) -> Any:
    return builder.load(builder.gep(rows, [index]), align=1)


@_operation(types.none)
def store(builder: Any, rows: Any, index: Any, row: Any) -> None:
    builder.store(row, builder.gep(rows, [index]), align=1)


@_operation(_MASK)
def equal(builder: Any, first: Any, second: Any) -> Any:
    """A mask: all ones in the lanes that are equal."""
    return builder.sext(builder.icmp_unsigned("==", first, second), _MASK.vector)


@_operation(_MASK)
def bit_or(builder: Any, first: Any, second: Any) -> Any:
    return builder.or_(first, second)


@_operation(_ROW)
def where(builder: Any, mask: Any, chosen: Any, otherwise: Any) -> Any:
    return builder.select(builder.icmp_signed("<", mask, _MASK.vector(None)), chosen, otherwise)


@_operation(types.uint64)
def mask_of_255(builder: Any, row: Any) -> Any:
    """A bit for each lane that holds 255."""
    full = builder.icmp_unsigned("==", row, _BYTES([255] * LANES))
    return builder.bitcast(full, ir.IntType(LANES))


@_operation(types.uint64)
def trailing_zeros(builder: Any, bits: Any) -> Any:
    """The index of the lowest bit that is set. There must be one."""
    return builder.cttz(bits, ir.IntType(1)(1))
