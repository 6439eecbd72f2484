"""A kernel as an object file, kept beside numba's own cache.

Importing numba and loading a cached function takes most of a second, which is longer than the
headline study computes for. llvmlite alone links the same machine code in a tenth of that.
"""

import ctypes
import fcntl
import functools
import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm
import numpy as np
from numpy.typing import NDArray

from tuiexp.files import replace_file

Arguments = tuple[tuple[NDArray[Any], ...], ...]
_SYMBOL = "simulate"
_linked: dict[str, Any] = {}


def bound(kernel: str, arguments: Arguments) -> Callable[[], None]:
    """A call of the `simulate` in the module so named, which gets a pointer to the arguments.

    They are named tuples of C-contiguous arrays, with the same types at every call. The kernel
    may neither raise nor allocate: it is linked without numba's run-time library.
    """
    arrays = [array for group in arguments for array in group]
    assert all(array.flags.c_contiguous for array in arrays)
    # Each array as numba holds it. The zeros are its owners, which a kernel has no use for.
    fields = [(0, 0, a.size, a.itemsize, a.ctypes.data, *a.shape, *a.strides) for a in arrays]
    packed = np.concatenate(fields, dtype=np.int64)
    if kernel not in _linked:
        _linked[kernel] = _link(_image(kernel, arguments))
    call = functools.partial(_linked[kernel], packed.ctypes.data)
    vars(call)["owners"] = packed, arrays
    return call


def _link(image: bytes) -> Any:
    linker = llvm.create_lljit_compiler()
    library = llvm.JITLibraryBuilder().add_object_img(image).add_current_process()
    linked = library.export_symbol(_SYMBOL).link(linker, _SYMBOL)
    function: Any = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(linked[_SYMBOL])
    function.owners = linker, linked  # The code is freed with them.
    return function


def _image(kernel: str, arguments: Arguments) -> bytes:
    """The kernel's machine code, compiled if this processor has not run it before."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    chosen = os.environ.get("NUMBA_CPU_NAME")
    processor = chosen or llvm.get_host_cpu_name()
    native = "" if chosen == "generic" else llvm.get_host_cpu_features().flatten()
    features = os.environ.get("NUMBA_CPU_FEATURES", native)
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(
        processor, features, opt=3, reloc="pic", codemodel="small"
    )
    compiled = functools.cache(lambda: _compile(kernel, arguments, machine))
    # Workers name this folder after the sources, so an edit never finds stale code.
    if folder := os.environ.get("NUMBA_CACHE_DIR"):
        target = repr((machine.triple, processor, features, llvm.llvm_version_info))
        path = Path(folder, f"{kernel}-{hashlib.sha256(target.encode()).hexdigest()[:16]}.hex")
        with suppress(OSError):  # A cache that can't be written costs only time.
            if not path.exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                with path.with_suffix(".lock").open("w") as lock:
                    fcntl.flock(lock, fcntl.LOCK_EX)
                    if not path.exists():
                        replace_file(path, compiled().hex())
            return bytes.fromhex(path.read_text())
    return compiled()


def _compile(kernel: str, arguments: Arguments, machine: Any) -> bytes:
    from numba import cfunc, typeof, types

    signature = types.void(types.CPointer(typeof(arguments)))
    function = import_module(f"{__package__}.{kernel}").simulate
    compiled = cfunc(signature, error_model="numpy", _nrt=False)(function)
    module = llvm.parse_assembly(compiled.inspect_llvm())
    module.get_function(compiled.native_name).name = _SYMBOL
    # numba's wrapper names its routines for raising, though nothing reaches them.
    stubs = [
        f"define void @{function.name}() {{ call void @abort() unreachable }}"
        for function in module.functions
        if function.is_declaration and function.name.startswith(("numba_", "NRT_"))
    ]
    module.link_in(llvm.parse_assembly("\n".join(["declare void @abort()", *stubs])))
    return bytes(machine.emit_object(module))
