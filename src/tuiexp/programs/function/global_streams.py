"""Which global random streams a function uses, read from its source, and a seed for each.

There are four: `random` and `np.random`, in Python and in compiled code. All but Python's
`random` give the same numbers from the same seed. So one of those three gets the trial's plain
seed, which stored runs were drawn with, and the others get seeds derived from it.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from enum import Enum
from pathlib import Path

from tuiexp.errors import InputError
from tuiexp.programs.function.source import parse

_COMPILERS = re.compile(r"jit|vectorize|cfunc|stencil|overload")
_NUMPY_DRAW = re.compile(
    r"numpy\.random\.(?!Generator|default_rng|RandomState|seed)[a-z_]+|.*\.rvs"
)
_RANDOM_DRAW = re.compile(r"random\.(?!seed)[a-z_]+")


class Stream(Enum):
    """A stream that equal seeds would correlate, in order of its claim to the plain seed.

    The value is mixed into its seed when it doesn't get that.
    """

    COMPILED_NUMPY = 0x9E3779B9
    COMPILED_RANDOM = 0x85EBCA6B
    NUMPY = 0xC2B2AE35


def seed_masks(used: set[Stream]) -> dict[Stream, int]:
    """What to XOR each stream's seed with."""
    plain = [stream for stream in Stream if stream in used][:1]
    # Where the source shows none, a library may still draw from np.random, compiled or not.
    plain = plain or [Stream.NUMPY, Stream.COMPILED_NUMPY]
    return {stream: 0 if stream in plain else stream.value for stream in Stream}


def streams_used(sources: Sequence[Path], *functions: str) -> set[Stream]:
    """The streams that the functions, or any top-level names that they lead to, draw from."""
    definitions: dict[str, list[tuple[ast.stmt, dict[str, str]]]] = defaultdict(list)
    for path in sources:
        with suppress(InputError):
            module = parse(path)
            aliases = dict(_aliases(module))
            for statement in module.body:
                for name in _names_defined(statement):
                    definitions[name].append((statement, aliases))
    used = set()
    queue = [(function.partition(".")[0], False) for function in functions]
    seen = set(queue)
    while queue:
        name, called_from_compiled = queue.pop()
        for statement, aliases in definitions.get(name, ()):
            for dotted, compiled in _mentions(statement, aliases, called_from_compiled):
                if _NUMPY_DRAW.fullmatch(dotted):
                    used.add(Stream.COMPILED_NUMPY if compiled else Stream.NUMPY)
                elif compiled and _RANDOM_DRAW.fullmatch(dotted):
                    used.add(Stream.COMPILED_RANDOM)
                reached = {(word, compiled) for word in dotted.split(".")} - seen
                seen |= reached
                queue += reached
    return used


def _aliases(module: ast.Module) -> Iterator[tuple[str, str]]:
    """Each imported name, and what it stands for."""
    for node in ast.walk(module):
        if isinstance(node, ast.Import):
            yield from ((alias.asname, alias.name) for alias in node.names if alias.asname)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                yield alias.asname or alias.name, f"{node.module}.{alias.name}"


def _names_defined(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return {statement.name}
    names = set()
    for node in ast.walk(statement):
        match node:
            case ast.Name(name, ast.Store()) | ast.Subscript(ast.Name(name), _, ast.Store()):
                names.add(name)
            case ast.FunctionDef(name):
                names.add(name)
    return names


def _mentions(
    node: ast.AST, aliases: dict[str, str], compiled: bool, running: bool = False
) -> Iterator[tuple[str, bool]]:
    """The dotted names in a piece of code, each with whether it lies in compiled code.

    `running` is whether the code runs during a trial. A draw made while importing is no trial's.
    """
    match node:
        case ast.Name() | ast.Attribute():
            first, dot, rest = ast.unparse(node).partition(".")
            dotted = f"{aliases.get(first, first)}{dot}{rest}"
            yield (dotted if running else dotted.rpartition(".")[2]), compiled
        case ast.FunctionDef(decorator_list=wrappers) | ast.ClassDef(decorator_list=wrappers):
            compiled |= any(_COMPILERS.search(ast.unparse(wrapper)) for wrapper in wrappers)
            running = True
        case ast.Lambda() | ast.AsyncFunctionDef():
            running = True
        case ast.Call(maker):
            compiled |= bool(_COMPILERS.search(ast.unparse(maker).rpartition(".")[2]))
    for child in ast.iter_child_nodes(node):
        yield from _mentions(child, aliases, compiled, running)
