"""Replacing the instances by what describes them, so that each instance counts as one trial.

Trials of one instance say nothing of how instances differ. So the instance is the independent
unit, and rivals are paired by it.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace
from hashlib import sha256

import numpy as np

from tuiexp.analysis.compute.selection import select_trials
from tuiexp.analysis.compute.where import apply_where
from tuiexp.analysis.merge_runs import origin_column
from tuiexp.analysis.request import Request
from tuiexp.comparison.layout import layout_of
from tuiexp.comparison.rows import Rows
from tuiexp.comparison.running_stats import numeric_names
from tuiexp.design.model import Design, Point, PointPlan, Roles, VarianceReduction
from tuiexp.design.status import FAILED, OK, TIMEOUT
from tuiexp.store.trials import Trials, in_order
from tuiexp.text import listing


def determined_by(trials: Trials, factor: str) -> list[str]:
    """This factor, and the varied ones whose level follows from its level."""
    design, layout = trials.design, layout_of(trials.design, trials.points)
    telling = {factor, *design.attributes, *(one.name for one in design.varied)}
    return [name for name in layout.determined_by(factor) if name in telling]


def pooled_by(
    trials: Trials, request: Request, instances: str, wanted: Collection[str]
) -> tuple[Trials, Request]:
    """The trials without the factor `instances` and those that describe it, but for the `wanted`.

    The request comes back without the options that have been applied.
    """
    describing = determined_by(trials, instances)
    kept = [name for name in describing if name in wanted and name != instances]
    trials, request = apply_where(trials, request.where)[0], replace(request, where=None)
    design = _without(trials.design, [name for name in describing if name not in kept], kept)
    levels = layout_of(trials.design, trials.points).levels
    pooled = levels(design.factor_names)
    number = {point: place for place, point in enumerate(dict.fromkeys(pooled))}
    if len(number) == len(pooled):
        return replace(trials, design=design, points=pooled), request
    each = list(zip(levels(kept), levels([instances]), strict=True))
    rounds: dict[Point, dict[Point, int]] = {}
    # Shuffled, or a test over rounds would match the smallest instances of different families.
    for values, instance in sorted(
        set(each), key=lambda pair: sha256(repr(pair).encode()).digest()
    ):
        own = rounds.setdefault(values, {})
        own[instance] = len(own) + 1
    trial = [rounds[values][instance] for values, instance in each]
    selections = [select_trials(trials, Request(name)) for name in numeric_names(trials.indicators)]
    selections.append(asked := select_trials(trials, request))
    lost = asked.estimates
    rows = Rows(
        np.array([number[point] for point in pooled], np.int32),
        np.array(trial, np.int64),
        np.select([lost.failed > 0, lost.timeouts > 0], [FAILED, TIMEOUT], OK).astype(np.uint8),
        {one.indicator.name: one.means.mean for one in selections},
    )
    if trials.reference_seconds:  # an instance counts as timed in its last run
        last, column = np.ones(len(pooled)), origin_column(trials)
        np.fmax.at(last, trials.rows.point, trials.rows.columns[column])
        rows = rows.with_columns({column: last})
    indicators = {one.indicator.name: one.indicator for one in selections}
    design = replace(
        design,
        indicators=tuple(indicators),
        trials=max(trial),
        paired=True,
        noise={},
        variance=VarianceReduction(),
    )
    stream = {values: place for place, values in enumerate(rounds)}
    inputs = {point: stream[values] for point, (values, _) in zip(pooled, each, strict=True)}
    note = (
        f"Instances with the same {listing(kept)} are pooled. Each counts as one trial, with the "
        "mean of its own trials."
    )
    trials = replace(
        trials,
        design=design,
        points=list(number),
        indicators=indicators,
        rows=in_order(rows[asked.values.sizes > 0], len(number)),
        inputs=tuple(inputs.values()),
        notes=(*trials.notes, note),
    )
    if request.indicator or request.transform:
        request = replace(request, indicator=asked.indicator.name, transform=None)
    return trials, request


def _without(design: Design, dropped: Collection[str], kept: Sequence[str]) -> Design:
    """The design without the `dropped` factors. The `kept` ones are factors like any other."""
    gone = {*dropped, *kept}
    rivals = () if gone & {*design.roles.rivals} else design.roles.rivals
    groups = dict.fromkeys((rivals, *design.points.merge))
    merge = tuple(group for group in groups if len(group) > 1 and not gone & {*group})
    size = next((name for name in kept if design.factor(name).numeric), design.roles.size)
    instances = None if design.roles.instances in gone else design.roles.instances
    return replace(
        design,
        factors=tuple(factor for factor in design.factors if factor.name not in dropped),
        attributes={n: one for n, one in design.attributes.items() if one.factor not in gone},
        points=PointPlan(merge=merge, latin=design.points.latin),
        roles=Roles(rivals, instances, None if size in dropped else size),
        outputs=replace(design.outputs, x=None, series=None, compare=None, instances=None),
    )
