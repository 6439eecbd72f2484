"""Analysis of variance on the means of design points, for any arrangement of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import combinations
from math import comb, prod

import numpy as np

from tuiexp.stats.estimate import Estimate, Floats
from tuiexp.stats.groups import Indexes

MAX_COLUMNS = 1000
_MAX_CELLS = 4_000_000
"""Interactions are added only while the model's matrix stays under this size."""


@dataclass
class Term:
    factors: tuple[int, ...]
    columns: slice
    aliases: list[tuple[int, tuple[int, ...]]] = field(default_factory=list)
    """Other terms that the points can't tell from this one, each with its sign."""

    @property
    def df(self) -> int:
        return int(self.columns.stop - self.columns.start)


@dataclass(frozen=True)
class LinearModel:
    matrix: Floats
    """A row for each point. The first column is the mean."""
    terms: list[Term]
    lost: list[tuple[int, ...]]
    """Terms that the points can estimate only in part."""


@dataclass(frozen=True)
class Anova:
    """Each field has an entry for each term."""

    effect: Estimate
    """High less low for a term of one column; otherwise the range of what the term adds."""
    squares: Floats
    f: Floats
    p: Floats
    share: Floats
    """Of the variation between the points' means."""
    exact: bool
    """Whether there is no error at all, so that no test is needed."""


def contrasts(level: Indexes, count: int) -> Floats:
    """Columns that sum to zero over the levels. Of two levels, the second is +1."""
    return np.array(np.equal.outer(level, np.arange(1, count)) - 1.0 * (level == 0)[:, None])


def trend(level: Indexes, count: int, degree: int) -> Floats:
    """Columns for a smooth curve through many ordered levels."""
    powers = np.polynomial.legendre.legvander(2 * level / (count - 1) - 1, degree)
    return np.array(powers[:, 1:], np.float64)


def build_model(mains: Sequence[Floats], crossed: Sequence[Floats], most: int) -> LinearModel:
    """Main effects, then interactions of `crossed` by order, up to `most` columns in all."""
    points = len(mains[0])
    candidates: list[tuple[tuple[int, ...], Floats]] = [
        ((index,), block) for index, block in enumerate(mains)
    ]
    candidates += _interactions(crossed, 1 + sum(block.shape[1] for block in mains))
    matrix = np.hstack([np.ones((points, 1)), *(block for _, block in candidates)])
    gram = matrix.T @ matrix
    kept, inverse, start = [0], np.array([[1 / points]]), 1
    terms: list[Term] = []
    lost = []
    for factors, block in candidates:
        new, start = list(range(start, start + block.shape[1])), start + block.shape[1]
        shared = gram[np.ix_(kept, new)]
        through = inverse @ shared
        left = gram[np.ix_(new, new)] - shared.T @ through
        fresh = np.linalg.eigvalsh(left) > 1e-7
        if fresh.all() and (len(factors) == 1 or len(kept) + len(new) <= most):
            terms.append(Term(factors, slice(len(kept), len(kept) + len(new))))
            corner = np.linalg.inv(left)
            side = -through @ corner
            inverse = np.block([[inverse - side @ through.T, side], [side.T, corner]])
            kept += new
        elif not fresh.all():
            used = np.abs(through).max(axis=1) > 1e-7
            owners = [term for term in terms if used[term.columns].any()]
            if len(owners) == 1 and not fresh.any():
                sign = -1 if len(new) == 1 and through[owners[0].columns].sum() < 0 else 1
                owners[0].aliases.append((sign, factors))
            elif owners or fresh.any():
                lost.append(factors)
    return LinearModel(matrix[:, kept], terms, lost)


def _interactions(blocks: Sequence[Floats], used: int) -> Iterator[tuple[tuple[int, ...], Floats]]:
    points = len(blocks[0])
    room = min(MAX_COLUMNS, _MAX_CELLS // points) - used
    for order in range(2, len(blocks) + 1):
        if order > 2 and comb(len(blocks), order) > room:
            return
        for factors in combinations(range(len(blocks)), order):
            if (width := prod(blocks[index].shape[1] for index in factors)) <= room:
                room -= width
                yield (
                    factors,
                    reduce(
                        lambda a, b: (a[:, :, None] * b[:, None, :]).reshape(points, -1),
                        (blocks[index] for index in factors),
                    ),
                )


class Decomposition:
    """Means as a sum of the model's terms. Each term is tested given all the others."""

    def __init__(self, model: LinearModel, means: Floats, counts: Floats) -> None:
        self._model, self._counts = model, counts
        self._weighted = model.matrix.T * counts
        self._inverse = np.linalg.inv(self._weighted @ model.matrix)
        centred = means - means[0]
        centred -= np.average(centred, weights=counts)
        self._coefficients = self._inverse @ (self._weighted @ centred)
        self.total = float(counts @ centred**2)
        self.residual = float(counts @ (centred - model.matrix @ self._coefficients) ** 2)
        self.residual_df = len(means) - model.matrix.shape[1]
        self._whiten = [
            np.linalg.inv(np.linalg.cholesky(self._inverse[term.columns, term.columns]))
            for term in model.terms
        ]
        self.squares = np.array([(z**2).sum() for z in self._by_term(self._coefficients)])
        self.squares[self.squares < 1e-24 * self.total] = 0
        self._df = np.array([term.df for term in model.terms], float)

    def _by_term(self, coefficients: Floats) -> Iterator[Floats]:
        for term, whiten in zip(self._model.terms, self._whiten, strict=True):
            yield whiten @ coefficients[term.columns]

    def against(self, variance: float, df: float) -> Anova:
        """The classical F tests, with one error variance for every term."""
        return self._tested(np.full(len(self._df), variance), self._df, np.full(len(self._df), df))

    def against_rounds(self, influence: Floats, df: float) -> Anova:
        """Repeated measures: each term against its own variation from round to round.

        Box's correction shrinks the degrees of freedom where that variation is uneven.
        """
        moves = list(self._by_term(self._inverse @ (self._weighted @ influence)))
        variance, uneven = self._box(moves)
        return self._tested(variance, uneven, uneven * df)

    def against_each(self, means: Estimate) -> Anova:
        """For independent points with unequal variances: the test of Brunner, Dette and Munk."""
        moves = list(self._by_term(self._inverse @ (self._weighted * means.error)))
        shares = np.array([(z**2).sum(axis=0) for z in moves])
        df = shares.sum(axis=1) ** 2 / (shares**2 / means.df).sum(axis=1)
        return self._tested(*self._box(moves), np.nan_to_num(df, nan=1))

    def _box(self, moves: Sequence[Floats]) -> tuple[Floats, Floats]:
        """Each term's error variance, and the degrees of freedom that its square behaves as."""
        trace = np.array([(z**2).sum() for z in moves])
        uneven = trace**2 / [((z @ z.T) ** 2).sum() for z in moves]
        return trace / self._df, np.where(trace > 0, uneven, self._df)

    def by_lenth(self, alpha: float) -> Anova:
        """Without replicates, the smaller two-level effects stand for the error."""
        sizes, count = np.sqrt(self.squares), len(self.squares)
        error = _pseudo_error(sizes[None, :])[0]
        found = self.against(error**2, count / 3)
        # Lenth's t approximation is far too cautious, so the null distribution is simulated.
        null = np.abs(np.random.default_rng(0).standard_normal((200_000 // count, count)))
        null = np.sort(null / _pseudo_error(null)[:, None], axis=None)
        p = (len(null) - np.searchsorted(null, np.sqrt(found.f)) + 1) / (len(null) + 1)
        p = np.where(np.isfinite(found.f), p, found.p)
        half = np.quantile(null, 1 - alpha) * found.effect.error
        variance = found.effect.variance * np.nan_to_num(half / found.effect.half_width(alpha)) ** 2
        return replace(found, effect=replace(found.effect, variance=variance), p=p)

    def _tested(self, variance: Floats, above: Floats, below: Floats) -> Anova:
        from scipy.special import fdtrc

        variance = np.where(variance < 1e-22 * self.total / self._counts.sum(), 0, variance)
        f = self.squares / self._df / variance
        p = np.where(variance == 0, 1.0 * (self.squares == 0), fdtrc(above, below, f))
        effects, unit = [], []
        for term in self._model.terms:
            block, part = self._model.matrix[:, term.columns], self._coefficients[term.columns]
            single = term.df == 1
            effects.append(2 * part[0] if single else np.ptp(block @ part))
            unit.append(4 * self._inverse[term.columns, term.columns][0, 0] if single else np.nan)
        sizes = np.where(self.squares > 0, effects, 0)
        effect = Estimate(np.ones(len(f)), sizes, variance * np.array(unit), below)
        share = self.squares / (self.squares.sum() + self.residual)
        return Anova(effect, self.squares, f, p, share, bool((variance == 0).all()))


def pooled_variance(samples: Estimate) -> tuple[float, float]:
    """Also gives the p of Bartlett's test that the samples share it."""
    from scipy.special import chdtrc

    df, others = samples.df, len(samples.df) - 1
    pooled = samples.variance @ df / df.sum()
    correction = 1 + ((1 / df).sum() - 1 / df.sum()) / np.float64(3 * others)
    return pooled, chdtrc(others, df @ np.log(pooled / samples.variance) / correction)


def _pseudo_error(sizes: Floats) -> Floats:
    """Lenth's pseudo standard error of each row of absolute effects."""
    ordered = np.sort(sizes, axis=1)
    kept = (ordered <= 3.75 * np.median(ordered, axis=1, keepdims=True)).sum(axis=1)
    rows = np.arange(len(ordered))
    error: Floats = 0.75 * (ordered[rows, (kept - 1) // 2] + ordered[rows, kept // 2])
    return error
