"""The files of a working tree, as git sees them."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from tuiexp.design.revisions.git import git, listed_names

_COMPILED_STARTS = (b"\x7fELF", b"!<arch>")
_COMPILED_SUFFIXES = (".class", ".jar", ".pyc", ".wasm")


def working_files(root: Path) -> Iterator[Path]:
    """The tracked files and the new ones, with those of submodules."""
    tracked = (root / name for name in listed_names(root, "ls-files", "--cached"))
    for path in dict.fromkeys((*tracked, *new_files(root))):
        if path.is_symlink() or path.is_file():
            yield path
        elif (path / ".git").exists():
            yield from working_files(path)


def new_files(root: Path) -> Iterator[Path]:
    """The untracked files, but for what is ignored or compiled, runs, and Python's environments."""
    from platformdirs import user_cache_path

    # In CI the cache often lies inside the repository.
    own_cache = user_cache_path("tuiexp").resolve()

    @cache
    def is_apart(folder: Path) -> bool:
        is_environment = (folder / "pyvenv.cfg").exists()
        is_run = all((folder / name).exists() for name in ("design.toml", "state.toml"))
        return is_run or folder == own_cache or (folder != root and is_environment)

    for name in listed_names(root, "ls-files", "--others", "--exclude-standard"):
        if not (any(map(is_apart, (path := root / name).parents)) or is_build_product(path)):
            yield path


def is_clean(root: Path) -> bool:
    """Whether the working tree holds just what HEAD does."""
    edited = git(root, "status", "--porcelain", "--untracked-files=no")
    return not (edited or any(new_files(root)))


def is_build_product(path: Path) -> bool:
    """Whether a file is the product of a build, which each revision must make for itself."""
    if path.suffix in _COMPILED_SUFFIXES:
        return True
    if not os.path.isfile(path):
        return False
    with suppress(OSError), path.open("rb") as file:
        return file.read(8).startswith(_COMPILED_STARTS)
    return False
