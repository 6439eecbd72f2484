"""The kernel as an object file, kept beside numba's own cache.

Importing numba and loading a cached function takes most of a second, which is longer than the
headline study computes for. llvmlite alone links the same machine code in a tenth of that.
"""

import ctypes
import functools
import hashlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm

from tuiexp.files import replace_file

_SYMBOL = "simulate"
_PROTOTYPE = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 2, *[ctypes.c_int64] * 4)


@functools.cache
def load_kernel() -> Callable[..., None]:
    """`kernel.simulate`, compiled if this processor has not run it before."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    chosen = os.environ.get("NUMBA_CPU_NAME")
    processor = chosen or llvm.get_host_cpu_name()
    native = "" if chosen == "generic" else llvm.get_host_cpu_features().flatten()
    features = os.environ.get("NUMBA_CPU_FEATURES", native)
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(
        processor, features, opt=3, reloc="pic", codemodel="small"
    )
    # Workers name this folder after the sources, so an edit never finds stale code.
    if folder := os.environ.get("NUMBA_CACHE_DIR"):
        target = repr((machine.triple, processor, features, llvm.llvm_version_info))
        path = Path(folder, f"list-search-{hashlib.sha256(target.encode()).hexdigest()[:16]}.hex")
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            replace_file(path, _compile(machine).hex())
        image = bytes.fromhex(path.read_text())
    else:
        image = _compile(machine)
    linker = llvm.create_lljit_compiler()
    library = llvm.JITLibraryBuilder().add_object_img(image).add_current_process()
    linked = library.export_symbol(_SYMBOL).link(linker, _SYMBOL)
    function: Any = _PROTOTYPE(linked[_SYMBOL])
    function.owners = linker, linked  # The code is freed with them.
    return function  # type: ignore[no-any-return]


def _compile(machine: Any) -> bytes:
    from tuiexp.programs.builtin.list_search.kernel import simulate

    module = llvm.parse_assembly(simulate.inspect_llvm())
    module.get_function(simulate.native_name).name = _SYMBOL
    # The kernel neither raises nor allocates, but numba's wrapper names its routines for both.
    stubs = [
        f"define void @{function.name}() {{ call void @abort() unreachable }}"
        for function in module.functions
        if function.is_declaration and function.name.startswith(("numba_", "NRT_"))
    ]
    module.link_in(llvm.parse_assembly("\n".join(["declare void @abort()", *stubs])))
    return bytes(machine.emit_object(module))
