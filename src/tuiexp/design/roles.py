"""Deciding which factors are the rivals, the instances and the size."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from tuiexp.design.conditions import dependents
from tuiexp.design.model import BENCHMARK_FACTOR, CODE, PYTHON, Design, Factor, Point, Roles
from tuiexp.design.size_names import is_plainly_a_size
from tuiexp.design.strategy import strategy_of

MIN_INSTANCES = 10
"""With fewer, a test over instances has too little power, so they are judged one by one."""
_PROGRAM_NAMES = ("command", "program", "revision")
_ALGORITHM_NAMES = ("algorithm", "solver", "method", "rule", "implementation")
_INSTANCE_NAME = re.compile(r"(.*[_ ])?(file|filename|instance|problem|dataset)s?([_ ](id|name))?")
_FILE_NAME = re.compile(r"/|\.[A-Za-z]\w{0,4}$")
_MOST_NUMERIC_RIVALS = 3
"""A lone numeric factor with more levels than this is a size."""


def assign_roles(
    design: Design, algorithms: Collection[str] = (), saved: Roles | None = None
) -> Roles:
    """The roles of a design's factors.

    The keys of [outputs] come first, then the roles `saved` with a run, then the defaults.
    `algorithms` are the parameters that the program declares as part of the algorithm.
    """
    outputs = design.outputs
    if not strategy_of(design).repeats_points:
        return _without_rivals(design, saved)
    rivals = outputs.compare or outputs.series
    if rivals == outputs.instances and not outputs.compare:
        rivals = None
    if saved:
        rivals = rivals or _first_known(design, *saved.rivals)
        instances = outputs.instances or _first_known(design, saved.instances)
    else:
        if design.statements and CODE in (factor.name for factor in _everywhere(design)):
            rivals = rivals or (None if design.program.revisions else CODE)
        programs = {PYTHON, CODE}.intersection(algorithms)  # whose levels may look like paths
        instances = outputs.instances or _default_instances(design, rivals, *programs)
        rivals = rivals or _default_rivals(design, instances, algorithms)
    merged = rival_factors(design, rivals) if rivals else ()
    instances = None if instances in merged else instances
    described = merged_with(design, instances) if instances else ()
    return Roles(
        merged,
        instances,
        _size(design, (*merged, *described)) or _size(design, (*merged, instances)),
    )


def _without_rivals(design: Design, saved: Roles | None) -> Roles:
    """Configurations are no rivals. Without files, a factor of many levels is the instances."""
    untuned = replace(design, factors=tuple(f for f in design.factors if not f.search))
    most = max(untuned.factors, key=lambda factor: len(factor.levels), default=None)
    many = most.name if most and len(most.levels) >= MIN_INSTANCES else None
    usual = saved.instances if saved else _default_instances(untuned) or many
    return Roles(instances=_first_known(untuned, design.outputs.instances, usual))


def merged_with(design: Design, factor: str) -> tuple[str, ...]:
    """This factor, then those whose levels move together with it or follow from it.

    Among listed points, an instance's family follows from it, and so does a solver's version.
    """
    group = next((group for group in design.points.merge if factor in group), ())
    named, listed = (design.outputs.instances, design.outputs.compare), design.points.listed
    if listed and factor in named:
        levels = len({point.get(factor) for point in listed})
        group = tuple(
            other.name
            for other in design.varied
            if other.name not in named
            and len({(point.get(factor), point.get(other.name)) for point in listed}) == levels
        )
    return (factor, *(name for name in group if name != factor))


def rival_factors(design: Design, factor: str) -> tuple[str, ...]:
    """The factors that tell rivals apart: this one, any merged with it, and their own parameters.

    With `tenure` applying only where `method` is tabu, each tenure makes a rival of its own.
    """
    merged = merged_with(design, factor)
    return (*merged, *dependents(design.factors, merged))


def group_points(
    design: Design, points: Sequence[Point], factors: Collection[str]
) -> list[list[int]]:
    """The points' indexes, in groups whose members differ only in these factors."""
    kept = [column for column, name in enumerate(design.factor_names) if name not in factors]
    groups: dict[Point, list[int]] = {}
    for index, point in enumerate(points):
        groups.setdefault(tuple([point[column] for column in kept]), []).append(index)
    return list(groups.values())


def names_rivals(factor: Factor) -> bool:
    """Whether the factor's name says that its levels are programs or algorithms."""
    return factor.name.casefold() in (*_PROGRAM_NAMES, *_ALGORITHM_NAMES)


def holds_files(factor: Factor) -> bool:
    """Whether every level looks like the path of an input file."""
    paths = all(isinstance(level, str) and _FILE_NAME.search(level) for level in factor.levels)
    return paths and not names_rivals(factor)


def _everywhere(design: Design) -> list[Factor]:
    """The varied factors that may take a role by default: those that apply at every point.

    A suite's benchmarks are judged one by one, and are no rivals of each other.
    """
    apart = [BENCHMARK_FACTOR] if design.program.benchmarks else []
    return [factor for factor in design.varied if not (factor.when or factor.name in apart)]


def _first_known(design: Design, *names: str | None) -> str | None:
    return next((name for name in names if name in design.factor_names), None)


def _default_instances(design: Design, *taken: str | None) -> str | None:
    free = [factor for factor in _everywhere(design) if factor.name not in taken]
    named = [factor for factor in free if _INSTANCE_NAME.fullmatch(factor.name.casefold())]
    files = named or [factor for factor in free if holds_files(factor)]
    return max(files, key=lambda factor: len(factor.levels)).name if files else None


def _default_rivals(
    design: Design, instances: str | None, algorithms: Collection[str]
) -> str | None:
    taken = merged_with(design, instances) if instances else ()
    free = [factor for factor in _everywhere(design) if factor.name not in taken]
    words = [factor for factor in free if not factor.numeric]
    size = _size(design, taken)
    numbers = [factor for factor in free if factor.numeric and factor.name != size]
    numbers.sort(key=lambda factor: len(factor.levels))
    if design.points.latin or design.points.fraction:
        numbers = []
    ranked = [factor for factor in free if factor.name.casefold() in _PROGRAM_NAMES]
    ranked += [factor for factor in free if names_rivals(factor)]
    ranked += [factor for factor in (*words, *numbers) if factor.name in algorithms]
    if design.checks.agree:
        # A lone program has nobody to agree with, and its inputs must not stand in for rivals.
        ranked += [factor for factor in design.factors if names_rivals(factor)]
    ranked += words
    ranked += [factor for factor in numbers if factor.name not in merged_with(design, size or "")]
    racing = strategy_of(design).needs_rivals
    needed = design.checks.agree or racing
    if size and size != design.outputs.x and not (design.points.latin or design.points.fraction):
        few = len(design.factor(size).levels) <= _MOST_NUMERIC_RIVALS
        if needed or (few and not is_plainly_a_size(design.factor(size))):
            ranked.append(design.factor(size))
    if racing:
        ranked += design.varied
    elif design.checks.agree:
        ranked += free
    return ranked[0].name if ranked else None


def _size(design: Design, taken: Collection[str | None]) -> str | None:
    numeric = [f for f in _everywhere(design) if f.numeric and f.name not in taken]
    if design.outputs.x in [factor.name for factor in numeric]:
        return design.outputs.x
    return max(numeric, key=lambda factor: len(factor.levels)).name if numeric else None
