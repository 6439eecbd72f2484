"""The files and packages that a Python file imports, found without running any of it."""

import ast
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import takewhile
from pathlib import Path

from tuiexp.errors import InputError
from tuiexp.harness.libraries import FAMILIAR
from tuiexp.programs.function.source import parse


def _packages(path: Path) -> list[Path]:
    """The packages that the file is in, innermost first."""

    def is_package(folder: Path) -> bool:
        named = folder.name.isidentifier() and folder.name not in FAMILIAR
        return named and (folder / "__init__.py").is_file()

    return list(takewhile(is_package, path.parents)) if path.stem.isidentifier() else []


def module_name(path: Path) -> str:
    names = [package.name for package in reversed(_packages(path))]
    return ".".join([*names, path.stem.replace(".", "_")])


def search_path(path: Path, directory: Path) -> list[Path]:
    """Where its imports are looked for: above its package, beside it, and beside the design."""
    return list(dict.fromkeys([path.parents[len(_packages(path))], path.parent, directory]))


def local_imports(path: Path, directory: Path) -> list[Path]:
    """The file, and every file on its search path that its imports lead to."""
    roots = search_path(path, directory)
    found = dict.fromkeys([path, *(package / "__init__.py" for package in _packages(path))])
    queue = list(found)
    while queue:
        file = queue.pop()
        with suppress(InputError):  # importing it will say what is wrong, if that ever happens
            for candidate in _imported(parse(file), file, roots):
                if candidate not in found and candidate.is_file():
                    found[candidate] = None
                    queue.append(candidate)
    return list(found)


def imported_by(code: ast.Module, directory: Path) -> Iterator[Path]:
    """The files in a folder that the imports of some code lead to."""
    for file in filter(Path.is_file, _imported(code, directory / "code", [directory])):
        yield from local_imports(file, directory)


def name_clash(groups: Sequence[Sequence[Path]]) -> tuple[Path, Path] | None:
    """Two files that would have to be imported under one name, each for another function.

    A group is a function's file, then those that it imports. The first is loaded by its path.
    """
    by_name: dict[str, list[tuple[int, Path, bool]]] = {}
    for index, group in enumerate(groups):
        for path in group:
            name = module_name(path).removesuffix(".__init__")
            imported = path != group[0] or "." in module_name(path)
            for other_index, other, other_imported in by_name.setdefault(name, []):
                apart = index != other_index and other not in group
                if apart and (imported or other_imported):
                    return other, path
            by_name[name].append((index, path, imported))
    return None


def _imported(module: ast.Module, file: Path, roots: Sequence[Path]) -> Iterator[Path]:
    for node in _import_statements(module):
        starts, prefix = roots, ""
        if isinstance(node, ast.ImportFrom):
            starts = file.parents[node.level - 1 : node.level] if node.level else roots
            prefix = f"{node.module}." if node.module else ""
        for alias in node.names:
            for folder in starts:
                for part in f"{prefix}{alias.name}".split("."):
                    yield folder / f"{part}.py"
                    folder /= part
                    yield folder / "__init__.py"


@lru_cache(maxsize=256)
def _import_statements(module: ast.Module) -> list[ast.Import | ast.ImportFrom]:
    return [node for node in ast.walk(module) if isinstance(node, ast.Import | ast.ImportFrom)]
