"""Working with the libraries that the user's code loads, without loading them."""

import importlib.util
import os
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

FAMILIAR = sys.stdlib_module_names | {"numpy", "numba", "llvmlite", "tuiexp"}
"""Packages that are never the user's own, wherever they lie."""
_STANDARD_LIBRARY = os.path.join(os.path.dirname(os.path.realpath(os.__file__)), "")


def is_installed(path: str) -> bool:
    """Whether a file belongs to Python or to a library, rather than to the user."""
    standard = os.path.realpath(path).startswith(_STANDARD_LIBRARY)
    return standard or not {"site-packages", "dist-packages"}.isdisjoint(path.split(os.sep))


def file_of(module: object) -> str:
    """A module's file, if it has one. Asking doesn't wake a module that loads itself lazily."""
    try:
        file = object.__getattribute__(module, "__dict__").get("__file__")
    except AttributeError:
        return ""
    return file if isinstance(file, str) else ""


def loaded_types(module: str, *names: str) -> tuple[type[Any], ...]:
    """Some types of a module, for `isinstance`. If it isn't loaded, nothing has those types."""
    loaded = sys.modules.get(module)
    return tuple(getattr(loaded, name) for name in names if hasattr(loaded, name))


def is_array(value: object) -> bool:
    return isinstance(value, loaded_types("numpy", "ndarray"))


def after_import(name: str, action: Callable[[], object]) -> None:
    """Do something as soon as a module has been imported, or now if it has been already."""
    if name in sys.modules:
        action()
    else:
        sys.meta_path.insert(0, _AfterImport(name, action))


class _AfterImport:
    """A finder that leaves the finding to the others, and adds a step to the loading."""

    def __init__(self, name: str, action: Callable[[], object]) -> None:
        self._name, self._action, self._finding = name, action, False

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name != self._name or self._finding:
            return None
        self._finding = True
        try:
            spec: Any = importlib.util.find_spec(name)
        finally:
            self._finding = False
        if not (spec and spec.loader):
            return None
        execute = spec.loader.exec_module

        def execute_then_act(module: ModuleType) -> None:
            execute(module)
            if self in sys.meta_path:
                sys.meta_path.remove(self)
                self._action()

        spec.loader.exec_module = execute_then_act
        return spec  # type: ignore[no-any-return]
