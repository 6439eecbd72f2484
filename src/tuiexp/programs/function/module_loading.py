"""Importing a user's file, and noting what that brings in which its source doesn't show."""

import importlib.util
import json
import os
import sys
import uuid
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from types import ModuleType

from tuiexp.errors import RunError
from tuiexp.files import replace_file
from tuiexp.programs.function.local_imports import FAMILIAR, libraries, module_name, search_path
from tuiexp.programs.per_trial import describe_exception

_STANDARD_LIBRARY = Path(os.__file__).resolve().parent


def import_file(sources: Sequence[Path], directory: Path) -> tuple[ModuleType, list[Path]]:
    """The first source as a module, and the user's other files that came with it.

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
    module = _imported(sources[0], directory)
    files = {
        Path(os.path.realpath(file)): name.partition(".")[0]
        for name, loaded in list(sys.modules.items())
        if name not in before and name.partition(".")[0] not in FAMILIAR
        if isinstance(file := getattr(loaded, "__dict__", {}).get("__file__"), str)
        if os.path.isfile(file)
    }
    unseen = sorted(files.keys() - {source.resolve() for source in sources})
    own, named = [path for path in unseen if not _installed(path)], libraries(sources)
    keyed = sorted({*own, *(path for path in unseen if files[path] in named)})
    if "numba" in sys.modules:
        cache.mkdir(parents=True, exist_ok=True)
        replace_file(note, json.dumps([folder, search, _stamps(map(str, keyed))]), durable=False)
    return module, own


class OwnModules:
    """The modules that are the user's own: the function's, and any that is not installed.

    Make it before importing the function's file.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._is_own = dict.fromkeys(sys.modules, False)

    def loaded(self) -> list[ModuleType]:
        modules = dict(sys.modules)
        for name in modules.keys() - self._is_own.keys():
            file = getattr(modules[name], "__dict__", {}).get("__file__")
            candidate = isinstance(file, str) and name.partition(".")[0] not in FAMILIAR
            own = candidate and not _installed(Path(str(file)))
            self._is_own[name] = own or file == str(self._path)
        return [module for name, module in modules.items() if self._is_own[name]]


def _installed(path: Path) -> bool:
    standard = path.is_relative_to(_STANDARD_LIBRARY)
    return standard or not {"site-packages", "dist-packages"}.isdisjoint(path.parts)


def _stamps(names: Iterable[str]) -> dict[str, int]:
    return {name: os.stat(name).st_mtime_ns for name in names}


def _imported(path: Path, directory: Path) -> ModuleType:
    # Python's bytecode cache misses an edit made within the same second.
    sys.dont_write_bytecode = True
    first, *others = map(str, search_path(path, directory))
    sys.path[:] = [first, *sys.path, *others]
    try:
        if "." in (name := module_name(path)):
            return importlib.import_module(name.removesuffix(".__init__"))
        # numba's cache needs the same module name in every run.
        name = f"{name}_" if name in sys.stdlib_module_names | set(sys.modules) else name
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec and spec.loader
        sys.modules[name] = module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
    except (Exception, SystemExit) as error:
        raise RunError(f"{path.name} can't be imported: {describe_exception(error)}") from None
    return module
