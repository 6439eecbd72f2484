"""Analysis of variance on the means of design points, for any arrangement of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import combinations
from math import comb, prod

import numpy as np

from tuiexp import special
from tuiexp.stats.estimate import Estimate, Floats
from tuiexp.stats.groups import Indexes

MAX_COLUMNS = 1000
_MAX_CELLS = 4_000_000
"""Interactions are added only while the model's matrix stays under this size."""
_ZERO = 1e-7
"""In the model's cross products, anything smaller is rounding error."""


@dataclass
class Term:
    """A main effect or an interaction, with its columns in the model's matrix."""

    factors: tuple[int, ...]
    columns: slice
    aliases: list[tuple[int, tuple[int, ...]]] = field(default_factory=list)
    """Other terms that the points can't tell from this one, each with its sign."""

    @property
    def df(self) -> int:
        return int(self.columns.stop - self.columns.start)


@dataclass(frozen=True)
class LinearModel:
    """The terms that the design points can estimate, and their design matrix."""

    matrix: Floats
    """A row for each point. The first column is the mean."""
    terms: list[Term]
    lost: list[tuple[int, ...]]
    """Terms that the points can estimate only in part."""


@dataclass(frozen=True)
class Anova:
    """The table of an analysis of variance. Each field has an entry for each term."""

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


def build_model(
    mains: Sequence[Floats], crossed: Sequence[Floats], most: int, nested: Sequence[set[int]] = ()
) -> LinearModel:
    """Main effects, then interactions of `crossed` by order, up to `most` columns in all.

    Of each pair in `nested`, one varies only within levels of the other, so they don't interact.
    """
    points = len(mains[0])
    candidates: list[tuple[tuple[int, ...], Floats]] = [
        ((index,), block) for index, block in enumerate(mains)
    ]
    candidates += _interactions(crossed, 1 + sum(block.shape[1] for block in mains), nested)
    matrix = np.hstack([np.ones((points, 1)), *(block for _, block in candidates)])
    gram = matrix.T @ matrix
    kept, inverse, start = [0], np.array([[1 / points]]), 1
    terms: list[Term] = []
    lost = []
    for factors, block in candidates:
        new = list(range(start, start + block.shape[1]))
        start += block.shape[1]
        # Regress the new columns on those kept. What is left over is the Schur complement.
        cross = gram[np.ix_(kept, new)]
        regression = inverse @ cross
        complement = gram[np.ix_(new, new)] - cross.T @ regression
        independent = np.linalg.eigvalsh(complement) > _ZERO
        if not independent.all():
            involved = np.abs(regression).max(axis=1) > _ZERO
            confounded = [term for term in terms if involved[term.columns].any()]
            if len(confounded) == 1 and not independent.any():
                opposite = len(new) == 1 and regression[confounded[0].columns].sum() < 0
                confounded[0].aliases.append((-1 if opposite else 1, factors))
            elif confounded or independent.any():
                lost.append(factors)
        elif len(factors) == 1 or len(kept) + len(new) <= most:
            terms.append(Term(factors, slice(len(kept), len(kept) + len(new))))
            inverse = _extended_inverse(inverse, regression, complement)
            kept += new
    return LinearModel(matrix[:, kept], terms, lost)


def _extended_inverse(inverse: Floats, regression: Floats, complement: Floats) -> Floats:
    """The inverse of the cross products after adding columns, by blockwise inversion."""
    corner = np.linalg.inv(complement)
    side = -regression @ corner
    return np.block([[inverse - side @ regression.T, side], [side.T, corner]])


def _interactions(
    blocks: Sequence[Floats], used: int, nested: Sequence[set[int]]
) -> Iterator[tuple[tuple[int, ...], Floats]]:
    """Each interaction's factors and columns, from the lowest order, while there is room."""
    points = len(blocks[0])
    room = min(MAX_COLUMNS, _MAX_CELLS // points) - used
    for order in range(2, len(blocks) + 1):
        if order > 2 and comb(len(blocks), order) > room:
            return
        for factors in combinations(range(len(blocks)), order):
            if any(pair.issubset(factors) for pair in nested):
                continue
            if (width := prod(blocks[index].shape[1] for index in factors)) <= room:
                room -= width
                yield factors, reduce(_column_products, (blocks[index] for index in factors))


def _column_products(a: Floats, b: Floats) -> Floats:
    """Each column of a times each column of b."""
    return (a[:, :, None] * b[:, None, :]).reshape(len(a), -1)


class Decomposition:
    """Means as a sum of the model's terms, by least squares weighted with their trial counts.

    Each term is tested given all the others, which is known as type III sums of squares.
    """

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
        # A term's sum of squares is b' V^-1 b, where V is its coefficients' unscaled covariance.
        # With V = L L', that is the squared length of the whitened coefficients L^-1 b.
        self._whiten = [
            np.linalg.inv(np.linalg.cholesky(self._inverse[term.columns, term.columns]))
            for term in model.terms
        ]
        self.squares = np.array([(z**2).sum() for z in self._whitened(self._coefficients)])
        self.squares[self.squares < 1e-24 * self.total] = 0
        self._df = np.array([term.df for term in model.terms], float)

    def _whitened(self, coefficients: Floats) -> Iterator[Floats]:
        for term, whiten in zip(self._model.terms, self._whiten, strict=True):
            yield whiten @ coefficients[term.columns]

    def against(self, variance: float, df: float) -> Anova:
        """The classical F tests, with one error variance for every term."""
        return self._tested(np.full(len(self._df), variance), self._df, np.full(len(self._df), df))

    def against_rounds(self, influence: Floats, df: float) -> Anova:
        """Repeated measures: each term against its own variation from round to round.

        Box's correction (1954) shrinks the degrees of freedom where that variation is uneven.
        """
        deviations = list(self._whitened(self._inverse @ (self._weighted @ influence)))
        variance, term_df = self._box_approximation(deviations)
        return self._tested(variance, term_df, term_df * df)

    def against_each(self, means: Estimate) -> Anova:
        """The test of Brunner, Dette and Munk (1997), for independent, unequal variances."""
        deviations = list(self._whitened(self._inverse @ (self._weighted * means.error)))
        # Satterthwaite's degrees of freedom, from each point's share of a term's error variance.
        shares = np.array([(z**2).sum(axis=0) for z in deviations])
        error_df = shares.sum(axis=1) ** 2 / (shares**2 / means.df).sum(axis=1)
        variance, term_df = self._box_approximation(deviations)
        return self._tested(variance, term_df, np.nan_to_num(error_df, nan=1))

    def _box_approximation(self, deviations: Sequence[Floats]) -> tuple[Floats, Floats]:
        """Each term's error variance, and the df of the chi-squared that its square resembles.

        With S = Z Z' the covariance of its whitened coefficients, they are tr(S) / df and
        tr(S)^2 / tr(S^2).
        """
        trace = np.array([(z**2).sum() for z in deviations])
        trace_of_square = [((z @ z.T) ** 2).sum() for z in deviations]
        return trace / self._df, np.where(trace > 0, trace**2 / trace_of_square, self._df)

    def by_lenth(self, alpha: float) -> Anova:
        """Lenth's method (1989): without replicates, the smaller effects stand for the error."""
        sizes, count = np.sqrt(self.squares), len(self.squares)
        found = self.against(_pseudo_error(sizes[None, :])[0] ** 2, count / 3)
        # Lenth's t approximation is far too cautious, so the null distribution is simulated.
        null = _lenth_null_distribution(count)
        as_large = len(null) - np.searchsorted(null, np.sqrt(found.f))
        p = np.where(np.isfinite(found.f), (as_large + 1) / (len(null) + 1), found.p)
        # The variance is rescaled so that Student's interval has the simulated half-width.
        half_width = np.quantile(null, 1 - alpha) * found.effect.error
        rescaling = np.nan_to_num(half_width / found.effect.half_width(alpha)) ** 2
        effect = replace(found.effect, variance=found.effect.variance * rescaling)
        return replace(found, effect=effect, p=p)

    def _tested(self, variance: Floats, term_df: Floats, error_df: Floats) -> Anova:
        """The F test of each term against its error variance."""
        rounding_error = 1e-22 * self.total / self._counts.sum()
        variance = np.where(variance < rounding_error, 0, variance)
        f = self.squares / self._df / variance
        p_without_error = np.where(self.squares == 0, 1.0, 0.0)
        p = np.where(variance == 0, p_without_error, special.fdtrc(term_df, error_df, f))
        sizes, unit_variances = np.transpose([self._effect(term) for term in self._model.terms])
        sizes = np.where(self.squares > 0, sizes, 0)
        effect = Estimate(np.ones(len(f)), sizes, variance * unit_variances, error_df)
        share = self.squares / (self.squares.sum() + self.residual)
        return Anova(effect, self.squares, f, p, share, bool((variance == 0).all()))

    def _effect(self, term: Term) -> tuple[float, float]:
        """A term's effect, and its variance if the error variance were 1. A range has none."""
        coefficients = self._coefficients[term.columns]
        if term.df > 1:
            return float(np.ptp(self._model.matrix[:, term.columns] @ coefficients)), np.nan
        # From -1 to +1, the effect is twice the coefficient.
        return 2 * coefficients[0], 4 * self._inverse[term.columns, term.columns][0, 0]


def pooled_variance(samples: Estimate) -> tuple[float, float]:
    """The samples' pooled variance, and the p of Bartlett's test (1937) that they share it."""
    df, others = samples.df, len(samples.df) - 1
    pooled = samples.variance @ df / df.sum()
    correction = 1 + ((1 / df).sum() - 1 / df.sum()) / np.float64(3 * others)
    statistic = df @ np.log(pooled / samples.variance) / correction
    return pooled, special.chdtrc(others, statistic)


def _lenth_null_distribution(count: int) -> Floats:
    """Sorted draws of an effect over the pseudo standard error, among `count` nil effects."""
    sizes = np.abs(np.random.default_rng(0).standard_normal((200_000 // count, count)))
    return np.sort(sizes / _pseudo_error(sizes)[:, None], axis=None)


def _pseudo_error(sizes: Floats) -> Floats:
    """Lenth's pseudo standard error of each row of absolute effects.

    It is 1.5 times their median, taken again without those over 2.5 times that first estimate.
    """
    ordered = np.sort(sizes, axis=1)
    kept = (ordered <= 2.5 * 1.5 * np.median(ordered, axis=1, keepdims=True)).sum(axis=1)
    rows = np.arange(len(ordered))
    median: Floats = (ordered[rows, (kept - 1) // 2] + ordered[rows, kept // 2]) / 2
    return 1.5 * median
