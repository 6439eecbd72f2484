"""Conditions on a point's levels: where a factor applies, and which points are excluded.

Where a factor doesn't apply, its level is `ABSENT`. A comparison with it is then neither true nor
false, so it makes no other factor apply, and excludes no point.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from tuiexp.design.expression import Expression
from tuiexp.design.model import ABSENT, Design, Factor, Point, Value
from tuiexp.design.toml_fields import TomlFields
from tuiexp.errors import input_error, match_name, require_name

WHEN = "when"
_QUOTED = re.compile(r"""'[^']*'|"[^"]*\"""")


class Conditions:
    """A design's [when] and `points.exclude`, ready to be asked about many points."""

    def __init__(self, design: Design) -> None:
        self._columns = {name: column for column, name in enumerate(design.factor_names)}
        self._fixed = {name: operand(value) for name, value in design.fixed.items()}
        self._exclusions = [
            _expression(text, "points.exclude", design) for text in design.points.exclude
        ]
        self._when = {
            factor.name: _expression(factor.when, f"{WHEN}.{factor.name}", design, any_word=True)
            for factor in _in_order(design.factors)
        }

    @property
    def conditional(self) -> list[str]:
        """The factors that have a condition, each after those that it depends on."""
        return list(self._when)

    def applies(self, factor: str, point: Point) -> bool:
        """Whether a factor applies at a point whose earlier conditional factors are settled."""
        return factor not in self._when or self._holds(self._when[factor], point)

    def applied(self, point: Point) -> Point:
        """The point with `ABSENT` for each factor that doesn't apply there."""
        for factor in self._when:
            if not self.applies(factor, point):
                point = self.with_level(point, factor, ABSENT)
        return point

    def excludes(self, point: Point) -> bool:
        """Whether `points.exclude` leaves out a point that has been through `applied`."""
        return any(self._holds(exclusion, point) for exclusion in self._exclusions)

    def with_level(self, point: Point, factor: str, level: Value) -> Point:
        column = self._columns[factor]
        return (*point[:column], level, *point[column + 1 :])

    def _holds(self, condition: Expression, point: Point) -> bool:
        values: dict[str, float | str | None] = {}
        for name in condition.names:
            if name not in self._columns:
                values[name] = self._fixed[name]
            else:
                level = point[self._columns[name]]
                values[name] = None if level == ABSENT else operand(level)
        return bool(condition(values))


def read_conditions(top: TomlFields, design: Design) -> Design:
    """The design with each condition of [when] on its factor.

    That of a fixed parameter is checked and then dropped, since nothing varies.
    """
    table, factors = top.table(WHEN), {factor.name: factor for factor in design.factors}
    for word in table.raw:
        with top.gathering():
            where = table.where(word)
            name = require_name(word, [*factors, *design.fixed], where, "factor")
            if (text := table.text(word)) is None:
                continue
            if not (named := _expression(text, where, design, any_word=True).names):
                remedy = f"""Write one such as {name} = 'method == "tabu"'."""
                raise input_error(where, "this condition names no parameter", remedy)
            parents = [factor for factor in design.factors if factor.name in named]
            # With `--set method=tabu`, a condition may quote a level that is left out.
            if any(len(parent.levels) > 1 for parent in parents):
                _expression(text, where, design)
            if name in factors:
                factors[name] = _depending(factors[name], text, parents)
    with top.gathering():
        _in_order(list(factors.values()))
        return replace(design, factors=tuple(factors.values()))
    return design


def dependents(factors: Sequence[Factor], names: Sequence[str]) -> Iterator[str]:
    """The other factors whose conditions name any of these, directly or through one another."""
    found = set(names)
    for factor in _in_order(factors):
        if factor.name not in found and found.intersection(factor.depends_on):
            found.add(factor.name)
            yield factor.name


def _depending(factor: Factor, condition: str, parents: Sequence[Factor]) -> Factor:
    if not factor.search and (tuned := [parent.name for parent in parents if parent.search]):
        what = f"'{factor.name}' is not tuned, so it can't depend on '{tuned[0]}', which is"
        raise input_error(f"{WHEN}.{factor.name}", what, "Tune both, or neither.")
    return replace(factor, when=condition, depends_on=tuple(parent.name for parent in parents))


def _in_order(factors: Sequence[Factor]) -> list[Factor]:
    """The conditional factors, each after those that it depends on."""
    conditional = {factor.name: factor for factor in factors if factor.when}
    graph = {name: factor.depends_on for name, factor in conditional.items()}
    try:
        order = list(TopologicalSorter(graph).static_order())
    except CycleError as error:
        first, *others = reversed(error.args[1])
        chain = ", which depends on ".join(f"'{name}'" for name in others)
        what = f"'{first}' depends on {chain if len(others) > 1 else 'itself'}"
        remedy = "A condition must name other parameters, without a cycle."
        raise input_error(f"{WHEN}.{first}", what, remedy) from None
    return [conditional[name] for name in order if name in conditional]


def _expression(text: str, where: str, design: Design, *, any_word: bool = False) -> Expression:
    """Unless it may quote `any_word`, one that is no value of a parameter is an error."""
    words = design.words
    if any_word:
        quoted = (found[1:-1] for found in _QUOTED.findall(text))
        words += [word for word in quoted if not match_name(word, words)]
    return Expression(
        text, where, dict.fromkeys((*design.factor_names, *design.fixed)), words=words
    )


def operand(value: Value) -> float | str:
    """A parameter's value as an expression takes it."""
    return value if isinstance(value, str) else float(value)
