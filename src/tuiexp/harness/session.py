"""The interface of a program that has been loaded in a worker."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence
from types import ModuleType
from typing import NamedTuple

from tuiexp.harness.batch import Batch, Outcome

MAX_CALIBRATED_LOOPS = 100_000


class Call(NamedTuple):
    """The seconds that one call took by the harness's clocks, whatever it reported itself."""

    wall: float
    cpu: float = 0.0
    page_faults: int | None = None
    loops: int = 1
    """The number of calls that these are the mean of."""


class Session(ABC):
    """A program, loaded in a worker process."""

    echo: bool = False
    """Whether to show what is run and all that it prints, as when a trial is replayed."""
    imported: Sequence[str] = ()
    """The files of the user's code that loading brought in, beyond the program's `sources`."""
    counts: Sequence[str] = ()
    """The indicators that the function reports itself."""
    forks_trials: bool = False
    """Whether each trial runs in a fork, which the session ends if it passes a limit."""
    may_time_first_calls: bool = True
    """Whether the warm-up is to find out if its first call differs from later ones."""
    longest_looped: float = float("inf")
    """The seconds of a call in a loop, beyond which a single call gives the truer time."""
    needs_new_worker: bool = False
    """Whether its last trial left this process unfit for another."""

    @abstractmethod
    def run(self, batch: Batch, outcome: Outcome) -> None:
        """Run the batch's trials in order, from the first, until they or the time slice end."""

    def last_call(self) -> Call | None:
        return None

    def most_loops(self) -> int:
        """How many times the last call can be repeated in one loop; 0 if it is never repeated."""
        return 0

    def time_loop(self, trial: Batch, loops: int) -> Call | None:
        """Repeat the last call, which was this trial's, in a loop. None if a call fails."""
        return None

    def own_modules(self) -> list[ModuleType]:
        """The user's modules that are loaded, whose state a trial may change."""
        return []

    def uses_numba(self) -> bool:
        """Whether the user's modules hold numba, or anything that it has made."""
        if (numba := sys.modules.get("numba")) is None:
            return False
        held = [value for module in self.own_modules() for value in vars(module).values()]
        return any(one is numba or f"{type(one).__module__}".startswith("numba.") for one in held)

    def reseeded(self) -> Sequence[object]:
        """The generators that it seeds for each trial, so that they hold no state."""
        return ()

    def close(self) -> None:  # noqa: B027 - most sessions hold nothing
        """Release what the session holds."""
