"""How each trial of a design is limited, checked and timed."""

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
    """The indicators that a trial may leave out."""
    expected: Mapping[str, str] = field(default_factory=dict)
    """Indicators, each with the attribute that holds its right value."""
    agree: str | None = None
    """The output on which rivals must agree in each round."""


@dataclass(frozen=True)
class Timing:
    """How time is measured, and how trials are kept from affecting each other."""

    timed: bool | None = None
    """Whether time is measured: one trial at a time, shuffled. Checking a design settles it."""
    warmup: int | None = None
    """Unrecorded trials of each point before its first. Checking a design settles it."""
    loops: int | None = None
    """Calls of a function in each timed trial. By default the number is calibrated."""
    calls: str | None = None
    """Whether a function's time is that of its "first" call or a "repeated" one, if that is set."""
    keep_state: bool = False
    """Whether the trials of a function share a process, and so its modules' state."""
    pin: int | None = None
    """The CPU that timed trials run on."""
