"""What a worker reports about its Python: the version, and the libraries that have been loaded."""

import os
import sys
from typing import NamedTuple

from tuiexp.harness.libraries import file_of

INTERPRETER = "interpreter"
"""The kind of the fact that holds an `Interpreter`."""
_AT_START = {name for name, module in sys.modules.items() if file_of(module)}
"""What an environment loads by itself, through `.pth` files, is no part of the trials."""


class Interpreter(NamedTuple):
    """A worker's Python, and the packages that it has loaded since its last report."""

    version: str
    packages: dict[str, str]
    """The folder that holds each top-level package or module."""


class InterpreterWatch:
    """Notices the packages that are loaded, other than the standard library."""

    def __init__(self) -> None:
        self._seen = {*sys.stdlib_module_names, *_AT_START, "__mp_main__"}
        self._module_count = 0

    def news(self) -> Interpreter | None:
        if len(sys.modules) == self._module_count:
            return None
        first, self._module_count = not self._module_count, len(sys.modules)
        packages = {}
        for name, module in list(sys.modules.items()):
            top = name.partition(".")[0]
            if top not in self._seen and f"{os.sep}{top}" in (file := file_of(module)):
                self._seen.add(top)
                depth = name.count(".") + os.path.basename(file).startswith("__init__.")
                packages[top] = file.rsplit(os.sep, depth + 1)[0]
        return Interpreter(sys.version.split()[0], packages) if packages or first else None
