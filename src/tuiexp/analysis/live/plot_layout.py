"""How the live screen lays out a run's points: along x, in series, with other factors held."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from tuiexp.analysis.answer import Axis
from tuiexp.analysis.formatting.plots import MAX_PANELS, MAX_SERIES, geometric
from tuiexp.comparison.rivals import level_name, with_parameters
from tuiexp.design.attributes import UNKNOWN, with_attributes
from tuiexp.design.conditions import dependents
from tuiexp.design.model import ABSENT, Attribute, Design, Point
from tuiexp.design.points import describe_levels
from tuiexp.design.strategy import strategy_of
from tuiexp.store.folder import Run
from tuiexp.text import label


@dataclass(frozen=True)
class PlotChoice:
    """What a user looks at."""

    indicator: str
    x: str | None
    series: str | None
    rivals: str | None
    """The factor that the verdict is about."""
    kind: str = "means"
    log_x: bool | None = None
    log_y: bool | None = None
    """None leaves it to the data."""
    point: int = 0
    """The selected point. Factors that are not plotted are held at its levels."""
    rival: int | None = None
    """Among differences, the point that the selected one is compared with."""


def first_choice(run: Run) -> PlotChoice:
    design, outputs = run.design, run.design.outputs
    roles = design.x, design.series, design.rivals
    kind = "means" if strategy_of(design).repeats_points else "progress"
    if design.trace and kind == "means":  # the design's log axes are for its means
        return PlotChoice(design.indicators[0], *roles, "trace")
    return PlotChoice(design.indicators[0], *roles, kind, outputs.log_x, outputs.log_y)


def next_x(design: Design, choice: PlotChoice) -> PlotChoice:
    """With the next factor or attribute along x. If that was the series, the two change places."""
    names = _axis_names(design)
    x = names[(names.index(choice.x) + 1) % len(names) if choice.x in names else 0]
    if x == choice.series:
        choice = _with_series(design, choice, choice.x)
    return replace(choice, x=x, log_x=None)


def next_series(design: Design, choice: PlotChoice) -> PlotChoice:
    """With the next factor as the series or, after the last, with one series at a time."""
    names = [name for name in _axis_names(design) if name != choice.x]
    after = names.index(choice.series) + 1 if choice.series in names else 0
    return _with_series(design, choice, names[after] if after < len(names) else None)


def _axis_names(design: Design) -> list[str]:
    return [*(factor.name for factor in design.varied), *design.attributes]


def _with_series(design: Design, choice: PlotChoice, series: str | None) -> PlotChoice:
    """The verdict follows the series. Without one, it is about the design's own rivals."""
    rivals = series if series in design.factor_names else design.rivals
    return replace(choice, series=series, rivals=rivals, rival=None)


class PlotLayout:
    """A run's points, arranged along x and in series."""

    def __init__(
        self,
        run: Run,
        x: str | None,
        series: str | None,
        known: Mapping[str, Attribute] | None = None,
    ) -> None:
        """`known` are the attributes, if there are more than the design's own."""
        design = replace(run.design, attributes=known) if known else run.design
        attributes = [name for name in design.attributes if name in (x, series)]
        self.design, self.points = with_attributes(design, run.points, attributes)
        self.x, self.series = x, series
        self._columns = {name: column for column, name in enumerate(self.design.factor_names)}
        self._ranks = [
            {level: rank for rank, level in enumerate(sorted(f.levels) if f.numeric else f.levels)}
            for f in self.design.factors
        ]
        plan = self.design.points
        searched = not strategy_of(self.design).repeats_points
        self.scattered = bool(plan.latin or plan.fraction or plan.listed or searched)
        """Whether the points are too sparse to hold any factor, so that all are plotted."""
        merged = [name for group in plan.merge if x in group or series in group for name in group]
        self._own = list(dependents(self.design.factors, [name for name in (x, series) if name]))
        """The parameters of single levels of x or the series. They are part of a series' name."""
        self.held = [
            factor.name
            for factor in self.design.factors
            if factor.name not in (x, series, *merged, *self._own)
            and len(factor.levels) > 1
            and not self.scattered
        ]
        self.scattered |= bool(attributes)  # instances may share a value, so no line joins them

    @cached_property
    def order(self) -> list[int]:
        """The points as the table lists them: one plot after another, each from left to right."""
        names = (*self.held, self.x, self.series, *self._own)
        columns = [self._columns[name] for name in names if name]
        return sorted(
            range(len(self.points)),
            key=lambda index: [self._ranks[c][self.points[index][c]] for c in columns],
        )

    @cached_property
    def row_of(self) -> dict[int, int]:
        return {point: row for row, point in enumerate(self.order)}

    def levels(self, point: int, names: Iterable[str | None]) -> Point:
        return tuple(self.points[point][self._columns[name]] for name in names if name)

    def describe(self, point: int, names: Sequence[str]) -> str:
        return describe_levels(names, self.levels(point, names))

    def curves(self, point: int) -> dict[str, list[int]]:
        """The points plotted together with this one, by the name of their series."""
        found = self._slices[self.levels(point, self.held)]
        names = list(found)
        start = names.index(self._series_name(point)) // MAX_SERIES * MAX_SERIES
        return {name: found[name] for name in names[start : start + MAX_SERIES]}

    def panels(self, point: int) -> dict[str, int]:
        """A point of each panel, by its title. Where they would be too many, only this point's."""
        few = len(self._slices) <= MAX_PANELS
        firsts = [next(iter(own.values()))[0] for own in self._slices.values()] if few else []
        return {self.describe(one, self.held): one for one in (*firsts, point)}

    def caption(self, point: int, *, in_panels: bool = False) -> str:
        """What a title must add about the points that are left out."""
        parts = [] if in_panels else [self.describe(point, self.held)]
        if (count := len(self._slices[self.levels(point, self.held)])) > MAX_SERIES:
            parts.append(f"{len(self.curves(point))} of {count:,} series")
        return "".join(f"; {part}" for part in parts if part)

    def position(self, point: int) -> float:
        if not self.x:
            return 0.0
        level = self.points[point][self._columns[self.x]]
        if self.numeric and level in (UNKNOWN, ABSENT):
            return math.nan
        return float(level if self.numeric else self._ranks[self._columns[self.x]][level])

    @cached_property
    def numeric(self) -> bool:
        if attribute := self.design.attributes.get(self.x or ""):
            return attribute.numeric
        return bool(self.x and self.design.factor(self.x).numeric_where_present)

    def axis(self, log: bool | None) -> Axis:
        if not self.x:
            return Axis("", categories=("all trials",))
        factor = self.design.factor(self.x)
        if not self.numeric:
            return Axis(self.x, categories=tuple(map(label, factor.levels)))
        levels = [level for level in factor.levels if level not in (UNKNOWN, ABSENT)]
        return Axis(self.x, log=geometric(levels) if log is None else log)

    def _series_name(self, point: int) -> str:
        factor = self.series or (self.x if self._own else None)
        return self.level_name(point, factor) if factor else ""

    def level_name(self, point: int, factor: str) -> str:
        """A point's level of x or the series as a name, with its own parameters."""
        level, *own = self.levels(point, [factor, *self._own])
        return level_name(factor, with_parameters(factor, level, self._own, tuple(own)))

    @cached_property
    def _slices(self) -> dict[Point, dict[str, list[int]]]:
        found: dict[Point, dict[str, list[int]]] = {}
        for point in self.order:
            curves = found.setdefault(self.levels(point, self.held), {})
            curves.setdefault(self._series_name(point), []).append(point)
        return found
