"""Telling the user's modules from the libraries, and keeping compiled code from going stale."""

import os
import pickle
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from types import CodeType, ModuleType

from tuiexp.harness.job import checks_bounds
from tuiexp.harness.libraries import FAMILIAR, file_of, is_installed


class OwnModules:
    """The modules that are the user's own: the functions', and any that is not installed.

    Make it before importing the functions' files.
    """

    def __init__(self, files: Iterable[str]) -> None:
        self._files, self._before = set(files), set(sys.modules)
        self._is_own = dict.fromkeys(sys.modules, False)

    def loaded(self) -> list[ModuleType]:
        modules = dict(sys.modules)
        for name in modules.keys() - self._is_own.keys():
            file = file_of(modules[name])
            candidate = bool(file) and name.partition(".")[0] not in FAMILIAR
            self._is_own[name] = (candidate and not is_installed(file)) or file in self._files
        return [module for name, module in modules.items() if self._is_own[name]]

    def imported_files(self) -> list[str]:
        """The files of all modules that have been loaded since, apart from the familiar ones."""
        files = (
            file_of(module)
            for name, module in list(sys.modules.items())
            if name not in self._before and name.partition(".")[0] not in FAMILIAR
        )
        return sorted(filter(os.path.isfile, files))


@contextmanager
def fresh_compiled_code(own: OwnModules) -> Iterator[None]:
    """Around the importing: use numba's cache only if nothing that it was made from has changed.

    The cache's folder is named after the files that the source shows to be imported. Others, as
    those found through `sys.path` or an editable install, are listed in a note in that folder.
    So are the constants that were compiled in, which may come from a data file or a variable.
    """
    # numba's cache doesn't tell checked code from unchecked.
    checked = os.environ.get("NUMBA_BOUNDSCHECK", "") + "-noted" * checks_bounds()
    cache = os.environ["NUMBA_CACHE_DIR"] + checked
    note, folder, search = f"{cache}/imports", os.urandom(16).hex(), list(sys.path)
    former_constants = None
    with suppress(OSError, EOFError, ValueError, pickle.PickleError), open(note, "rb") as file:
        former, searched, stamps, digest = pickle.load(file)
        if (searched, stamps) == (search, _stamps(stamps)):
            folder, former_constants = former, digest
    os.environ["NUMBA_CACHE_DIR"] = f"{cache}/{folder}"
    if numba := sys.modules.get("numba"):
        numba.config.reload_config()
    yield
    if "numba" in sys.modules:
        from pathlib import Path

        from tuiexp.files import replace_file

        constants = _drop_stale_code(own.loaded(), former_constants)
        os.makedirs(cache, exist_ok=True)
        noted = pickle.dumps((folder, search, _stamps(own.imported_files()), constants))
        replace_file(Path(note), noted, durable=False)


def _drop_stale_code(modules: list[ModuleType], former_digest: bytes | None) -> bytes:
    """Compile again if the globals that numba took for constants have changed. Gives their hash."""
    import hashlib
    from pathlib import Path

    dispatcher = sys.modules["numba"].core.dispatcher.Dispatcher
    named = [item for module in modules for item in list(vars(module).items())]
    compiled = dict.fromkeys(value for _, value in named if issubclass(type(value), dispatcher))
    digest = hashlib.sha256()
    if any(function.stats.cache_path for function in compiled):
        used = {name for function in compiled for name in _names(function.py_func.__code__)}
        for name, value in named:
            if name in used and not (callable(value) or isinstance(value, ModuleType)):
                with suppress(Exception):  # what can't be pickled is no constant of numba's
                    digest.update(pickle.dumps(value))
        if former_digest not in (None, digest.digest()):
            for index in list(Path(os.environ["NUMBA_CACHE_DIR"]).rglob("*.nbi")):
                index.unlink(missing_ok=True)
            for function in compiled:  # one with a signature was loaded while importing
                function.recompile()
    return digest.digest()


def _names(code: CodeType) -> set[str]:
    inner = (_names(part) for part in code.co_consts if isinstance(part, CodeType))
    return set(code.co_names).union(*inner)


def _stamps(files: Iterable[str]) -> dict[str, int]:
    return {file: os.stat(file).st_mtime_ns for file in files}
