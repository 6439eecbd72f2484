"""The keys of [points] and [when], which choose among the combinations of levels."""

from collections.abc import Iterator

from tuiexp.design.keys.key import Key, grouped
from tuiexp.design.keys.scopes import Scope, has
from tuiexp.design.keys.types import FACTOR, Entry, ValueType, flag, read_apart, texts, whole
from tuiexp.design.model import MAX_POINTS, Design, Factor, Value
from tuiexp.design.toml_fields import shown
from tuiexp.design.value_syntax import LEVELS, POINT, TEXT
from tuiexp.errors import Problem, input_error, match_name, suggest
from tuiexp.text import label

_SAMPLED = Scope(
    "a fraction or a Latin hypercube",
    lambda document: has(document, "points.fraction", "points.latin"),
)


def _plan_conflicts(design: Design) -> Iterator[Problem]:
    plan = design.points
    kinds = {"list": plan.listed, "merge": plan.merge, "fraction": plan.fraction}
    used = [name for name, value in (kinds | {"latin": plan.latin}).items() if value]
    if len(used) > 1:
        what = f"this can't be combined with '{used[0]}'"
        yield Problem(f"points.{used[1]}", what, "Keep one of them.")


def _read_points(entry: Entry) -> tuple[dict[str, Value], ...]:
    raw, where = entry.raw, entry.where
    if not (raw and isinstance(raw, list) and all(isinstance(point, dict) for point in raw)):
        remedy = "Write list = [{ n = 10, m = 5 }, { n = 20, m = 9 }]."
        raise input_error(where, "this must be a list of points", remedy)
    factors = [factor for factor in entry.design.factors if not factor.search]
    spellings = {factor.name: _spellings(factor) for factor in factors}
    points = []
    for place, written in enumerate(raw, 1):
        given = {FACTOR.spelled(word, entry): value for word, value in written.items()}
        point = {}
        for name, levels in spellings.items():
            if name not in given and entry.design.factor(name).when:
                continue
            if name not in given:
                raise input_error(where, f"point {place} has no level of '{name}'", "Give it one.")
            word = label(given[name])
            forms = (word, f"{word}.0", word.removesuffix(".0"))
            spelled = next((form for form in forms if form in levels), None)
            if (spelled := spelled or match_name(word, levels)) is None:
                what = f"{shown(given[name])} in point {place} is not a level of '{name}'"
                raise input_error(where, what, f"Add it under [factors]. {suggest(word, levels)}")
            point[name] = levels[spelled]
        points.append(point)
    return tuple(points)


def _spellings(factor: Factor) -> dict[str, Value]:
    return {label(level): level for level in factor.levels}


def _read_merged(entry: Entry) -> tuple[tuple[str, ...], ...]:
    raw, where = entry.raw, entry.where
    groups = [raw] if isinstance(raw, list) and raw and isinstance(raw[0], str) else raw
    if not (isinstance(groups, list) and all(isinstance(g, list) and len(g) > 1 for g in groups)):
        remedy = 'Write merge = [["n", "m"]].'
        raise input_error(where, "this must name two or more factors", remedy)
    merged = tuple(tuple(FACTOR.spelled(str(word), entry) for word in group) for group in groups)
    if len({name for group in merged for name in group}) < sum(map(len, merged)):
        remedy = "Name each factor in one group at most."
        raise input_error(where, "a factor is named twice", remedy)
    return merged


CONDITIONS = Key(
    "when",
    read_apart(TEXT, "table"),
    "Conditions",
    "A factor or tuned parameter, and the condition under which it applies. Elsewhere it is "
    "not varied, and its cells are empty.",
    unset="add parameter = condition",
    example={"tenure": 'method == "tabu"'},
    manual="designs.md#conditional-parameters",
)
POINTS = grouped(
    "Design points",
    CONDITIONS,
    Key(
        "points.exclude",
        texts(),
        "Exclude",
        "Leave out the points where a condition holds.",
        unset="add a condition",
        example=['algorithm == "bubble" and n > 10000'],
        manual="analysis.md#expressions",
    ),
    Key(
        "points.merge",
        ValueType(_read_merged, LEVELS, "list"),
        "Merge",
        "Factors whose levels move together, first with first. They need equally many.",
        unset="add a group of factors",
        example=[["n", "m"]],
        check=_plan_conflicts,
    ),
    Key(
        "points.fraction",
        whole(1),
        "Fraction",
        "How many times to halve a design of two-level factors: 1 runs half of the points, and 2 a "
        "quarter. Effects that are aliased can't be told apart.",
        check=_plan_conflicts,
    ),
    Key(
        "points.latin",
        whole(2, MAX_POINTS),
        "Hypercube",
        "The number of points of a Latin hypercube, spread evenly over each factor's levels. "
        "A range such as `0.0..1.0` then needs no step.",
        check=_plan_conflicts,
    ),
    Key(
        "points.cross",
        flag(),
        "Every instance",
        "Run each point of a fraction or a hypercube on every instance. Otherwise the instances "
        "are spread over the points like any other factor.",
        applies=_SAMPLED,
    ),
    Key(
        "points.list",
        ValueType(_read_points, POINT, "list"),
        "Listed points",
        "Run these points alone. Each gives a level of every factor that applies there.",
        unset="add a point",
        example=[{"n": 10, "m": 500}],
        field="points.listed",
    ),
    changes_trials=False,
)
