"""The design template as typed values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, NamedTuple

from tuiexp.design.distributions import Distribution
from tuiexp.design.figures import FigureOptions
from tuiexp.design.revisions import Revision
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
PROGRAM_FACTOR = "program"
"""The factor whose levels are functions, in a design without a `program` or a `command`."""
MAKE_INPUT = "make_input"
"""The key, or the factor, that names what makes a function's input."""
ELAPSED_TIME = "elapsed_time"
"""The name of a trace's x, where the design gives none."""
_FEW_LEVELS = 4


class FunctionName(NamedTuple):
    """A user's function, which a design names as "file.py:function" or "module:function"."""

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
    search: Literal["linear", "log", "choice"] | None = None
    """For a tuned parameter, how it is searched. The levels of a range are its two ends."""
    designed: tuple[Value, ...] = ()
    """Where a run has added levels, those that the design gave."""

    @property
    def as_designed(self) -> "Factor":
        """The factor without the levels that a run added."""
        return replace(self, levels=self.designed, designed=()) if self.designed else self

    def with_levels(self, levels: Sequence[Value]) -> "Factor":
        """The factor with these levels too, as a run has added them."""
        if len(every := tuple(dict.fromkeys((*self.levels, *levels)))) == len(self.levels):
            return self
        grown = replace(self, levels=every, designed=self.designed or self.levels)
        return replace(grown, levels=tuple(sorted(every, key=float))) if grown.numeric else grown

    @property
    def numeric(self) -> bool:
        return all(type(level) in (int, float) for level in self.levels)

    def argument(self, level: Value) -> Argument:
        """What the program receives at this level."""
        return self.named.get(label(level), level) if self.named else level


@dataclass(frozen=True)
class Attribute:
    """What describes each level of a factor, such as an instance's family."""

    factor: str
    values: Mapping[str, Value]
    """By the level's label. A level may have none."""
    pattern: str = ""
    """The pattern that took them from the levels' paths, if one did."""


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
    cross: bool = True
    """Whether each configuration of a fraction or a Latin hypercube runs on every instance."""


@dataclass(frozen=True)
class Outputs:
    """How the results are to be shown and judged. It changes no trial."""

    x: str | None = None
    series: str | None = None
    compare: str | None = None
    """The factor whose levels are rivals."""
    instances: str | None = None
    """The factor whose levels are a sample of problems."""
    views: tuple[str, ...] = ()
    """The analyses a report shows."""
    formula: str | None = None
    """What the growth view fits to the first indicator."""
    log_x: bool | None = None
    log_y: bool | None = None
    alpha: float = 0.05
    """The significance level of verdicts."""
    margin: float | str | None = None
    """A difference too small to matter: in the first indicator's unit, or a percentage."""
    better: Literal["lower", "higher"] | None = None
    """Which way the first indicator is better, where its name doesn't say."""
    interval: str | None = None
    """ "t" asks for the textbook interval, in place of the one that allows for skew."""


@dataclass(frozen=True)
class Roles:
    """What the factors are for. `design.roles.assign_roles` decides it."""

    rivals: tuple[str, ...] = ()
    """What is compared: the factor that names the rivals, then any that are merged with it."""
    instances: str | None = None
    """A sample of problems, over which conclusions generalise."""
    size: str | None = None

    def of(self, factor: str) -> str | None:
        """A factor's role as a word, if it has one."""
        if factor in self.rivals:
            return "rivals"
        return {self.instances: "instances", self.size: "size"}.get(factor)


@dataclass(frozen=True)
class StopRules:
    """Reasons to stop before `trials`, which is then a cap. They watch the first indicator."""

    precision: float | None = None
    """The 95% interval's half-width, as a share of the mean."""
    decided: bool = False
    seconds: float | None = None
    min_trials: int | None = None
    """The trials that a point must have before `precision` may stop it."""
    best: bool = False
    """Whether to drop each rival once it is beaten."""
    crossover: float | None = None
    """The half-width to which each crossing's interval is narrowed, as a share of its place."""
    goal: str | None = None
    """A question that all points run for together: "race", "regression" or "bisect"."""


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
    """A command line to measure, and how it is run and read."""

    run: CommandLine | None = None
    """None where the factor `command` holds the commands."""
    setup: CommandLine | None = None
    prepare: CommandLine | None = None
    cleanup: CommandLine | None = None
    stdin: str | None = None
    exit_codes: tuple[int, ...] = (0,)
    environment: Mapping[str, str] = field(default_factory=dict)
    patterns: Mapping[str, str | Mapping[str, str]] = field(default_factory=dict)
    """For an indicator, its regular expression, or one for each rival by the level's label."""
    shell: bool = False
    """Whether each line goes through sh."""
    verify: CommandLine | None = None
    """The untimed checker of a trial's output."""
    keep_output: bool = False


@dataclass(frozen=True)
class Trace:
    """A value that a trial reports again and again as it runs, such as a heuristic's cost."""

    y: str
    x: str | None = None
    """What the trial reports with each value, such as its steps. None is the elapsed time."""

    @property
    def x_name(self) -> str:
        """The heading of x in traces.csv."""
        return self.x or ELAPSED_TIME

    @property
    def x_unit(self) -> str:
        return "" if self.x else "s"


@dataclass(frozen=True)
class Design:
    """An experiment: what is run and measured, at which points, and how often."""

    question: str = ""
    program: str | None = None
    make_input: str | None = None
    """A ready-made input or a function, which supplies the arguments that are not parameters."""
    command: Command | None = None
    revisions: tuple[Revision, ...] = ()
    """The git revisions in which the program is run. They are the levels of its first factor."""
    build: CommandLine | None = None
    """The `setup` of a function, which builds each revision. A command has its own."""
    versions: tuple[str, ...] = ()
    """Commands that print the versions of the tools in use."""
    imported: str | None = None
    """In place of a program: the file that the trials came from."""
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
    budget: int = 1000
    """The trials that tuning may spend on its search."""
    holdout: float = 0.25
    """The share of the instances that tuning keeps for its confirmation."""
    noise: Mapping[str, Distribution] = field(default_factory=dict)
    attributes: Mapping[str, Attribute] = field(default_factory=dict)
    attribute_files: tuple[tuple[str, str], ...] = ()
    """Factors, each with a CSV file of attributes that is still to be read."""
    figures: Mapping[str, FigureOptions] = field(default_factory=dict)
    points: PointPlan = PointPlan()
    outputs: Outputs = Outputs()
    roles: Roles = Roles()
    stop: StopRules = StopRules()
    variance: VarianceReduction = field(default_factory=VarianceReduction)
    timeout: float | None = None
    cpu_limit: float | None = None
    memory_limit: int | None = None
    """In bytes. Like `cpu_limit`, it holds for all of a trial's processes together."""
    optional: tuple[str, ...] = ()
    """The indicators that a trial may leave out."""
    expected: Mapping[str, str] = field(default_factory=dict)
    """Indicators, each with the attribute that holds its right value."""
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
        """The function that it runs, if it runs any. Of rival functions, this is the first."""
        if self.races_functions:
            first = str(self.arguments(PROGRAM_FACTOR)[0])
            return function_named(first) or FunctionName(first, "")
        return function_named(self.program)

    @property
    def races_functions(self) -> bool:
        """Whether the levels of the factor `program` are the functions that it runs."""
        other = self.program or self.command or self.imported
        return not other and PROGRAM_FACTOR in self.factor_names

    @property
    def tuned(self) -> list[Factor]:
        """The parameters of [tune]."""
        return [factor for factor in self.factors if factor.search]

    @property
    def adds_points(self) -> bool:
        """Whether its run adds design points as it goes."""
        return bool(self.stop.crossover or self.tuned)

    @property
    def steered(self) -> bool:
        """Whether its run chooses where the trials go."""
        return self.stop.best or self.adds_points or self.stop.goal == "bisect"

    @property
    def as_designed(self) -> "Design":
        """The design without the levels that a run added."""
        return replace(self, factors=tuple(factor.as_designed for factor in self.factors))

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
    def words(self) -> list[str]:
        """The values of its parameters that are text, which an expression may quote."""
        values = [level for factor in self.factors for level in factor.levels]
        values += [choice for drawn in self.noise.values() for choice in drawn.choices]
        return [value for value in (*values, *self.fixed.values()) if isinstance(value, str)]

    @property
    def has_limits(self) -> bool:
        """Whether a trial's time or memory is limited."""
        return bool(self.timeout or self.cpu_limit or self.memory_limit)

    def time_limit(self, indicator: str) -> float | None:
        """The seconds that a timeout counts as for this time, if the design sets a limit."""
        if indicator == "cpu_time":
            return self.cpu_limit or self.timeout
        return self.timeout or self.cpu_limit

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
    def varied(self) -> list[Factor]:
        """The factors that have several levels."""
        return [factor for factor in self.factors if len(factor.levels) > 1]

    @property
    def rivals(self) -> str | None:
        """The factor whose levels name the rivals."""
        return self.roles.rivals[0] if self.roles.rivals else None

    @property
    def x(self) -> str | None:
        """The factor along a plot's x axis: as asked, or else the size or the instances."""
        size, instances = self.roles.size, self.roles.instances
        if instances and size and len(self.factor(size).levels) <= _FEW_LEVELS:
            size = None
        varied = sorted(self.varied, key=lambda f: (f.name in self.roles.rivals, not f.numeric))
        others = (factor.name for factor in (*varied, *self.factors))
        return self.outputs.x or size or instances or next(others, None)

    @property
    def series(self) -> str | None:
        """The factor that tells a plot's curves apart: as asked, or else the rivals."""
        x = self.x
        with_x = next((group for group in self.points.merge if x in group), (x,))
        varied = [factor.name for factor in sorted(self.varied, key=lambda f: f.numeric)]
        wanted = (self.outputs.series, self.rivals, *varied)
        return next((name for name in wanted if name in varied and name not in with_x), None)
