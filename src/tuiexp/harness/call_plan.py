"""Whether a function's time is that of its first call or of a repeated one.

docs/timing.md gives the rule. The warm-up of each design point yields a `Finding`, and the runner
makes one `CallPlan` of those for the whole run.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

FIRST, REPEATED = "first", "repeated"
FINDING = "finding"
"""The kind of the fact that holds a point's number and its `Finding`."""
PROFILE = "profile"
"""That of the fact that holds what each function cost in a profiled call."""
Repeats = Literal["alike", "less work", "other results", "fail"]


@dataclass(frozen=True)
class Finding:
    """What the warm-up showed about the calls at one design point."""

    seconds: float = 0.0
    repeats: Repeats = "alike"
    """How later calls compare with the first, if its changes are left in place."""
    warmable: bool = True
    """False if a trial's process needs a warm-up call, and that call can't be undone."""
    very_first_seconds: float = 0.0
    """The time of the first call ever, if a library's cache or set-up makes later ones cheap."""

    @property
    def keeps_state(self) -> bool:
        """Whether repeating the call would time something other than the call."""
        return self.repeats != "alike"


@dataclass(frozen=True)
class CallPlan:
    """How all the points of a run are timed."""

    calls: str = REPEATED
    cold: bool = False
    """Whether no trial's process is warmed up, because those of some point can't be."""
    findings: Mapping[int, Finding] = field(default_factory=dict)
    profile: bool = False
    """Whether the call is profiled. Its times then mean nothing."""
