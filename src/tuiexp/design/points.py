"""The design points: which combinations of levels are run."""

import hashlib
import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import product

from tuiexp.design.conditions import Conditions
from tuiexp.design.fraction import Fraction, best_fraction
from tuiexp.design.model import ABSENT, MAX_POINTS, Design, Factor, Point, Value
from tuiexp.design.strategy import strategy_of
from tuiexp.errors import input_error
from tuiexp.text import label


def design_points(design: Design) -> list[Point]:
    """Every design point. A plan that is impossible or too large is refused unexpanded.

    Points that a run adds are not among them.
    """
    design = design.as_designed
    conditions = Conditions(design)
    others = tuple(factor for factor in design.factors if not factor.search)
    points = _combinations(replace(design, factors=others), conditions)
    if design.points.listed and len(points) < len(design.points.listed):
        raise input_error("points.list", "a point is listed twice", "List each point once.")
    if design.points.exclude:
        open_levels = (ABSENT,) * (len(design.factors) - len(others))
        points = [point for point in points if not conditions.excludes((*point, *open_levels))]
    if not points:
        remedy = "Loosen or remove one."
        raise input_error("points.exclude", "the exclusions leave no point", remedy)
    return strategy_of(design).first_points(points)


def _combinations(design: Design, conditions: Conditions) -> list[Point]:
    """The plan's distinct points. A factor has its levels only where it applies."""
    plan, names = design.points, design.factor_names
    conditional = [name for name in conditions.conditional if name in names]
    # In a factorial, a conditional factor multiplies only the points at which it applies.
    linked = names if plan.listed or plan.latin else [n for group in plan.merge for n in group]
    later = [name for name in conditional if name not in linked]
    factors = (replace(f, levels=(ABSENT,)) if f.name in later else f for f in design.factors)
    count, candidates = _candidates(replace(design, factors=tuple(factors)))
    _require_few_enough(count)
    points = list(candidates)
    for name in conditional:
        applying = [conditions.applies(name, point) for point in points]
        levels, column = design.factor(name).levels, names.index(name)
        if name in later:
            _require_few_enough(len(points) + sum(applying) * (len(levels) - 1))
        grown = []
        for point, applies in zip(points, applying, strict=True):
            own = (ABSENT,) if not applies else levels if name in later else (point[column],)
            if applies and own == (ABSENT,):
                what = f"the point with {describe_point(design, point)} has no level of '{name}'"
                raise input_error("points.list", what, "Give it one.")
            grown += [conditions.with_level(point, name, level) for level in own]
        points = grown
    return list(dict.fromkeys(points)) if conditional or plan.listed else points


def _require_few_enough(count: int) -> None:
    if count > MAX_POINTS:
        remedy = "Use fewer levels, or a fraction or a Latin hypercube under [points]."
        size = f"{count:,}" if count < 10**15 else "over 10^15"
        raise input_error("points", f"{size} design points; the limit is {MAX_POINTS:,}", remedy)


def fraction_of(design: Design) -> Fraction | None:
    """The design's fraction, if it has one: over its factors in order, but for the instances."""
    if not (halvings := design.points.fraction):
        return None
    design = design.as_designed
    factors = _configuration_factors(design)
    where, count = "points.fraction", len(factors)
    for factor in factors:
        if factor.when:
            what = f"a fraction needs '{factor.name}' at every point, and it has a condition"
            raise input_error(where, what, "Remove the fraction, or the condition.")
        if len(factor.levels) != 2:
            what = f"a fraction needs two levels of '{factor.name}', not {len(factor.levels)}"
            raise input_error(where, what, "Keep its lowest and highest levels, or fix it.")
    if 2 ** max(count - halvings, 0) > MAX_POINTS:
        raise input_error(where, f"this leaves over {MAX_POINTS:,} points", "Use a larger number.")
    if fraction := best_fraction(count, halvings):
        return replace(fraction, crossed=_crossed(design))
    most = count - count.bit_length()
    remedy = (
        f"Each step of the fraction halves the points. Use at most {most}."
        if most
        else "Use the full factorial."
    )
    raise input_error(where, f"2^({count}-{halvings}) can't tell the main effects apart", remedy)


def describe_plan(design: Design) -> str:
    """How the points are chosen, such as "full factorial, 2 x 11"."""
    design, plan = design.as_designed, design.points
    if fraction := fraction_of(design):
        kind = f"fractional factorial {fraction}"
    elif plan.listed or plan.latin:
        kind = "listed" if plan.listed else "Latin hypercube"
    elif design.factors:
        sizes = " x ".join(f"{len(group[0].levels):,}" for group in _axes(design))
        kind = f"{'merged' if plan.merge else 'full'} factorial, {sizes}"
    else:
        kind = "no factors"
    if any(factor.when for factor in design.factors):
        kind += ", with conditions"
    if crossed := _crossed(design):
        kind += f", on every {crossed}"
    kind = strategy_of(design).describe_points(kind)
    return f"{kind}, less exclusions" if plan.exclude else kind


def describe_point(design: Design, point: Point) -> str:
    return describe_levels(design.factor_names, point) or "the only point"


def describe_levels(factors: Iterable[str], levels: Iterable[Value]) -> str:
    """Such as "n = 64, input = sorted". A factor that doesn't apply is left out."""
    pairs = zip(factors, levels, strict=True)
    return ", ".join(f"{name} = {label(level)}" for name, level in pairs if level != ABSENT)


def _axes(design: Design) -> list[list[Factor]]:
    """The factors, in groups whose levels move together."""
    group_of = {name: group for group in design.points.merge for name in group}
    groups = dict.fromkeys(group_of.get(name, (name,)) for name in design.factor_names)
    factors = {factor.name: factor for factor in design.factors}
    return [[factors[name] for name in group] for group in groups]


def _candidates(design: Design) -> tuple[int, Iterator[Point]]:
    plan, names = design.points, design.factor_names
    if plan.listed:
        points = (tuple(entry.get(name, ABSENT) for name in names) for entry in plan.listed)
        return len(plan.listed), points
    if plan.latin:
        return _on_instances(design, plan.latin, _latin(design))
    if fraction := fraction_of(design):
        factors = _configuration_factors(design)
        configurations = (
            tuple(factor.levels[high] for factor, high in zip(factors, row, strict=True))
            for row in fraction.rows()
        )
        return _on_instances(design, 2**fraction.base, configurations)
    axes = _axes(design)
    for group in axes:
        if len({len(factor.levels) for factor in group}) > 1:
            counts = ", ".join(f"{factor.name} has {len(factor.levels)}" for factor in group)
            remedy = "Give merged factors equally many levels."
            raise input_error("points.merge", f"the numbers of levels differ: {counts}", remedy)
    count = math.prod(len(group[0].levels) for group in axes)
    if not plan.merge:
        return count, product(*(factor.levels for factor in design.factors))
    axis_of = {factor.name: axis for axis, group in enumerate(axes) for factor in group}
    return count, (
        tuple(factor.levels[indexes[axis_of[factor.name]]] for factor in design.factors)
        for indexes in product(*(range(len(group[0].levels)) for group in axes))
    )


def _crossed(design: Design) -> str | None:
    """The factor of instances that a fraction or a Latin hypercube is crossed with."""
    plan = design.points
    sampled = (plan.latin or plan.fraction) and len(design.factors) > 1
    return design.roles.instances if sampled and plan.cross else None


def _configuration_factors(design: Design) -> list[Factor]:
    return [factor for factor in design.factors if factor.name != _crossed(design)]


def _on_instances(
    design: Design, count: int, configurations: Iterator[Point]
) -> tuple[int, Iterator[Point]]:
    if not (name := _crossed(design)):
        return count, configurations
    place, instances = design.factor_names.index(name), design.factor(name).levels
    return count * len(instances), (
        (*levels[:place], instance, *levels[place:])
        for levels in configurations
        for instance in instances
    )


def _latin(design: Design) -> Iterator[Point]:
    """Each factor's levels are cut into as many slices as points, and each slice is used once.

    The order comes from a hash, which no library's version changes.
    """
    count, factors = design.points.latin, _configuration_factors(design)
    if all(len(factor.levels) < count for factor in factors):
        remedy = "Give some factor that many levels, or a range such as 0.0..1.0."
        raise input_error("points.latin", f"no factor has {count:,} levels to spread over", remedy)
    columns = []
    for factor in factors:
        bits = hashlib.shake_128(f"{design.seed} {factor.name}".encode()).digest(12 * count)
        levels = len(factor.levels)
        column = []
        for part in sorted(range(count), key=lambda i: bits[12 * i : 12 * i + 8]):
            start, end = part * levels // count, (part + 1) * levels // count
            within = int.from_bytes(bits[12 * part + 8 : 12 * part + 12]) % max(end - start, 1)
            column.append(factor.levels[start + within])
        columns.append(column)
    yield from zip(*columns, strict=True)
