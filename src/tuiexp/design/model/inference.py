"""How a design's trials become conclusions: variance reduction, stopping rules and outputs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from tuiexp.design.distributions import Distribution
from tuiexp.design.indicator import Direction, Indicator


@dataclass(frozen=True)
class Outputs:
    """How the results are to be shown and judged. `design.keys.outputs` describes each."""

    x: str | None = None
    series: str | None = None
    compare: str | None = None
    instances: str | None = None
    views: tuple[str, ...] = ()
    formula: str | None = None
    log_x: bool | None = None
    log_y: bool | None = None
    alpha: float = 0.05
    margin: float | str | None = None
    better: Direction | Mapping[str, Direction] | None = None
    score: str | None = None
    exact: tuple[str, ...] = ()
    interval: str | None = None

    def with_directions(self, indicators: Sequence[Indicator]) -> list[Indicator]:
        """A design's indicators, in its order, with the directions that `better` gives them."""
        given = self.better or {}
        if isinstance(given, str):
            given = {first.name: given for first in indicators[:1]}
        return [replace(one, better=given.get(one.name, one.better)) for one in indicators]


@dataclass(frozen=True)
class StopRules:
    """The keys of [stop] that all strategies share. Each strategy declares its own."""

    seconds: float | None = None
    goal: str | None = None
    """The name of a strategy that has no key of its own, such as "race"."""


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
