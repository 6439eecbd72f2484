"""How a trial ended: its code in arrays, and its word in trials.csv."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tuiexp.harness.status import FAILED, MEMOUT, OK, TIMEOUT, WRONG

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

__all__ = ["FAILED", "MEMOUT", "OK", "TIMEOUT", "WRONG"]

CAPPED = 5
"""A search ended the trial early, because it was too slow to matter."""
STATUS_WORDS = ("ok", "failed", "timeout", "memout", "wrong", "capped")
"""By code."""
FAILURE_STATUSES = (FAILED, MEMOUT, WRONG)
"""The ways to end without a value that counts. Other unfinished times count as lower bounds."""


def is_failure(status: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """Which trials have one of the `FAILURE_STATUSES`."""
    failures: NDArray[np.bool_] = (status != OK) & (status != TIMEOUT) & (status != CAPPED)
    return failures
