"""Arithmetic and conditions over named values. They are interpreted, so none can run code."""

import ast
import math
import operator
import re
from collections.abc import Callable, Iterable, Mapping
from functools import reduce
from typing import Any

from tuiexp.design.toml_fields import shown
from tuiexp.errors import InputError, input_error, require_name

Values = Mapping[str, Any]
Evaluator = Callable[[Values], Any]

MAX_LENGTH = 500
SCALAR_FUNCTIONS: Mapping[str, Callable[..., Any]] = {
    "abs": abs,
    "min": min,
    "max": max,
    **{name: getattr(math, name) for name in ("sqrt", "exp", "log", "log2", "log10")},
}
_OPERATORS: Mapping[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Not: lambda value: value == 0,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


class Expression:
    """`n * log2(n)`, or `n > 1000 and algorithm == "bubble"`. `^` is a power.

    A name that isn't a plain word goes in backticks. Give it floats or arrays of them, since
    whole numbers could be raised to sizes that take all memory. A value of None is unknown, and so
    is whatever depends on it, as with NULL in SQL.
    """

    def __init__(
        self,
        text: str,
        where: str,
        names: Iterable[str],
        *,
        words: Iterable[str] = (),
        functions: Mapping[str, Callable[..., Any]] = SCALAR_FUNCTIONS,
    ) -> None:
        """`words` are the pieces of text it may quote."""
        self.text, self._where, self._functions = text, where, functions
        self._known, self._words = list(names), list(words)
        self._quoted: dict[str, str] = {}
        self.names: set[str] = set()
        if len(text) > MAX_LENGTH:
            raise input_error(
                where, f"the expression is over {MAX_LENGTH} characters", "Shorten it."
            )
        source = re.sub(r"""`[^`]*`|\^|"[^"]*"|'[^']*'""", self._as_python, text)
        try:
            self._term = self._build(ast.parse(source.strip(), mode="eval").body)
        except (SyntaxError, ValueError, RecursionError, MemoryError, OverflowError):
            raise self._unreadable(text) from None

    def __call__(self, values: Values) -> Any:
        try:
            return self._term(values)
        except (ArithmeticError, TypeError, ValueError) as error:
            what = f"{shown(self.text)} can't be worked out ({error})"
            remedy = "Do arithmetic on numbers only, and keep zeros out of divisors and logs."
            raise input_error(self._where, what, remedy) from None

    def _as_python(self, found: re.Match[str]) -> str:
        if not found[0].startswith("`"):
            return "**" if found[0] == "^" else found[0]
        standin = f"_{len(self._quoted)}_"
        self._quoted[standin] = found[0][1:-1]
        return standin

    def _unreadable(self, part: str) -> InputError:
        remedy = (
            "Use names, numbers, + - * / ^, comparisons such as ==, and, or, not, "
            f"and the functions {', '.join(self._functions)}."
        )
        return input_error(self._where, f"{shown(part)} is not an expression", remedy)

    def _build(self, node: ast.expr) -> Evaluator:
        match node:
            case ast.Constant(str(word)):
                level = require_name(word, self._words, self._where, "level")
                return lambda _: level
            case ast.Constant(int(value) | float(value)):
                constant = float(value)
                return lambda _: constant
            case ast.Name(word) if word in ("true", "false") and word not in self._known:
                return lambda _: word == "true"
            case ast.Name(word):
                name = require_name(self._quoted.get(word, word), self._known, self._where, "name")
                self.names.add(name)
                return operator.itemgetter(name)
            case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
                return _apply(_OPERATORS[type(op)], self._build(operand))
            case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
                return _apply(_OPERATORS[type(op)], self._build(left), self._build(right))
            case ast.BoolOp(op, parts):
                return _fold(type(op), map(self._build, parts))
            case ast.Compare(
                left, [ast.In() | ast.NotIn() as op], [ast.List(elts) | ast.Tuple(elts)]
            ) if elts:
                subject = self._build(left)
                found = _fold(ast.Or, (_apply(operator.eq, subject, self._build(e)) for e in elts))
                return found if isinstance(op, ast.In) else _apply(_OPERATORS[ast.Not], found)
            case ast.Compare(left, ops, rest) if all(type(op) in _OPERATORS for op in ops):
                sides = [self._build(side) for side in (left, *rest)]
                tests = (
                    _apply(_OPERATORS[type(op)], *sides[i : i + 2]) for i, op in enumerate(ops)
                )
                return _fold(ast.And, tests)
            case ast.Call(ast.Name(word), [_, *_] as arguments, []):
                name = require_name(word, self._functions, self._where, "function")
                if len(arguments) == (2 if name in ("min", "max") else 1):
                    return _apply(self._functions[name], *map(self._build, arguments))
        raise self._unreadable(ast.unparse(node))


def _apply(function: Callable[..., Any], *terms: Evaluator) -> Evaluator:
    def applied(values: Values) -> Any:
        operands = [term(values) for term in terms]
        return None if any(operand is None for operand in operands) else function(*operands)

    return applied


def _fold(kind: type, terms: Iterable[Evaluator]) -> Evaluator:
    """`and` or `or` of the terms. One known term may settle it although others are unknown."""
    parts, settling = list(terms), kind is ast.Or
    join = operator.or_ if settling else operator.and_

    def folded(values: Values) -> Any:
        known = [value != 0 for part in parts if (value := part(values)) is not None]
        if len(known) == len(parts):
            return reduce(join, known)
        return settling if settling in known else None

    return folded
