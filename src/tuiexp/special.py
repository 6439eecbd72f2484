"""The functions of `scipy.special`, loaded on first use and in a tenth of the time."""

from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any

from tuiexp.start_up import import_core


@cache
def load() -> ModuleType:
    """Load them now. That is quickest before any thread has been started."""
    return import_core("scipy.special", "_ufuncs")


def __getattr__(name: str) -> Any:
    if name.startswith("_"):  # as when Python asks whether this is a package
        raise AttributeError(name)
    return getattr(load(), name, None) or getattr(import_module("scipy.special"), name)
