"""Importing a design's functions, and noting the imports that their source doesn't show."""

import importlib.util
import json
import os
import sys
import uuid
from collections.abc import Iterable, Sequence
from contextlib import suppress
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any

from tuiexp.errors import RunError
from tuiexp.files import replace_file
from tuiexp.programs.function.definition import Definition, is_installed
from tuiexp.programs.function.inputs import MAKERS
from tuiexp.programs.function.local_imports import FAMILIAR, libraries, module_name, search_path
from tuiexp.programs.per_trial import describe_exception


def import_functions(
    definitions: Sequence[Definition], directory: Path
) -> tuple[list[Any], list[Path]]:
    """The functions, and the user's files that came with them but are not among their sources.

    Those are found through `sys.path` or an editable install, so only importing shows them.
    Compiled code is used again only if a note says what it was made from, and none of that changed.
    """
    cache = Path(os.environ["NUMBA_CACHE_DIR"])
    note, folder, search = cache / "imports.json", uuid.uuid4().hex, list(sys.path)
    with suppress(OSError, ValueError):
        former, searched, stamps = json.loads(note.read_bytes())
        folder = former if (searched, stamps) == (search, _stamps(stamps)) else folder
    os.environ["NUMBA_CACHE_DIR"] = str(cache / folder)
    before = set(sys.modules)
    sources = [path for definition in definitions for path in definition.sources]
    functions = [_function(definition, directory) for definition in definitions]
    files = {
        Path(os.path.realpath(file)): name.partition(".")[0]
        for name, loaded in list(sys.modules.items())
        if name not in before and name.partition(".")[0] not in FAMILIAR
        if isinstance(file := getattr(loaded, "__dict__", {}).get("__file__"), str)
        if os.path.isfile(file)
    }
    unseen = sorted(files.keys() - {source.resolve() for source in sources})
    own, named = [path for path in unseen if not is_installed(path)], libraries(sources)
    keyed = sorted({*own, *(path for path in unseen if files[path] in named)})
    if "numba" in sys.modules:
        cache.mkdir(parents=True, exist_ok=True)
        replace_file(note, json.dumps([folder, search, _stamps(map(str, keyed))]), durable=False)
    return functions, own


class OwnModules:
    """The modules that are the user's own: the functions', and any that is not installed.

    Make it before importing the functions' files.
    """

    def __init__(self, paths: Iterable[Path]) -> None:
        self._paths = set(map(str, paths))
        self._is_own = dict.fromkeys(sys.modules, False)

    def loaded(self) -> list[ModuleType]:
        modules = dict(sys.modules)
        for name in modules.keys() - self._is_own.keys():
            file = getattr(modules[name], "__dict__", {}).get("__file__")
            candidate = isinstance(file, str) and name.partition(".")[0] not in FAMILIAR
            own = candidate and not is_installed(Path(str(file)))
            self._is_own[name] = own or str(file) in self._paths
        return [module for name, module in modules.items() if self._is_own[name]]


def _stamps(names: Iterable[str]) -> dict[str, int]:
    return {name: os.stat(name).st_mtime_ns for name in names}


def _function(definition: Definition, directory: Path) -> Any:
    if definition.ready_made:
        return MAKERS[definition.name]
    place = definition.module or definition.sources[0].name
    try:
        if definition.module:
            sys.path += {str(directory)} - {*sys.path}  # for a compiled module of the user's
            module = importlib.import_module(definition.module)
        else:
            module = _imported(definition.sources[0], directory)
    except (Exception, SystemExit) as error:
        raise RunError(f"{place} can't be imported: {describe_exception(error)}") from None
    with suppress(AttributeError):
        if callable(function := attrgetter(definition.function)(module)):
            return function
    raise RunError(f"{place} has no function '{definition.function}' once it is imported.")


def _imported(path: Path, directory: Path) -> ModuleType:
    # Python's bytecode cache misses an edit made within the same second.
    sys.dont_write_bytecode = True
    first, *others = map(str, search_path(path, directory))
    sys.path[:] = dict.fromkeys([first, *sys.path, *others])
    if "." in (name := module_name(path)):
        return importlib.import_module(name.removesuffix(".__init__"))
    # numba's cache needs the same module name in every run.
    while name in sys.stdlib_module_names or name in sys.modules:
        if getattr(sys.modules.get(name), "__file__", None) == str(path):
            return sys.modules[name]
        name += "_"
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec and spec.loader
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
