"""Compiling the loop over a function's trials, or loading it from an earlier run.

The loop calls the function through its address, so it holds none of the user's code. It depends
only on the function's types, and an edit to the function doesn't compile it again.
"""

import hashlib
import inspect
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core import cgutils, imputils
from numba.extending import intrinsic

from tuiexp.files import replace_file
from tuiexp.harness.compiled import intrinsics
from tuiexp.harness.results import TrialError


class CompiledFunction:
    """One compiled version of a numba function, and the parameters that the loop gives it."""

    def __init__(self, function: Any, argument_types: Sequence[Any], given: Sequence[str]) -> None:
        compiled = function.overloads[tuple(argument_types)]
        self.address: int = compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)
        self._signature, self._given = compiled.signature, list(given)
        self._parameters = inspect.signature(function.py_func).parameters

    def description(self) -> str:
        """All that the code of a call depends on."""
        defaults = [(name, one.default) for name, one in self._parameters.items()]
        fields = getattr(self._signature.return_type, "fields", ())
        return f"{self._signature} {fields} {defaults} {self._given}"

    def caller(self) -> Any:
        """For compiled code: `call(address, values)`, with a tuple of the given parameters."""

        def call(_: Any, address: Any, values: Any) -> tuple[Any, Callable[..., Any]]:
            return self._signature.return_type(address, values), self._generate_call

        return intrinsic(call)

    def _generate_call(self, context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        """A call by numba's own convention, which passes an exception on."""
        result_type, wanted, convention = (
            signature.return_type,
            self._signature.args,
            context.call_conv,
        )
        values = cgutils.unpack_tuple(builder, arguments[1], len(self._given))
        given = dict(zip(self._given, zip(values, signature.args[1], strict=True), strict=True))
        passed = []
        for (name, parameter), kind in zip(self._parameters.items(), wanted, strict=True):
            if name in given:
                passed.append(context.cast(builder, *given[name], kind))
            elif isinstance(kind, types.Omitted) or parameter.default is parameter.empty:
                passed.append(context.get_constant_undef(kind))  # it takes up no argument
            else:
                passed.append(context.get_constant_generic(builder, kind, parameter.default))
        shape = convention.get_function_type(result_type, wanted)
        function = builder.inttoptr(arguments[0], shape.as_pointer())
        status, result = convention.call_function(builder, function, result_type, wanted, passed)
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return imputils.fix_returning_optional(context, builder, signature, status, result)


def compiled_loop(
    source: str, function: CompiledFunction, example: Sequence[Any], cache: Path
) -> Any:
    """The source's `loop`, compiled for arguments like the example."""
    signature = tuple(map(numba.typeof, example))
    generators = [Path(file).read_text() for file in (__file__, intrinsics.__file__)]
    described = f"{source} {function.description()} {signature} {generators}"
    # Two loops in one process must differ in name, since machine code is found by that.
    name = f"loop_{hashlib.sha256(described.encode()).hexdigest()[:20]}"
    source = source.replace("def loop(", f"def {name}(", 1)
    # numba caches only what comes from a file, and goes by that file's name and age.
    if not (file := cache / f"{name}.py").exists():
        cache.mkdir(parents=True, exist_ok=True)
        replace_file(file, source, durable=False)
    own = {"np": np, "call": function.caller(), "TrialError": TrialError, "__name__": __name__}
    exec(compile(source, file, "exec"), namespace := {**vars(intrinsics), **own})
    users_cache, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(cache)
    try:
        return numba.njit(signature, cache=True, no_cfunc_wrapper=True)(namespace[name])
    finally:
        numba.config.CACHE_DIR = users_cache
