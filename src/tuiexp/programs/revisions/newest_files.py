"""The files that revisions are given: the benchmark, and whatever an older revision lacks."""

import ast
import hashlib
import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from tuiexp.design.revisions.git import git_bytes, listed_names
from tuiexp.design.revisions.revision import WORKING_TREE, Revision
from tuiexp.design.revisions.working_tree import is_build_product, working_files
from tuiexp.files import is_source

_STATEMENTS_THAT_WORK = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.For, ast.While)
_EXECUTABLE_MODE = "100755"


def newest_of(revisions: Collection[Revision]) -> Revision:
    """The working tree if it is among them, and otherwise the last."""
    return max(reversed([*revisions]), key=lambda revision: revision.commit == WORKING_TREE)


class NewestFiles:
    """The newest revision's files and, behind them, the working tree's. Names start at the root."""

    def __init__(self, root: Path, revisions: Collection[Revision]) -> None:
        self._root, self._commit = root, newest_of(revisions).commit

    @cached_property
    def _committed(self) -> dict[str, list[str]]:
        """The mode, type and hash of each ordinary file of the newest revision, if a commit."""
        if self._commit == WORKING_TREE:
            return {}
        entries = (
            one.split("\t", 1) for one in listed_names(self._root, "ls-tree", "-r", self._commit)
        )
        return {name: facts.split() for facts, name in entries if facts.startswith("100")}

    @cached_property
    def working(self) -> set[str]:
        """The working tree's files, but for those that git ignores."""
        return {str(path.relative_to(self._root)) for path in working_files(self._root)}

    @cached_property
    def names(self) -> set[str]:
        """The files of the project, as it is in either."""
        return self.working | self._committed.keys()

    @cached_property
    def _tracked(self) -> Collection[str]:
        return self._committed or set(listed_names(self._root, "ls-files", "--recurse-submodules"))

    def is_untracked(self, name: str) -> bool:
        """Whether it can be given to a revision, and the newest revision doesn't track it."""
        return name not in self._tracked and self.has(name)

    def changed_since(self, commit: str) -> set[str]:
        """The files that a commit has in another version, or lacks."""
        ends = [one for one in (commit, self._commit) if one != WORKING_TREE]
        between = (*ends, "HEAD", "HEAD")[:2]  # `git diff` would write to the index
        changed = set(listed_names(self._root, "diff-tree", "-r", "--name-only", *between))
        if len(ends) < 2:
            edits = listed_names(self._root, "status", "--porcelain", "--no-renames", "-uno")
            changed |= {line[3:] for line in edits} | self.working.difference(self._tracked)
        return changed

    def is_product(self, name: str) -> bool:
        """Whether a file of the working tree is code that a build made from the project's own.

        Given to another revision, it would stand in for that revision's code. Ignored data is no
        product, and nor is a module of nothing but constants, such as `_version.py`.
        """
        if name in self.names or not (path := self._root / name).is_file():
            return False
        if path.suffix == ".py":
            with suppress(OSError, SyntaxError, ValueError):
                nodes = ast.walk(ast.parse(path.read_bytes()))
                return any(isinstance(node, _STATEMENTS_THAT_WORK) for node in nodes)
        return (
            is_source(name)
            or path.suffix == ".dll"
            or os.access(path, os.X_OK)
            or is_build_product(path)
        )

    def has(self, name: str) -> bool:
        if name in self._committed:
            return True
        return (self._root / name).is_file() and not self.is_product(name)

    def under(self, name: str) -> Iterator[str]:
        """The files of a folder, with those of its subfolders; or else the file of this name."""
        if self.has(name):
            yield name
        elif committed := [one for one in self._committed if one.startswith(f"{name}/")]:
            yield from committed
        else:
            paths = (
                path for path in (self._root / name).rglob("*") if "__pycache__" not in path.parts
            )
            yield from filter(self.has, (str(path.relative_to(self._root)) for path in paths))

    def fingerprint(self, name: str) -> str:
        """The name that git gives the file's contents."""
        if name in self._committed:
            return self._committed[name][2]
        with suppress(OSError):
            data = self.read(name)
            return hashlib.sha1(b"blob %d\0" % len(data) + data).hexdigest()
        return "absent"

    def read(self, name: str) -> bytes:
        if name in self._committed:
            return git_bytes(self._root, "cat-file", "--filters", f"{self._commit}:{name}")
        return (self._root / name).read_bytes()

    def replace(self, names: Collection[str], folder: Path) -> None:
        """Put the newest versions of some files and folders in place of an export's own."""
        for top in names:
            if (folder / top).is_dir():
                shutil.rmtree(folder / top)
            for name in self.under(top):
                self.copy(name, folder / name)

    def copy(self, name: str, target: Path) -> None:
        target.parent.mkdir(parents=True, exist_ok=True)
        target.unlink(missing_ok=True)
        if entry := self._committed.get(name):
            target.write_bytes(self.read(name))
            target.chmod(0o755 if entry[0] == _EXECUTABLE_MODE else 0o644)
        else:
            shutil.copy(self._root / name, target)
        # Python's bytecode cache misses a replacement within the same second.
        for cached in (target.parent / "__pycache__").glob("*.pyc"):
            if cached.name.startswith(f"{target.stem}."):
                cached.unlink()
