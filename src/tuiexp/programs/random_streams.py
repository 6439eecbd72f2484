"""Random streams addressed by index: the seed, the trial number and, unpaired, the levels.

Stored runs are extended with these keys, so they are part of the run folder's format.
"""

import hashlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tuiexp.design.model import Design, Point
from tuiexp.harness.trial_keys import GOLDEN, mix
from tuiexp.text import label


def digest(*parts: object) -> np.uint64:
    return np.uint64(int.from_bytes(hashlib.blake2b(repr(parts).encode(), digest_size=8).digest()))


def point_keys(design: Design, points: Sequence[Point]) -> NDArray[np.uint64]:
    """The stream of each point. Paired, they are all one."""
    if design.paired:
        return np.full(len(points), digest(design.seed))
    names = design.factor_names
    spelled = (sorted(zip(names, map(_spelling, point), strict=True)) for point in points)
    return np.array([digest(design.seed, levels) for levels in spelled], np.uint64)


def trial_keys(streams: NDArray[np.uint64], trials: NDArray[np.int64]) -> NDArray[np.uint64]:
    return mix(streams + trials.astype(np.uint64) * np.uint64(GOLDEN))


def _spelling(level: object) -> str:
    """1 and 1.0 are one level."""
    return label(int(level) if isinstance(level, float) and level.is_integer() else level)
