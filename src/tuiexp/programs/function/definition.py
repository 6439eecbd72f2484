"""Finding the function that a design names, in a file or in an installed module."""

import importlib
import importlib.util
import sys
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from importlib.machinery import ModuleSpec, PathFinder
from operator import attrgetter
from pathlib import Path

from tuiexp.design.model import function_named
from tuiexp.errors import InputError, input_error, match_name, suggest
from tuiexp.files import resolve_path
from tuiexp.harness.functions.inputs import READY_MADE, SIZE
from tuiexp.harness.functions.signatures import (
    UNKNOWN_SIGNATURE,
    FunctionArgument,
    Signature,
    signature_of,
)
from tuiexp.harness.libraries import is_installed
from tuiexp.options import option
from tuiexp.programs.function.interpreters import describe_python, import_folders, project_python
from tuiexp.programs.function.local_imports import local_imports
from tuiexp.programs.function.source import InvalidSource, functions_in, read_signature

_READY_MADE_SIGNATURE = Signature(
    "",
    (
        FunctionArgument("rng", required=True),
        FunctionArgument(SIZE, "int", required=True, help="the size of the input"),
    ),
    takes_more=False,
    outputs=(),
    values=1,
)


@dataclass(frozen=True)
class Definition:
    """A function that a design names, and what is known of it without running the user's code."""

    name: str
    function: str
    """Its name in its module, perhaps with dots, as in `list.sort`."""
    signature: Signature
    sources: tuple[Path, ...] = ()
    """For the user's own code: its file, then the files that its imports lead to."""
    module: str = ""
    """For a function of a library: the module to import."""

    @property
    def ready_made(self) -> bool:
        return not (self.sources or self.module)


def find_function(
    name: str, directory: Path, where: str = "program", pythons: Collection[str] = ()
) -> Definition:
    """The function that "file.py:function" or "module:function" names.

    `pythons` are to run it; by default the project's does.
    """
    try:
        return _found(name, directory, pythons or [project_python(directory)])
    except InputError as error:
        raise InputError(*(replace(one, where=where) for one in error.problems)) from None


def find_input_maker(
    name: str, directory: Path, where: str, pythons: Collection[str] = ()
) -> Definition:
    """The function that makes a ready-made input, or that `make_input` names."""
    if function_named(name):
        return find_function(name, directory, where, pythons)
    if known := match_name(name.replace("_", "-"), READY_MADE):
        return Definition(known, known, _READY_MADE_SIGNATURE)
    remedy = f"{suggest(name, READY_MADE)} A function of your own is written file.py:function."
    raise input_error(where, f"unknown input '{name}'", remedy)


def _found(name: str, directory: Path, pythons: Collection[str]) -> Definition:
    """What tuiexp's own Python can't find or read is left for the others to load."""
    others = [one for one in pythons if one != sys.executable]
    if not (named := function_named(name)):
        remedy = "Write file.py:function or module:function."
        raise input_error("", f"'{name}' is not a function", remedy)
    file, function = named.file.strip(), named.function.strip()
    path = resolve_path(file, directory)
    if path.suffix == ".py":
        return _in_file(file, function, path, directory, others)
    if not all(part.isidentifier() for part in file.split(".")):
        raise input_error("", f"'{file}' is not a Python file", "Write file.py:function.")
    folders = [folder for python in others for folder in import_folders(python)]
    unknown = Definition(f"{file}:{function}", function, UNKNOWN_SIGNATURE, module=file)
    if (spec := _module_spec(file, directory, folders)) is None:
        if others and function:
            return unknown
        remedy = (
            f"Activate the environment that has it, or name that with {option('python')}. For a "
            "file of your own, write file.py:function."
        )
        what = f"there is no module '{file}' in {describe_python(sys.executable)}"
        raise input_error("", what, remedy)
    origin = Path(spec.origin or "")
    if origin.suffix == ".py" and not is_installed(str(origin)):
        beside = PathFinder.find_spec(file.partition(".")[0], [str(directory)])
        if len(pythons) > 1 and not (beside and beside.origin):
            return unknown  # each Python imports its own version
        return _in_file(file, function, origin, directory, others)
    try:
        return replace(unknown, signature=_in_library(file, function, origin))
    except InputError:
        if others and function:
            return unknown
        raise


def _in_file(
    file: str, function: str, path: Path, directory: Path, others: Sequence[str]
) -> Definition:
    try:
        defined = functions_in(path)
    except InvalidSource:
        if not (others and function):
            raise
        return Definition(f"{file}:{function}", function, UNKNOWN_SIGNATURE, (path,))
    if (signature := read_signature(path, function)) is None:
        function = match_name(function, defined) or function
        signature = read_signature(path, function)
    if signature is None:
        raise _no_function(file, function, defined)
    sources = tuple(local_imports(path, directory))
    return Definition(f"{file}:{function}", function, signature, sources)


def _in_library(module: str, function: str, origin: Path) -> Signature:
    """Only NumPy and Python's compiled modules are imported for it: they are no user's code."""
    package, in_python = module.partition(".")[0], origin.suffix == ".py"
    if package == "numpy" or (package in sys.stdlib_module_names and not in_python):
        loaded = importlib.import_module(module)
        try:
            found = attrgetter(function)(loaded)
        except AttributeError:
            found = None
        if not callable(found):
            raise _no_function(module, function, [n for n in dir(loaded) if n[0] != "_"])
        return signature_of(found)
    if not function:
        raise _no_function(module, function, functions_in(origin) if in_python else [])
    # A library may define its names in ways that its source doesn't show.
    signature = read_signature(origin, function) if in_python else None
    return replace(signature, outputs=(), times_itself=False) if signature else UNKNOWN_SIGNATURE


def _no_function(file: str, function: str, defined: Sequence[str]) -> InputError:
    what = f"{file} has no function '{function}'" if function else "no function is named"
    choice = suggest(function, defined) if defined else "Define one at the file's top level."
    return input_error("", what, f"Write {file}:function. {choice}")


def _module_spec(module: str, directory: Path, folders: Sequence[str]) -> ModuleSpec | None:
    """Where a module lies: beside the design, in the folders, or with tuiexp. Nothing is run."""
    package, *parts = module.split(".")
    spec = PathFinder.find_spec(package, [str(directory), *folders])
    if package in sys.builtin_module_names or not (spec and spec.origin):
        spec = (package != "__main__" and importlib.util.find_spec(package)) or spec
    for part in parts:
        if spec is None or spec.submodule_search_locations is None:
            # A module may stand in for a package, as `os` does for `os.path`.
            return spec and ModuleSpec(module, None)
        spec = PathFinder.find_spec(part, list(spec.submodule_search_locations))
    return spec
