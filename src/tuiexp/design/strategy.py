"""What any code may ask of a design's strategy, its way of choosing trials.

The strategies themselves are plug-ins, listed in `tuiexp.strategies`.
"""

from collections.abc import Callable, Iterator, Mapping
from importlib import import_module
from typing import Any, ClassVar

from tuiexp.design.document import TUNE
from tuiexp.design.keys.key import Key
from tuiexp.design.model import Design, Point
from tuiexp.design.revisions.revision import RevisionUse, is_history
from tuiexp.errors import Problem

GOAL_KEY = "stop.goal"
ValueOf = Callable[[str], object]
"""Gives the value of a design's key, by a name such as "stop.best"."""


class Strategy:
    """A way of choosing a run's trials, applied to one design. It must be quick to import."""

    policy: ClassVar[str]
    """Its `Policy`, which makes the decisions while a run goes on, as "module:class"."""
    keys: ClassVar[tuple[Key[Any], ...]] = ()
    """The design keys that it declares."""
    goal: ClassVar[str | None] = None
    """The value of `stop.goal` that asks for it."""
    asked_by: ClassVar[tuple[str, ...]] = ()
    """The keys, any of which asks for it."""
    also_reads: ClassVar[tuple[str, ...]] = ()
    """Keys that alone would ask for another strategy."""
    views: ClassVar[tuple[str, ...]] = ()
    """The views that answer it, best first. Without any, the design's factors choose them."""

    revision_use: ClassVar[RevisionUse] = "race"
    """What it does with the design's git revisions, which decides how a range is read."""

    stops_early: ClassVar[bool] = True
    """Whether the number of trials is only a cap."""
    steers: ClassVar[bool] = False
    """Whether it chooses where the trials go, so that points get different rounds."""
    adds_points: ClassVar[bool] = False
    skips_points: ClassVar[bool] = False
    """Whether most points get no trial."""
    repeats_points: ClassVar[bool] = True
    """Whether a point is run again and again, so that it has a mean to show and to compare."""
    compares_every_pair: ClassVar[bool] = False
    """Whether it needs every pair of rivals, even of very many."""
    needs_direction: ClassVar[bool] = False
    """Whether it spends trials on what looks best, so that it must know which way that is."""
    extendable: ClassVar[bool] = True
    """Whether a run that has ended can be given more trials."""
    extends_as_fixed_size: ClassVar[bool] = False
    """Whether it must be taken out of a finished run before that is extended."""

    def __init__(self, design: Design) -> None:
        self.design = design

    @classmethod
    def asking_keys(cls, value_of: ValueOf) -> list[str]:
        """The keys of a design that ask for this strategy."""
        if cls.goal:
            return [GOAL_KEY] if value_of(GOAL_KEY) == cls.goal else []
        return [key for key in cls.asked_by if value_of(key)]

    @classmethod
    def suggested_values(cls, revisions: str) -> Mapping[str, object]:
        """Values of other keys that suit it, for a new design with these `revisions`."""
        return {}

    @property
    def needs_rivals(self) -> bool:
        """Whether it is all about rivals, so that some factor must take that role."""
        return False

    @property
    def follows_history(self) -> bool:
        """Whether the question is at which commits something changed, not which rival is best."""
        return is_history(self.design.program.revisions)

    def first_points(self, problems: list[Point]) -> list[Point]:
        """The points that a run starts with, given their levels of all but searched factors."""
        return problems

    def problems(self) -> Iterator[Problem]:
        """Its conflicts with the rest of the design."""
        yield from ()

    def most_trials(self, points: int) -> int:
        """The most trials of a run that starts with so many points."""
        return points * self.design.trials

    def describe_points(self, plan: str) -> str:
        """How the points are chosen, given the words for the design's own plan."""
        return plan

    def describe_trials(self, points: int) -> str:
        return f"up to {self.design.trials:,} trials per point; the run decides how many"


def all_strategies() -> tuple[type[Strategy], ...]:
    found: tuple[type[Strategy], ...] = import_module("tuiexp.strategies").STRATEGIES
    return found


def goals() -> list[str]:
    """The values that `stop.goal` may have."""
    return [kind.goal for kind in all_strategies() if kind.goal]


def asked_strategy(value_of: ValueOf) -> type[Strategy]:
    """The first strategy in the list that these keys ask for, or else the last."""
    kinds = all_strategies()
    return next((kind for kind in kinds if kind.asking_keys(value_of)), kinds[-1])


def strategy_of(design: Design) -> Strategy:
    return asked_strategy(_values(design))(design)


def strategy_problems(design: Design) -> Iterator[Problem]:
    """The conflicts of a design's strategy: with a second one, or with the other keys."""
    strategy, value_of = strategy_of(design), _values(design)
    own = strategy.asking_keys(value_of)
    asked = (key for kind in all_strategies() for key in kind.asking_keys(value_of))
    if others := [key for key in asked if key not in (*own, *strategy.also_reads)]:
        yield Problem(others[0], f"this can't be combined with {own[0]}", "Keep one of them.")
    elif strategy.needs_rivals and not design.has_rivals:
        yield no_rivals(own[0])
    else:
        yield from strategy.problems()


def no_rivals(key: str) -> Problem:
    remedy = "Add a factor with two or more levels, or remove this."
    return Problem(key, "there are no rivals to compare", remedy)


def _values(design: Design) -> ValueOf:
    return {GOAL_KEY: design.stop.goal, TUNE: design.tuned, **design.other_keys}.get
