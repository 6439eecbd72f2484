"""Two-level fractional factorials. Stored runs depend on the generators chosen here."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce
from itertools import combinations
from operator import xor

_ROMAN = "I II III IV V VI VII VIII IX X XI XII XIII XIV XV XVI XVII".split()  # noqa: SIM905


@dataclass(frozen=True)
class Fraction:
    """A two-level fractional factorial, given by its generators."""

    base: int
    """The first `base` factors form a full factorial."""
    columns: tuple[int, ...]
    """For each factor, a bit for each base factor that it is the product of."""
    resolution: int
    crossed: str | None = None
    """The design's factor of instances, if it is outside the fraction, and crossed with it."""

    def __str__(self) -> str:
        count = len(self.columns)
        return f"2^({count}-{count - self.base}), resolution {_ROMAN[self.resolution - 1]}"

    def rows(self) -> Iterator[tuple[int, ...]]:
        """Each point, as 0 for a factor's first level and 1 for its second."""
        for row in range(2**self.base):
            yield tuple(1 - (column & ~row).bit_count() % 2 for column in self.columns)

    def aliases(self, names: Sequence[str]) -> list[tuple[str, ...]]:
        """Main effects and two-factor interactions, each with the short terms it equals."""
        names = [name for name in names if name != self.crossed]
        longest = 4 if len(names) <= 5 else 3 if len(names) <= 6 else 2
        groups: dict[int, list[str]] = {}
        for order in range(1, longest + 1):
            for term in combinations(range(len(names)), order):
                column = reduce(xor, (self.columns[index] for index in term))
                if order <= 2 or column in groups:
                    groups.setdefault(column, []).append(":".join(names[i] for i in term))
        return [tuple(group) for group in groups.values() if len(group) > 1]


@lru_cache(maxsize=8)
def best_fraction(factors: int, halvings: int) -> Fraction | None:
    """The greedy (lexicographic) choice of generators at the highest resolution it reaches.

    None where main effects would be aliased with each other.
    """
    base = factors - halvings
    if base < 2:
        return None
    for resolution in range(base + 1, 2, -1):
        columns = [1 << index for index in range(base)]
        # How few of the chosen columns multiply to each possible column.
        fewest = [column.bit_count() for column in range(2**base)]
        while new := next((c for c, count in enumerate(fewest) if count >= resolution - 1), 0):
            columns.append(new)
            if len(columns) == factors:
                return Fraction(base, tuple(columns), resolution)
            fewest = [min(count, fewest[c ^ new] + 1) for c, count in enumerate(fewest)]
    return None
