"""What a Python file says about its functions, read without running any of it."""

import ast
import re
import warnings
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from tuiexp.design.indicator import CLOCKED
from tuiexp.design.model import Value
from tuiexp.errors import InputError, Problem, input_error
from tuiexp.harness.functions.signatures import (
    UNKNOWN_SIGNATURE,
    FunctionArgument,
    Passing,
    Signature,
)

MAX_BYTES = 5_000_000
_CLOCK = re.compile(r"(\w+\.)?(perf_counter|process_time|thread_time|monotonic)(_ns)?|time\.time")
Function = ast.FunctionDef | ast.AsyncFunctionDef


class InvalidSource(InputError):
    """A file that tuiexp's own Python can't parse. A newer Python may."""


def parse(path: Path) -> ast.Module:
    try:
        if not path.is_file():
            remedy = "Paths start at the design's folder. 'tuiexp new function' writes a starter."
            raise input_error("program", f"there is no file {path}", remedy)
        if path.stat().st_size > MAX_BYTES:
            raise input_error(
                "program", f"{path.name} is over 5 MB", "Move its data to another file."
            )
        return _parsed(path.read_bytes())
    except OSError as error:
        raise input_error(
            "program", f"{path} can't be read: {error.strerror}", "Check it."
        ) from None
    except (SyntaxError, ValueError, RecursionError) as error:
        problem = Problem("program", f"{path.name} is not valid Python: {error}", "Fix it.")
        raise InvalidSource(problem) from None


@lru_cache(maxsize=256)
def _parsed(source: bytes) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(source, "its source")


def functions_in(path: Path) -> list[str]:
    """The public functions that the file defines at its top level."""
    return [name for name in _definitions(parse(path)) if not name.startswith("_")]


def read_signature(path: Path, name: str) -> Signature | None:
    """The signature of a top-level function; None if nothing in the file has that name."""
    module = parse(path)
    definitions = _definitions(module)
    name, dot, _ = name.partition(".")
    function = definitions.get(name)
    compiled = any("jit" in ast.unparse(d) for d in function.decorator_list) if function else True
    for node in ast.walk(module) if function is None else ():
        match node:
            case ast.Assign([ast.Name(target)], ast.Call(call, [ast.Name(inner)])) if (
                target == name and "jit" in ast.unparse(call) and inner in definitions
            ):
                function = definitions[inner]
                break
            case ast.Name(bound, ast.Store()) | ast.alias(bound, None) | ast.alias(_, bound) if (
                bound in (name, "*")
            ):
                return UNKNOWN_SIGNATURE
            case ast.ClassDef(bound) if bound == name:
                return UNKNOWN_SIGNATURE
    if function is None:
        return None
    if dot:
        return UNKNOWN_SIGNATURE
    docstring, spec = ast.get_docstring(function) or "", function.args
    positional = [*spec.posonlyargs, *spec.args]
    defaults = [*[None] * (len(positional) - len(spec.defaults)), *spec.defaults, *spec.kw_defaults]
    arguments = tuple(
        FunctionArgument(
            argument.arg,
            ast.unparse(argument.annotation) if argument.annotation else "",
            default is None,
            _literal(default),
            _described(argument.arg, docstring),
            _choices(argument.arg, function, module),
            _kind(argument, spec),
        )
        for argument, default in zip([*positional, *spec.kwonlyargs], defaults, strict=True)
    )
    returns = [node for node in ast.walk(function) if isinstance(node, ast.Return) and node.value]
    named = [list(_outputs(statement, module)) for statement in returns]
    counts = set(map(_values, returns))
    return Signature(
        docstring,
        arguments,
        spec.kwarg is not None,
        outputs=tuple(dict.fromkeys(name for names in named for name in names)),
        returns_value=bool(returns or function.decorator_list),
        times_itself=bool(named) and not any(map(set(CLOCKED).isdisjoint, named)),
        reads_clock=any(map(_calls_clock, ast.walk(function))),
        takes_more_values=spec.vararg is not None,
        values=counts.pop() if len(counts) == 1 and not function.decorator_list else None,
        compiled=compiled,
    )


def _calls_clock(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and bool(_CLOCK.fullmatch(ast.unparse(node.func)))


def _kind(argument: ast.arg, spec: ast.arguments) -> Passing:
    if argument in spec.posonlyargs:
        return "position"
    return "keyword" if argument in spec.kwonlyargs else "either"


def _values(statement: ast.Return) -> int | None:
    match statement.value:
        case ast.Tuple(items) if not any(isinstance(item, ast.Starred) for item in items):
            return len(items)
        case ast.List() | ast.ListComp() | ast.Set() | ast.SetComp() | ast.Constant():
            return 1
    return None


def _definitions(module: ast.Module) -> dict[str, Function]:
    return {node.name: node for node in module.body if isinstance(node, Function)}


def _literal(node: ast.expr | None) -> Value | None:
    try:
        value = node and ast.literal_eval(node)
    except (ValueError, TypeError):
        return None
    if isinstance(value, int | float):
        return value if abs(value) < 2**63 else None
    return value if isinstance(value, str) and value.isprintable() else None


def _described(name: str, docstring: str) -> str:
    """A docstring's line about a parameter, in the Google, Sphinx or NumPy manner."""
    numpy = rf"^\s*{name} :.*\n\s+(\S.*)"
    others = rf"^\s*(?::param (?:\w+ )?)?{name}(?: \(.*\))?(?::| --?) +(\S.*)"
    found = re.search(numpy, docstring, re.MULTILINE) or re.search(others, docstring, re.MULTILINE)
    return found[1] if found else ""


def _choices(name: str, function: Function, module: ast.Module) -> tuple[str, ...]:
    """The keys of TABLE, if `TABLE[name]` is the only use of both the parameter and the table."""

    def mentions(word: str, scope: ast.AST) -> int:
        return sum(isinstance(node, ast.Name) and node.id == word for node in ast.walk(scope))

    for node in ast.walk(function):
        match node:
            case ast.Subscript(ast.Name(table), ast.Name(key), ast.Load()) if key == name:
                break
    else:
        return ()
    for node in module.body:
        match node:
            case ast.Assign([ast.Name(target)], ast.Dict(keys)) if target == table:
                words = tuple(word for key in keys if isinstance(word := _literal(key), str))
                alone = mentions(name, function) == 1 and mentions(table, module) == 2
                return words if alone and len(words) == len(keys) else ()
    return ()


def _outputs(statement: ast.Return, module: ast.Module) -> Iterator[str]:
    match statement.value:
        case ast.Dict(keys):
            yield from (word for key in keys if isinstance(word := _literal(key), str))
        case ast.Call(ast.Name("dict"), [], keywords):
            yield from (keyword.arg for keyword in keywords if keyword.arg)
        case ast.Call(ast.Name(kind)):
            yield from _tuple_fields(kind, module)


def _tuple_fields(kind: str, module: ast.Module) -> list[str]:
    for node in module.body:
        match node:
            case ast.ClassDef(name=name, body=body) if name == kind:
                return [
                    ast.unparse(line.target) for line in body if isinstance(line, ast.AnnAssign)
                ]
            case ast.Assign([ast.Name(name)], ast.Call(maker, [_, fields])) if (
                name == kind and ast.unparse(maker).endswith("namedtuple")
            ):
                return re.findall(r"\w+", ast.unparse(fields))
    return []
