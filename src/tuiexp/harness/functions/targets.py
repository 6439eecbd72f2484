"""The functions that a job names, and importing them."""

import importlib
import importlib.util
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from operator import attrgetter
from types import ModuleType
from typing import Any

from tuiexp.harness.functions.inputs import MAKERS
from tuiexp.harness.functions.signatures import Signature
from tuiexp.harness.job import UnfitPython
from tuiexp.harness.libraries import file_of
from tuiexp.harness.tracebacks import describe_exception


@dataclass(frozen=True)
class Target(ABC):
    """Something to call in each trial: a rival, or the maker of its input."""

    name: str
    signature: Signature
    """What was known of it before any code ran."""

    @abstractmethod
    def load(self) -> Callable[..., Any]:
        """Raises RunError if it can't be loaded."""


@dataclass(frozen=True)
class ReadyMadeInput(Target):
    """One of tuiexp's own makers of input."""

    def load(self) -> Callable[..., Any]:
        return MAKERS[self.name]


@dataclass(frozen=True)
class LibraryFunction(Target):
    """A function of a module that is imported by its name."""

    function: str
    """Its name in its module, perhaps with dots, as in `list.sort`."""
    module: str
    search_path: tuple[str, ...]
    """More folders to import from."""

    def load(self) -> Callable[..., Any]:
        try:
            module = self._imported()
        except (Exception, SystemExit) as error:
            what = f"{self._place()} can't be imported: {describe_exception(error)}"
            raise UnfitPython(what) from None
        with suppress(AttributeError):
            if callable(function := attrgetter(self.function)(module)):
                return function  # type: ignore[no-any-return]
        raise UnfitPython(f"{self._place()} has no function '{self.function}' once it is imported.")

    def _place(self) -> str:
        return self.module

    def _imported(self) -> ModuleType:
        sys.path[:] = dict.fromkeys([*sys.path, *self.search_path])
        return importlib.import_module(self.module)


@dataclass(frozen=True)
class FileFunction(LibraryFunction):
    """A function in one of the user's files. The first folder of its search path comes first."""

    file: str

    def _place(self) -> str:
        return self.file.rpartition("/")[2]

    def _imported(self) -> ModuleType:
        # Python's bytecode cache misses an edit made within the same second.
        sys.dont_write_bytecode = True
        first, *others = self.search_path
        sys.path[:] = dict.fromkeys([first, *sys.path, *others])
        if "." in (name := self.module):
            return importlib.import_module(name.removesuffix(".__init__"))
        # numba's cache needs the same module name in every run.
        while name in sys.stdlib_module_names or name in sys.modules:
            if file_of(sys.modules.get(name)) == self.file:
                return sys.modules[name]
            name += "_"
        spec = importlib.util.spec_from_file_location(name, self.file)
        assert spec and spec.loader
        sys.modules[name] = module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module
