"""Importing the newest suite in an older revision, which may lack a name that one benchmark uses.

Without this, one new benchmark would keep all the others in its file from being compared.
"""

import __future__

import ast
import builtins
from collections.abc import Iterator, Sequence
from importlib.machinery import SourceFileLoader
from pathlib import PurePath
from types import ModuleType
from typing import Any

from tuiexp.harness.tracebacks import describe_exception


def import_partially(paths: Sequence[str], skipped: list[str]) -> None:
    """From now on, a module at or under these paths goes without the names that it can't define.

    Only the benchmarks that use such a name then fail. `skipped` gets the errors.
    """
    whole = SourceFileLoader.exec_module

    def exec_module(loader: SourceFileLoader, module: ModuleType) -> None:
        names, blank = vars(module), dict(vars(module))
        try:
            whole(loader, module)
        except Exception:
            if not any(map(PurePath(loader.path).is_relative_to, paths)):
                raise
            names.clear()
            names.update(blank)
            skipped.extend(_run_statements(loader.get_data(loader.path), loader.path, names))

    SourceFileLoader.exec_module = exec_module  # type: ignore[method-assign, assignment]


def _run_statements(source: bytes, path: str, names: dict[str, Any]) -> Iterator[str]:
    """Gives the errors of those that were skipped, and raises that of any other."""
    annotations = __future__.annotations.compiler_flag
    flags = compile(source, path, "exec", dont_inherit=True).co_flags & annotations
    for statement in _one_name_each(ast.parse(source).body):
        try:
            exec(compile(ast.Module([statement], []), path, "exec", flags, True), names)
        except Exception as error:
            if not _only_leaves_a_name_undefined(statement, {*names, *vars(builtins)}):
                raise
            yield describe_exception(error)


def _one_name_each(statements: list[ast.stmt]) -> Iterator[ast.stmt]:
    for one in statements:
        if isinstance(one, ast.ImportFrom):
            split = (ast.ImportFrom(one.module, [alias], one.level) for alias in one.names)
            yield from (ast.copy_location(part, one) for part in split)
        else:
            yield one


def _only_leaves_a_name_undefined(statement: ast.stmt, defined: set[str]) -> bool:
    """Skipping any other statement could silently change what a benchmark does."""
    match statement:
        case ast.Import():
            return True
        case ast.ImportFrom(names=[alias]):
            name = alias.asname or alias.name
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            name = statement.name
        case ast.Assign(targets=[ast.Name(name)]) | ast.AnnAssign(target=ast.Name(name)):
            pass
        case _:
            return False
    return name not in defined
