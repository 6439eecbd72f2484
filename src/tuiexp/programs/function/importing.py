"""Importing a user's file, and noting what that brings in which its source doesn't show."""

import hashlib
import importlib.util
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from types import ModuleType

from tuiexp.errors import RunError
from tuiexp.files import replace_file
from tuiexp.programs.function.neighbours import FAMILIAR, module_name, search_path
from tuiexp.programs.per_trial import describe


def import_file(sources: Sequence[Path], directory: Path) -> tuple[ModuleType, list[Path]]:
    """The first source as a module, and the other files that came with it, apart from packages'.

    Those are found through `sys.path` or an editable install, so only importing shows them.
    Their names are kept with the compiled code, whose key they are part of from then on.
    """
    cache = Path(os.environ["NUMBA_CACHE_DIR"])
    listing = cache / "imports"
    with suppress(FileNotFoundError):
        stamps = [(name, _stamp(name)) for name in listing.read_text("utf-8").splitlines()]
        cache /= hashlib.sha256(repr((sys.path, stamps)).encode()).hexdigest()[:20]
        os.environ["NUMBA_CACHE_DIR"] = str(cache)
    before = set(sys.modules)
    module = _imported(sources[0], directory)
    files = {
        Path(os.path.realpath(file))
        for name, loaded in list(sys.modules.items())
        if name not in before and name.partition(".")[0] not in FAMILIAR | {"scipy"}
        if isinstance(file := getattr(loaded, "__dict__", {}).get("__file__"), str)
        if os.path.isfile(file)
    }
    unseen = sorted(files - {source.resolve() for source in sources})
    if unseen and "numba" in sys.modules:
        listing.parent.mkdir(parents=True, exist_ok=True)
        replace_file(listing, "\n".join(map(str, unseen)), durable=False)
    installed = {"site-packages", "dist-packages", "lib-dynload"}
    return module, [
        path
        for path in unseen
        if installed.isdisjoint(path.parts) and path.parent != Path(os.__file__).resolve().parent
    ]


def _stamp(name: str) -> int | None:
    return os.stat(name).st_mtime_ns if os.path.exists(name) else None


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
        raise RunError(f"{path.name} can't be imported: {describe(error)}") from None
    return module
