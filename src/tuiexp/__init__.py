"""A terminal workbench for experiments on algorithms.

`tuiexp.run` runs a design, and `tuiexp.load` opens run folders. Both give a `Results`.
"""

__version__ = "0.3.0"
__all__ = ["Analysis", "InputError", "Results", "RunError", "load", "run"]

_MODULES = {
    "Analysis": "tuiexp.api.analysis",
    **dict.fromkeys(("Results", "load", "run"), "tuiexp.api.results"),
    **dict.fromkeys(("InputError", "RunError"), "tuiexp.errors"),
}


def __getattr__(name: str) -> object:
    """Import a public name on first use. __init__.pyi declares them for type checkers."""
    from importlib import import_module

    if name not in _MODULES:
        raise AttributeError(f"module 'tuiexp' has no attribute '{name}'")
    return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
