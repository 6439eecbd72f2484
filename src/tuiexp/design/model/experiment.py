"""A whole design, and what follows from its parts together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from tuiexp.design.distributions import Distribution
from tuiexp.design.figures import FigureOptions
from tuiexp.design.model.factors import (
    ABSENT,
    Argument,
    Attribute,
    Factor,
    Point,
    PointPlan,
    Roles,
    Value,
)
from tuiexp.design.model.hypothesis import Hypothesis
from tuiexp.design.model.inference import Outputs, StopRules, VarianceReduction
from tuiexp.design.model.program import (
    CODE,
    COMMAND_FACTOR,
    PROGRAM_FACTOR,
    FunctionName,
    ProgramSpec,
    Trace,
    function_named,
)
from tuiexp.design.model.trial import Checks, Limits, Timing
from tuiexp.text import label

_FEW_LEVELS = 4


@dataclass(frozen=True)
class Design:
    """An experiment: what is run and measured, at which points, and how often."""

    question: str = ""
    program: ProgramSpec = field(default_factory=ProgramSpec)
    indicators: tuple[str, ...] = ()
    automatic: tuple[str, ...] = ()
    """The last of the indicators, which nobody asked for: checking a design adds them."""
    trace: Trace | None = None
    trials: int = 25
    seed: int | None = None
    paired: bool = True
    factors: tuple[Factor, ...] = ()
    """The tuned parameters come last among them."""
    fixed: Mapping[str, Value] = field(default_factory=dict)
    """A tuned parameter's value here is its baseline."""
    noise: Mapping[str, Distribution] = field(default_factory=dict)
    attributes: Mapping[str, Attribute] = field(default_factory=dict)
    attribute_files: tuple[tuple[str, str], ...] = ()
    """Factors, each with a CSV file of attributes that is still to be read."""
    hypotheses: tuple[Hypothesis, ...] = ()
    figures: Mapping[str, FigureOptions] = field(default_factory=dict)
    points: PointPlan = field(default_factory=PointPlan)
    outputs: Outputs = field(default_factory=Outputs)
    roles: Roles = field(default_factory=Roles)
    stop: StopRules = field(default_factory=StopRules)
    variance: VarianceReduction = field(default_factory=VarianceReduction)
    limits: Limits = field(default_factory=Limits)
    checks: Checks = field(default_factory=Checks)
    timing: Timing = field(default_factory=Timing)
    units: Mapping[str, str] = field(default_factory=dict)
    directory: Path = Path()
    """Where relative paths start."""
    other_keys: Mapping[str, Any] = field(default_factory=dict)
    """The values of the keys that have no field here, by path. `Key.get` reads one."""

    @property
    def function(self) -> FunctionName | None:
        """The function that it runs, if it runs any. Of rival functions, this is the first.

        A statement counts as a function without a file, and so does a suite.
        """
        if self.program.benchmarks:
            return FunctionName("", self.program.benchmarks[0])
        if self.statements:
            return FunctionName("", self.statements[0])
        if self.races_functions:
            first = str(self.arguments(PROGRAM_FACTOR)[0])
            return function_named(first) or FunctionName(first, "")
        return function_named(self.program.name)

    @property
    def runs_users_code(self) -> bool:
        """Whether it runs a command or a function, and so no built-in program."""
        return bool(self.program.command or self.function)

    @property
    def statements(self) -> tuple[str, ...]:
        """The Python statements that it runs: that of the key `code`, or the factor's levels."""
        program = self.program
        if program.name or program.command or program.imported or self.races_functions:
            return ()
        rivals = self.arguments(CODE) if CODE in self.factor_names else ()
        return (program.code,) if program.code else tuple(map(str, rivals))

    @property
    def races_functions(self) -> bool:
        """Whether the levels of the factor `program` are the functions that it runs."""
        other = self.program.name or self.program.command or self.program.imported
        return not other and PROGRAM_FACTOR in self.factor_names

    @property
    def tuned(self) -> list[Factor]:
        """The parameters of [tune]."""
        return [factor for factor in self.factors if factor.search]

    @property
    def as_designed(self) -> "Design":
        """The design without the levels that a run added."""
        return replace(self, factors=tuple(factor.as_designed for factor in self.factors))

    @property
    def untimed(self) -> "Design":
        """The design with neither warm-ups nor isolation, for trials that are only looked at."""
        return replace(self, timing=replace(self.timing, timed=False, warmup=0))

    def with_points(self, points: Sequence[Point]) -> "Design":
        """The design with any new levels of these points, which its run has added."""
        columns = zip(self.factors, zip(*points, strict=True), strict=True)
        return replace(self, factors=tuple(factor.with_levels(own) for factor, own in columns))

    @property
    def factor_names(self) -> tuple[str, ...]:
        return tuple(factor.name for factor in self.factors)

    @property
    def names(self) -> list[str]:
        """Everything that an expression over its trials may name."""
        return [*self.indicators, *self.noise, *self.factor_names, *self.fixed]

    @property
    def asked_indicators(self) -> tuple[str, ...]:
        """Its indicators without the automatic ones."""
        return tuple(name for name in self.indicators if name not in self.automatic)

    @property
    def words(self) -> list[str]:
        """The values of its parameters that are text, which an expression may quote."""
        values = [level for factor in self.factors for level in factor.levels]
        values += [choice for drawn in self.noise.values() for choice in drawn.choices]
        return [value for value in (*values, *self.fixed.values()) if isinstance(value, str)]

    @property
    def has_limits(self) -> bool:
        """Whether a trial's time or memory is limited."""
        return bool(self.limits.timeout or self.limits.cpu_limit or self.limits.memory_limit)

    def time_limit(self, indicator: str) -> float | None:
        """The seconds that a timeout counts as for this time, if the design sets a limit."""
        if indicator == "cpu_time":
            return self.limits.cpu_limit or self.limits.timeout
        return self.limits.timeout or self.limits.cpu_limit

    def factor(self, name: str) -> Factor:
        return self.factors[self.factor_names.index(name)]

    def settings(self, point: Point) -> dict[str, Argument]:
        """The parameters a program receives at a point, apart from noise."""
        levels = zip(self.factors, point, strict=True)
        own = {factor.name: self._argument(factor, level) for factor, level in levels}
        if (command := self.program.command) and COMMAND_FACTOR in own:
            # Two rivals may differ in nothing else, as with a cold and a warm cache.
            own |= command.own_steps(label(point[self.factor_names.index(COMMAND_FACTOR)]))
        return {**self.fixed, **own}

    def _argument(self, factor: Factor, level: Value) -> Argument:
        """Where a factor doesn't apply, the program gets its value under [fixed], if it has one."""
        if level == ABSENT and factor.name in self.fixed:
            return self.fixed[factor.name]
        return factor.argument(level)

    def arguments(self, name: str) -> tuple[Argument, ...]:
        """Every value that a factor or fixed parameter takes."""
        if name in self.factor_names:
            factor = self.factor(name)
            levels = (*factor.levels, ABSENT) if factor.when else factor.levels
            return tuple(self._argument(factor, level) for level in levels)
        return (self.fixed[name],) if name in self.fixed else ()

    def sampled(self, name: str) -> Distribution:
        """What a noise parameter is really drawn from: its proposal, if it has one."""
        return self.variance.importance.get(name, self.noise[name])

    @property
    def varied(self) -> list[Factor]:
        """The factors that have several levels."""
        return [factor for factor in self.factors if len(factor.levels) > 1]

    @property
    def rivals(self) -> str | None:
        """The factor whose levels name the rivals."""
        return self.roles.rivals[0] if self.roles.rivals else None

    @property
    def has_rivals(self) -> bool:
        """Whether there are two or more."""
        return bool(self.rivals and len(self.factor(self.rivals).levels) > 1)

    @property
    def instance_levels(self) -> tuple[Value, ...]:
        """The instances, if a factor has that role."""
        return self.factor(self.roles.instances).levels if self.roles.instances else ()

    @property
    def x(self) -> str | None:
        """The factor along a plot's x axis: as asked, or else the size or the instances."""
        size, instances = self.roles.size, self.roles.instances
        if instances and size and len(self.factor(size).levels) <= _FEW_LEVELS:
            size = None
        varied = sorted(
            self.varied, key=lambda f: (bool(f.when), f.name in self.roles.rivals, not f.numeric)
        )
        others = (factor.name for factor in (*varied, *self.factors))
        return self.outputs.x or size or instances or next(others, None)

    @property
    def series(self) -> str | None:
        """The factor that tells a plot's curves apart: as asked, or else the rivals."""
        x = self.x
        with_x = next((group for group in self.points.merge if x in group), (x,))
        varied = [factor.name for factor in self.varied]
        others = (f.name for f in sorted(self.varied, key=lambda f: f.numeric) if not f.when)
        wanted = (self.outputs.series, self.rivals, *others)
        return next((name for name in wanted if name in varied and name not in with_x), None)
