"""How each trial of a design is limited, checked and timed. `design.keys` describes each field."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Limits:
    """The time and memory that a trial may use."""

    timeout: float | None = None
    cpu_limit: float | None = None
    memory_limit: int | None = None
    """In bytes. Like `cpu_limit`, it holds for all of a trial's processes together."""


@dataclass(frozen=True)
class Checks:
    """What a trial must report to count as finished and right."""

    optional: tuple[str, ...] = ()
    expected: Mapping[str, str] = field(default_factory=dict)
    """Indicators, each with the attribute that holds its right value."""
    agree: str | None = None


@dataclass(frozen=True)
class Timing:
    """How time is measured, and how trials are kept from affecting each other."""

    timed: bool | None = None
    """Whether time is measured: one trial at a time, shuffled. Checking a design settles it."""
    warmup: int | None = None
    """Unrecorded trials of each point before its first. Checking a design settles it."""
    loops: int | None = None
    calls: str | None = None
    """Whether a function's time is that of its "first" call or a "repeated" one, if that is set."""
    keep_state: bool = False
    pin: int | None = None
