"""A terminal workbench for experiments on algorithms.

`tuiexp.race` times rivals against each other, `tuiexp.run` runs a design, and `tuiexp.load` opens
run folders. `tuiexp.import_results` reads other tools' files. Each gives a `Results`.
"""

__version__ = "0.3.0"
__all__ = [
    "Analysis",
    "InputError",
    "RaceResults",
    "Results",
    "RunError",
    "import_results",
    "load",
    "race",
    "run",
    "try_design",
]

_MODULES = {
    "Analysis": "tuiexp.api.analysis",
    **dict.fromkeys(("Results", "load", "run"), "tuiexp.api.results"),
    **dict.fromkeys(("RaceResults", "race"), "tuiexp.api.race.script"),
    "try_design": "tuiexp.api.trying",
    "import_results": "tuiexp.api.importing",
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
