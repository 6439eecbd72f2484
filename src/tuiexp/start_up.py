"""Making a process start quickly: fewer garbage collections, and less of large libraries."""

import gc
import sys
import threading
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from types import ModuleType

_LATER_THRESHOLDS = *gc.get_threshold()[:2], 100
"""A full collection can hold a key up for 40 ms, so those come a tenth as often as by default."""
_START_UP_OBJECTS = 500_000
"""More than loading the libraries makes."""


def defer_collection() -> None:
    """Collect no garbage until `resume_collection`, or until there are very many new objects.

    Importing makes many objects and hardly any garbage. Collecting doubles the time that it takes.
    """
    gc.set_threshold(_START_UP_OBJECTS)
    gc.callbacks.append(_on_collection)


def resume_collection() -> None:
    """If collection was deferred, go on with it, but never look through the present objects."""
    if _on_collection in gc.callbacks:
        gc.callbacks.remove(_on_collection)
        gc.freeze()
        gc.set_threshold(*_LATER_THRESHOLDS)


def _on_collection(phase: str, _: object) -> None:
    if phase == "stop":
        resume_collection()


def import_core(package: str, core: str) -> ModuleType:
    """The module from which a package takes its functions, without running the package's own code.

    Meanwhile an empty package stands in for it, which no other thread may see. So if there are
    other threads, or if the package has no such module, this gives the package itself.
    """
    if (
        package not in sys.modules
        and threading.active_count() == 1
        and (spec := find_spec(package))
    ):
        sys.modules[package] = module_from_spec(spec)
        try:
            return import_module(f"{package}.{core}")
        except ImportError:
            pass
        finally:
            del sys.modules[package]
    return import_module(package)
