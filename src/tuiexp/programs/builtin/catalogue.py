"""The list of built-ins. Each module named here has a `PROGRAM`, and loads no numba."""

from importlib import import_module

from tuiexp.programs.builtin.declaration import BuiltIn

MODULES = {
    "list-search": "list_search",
    "coloring": "coloring",
    "sorting": "sorting",
    "dot": "dot",
    "stream": "stream",
    "dgemm": "dgemm",
    "linpack": "linpack",
    "ptrans": "ptrans",
    "graph500": "graph500",
    "machine": "machine",
}


def built_in(name: str) -> BuiltIn:
    program: BuiltIn = import_module(f"tuiexp.programs.builtin.{MODULES[name]}").PROGRAM
    return program
