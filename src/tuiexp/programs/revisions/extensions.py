"""Noticing that a revision runs without a compiled Python module that it would normally have."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path

from tuiexp.options import option
from tuiexp.programs.import_statements import imported_names
from tuiexp.programs.revisions.checkout import Checkout
from tuiexp.programs.revisions.recipe import Recipe

_SOURCE_SUFFIXES = (".c", ".cc", ".cpp", ".pyx")
_BUILD_COMMANDS = {
    "setup.py": "pip install -e .",
    "pyproject.toml": "pip install -e .",
    "Makefile": "make",
}


def missing_extension(recipe: Recipe, checkout: Checkout, opened: Collection[str]) -> str | None:
    """What to tell the user, if the trials that opened these files did without an extension.

    Code that fails to import one often goes on with a version in Python, and says nothing.
    """
    loaded = {os.path.basename(path).partition(".")[0] for path in opened if path.endswith(".so")}
    sources = (Path(path) for path in sorted(opened) if path.endswith(".py"))
    for source in (path for path in sources if path.is_relative_to(checkout.folder)):
        folder = source.parent.relative_to(checkout.folder)
        for file in _extensions(recipe, checkout, folder):
            module = file.name.partition(".")[0]
            missed = module in imported_names(source) and module not in loaded
            if missed and not any(source.parent.glob(f"{module}.*so")):
                return _message(recipe, file)
    return None


def _extensions(recipe: Recipe, checkout: Checkout, folder: Path) -> Iterator[Path]:
    """The extensions of a folder that the user has built and, if nothing is built, their sources.

    One that a set-up has not made counts only where the revision has a source of its name.
    """
    own = [one for one in (checkout.folder / folder).iterdir() if one.suffix in _SOURCE_SUFFIXES]
    places = [recipe.root / folder]
    for name, above in recipe.packages.items():
        if folder.is_relative_to(Path(above, name)) and recipe.python:
            places += (Path(site, folder.relative_to(above)) for site in recipe.python.sites)
    for built in (file for place in places for file in place.glob("*.so")):
        if not recipe.command.setup or any(built.name.startswith(f"{one.stem}.") for one in own):
            yield built
    if not recipe.command.setup:
        plain = (one for one in own if not one.with_suffix(".py").exists())
        yield from (recipe.root / folder / one.name for one in plain if _is_extension(one))


def _is_extension(source: Path) -> bool:
    return source.suffix == ".pyx" or b"PyInit_" in source.read_bytes()


def _message(recipe: Recipe, file: Path) -> str:
    known = (line for name, line in _BUILD_COMMANDS.items() if name in recipe.newest.names)
    remedy = f"Give the command that builds it as {option('setup')}."
    if recipe.command.setup:
        remedy = "The set-up has run, and did not build it where the trials look."
    elif line := next(known, None):
        remedy = f"Add {option('setup', line)}."
    name = recipe.name_of(file) or file
    return f"{name} is a compiled module, which each revision must build for itself. {remedy}"
