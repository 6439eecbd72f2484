"""A design's Python statements, as functions whose parameters are their free variables."""

import ast
import builtins
import dis
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from types import CodeType

from tuiexp.design.model import Design
from tuiexp.design.strategy import strategy_of
from tuiexp.errors import input_error
from tuiexp.harness.functions.signatures import PROVIDED, FunctionArgument, Signature
from tuiexp.harness.functions.statements import FILE
from tuiexp.programs.function.definition import Definition
from tuiexp.programs.function.local_imports import imported_by


@dataclass(frozen=True)
class StatementDefinition(Definition):
    """Its `function` is its code."""

    setup_parameters: tuple[str, ...] = ()

    @property
    def ready_made(self) -> bool:
        return False


def find_statement(design: Design, code: str, directory: Path, where: str) -> StatementDefinition:
    """Raises InputError if the statement or the design's set-up is not valid."""
    given = {*design.factor_names, *design.fixed, *design.noise}
    setup, statement = _parsed(design.program.code_setup or "", "setup"), _parsed(code, where)
    if not statement.body or _imports_all(statement):
        what = "this imports *" if statement.body else "the statement is empty"
        raise input_error(where, what, "Give Python code, with its imports in the set-up.")
    of_setup, defined = _free_variables(setup, given, opaque=_imports_all(setup))
    if varying := [name for name in of_setup if name in _changing_parameters(design)]:
        what = f"this runs only once, and '{varying[0]}' is not known before the trials"
        raise input_error("setup", what, "Use it in the statement, or in a 'make_input'.")
    own, _ = _free_variables(statement, given, opaque=_imports_all(setup))
    # An input goes to the first variables that have no value, so those of the set-up come last.
    names = dict.fromkeys([*(name for name in own if name not in defined), *of_setup])
    signature = Signature(
        "A Python statement.",
        tuple(FunctionArgument(name, required=True) for name in names),
        takes_more=False,
        outputs=(),
        returns_value=isinstance(statement.body[-1], ast.Expr),
    )
    sources = {*imported_by(setup, directory), *imported_by(statement, directory)}
    name = " ".join(code.split())
    return StatementDefinition(name, code, signature, tuple(sorted(sources)), "", tuple(of_setup))


def _changing_parameters(design: Design) -> set[str]:
    """Those that are drawn for each trial, or whose levels the run may add to."""
    factors = design.factors if strategy_of(design).adds_points else ()
    growing = [one.name for one in factors if one.search or (one.numeric and not design.tuned)]
    return {*design.noise, *growing} | {*PROVIDED} - {*design.factor_names, *design.fixed}


def _parsed(code: str, where: str) -> ast.Module:
    try:
        compile(code, FILE, "exec")  # which also refuses a return, or a break outside a loop
        return ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        what = f"{code[:60]!r} is not valid Python: {getattr(error, 'msg', error)}"
        raise input_error(where, what, "Check its brackets and quotes.") from None


def _imports_all(tree: ast.Module) -> bool:
    return any(isinstance(node, ast.alias) and node.name == "*" for node in ast.walk(tree))


def _free_variables(
    tree: ast.Module, given: Collection[str], *, opaque: bool
) -> tuple[list[str], set[str]]:
    """The variables that the code needs from outside, in order, and those that it assigns.

    After an `opaque` import, any unknown name may be a module's.
    """
    code = compile(tree, FILE, "exec")
    read, assigned = dict[str, None](), set[str]()
    for step in dis.get_instructions(code):
        if step.opname == "LOAD_NAME" and step.argval not in assigned:
            read[step.argval] = None
        elif step.opname in ("STORE_NAME", "STORE_GLOBAL"):
            assigned.add(step.argval)
    read |= {name: None for name in _globals_within(code) if name not in assigned}
    unknown = () if opaque else read.keys() - vars(builtins).keys() - {"__file__"}
    return [name for name in read if name in {*given, *PROVIDED, *unknown}], assigned


def _globals_within(code: CodeType) -> Iterator[str]:
    """The global names that its functions and comprehensions read."""
    yield from (one.argval for one in dis.get_instructions(code) if one.opname == "LOAD_GLOBAL")
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _globals_within(inner)
