"""The design template as typed values."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from tuiexp.design.distributions import Distribution
from tuiexp.text import label

FORMAT = 2
MAX_POINTS = 100_000

Value = bool | int | float | str
Argument = Value | tuple[str, ...]
"""What a program receives. A named level may stand for several arguments of a command."""
CommandLine = str | tuple[str, ...]
"""A command with placeholders: one line to split into arguments, or the arguments."""
Point = tuple[Value, ...]
"""A design point: one level of each factor, in the factors' order."""

COMMAND_FACTOR = "command"
"""The factor whose levels are whole commands."""
_RIVAL_NAMES = ("algorithm", "solver", "method", "rule", "program", "implementation", "command")
_FILE_NAME = re.compile(r"/|\.[A-Za-z]\w{0,4}$")
_FEW_LEVELS = 4


class FunctionName(NamedTuple):
    """A user's function, which a design names as "file.py:function"."""

    file: str
    function: str
    """Empty where only the file is named."""


def function_named(program: str | None) -> FunctionName | None:
    """The function that a program's name stands for; None for a built-in."""
    if not program or not (":" in program or program.endswith(".py")):
        return None
    file, colon, function = program.rpartition(":")
    return FunctionName(file, function) if colon else FunctionName(program, "")


@dataclass(frozen=True)
class Factor:
    """A parameter that is varied on purpose, with its levels."""

    name: str
    levels: tuple[Value, ...]
    named: Mapping[str, Argument] = field(default_factory=dict)
    """For named levels, what each name stands for."""
    written: str | None = None
    """The range these levels were expanded from, such as "1..1001 step 100"."""

    @property
    def numeric(self) -> bool:
        return all(type(level) in (int, float) for level in self.levels)

    @property
    def names_rivals(self) -> bool:
        return self.name.casefold() in _RIVAL_NAMES

    @cached_property
    def instances(self) -> bool:
        """Whether its levels are input files, which are what rivals are compared on."""
        paths = all(isinstance(level, str) and _FILE_NAME.search(level) for level in self.levels)
        return paths and not self.names_rivals

    def argument(self, level: Value) -> Argument:
        return self.named.get(label(level), level) if self.named else level


@dataclass(frozen=True)
class PointPlan:
    """Which combinations of levels are run. Empty, it is the full factorial."""

    listed: tuple[Mapping[str, Value], ...] = ()
    exclude: tuple[str, ...] = ()
    merge: tuple[tuple[str, ...], ...] = ()
    fraction: int = 0
    """The p of a two-level 2^(k-p) fractional factorial."""
    latin: int = 0
    """The number of points in a Latin hypercube."""


@dataclass(frozen=True)
class Outputs:
    x: str | None = None
    series: str | None = None
    compare: str | None = None
    """The factor whose levels are rivals."""
    views: tuple[str, ...] = ()
    """The analyses a report shows."""
    formula: str | None = None
    """What the growth view fits to the first indicator."""
    log_x: bool | None = None
    log_y: bool | None = None
    alpha: float = 0.05
    """The significance level of verdicts."""
    margin: float | None = None
    """Differences smaller than this, in the first indicator's unit, are equivalent."""


@dataclass(frozen=True)
class StopRules:
    """Reasons to stop before `trials`, which is then a cap. They watch the first indicator."""

    precision: float | None = None
    """The 95% interval's half-width, as a share of the mean."""
    decided: bool = False
    seconds: float | None = None


@dataclass(frozen=True)
class VarianceReduction:
    """The variance-reduction techniques in use, other than pairing."""

    controls: Mapping[str, float] = field(default_factory=dict)
    """Indicators or noise parameters, with their known means."""
    antithetic: tuple[str, ...] = ()
    stratify: Mapping[str, int] = field(default_factory=dict)
    """Noise parameters, with their numbers of equally likely strata."""
    post_stratify: Mapping[str, int] = field(default_factory=dict)
    importance: Mapping[str, Distribution] = field(default_factory=dict)
    """Noise parameters, with the proposals they are drawn from instead."""

    @property
    def block(self) -> int:
        """How many consecutive trials make one independent observation."""
        rounds = 2 if self.antithetic else 1
        for strata in self.stratify.values():
            rounds *= strata
        return rounds

    @property
    def in_use(self) -> bool:
        return self != VarianceReduction()


@dataclass(frozen=True)
class Command:
    run: CommandLine | None = None
    """None where the factor `command` holds the commands."""
    setup: CommandLine | None = None
    prepare: CommandLine | None = None
    cleanup: CommandLine | None = None
    stdin: str | None = None
    exit_codes: tuple[int, ...] = (0,)
    environment: Mapping[str, str] = field(default_factory=dict)
    patterns: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Design:
    question: str = ""
    program: str | None = None
    command: Command | None = None
    imported: str | None = None
    """In place of a program: the file that the trials came from."""
    indicators: tuple[str, ...] = ()
    automatic: tuple[str, ...] = ()
    """The last of the indicators, which nobody asked for: checking a design adds them."""
    trials: int = 25
    seed: int | None = None
    paired: bool = True
    factors: tuple[Factor, ...] = ()
    fixed: Mapping[str, Value] = field(default_factory=dict)
    noise: Mapping[str, Distribution] = field(default_factory=dict)
    points: PointPlan = PointPlan()
    outputs: Outputs = Outputs()
    stop: StopRules = StopRules()
    variance: VarianceReduction = field(default_factory=VarianceReduction)
    timeout: float | None = None
    timed: bool | None = None
    """Whether time is measured: one trial at a time, shuffled. Checking a design settles it."""
    warmup: int | None = None
    """Unrecorded trials of each point before its first. Checking a design settles it."""
    loops: int | None = None
    """Calls of a function in each timed trial. By default the number is calibrated."""
    keep_state: bool = False
    """Whether the trials of a function share a process, and so its modules' state."""
    pin: int | None = None
    agree: str | None = None
    """The output on which rivals must agree in each round."""
    units: Mapping[str, str] = field(default_factory=dict)
    directory: Path = Path()
    """Where relative paths start."""

    @property
    def function(self) -> FunctionName | None:
        """The user's function that it runs, if it runs one."""
        return function_named(self.program)

    @property
    def factor_names(self) -> tuple[str, ...]:
        return tuple(factor.name for factor in self.factors)

    @property
    def names(self) -> list[str]:
        """Everything that an expression over its trials may name."""
        return [*self.indicators, *self.noise, *self.factor_names, *self.fixed]

    @property
    def words(self) -> list[str]:
        """The values of its parameters that are text, which an expression may quote."""
        values = [level for factor in self.factors for level in factor.levels]
        values += [choice for drawn in self.noise.values() for choice in drawn.choices]
        return [value for value in (*values, *self.fixed.values()) if isinstance(value, str)]

    def factor(self, name: str) -> Factor:
        return self.factors[self.factor_names.index(name)]

    def settings(self, point: Point) -> dict[str, Argument]:
        """The parameters a program receives at a point, apart from noise."""
        levels = zip(self.factors, point, strict=True)
        return {**self.fixed, **{factor.name: factor.argument(level) for factor, level in levels}}

    def arguments(self, name: str) -> tuple[Argument, ...]:
        """Every value that a factor or fixed parameter takes."""
        if name in self.factor_names:
            factor = self.factor(name)
            return tuple(map(factor.argument, factor.levels))
        return (self.fixed[name],) if name in self.fixed else ()

    def sampled(self, name: str) -> Distribution:
        """What a noise parameter is really drawn from: its proposal, if it has one."""
        return self.variance.importance.get(name, self.noise[name])

    @property
    def x(self) -> str | None:
        """The factor along a plot's x axis: as asked, or else the richest numeric one."""
        if self.outputs.x:
            return self.outputs.x
        free = [factor for factor in self.factors if factor.name != self.outputs.series]
        varied = [factor for factor in free if len(factor.levels) > 1]
        files = [factor for factor in varied if factor.instances]
        if files and all(not f.numeric or len(f.levels) <= _FEW_LEVELS for f in varied):
            return files[0].name
        best = max(
            varied or free,
            key=lambda f: (f.numeric, not f.names_rivals, len(f.levels)),
            default=None,
        )
        return best.name if best else self.outputs.series

    @property
    def series(self) -> str | None:
        """The factor that tells a plot's curves apart."""
        if self.outputs.series and self.outputs.series != self.x:
            return self.outputs.series
        free = [f for f in self.factors if f.name != self.x and len(f.levels) > 1]
        return min(free, key=lambda f: (not f.names_rivals, f.numeric)).name if free else None

    @property
    def rivals(self) -> str | None:
        """The factor whose levels are compared with each other."""
        if self.outputs.compare or self.outputs.series:
            return self.outputs.compare or self.outputs.series
        varied = [factor for factor in self.factors if len(factor.levels) > 1]
        x = self.x

        def unlikeliness(f: Factor) -> tuple[bool | int, ...]:
            return f.instances, not f.names_rivals, f.numeric, f.name == x, len(f.levels)

        return min(varied, key=unlikeliness).name if varied else None
