"""Making the attributes that a request names ready for a view, which sees them as factors."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from tuiexp.analysis.compute.pooling import determined_by, pooled_by
from tuiexp.analysis.compute.where import narrowed
from tuiexp.analysis.declaration import View
from tuiexp.analysis.request import Request
from tuiexp.comparison.running_stats import numeric_names
from tuiexp.design.attributes import UNKNOWN, with_attributes
from tuiexp.design.model import Attribute, Design, Value
from tuiexp.design.status import OK
from tuiexp.errors import input_error, match_name
from tuiexp.options import option
from tuiexp.store.trials import Trials
from tuiexp.text import counted, label


def with_reported_attributes(view: View, trials: Trials, request: Request) -> Trials:
    """The trials, with an attribute for each indicator that the request uses as a factor."""
    words = {"by": request.by, "factor": request.factor}
    if view.along != "quantity":
        words["along"] = request.along
    used = {match_name(word or "", trials.indicators): name for name, word in words.items()}
    used |= dict.fromkeys(_mentioned(request.where, numeric_names(trials.indicators)), "where")
    found = {name: _reported(trials, name, option(used[name])) for name in used if name}
    design = replace(trials.design, attributes={**trials.design.attributes, **found})
    return replace(trials, design=design) if found else trials


def with_attribute_factors(view: View, trials: Trials, request: Request) -> tuple[Trials, Request]:
    """What the view is to work on: the attributes that it needs are factors of these trials.

    Where an attribute is the size or the rivals, it takes the place of the instances.
    """
    design = trials.design
    if view.along == "factor":
        return trials, request
    known = [*design.factor_names, *design.attributes]
    along, factor = (match_name(word or "", known) for word in (request.along, request.factor))
    replaces = {option.name for option in view.options if option.replaces_instances}
    named, replacing = [along, factor], [factor] if "factor" in replaces else []
    replacing += _mentioned(view.formula(design, request), known)
    if view.along == "size" and not (request.along or any(replacing)):
        along = design.roles.size or _size_attribute(design)
    if view.along == "size" or "along" in replaces:
        replacing.append(along)
    wanted = [name for name in dict.fromkeys([*named, *replacing]) if name]
    for name in wanted:
        if name not in design.factor_names:
            trials = _with_factor(trials, name)
    for name in filter(None, replacing):
        described = design.attributes[name].factor if name in design.attributes else None
        instances = described or design.roles.instances
        if instances and name != instances and name in determined_by(trials, instances):
            return pooled_by(trials, request, instances, wanted)
    return trials, request


def _mentioned(expression: str | None, names: Iterable[str]) -> list[str]:
    """Those of the names that an expression uses."""
    parts = re.findall(r"""`([^`]*)`|"[^"]*"|'[^']*'|(\w+)(?!\w*\s*\()""", expression or "")
    known = list(names)
    return list(filter(None, (match_name(quoted or word, known) for quoted, word in parts)))


def _size_attribute(design: Design) -> str | None:
    """The numeric attribute with the most values."""
    counts = {
        name: len(set(attribute.values.values()))
        for name, attribute in design.attributes.items()
        if attribute.numeric
    }
    return max(counts, key=counts.__getitem__, default=None)


def _with_factor(trials: Trials, name: str) -> Trials:
    """With an attribute as a factor. Points that lack a numeric one have no place on its axis."""
    design, points = with_attributes(trials.design, trials.points, [name])
    indicators = {key: one for key, one in trials.indicators.items() if key != name}
    if not indicators:
        what = f"{name} is the only indicator, so nothing is left to show against it"
        raise input_error("", what, "Choose a factor or an attribute.")
    design = replace(design, indicators=tuple(n for n in design.indicators if n != name))
    trials = replace(trials, design=design, points=points, indicators=indicators)
    levels, place = design.factor(name).levels, design.factor_names.index(name)
    if len(levels) == 1 or [level for level in levels if isinstance(level, str)] != [UNKNOWN]:
        return trials
    kept = np.flatnonzero([point[place] != UNKNOWN for point in points])
    note = f"Left out: {counted(len(points) - len(kept), 'point')} with no value of {name}."
    return replace(narrowed(trials, kept), notes=(*trials.notes, note))


def _reported(trials: Trials, name: str, where: str) -> Attribute:
    """An indicator as an attribute. Every finished trial of an instance must give the same."""
    design, rows = trials.design, trials.rows
    others = [factor.name for factor in design.varied if factor.name not in design.roles.rivals]
    factor = design.roles.instances or (others[0] if len(others) == 1 else None)
    if factor is None:
        what = f"{name} is an indicator, and this design has no instances for it to describe"
        raise input_error(where, what, "Choose a factor, or name the instances under [outputs].")
    column, place = rows.columns[name], design.factor_names.index(factor)
    given = (rows.status == OK) & (column != "" if column.dtype == object else ~np.isnan(column))
    points, reported = rows.point[given], column[given]
    changes = np.ones(len(points), bool)
    changes[1:] = (points[1:] != points[:-1]) | (reported[1:] != reported[:-1])
    levels = (trials.points[point][place] for point in points[changes].tolist())
    return constant_attribute(
        name, factor, zip(levels, reported[changes].tolist(), strict=True), where
    )


def constant_attribute(
    name: str, factor: str, reports: Iterable[tuple[Value, Value]], where: str = ""
) -> Attribute:
    """An attribute from instances and the values reported on them, which must not disagree."""
    values: dict[str, Value] = {}
    for instance, raw in reports:
        level = label(instance)
        value = int(raw) if isinstance(raw, float) and raw.is_integer() else raw
        if values.setdefault(level, value) != value:
            what = f"{name} does not describe an instance: {level} gave {values[level]} and {value}"
            remedy = "Choose a factor, an attribute, or an indicator that is constant for each."
            raise input_error(where, what, remedy)
    return Attribute(factor, values)
