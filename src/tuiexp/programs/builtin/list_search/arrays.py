"""The arrays that the session and its kernels share."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tuiexp.programs.builtin.shared.alignment import aligned

MTF, TRANSPOSE, COUNT, STATIC = range(4)
REQUEST_COST, SAMPLED_COST, LIST_COST = range(3)

LANES = 64
"""The lanes of a SIMD vector: this many trials on short lists advance together, a byte each."""
MAX_SHORT = 255
"""The longest list whose keys fit in a byte, with one value to spare."""
NO_REQUEST = 4
"""The row of `VectorLists.requests` that holds the spare value, and so matches no key."""
CELL_BITS = 14
CELLS = 1 << CELL_BITS
"""The guide table's size. Few cells should straddle two keys, and all stay in the L1 cache."""
CHUNK = 4096
"""The fewest requests drawn at a time for a long list."""

SETTINGS = np.dtype(
    [("rule", np.int64), ("n", np.int64), ("m", np.int64), ("skew", np.float64), ("r", np.int64)]
)
Settings = NDArray[np.void]
Word = np.uint64


class Job(NamedTuple):
    """Rounds of the same points, for a kernel to run.

    A pass draws one trial's requests once, for every rule and m that shares them, and measures
    the costs as it reaches each m.
    """

    settings: Settings
    pass_points: NDArray[np.int64]
    """The points of each pass in turn, by m."""
    passes: NDArray[np.int64]
    """For each pass, where it starts and ends in `pass_points`, and a bit for each of its rules."""
    keys: NDArray[np.uint64]
    """For each round and point."""
    columns: NDArray[np.int64]
    """Where each cost goes in `values`, or -1."""
    values: NDArray[np.float64]
    """For each round, point and indicator."""


class Zipf(NamedTuple):
    """Tables for drawing keys, which count from 0 in order of popularity."""

    tabulated: NDArray[np.float64]
    """The n and skew that the tables hold."""
    probability: NDArray[np.float64]
    cumulative: NDArray[np.float64]
    guide: NDArray[np.uint32]
    """The key at the start of each of CELLS equal parts of [0, 1), then the last key."""
    short_guide: NDArray[np.uint8]
    """The key that fills each cell, or MAX_SHORT where it takes more bits to tell."""


class Lists(NamedTuple):
    """One trial's lists."""

    order: NDArray[np.uint32]
    """For each rule, the key at each place."""
    place: NDArray[np.uint32]
    """For each rule, the place of each key."""
    counts: NDArray[np.int64]
    """How often each key has been requested."""
    requests: NDArray[np.uint32]
    scratch: NDArray[np.uint32]


class VectorLists(NamedTuple):
    """The short lists of LANES trials. The last index is the trial's."""

    order: NDArray[np.uint8]
    """For each rule, the key at each place."""
    requests: NDArray[np.uint8]
    """The next four of each trial, and then NO_REQUEST."""
    keys: NDArray[np.uint64]
    words: NDArray[np.uint64]
    scratch: NDArray[np.uint32]


def workspace(n: int) -> tuple[Zipf, Lists, VectorLists]:
    """Allocate the arrays for lists of up to n keys."""
    vector_requests = aligned(((NO_REQUEST + 1) * LANES,), np.uint8)
    vector_requests[:] = MAX_SHORT
    return (
        Zipf(
            tabulated=np.zeros(2),
            probability=np.zeros(n),
            cumulative=np.zeros(n),
            guide=np.zeros(CELLS + 1, np.uint32),
            short_guide=np.zeros(CELLS, np.uint8),
        ),
        Lists(
            order=np.zeros((4, n), np.uint32),
            place=np.zeros((4, n), np.uint32),
            counts=np.zeros(n, np.int64),
            requests=np.zeros(n + CHUNK, np.uint32),
            scratch=np.zeros(n + 1, np.uint32),
        ),
        VectorLists(
            order=aligned((2, MAX_SHORT, LANES), np.uint8),
            requests=vector_requests,
            keys=aligned((LANES,), np.uint64),
            words=aligned((LANES,), np.uint64),
            scratch=np.zeros(MAX_SHORT, np.uint32),
        ),
    )
