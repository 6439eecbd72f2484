"""Many samples in one array, so that ten thousand cost little more than one."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuiexp.stats.estimate import Estimate, Floats

Indexes = NDArray[np.intp]


def group_numbers(keys: Sequence[Hashable]) -> Indexes:
    """A number for each key, which equal keys share. They count from 0, in order of appearance."""
    numbers = {key: number for number, key in enumerate(dict.fromkeys(keys))}
    return np.fromiter(map(numbers.__getitem__, keys), np.intp)


@dataclass(frozen=True)
class Groups:
    """Samples laid end to end in one array."""

    values: NDArray[Any]
    starts: Indexes
    """Group g has the values from starts[g] up to starts[g + 1]."""

    @classmethod
    def of(cls, samples: Sequence[Floats]) -> "Groups":
        return cls(np.concatenate([np.empty(0), *samples]), np.cumsum([0, *map(len, samples)]))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, group: int) -> Floats:
        return self.values[self.span(group)]

    def span(self, group: int) -> slice:
        return slice(self.starts[group], self.starts[group + 1])

    @property
    def sizes(self) -> Indexes:
        return np.diff(self.starts)

    def kept(self, keep: NDArray[np.bool_]) -> "Groups":
        if keep.all():
            return self
        return Groups(self.values[keep], np.searchsorted(np.flatnonzero(keep), self.starts))

    def matrices(self) -> Iterator[tuple[Indexes, Floats]]:
        """The groups of each size but 0, with their values as the rows of a matrix."""
        sizes = self.sizes
        for size in np.unique(sizes[sizes > 0]):
            which = np.flatnonzero(sizes == size)
            if len(which) * size == len(self.values):
                yield which, self.values.reshape(-1, size)
            else:
                yield which, np.array([self[group] for group in which.tolist()])

    def map(self, measure: Callable[[Floats], Sequence[Any]], results: int) -> Floats:
        """`measure` gives several results for each row of a matrix. An empty group's are NaN."""
        found = np.full((results, len(self)), np.nan)
        for which, matrix in self.matrices():
            for result, values in zip(found, measure(matrix), strict=True):
                result[which] = values
        return found

    def estimate(self, lost_df: Any = 0) -> Estimate:
        mean, variance = self.map(_mean_and_variance, 2)
        return Estimate(self.sizes.astype(float), mean, variance, self.sizes - 1.0 - lost_df)


def _mean_and_variance(matrix: Floats) -> tuple[Any, Any]:
    """About each row's first value, so that equal values have a variance of exactly 0."""
    deviations = matrix - matrix[:, :1]
    shift = deviations.mean(axis=1)
    deviations -= shift[:, None]
    df = matrix.shape[1] - 1
    return matrix[:, 0] + shift, np.einsum("gi,gi->g", deviations, deviations) / (df or np.nan)
