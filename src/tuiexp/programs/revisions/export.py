"""Copying a commit's files, or the working tree's, into a folder. The repository is only read."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from tuiexp.design.revisions.git import GitError, git

_SUBMODULE = "160000 "
_COMPILED_STARTS = (b"\x7fELF", b"!<arch>")
_COMPILED_SUFFIXES = (".class", ".jar", ".pyc", ".wasm")


def export_commit(root: Path, commit: str, folder: Path) -> None:
    """Write a commit's files, with those of the submodules that the working tree has.

    `git archive` would leave out what is marked export-ignore, as benchmarks often are.
    """
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        own_index = {"GIT_INDEX_FILE": f"{scratch}/index"}
        git(root, "read-tree", "--no-recurse-submodules", commit, variables=own_index)
        git(root, "checkout-index", "--all", f"--prefix={folder}/", variables=own_index)
    for entry in git(root, "ls-tree", "-r", "-z", commit).split("\0"):
        facts, _, name = entry.partition("\t")
        if facts.startswith(_SUBMODULE) and (root / name / ".git").exists():
            export_commit(root / name, facts.split()[2], folder / name)


def working_files(root: Path) -> Iterator[Path]:
    """The tracked files, and the untracked ones but for what is ignored, compiled or a result."""
    in_run = cache(lambda folder: (folder / "design.toml").exists() and _has_state(folder))
    new = (root / name for name in _listed(root, "--others", "--exclude-standard"))
    kept = (path for path in new if not (any(map(in_run, path.parents)) or is_compiled(path)))
    for path in (*(root / name for name in _listed(root, "--cached")), *kept):
        if path.is_symlink() or path.is_file():
            yield path
        elif (path / ".git").exists():
            yield from working_files(path)


def untracked(root: Path, paths: Iterable[Path]) -> dict[Path, bool]:
    """Those of these files that git doesn't track, each with whether it ignores it."""
    found = {}
    for path in paths:
        name = f":(literal){path.name}"
        with suppress(GitError):
            if path.is_relative_to(root) and not _listed(path.parent, "--cached", "--", name):
                shown = _listed(path.parent, "--others", "--exclude-standard", "--", name)
                found[path] = not shown
    return found


def is_compiled(path: Path) -> bool:
    """Whether a file is the product of a build, which each revision must make for itself."""
    if path.suffix in _COMPILED_SUFFIXES:
        return True
    if not os.path.isfile(path):
        return False
    with suppress(OSError), path.open("rb") as file:
        return file.read(8).startswith(_COMPILED_STARTS)
    return False


def copy_files(root: Path, paths: Iterable[Path], folder: Path, *, follow_links: bool) -> None:
    """Copy files of the working tree to their places in an export, unless it has them."""
    for path in paths:
        if not os.path.lexists(copy := folder / path.relative_to(root)):
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(path, copy, follow_symlinks=follow_links)


def _has_state(folder: Path) -> bool:
    return (folder / "state.toml").exists()


def _listed(directory: Path, *options: str) -> list[str]:
    return [name for name in git(directory, "ls-files", "-z", *options).split("\0") if name]
