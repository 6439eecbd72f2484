"""The distributions that noise parameters are drawn from."""

import math
from dataclasses import dataclass

FORMS = {
    "uniform": "uniform(low, high)",
    "integer": "integer(low, high)",
    "normal": "normal(mean, sd)",
    "lognormal": "lognormal(mu, sigma)",
    "zipf": "zipf(n, skew)",
    "choice": "choice(a: 0.3, b: 0.7)",
}


@dataclass(frozen=True)
class Distribution:
    """The distribution of a noise parameter."""

    kind: str
    numbers: tuple[float, ...]
    """Its two arguments or, for a choice, the probabilities."""
    choices: tuple[bool | int | float | str, ...]
    written: str
    listed: bool = False
    """Whether it is an equal choice that is written as a list, as the files of a pattern are."""

    def __str__(self) -> str:
        return self.written

    @property
    def as_toml(self) -> str | tuple[bool | int | float | str, ...]:
        """Its value in a design. A pattern is not kept: a run lists the files that it drew from."""
        return self.choices if self.listed else self.written

    @property
    def discrete(self) -> bool:
        return self.kind in ("integer", "zipf", "choice")

    @property
    def numeric(self) -> bool:
        return all(type(choice) in (int, float) for choice in self.choices)

    @property
    def extremes(self) -> tuple[bool | int | float | str, ...]:
        """Its least and greatest values, or all of a choice's."""
        if self.kind == "choice":
            return tuple(c for c, share in zip(self.choices, self.numbers, strict=True) if share)
        first, second = self.numbers
        return {
            "uniform": (first, second),
            "integer": (int(first), int(second)),
            "normal": (-math.inf, math.inf),
            "lognormal": (0.0, math.inf),
            "zipf": (1, int(first)),
        }[self.kind]

    def covers(self, target: "Distribution") -> bool:
        """Whether this can produce every value that `target` can."""
        if self.discrete != target.discrete or self.numeric != target.numeric:
            return False
        mine, wanted = self.extremes, target.extremes
        if self.kind == "choice":
            if target.kind == "choice":
                return set(wanted) <= set(mine)
            whole = range(int(wanted[0]), int(wanted[1]) + 1)
            return len(whole) <= len(mine) and set(whole) <= set(mine)
        if self.discrete and not (target.numeric and all(float(v).is_integer() for v in wanted)):
            return False
        return all(float(mine[0]) <= float(value) <= float(mine[1]) for value in wanted)
