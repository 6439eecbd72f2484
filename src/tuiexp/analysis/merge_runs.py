"""Several runs as one set of trials, with the run as a factor."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from tuiexp.comparison.rows import SITTING, Rows, joined, needed_columns
from tuiexp.design.document import leaves
from tuiexp.design.indicator import Indicator
from tuiexp.design.keys.limits import memory_text
from tuiexp.design.model import Attribute, Design, Factor, Point, PointPlan, Value
from tuiexp.design.revisions.revision import Revision
from tuiexp.design.roles import assign_roles, merged_with
from tuiexp.errors import input_error
from tuiexp.stats.groups import Indexes, group_numbers
from tuiexp.store.environment import is_incidental
from tuiexp.store.folder import Run
from tuiexp.store.state import State
from tuiexp.store.traces import NO_TRACES, Traces
from tuiexp.store.trials import Trials, load_trials
from tuiexp.text import label

MAX_DIFFERENCES = 12
_ORIGIN = "\0origin"
"""The column that numbers the origins of the trials of all the runs. No indicator has this name."""


@dataclass(frozen=True)
class MergedTrials(Trials):
    """The trials of several runs as one table, with the run added as the last factor."""

    limits_differ: bool = False
    """Whether the runs had different time limits, so that their capped times are not alike."""

    @property
    def run_factor(self) -> str:
        return self.design.factor_names[-1]

    def design_for(self, factor: str) -> Design:
        """The design for comparing this factor's levels.

        Where the runs have different levels of it, each level goes with its run as one rival.
        """
        design, column = self.design, self.design.factor_names.index(factor)
        count = len(design.factor(factor).levels) * len(design.factor(self.run_factor).levels)
        if factor == self.run_factor or len({(p[column], p[-1]) for p in self.points}) == count:
            return design
        merged = (*merged_with(design, factor), self.run_factor)
        return replace(design, points=PointPlan(merge=(merged, *design.points.merge)))

    def streams(self, indicators: Sequence[Indicator]) -> Indexes:
        """Which points are paired. Timings from different runs never are."""
        # In a timed run, an indicator that its program doesn't describe may be a time too.
        timed = any(
            found.timed or (self.design.timing.timed and not found.help) for found in indicators
        )
        runs = [point[-1] if timed else None for point in self.points]
        return group_numbers(list(zip(self.inputs, runs, strict=True)))


def origin_column(trials: Trials) -> str:
    """The column that numbers each row's origin, if the trials have `reference_seconds`."""
    return _ORIGIN if isinstance(trials, MergedTrials) else SITTING


def load_merged(runs: Sequence[Run]) -> Trials:
    """The trials of one run, or of several merged, of which the first is the baseline."""
    if len(runs) == 1:
        return load_trials(runs[0])
    if len({run.path.resolve() for run in runs}) < len(runs):
        raise input_error("", "a run is given twice", "Give each run once.")
    names = [run.name for run in runs]
    if len(set(names)) < len(names):
        names = [str(run.path) for run in runs]
    together = merge_trials(dict(zip(names, map(load_trials, runs), strict=True)))
    facts = [dict(_lasting_facts(run.environment())) for run in runs]
    return replace(together, notes=(*together.notes, *_differences("environments", names, facts)))


def merge_trials(runs: Mapping[str, Trials]) -> MergedTrials:
    designs = [trials.design for trials in runs.values()]
    first, indicators = designs[0], _indicators(runs)
    factors = list(dict.fromkeys(name for design in designs for name in design.factor_names))
    noise = {n: d for n, d in first.noise.items() if all(o.noise.get(n) == d for o in designs)}
    if any(
        d.variance != first.variance or (d.variance.in_use and d.noise != noise) for d in designs
    ):
        what = "these runs use different variance reduction, so their trials can't be read alike"
        raise input_error(
            "", what, "Analyze them one at a time, or run them with the same [variance]."
        )
    points = [p for name, trials in runs.items() for p in _points(name, trials, factors)]
    taken = {*factors, *indicators, *noise, *first.fixed}
    run_factor = "run"
    while run_factor in taken:
        run_factor += "_"
    levels = (tuple(dict.fromkeys(column)) for column in zip(*points, strict=True))
    conditional = {f.name: f for design in designs for f in design.factors if f.when}
    joined = (
        Factor(name, own, when=tied.when, depends_on=tied.depends_on)
        if (tied := conditional.get(name))
        else Factor(name, own)
        for name, own in zip((*factors, run_factor), levels, strict=True)
    )
    design = replace(
        first,
        program=replace(first.program, revisions=_revisions(designs)),
        indicators=tuple(indicators),
        paired=False,
        hypotheses=(),
        timing=replace(first.timing, timed=any(design.timing.timed for design in designs)),
        limits=replace(
            first.limits,
            timeout=max(filter(None, (d.limits.timeout for d in designs)), default=None),
            cpu_limit=max(filter(None, (d.limits.cpu_limit for d in designs)), default=None),
        ),
        factors=tuple(joined),
        fixed={n: v for n, v in first.fixed.items() if all(d.fixed.get(n) == v for d in designs)},
        noise=noise,
        trace=first.trace if all(d.trace == first.trace for d in designs) else None,
        attributes=_attributes(designs, taken),
        points=PointPlan(merge=tuple(g for g in first.points.merge if _shared(g, designs))),
        outputs=replace(
            first.outputs,
            compare=_own_rivals(designs) or run_factor,
            instances=first.roles.instances,
            views=("compare", "summary"),
            formula=None,
            exact=tuple(name for design in designs for name in design.outputs.exact),
        ),
    )
    design = replace(design, roles=assign_roles(design))
    notes = [f"{name}: {note}" for name, trials in runs.items() for note in trials.notes]
    notes += _differences("designs", list(runs), [_settings(d, factors) for d in designs])
    inputs = [key for name, trials in runs.items() for key in _inputs(name, trials)]
    return MergedTrials(
        design,
        points,
        indicators,
        _rows(list(runs.values()), needed_columns(design)),
        all(trials.fixed_size for trials in runs.values()),
        tuple(notes),
        State("running" if any(trials.state.live for trials in runs.values()) else "finished"),
        tuple(group_numbers(inputs).tolist()),
        limits_differ=len(
            {(d.limits.timeout, d.limits.cpu_limit) for d in designs} - {(None, None)}
        )
        > 1,
        reference_seconds=tuple(speed for trials in runs.values() for speed in _speeds(trials)),
        read_traces=partial(_traces, list(runs.values())),
    )


def _revisions(designs: Sequence[Design]) -> tuple[Revision, ...]:
    """Those of all the runs; none if a run has none, or if one name stands for two commits."""
    each = [design.program.revisions for design in designs]
    found = {one.name: one for own in each for one in own}
    agree = all(own and all(found[one.name].commit == one.commit for one in own) for own in each)
    return tuple(found.values()) if agree else ()


def _attributes(designs: Sequence[Design], taken: Collection[str]) -> dict[str, Attribute]:
    """Each attribute with the values of all the runs. Where they differ, the first run's hold."""
    found: dict[str, Attribute] = {}
    for design in designs:
        for name, attribute in design.attributes.items():
            first = found.get(name, attribute)
            if name not in taken and first.factor == attribute.factor:
                found[name] = Attribute(first.factor, {**attribute.values, **first.values})
    return found


def _shared(group: tuple[str, ...], designs: Sequence[Design]) -> bool:
    return all(group in design.points.merge for design in designs)


def _own_rivals(designs: Sequence[Design]) -> str | None:
    """The factor of rivals, if each run has rivals of its own. Otherwise the runs are compared."""
    name = next((design.rivals for design in designs if design.rivals), None)
    if name is None or any(name not in design.factor_names for design in designs):
        return None
    levels = [level for design in designs for level in design.factor(name).levels]
    return name if len(set(levels)) == len(levels) else None


def _speeds(trials: Trials) -> Sequence[float]:
    """The machine's speed in each of the runs that measured these trials."""
    return trials.reference_seconds or [trials.state.reference_seconds]


def _indicators(runs: Mapping[str, Trials]) -> dict[str, Indicator]:
    shared = {}
    for name, indicator in next(iter(runs.values())).indicators.items():
        each = [trials.indicators[name] for trials in runs.values() if name in trials.indicators]
        if len(each) == len(runs):
            if len(units := sorted({found.unit for found in each} - {""})) > 1:
                what = f"{name} is in different units: {' and '.join(units)}"
                raise input_error("", what, "Measure it in one unit in every run.")
            shared[name] = replace(indicator, resolution=max(found.resolution for found in each))
    if not shared:
        held = "; ".join(f"{name} has {', '.join(t.indicators)}" for name, t in runs.items())
        raise input_error(
            "", f"these runs share no indicator: {held}", "Measure the same one in each."
        )
    return shared


def _points(run: str, trials: Trials, factors: Sequence[str]) -> Iterator[Point]:
    """A factor of one run may be a fixed parameter of another."""
    design = trials.design
    for name in factors:
        if name not in design.factor_names and name not in design.fixed:
            what = f"it has no level of {name}, which is a factor of another run"
            raise input_error(run, what, "Open together only runs with the same parameters.")
    for point in trials.points:
        levels = {**design.fixed, **dict(zip(design.factor_names, point, strict=True))}
        yield (*(levels[name] for name in factors), run)


def _inputs(run: str, trials: Trials) -> Iterator[object]:
    """For each point, what its random numbers depend on."""
    design = trials.design
    seeded = design.seed is not None and bool(
        design.program.name or design.program.command or design.races_functions
    )
    source = (design.seed, frozenset(design.noise.items())) if seeded else run
    for point in trials.points:
        yield source, None if design.paired else (design.factor_names, point)


def _rows(runs: Sequence[Trials], columns: Sequence[str]) -> Rows:
    parts, points, origins = [], 0, 0
    for trials in runs:
        rows = trials.rows
        own = rows.columns[SITTING] if trials.reference_seconds else np.ones(len(rows))
        kept = {name: rows.columns[name] for name in columns} | {_ORIGIN: own + origins}
        parts.append(replace(rows, point=rows.point + points, columns=kept))
        points, origins = points + len(trials.points), origins + len(_speeds(trials))
    return joined(parts)


def _traces(runs: Sequence[Trials]) -> Traces:
    found, points = NO_TRACES, 0
    for trials in runs:
        own = trials.read_traces()
        own = own[own.point < len(trials.points)]  # a live run may have added points since
        found += replace(own, point=own.point + points)
        points += len(trials.points)
    return found


def _settings(design: Design, factors: Sequence[str]) -> dict[str, Value]:
    settings: dict[str, Any] = {
        "program": design.program.name,
        "command": design.program.command and design.program.command.run,
        "timeout": design.limits.timeout,
        "cpu_limit": design.limits.cpu_limit,
        "memory_limit": design.limits.memory_limit and memory_text(design.limits.memory_limit),
        **{name: value for name, value in design.fixed.items() if name not in factors},
        **{f"{f.name} {level}": meant for f in design.factors for level, meant in f.named.items()},
        **design.noise,
    }
    return {name: label(value) for name, value in settings.items() if value is not None}


def _lasting_facts(environment: Mapping[str, Any]) -> Iterator[tuple[str, Value]]:
    """The entries of environment.toml that two runs may share, with hashes cut short."""
    for keys, value in leaves(environment):
        if not is_incidental(keys):
            yield ".".join(keys), re.sub(r"^([0-9a-f]{8})[0-9a-f]{24,}$", r"\1", label(value))[:80]


def _differences(
    subject: str, runs: Sequence[str], facts: Sequence[Mapping[str, Value]]
) -> list[str]:
    found = []
    for key in dict.fromkeys(key for known in facts for key in known):
        values = [str(known.get(key, "none")) for known in facts]
        if len(set(values)) > 1:
            found.append(f"{key}: {' / '.join(values)}")
    if len(found) > MAX_DIFFERENCES:
        found[MAX_DIFFERENCES:] = [f"and {len(found) - MAX_DIFFERENCES} more"]
    return [f"The {subject} differ ({' / '.join(runs)}). {'; '.join(found)}."] if found else []
