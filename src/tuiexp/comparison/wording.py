"""The size of a lead, and the reason for an undecided pair, in words."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from tuiexp.comparison import verdicts as why
from tuiexp.comparison.engine import Comparison
from tuiexp.comparison.verdicts import LOWER, ON_ROUNDS, TOO_FEW, UNDECIDED, UNFINISHED
from tuiexp.design.indicator import Indicator
from tuiexp.stats.estimate import Floats
from tuiexp.text import counted, interval, quantity

_OPPOSITE = {"faster": "slower", "lower": "higher", "higher": "lower"}
REASONS: Mapping[str, str] = {
    why.UNFINISHED: "a rival with failed trials, or with timeouts that have no value, can't win",
    why.TOO_FEW: "there are too few trials to rule out chance",
    why.WITHIN_MARGIN: "the difference may be smaller than the margin",
    why.SKEWED: "the better rival's trials are too skewed for so few to give a reliable mean",
    why.MANY_TESTS: "chance could explain it among so many comparisons",
}
"""Why a pair is undecided although its interval may exclude 0."""


def lead_word(indicator: Indicator) -> str:
    """The word for the rival that leads. Without a known direction, the lower one does."""
    if (indicator.kind, indicator.better) in (("time", "lower"), ("rate", "higher")):
        return "faster"
    return indicator.better or "lower"


def versus(a: str, b: str, sign: str = "-") -> str:
    """Two levels' names with a sign between them: "a - b", or "(n = 1) - (n = 2)"."""
    return f" {sign} ".join(f"({name})" if " = " in name else name for name in (a, b))


def counts_text(counts: Floats, noun: str) -> str:
    """Some counts in words: "25 rounds", or "10 to 25 rounds"."""
    least, most = int(counts.min()), int(counts.max())
    return counted(most, noun) if least == most else f"{least:,} to {most:,} {noun}s"


def ratio_text(ratios: Sequence[float], word: str) -> list[str]:
    """Ratios of the larger value to the smaller, all as "2.3 times" or all as "12%"."""
    if _in_times(max(ratios), word):
        return [f"{r:,.{2 if r < 1.095 else _places(r)}f} times" for r in ratios]
    return [f"{share:,.{_places(share)}f}%" for share in (_percent(r, word) for r in ratios)]


def ratio_with_interval(ratio: float, low: float, high: float, word: str) -> tuple[str, str]:
    """One such ratio and its interval, with the digits that tell the ends apart."""
    times = _in_times(ratio, word)
    size, low, high = (value if times else _percent(value, word) for value in (ratio, low, high))
    places = max(_places(size), min(_places((high - low) / 2) - 1, _places(size) + 2))
    no_difference = 1 if times else 0
    while places < 6 and round(low, places) == no_difference != low:
        places += 1  # the rounded end would contradict the verdict
    sign = "" if times else "%"
    ends = f"[{low:z,.{places}f}{sign}, {high:z,.{places}f}{sign}]"
    return f"{size:,.{places}f}{sign or ' times'}", ends


def _in_times(ratio: float, word: str) -> bool:
    return ratio >= (1.2 if word == "faster" else 2)


def _percent(ratio: float, word: str) -> float:
    return 100 * (1 - 1 / ratio if word == "lower" else ratio - 1)


def _places(value: float) -> int:
    """The decimal places that give two significant digits."""
    return min(max(1 - math.floor(math.log10(abs(value) * 1.005)), 0), 9) if value else 0


class Wording:
    """Phrases about the pairs of one comparison."""

    def __init__(self, comparison: Comparison) -> None:
        self._comparison, self._indicator = comparison, comparison.estimates.indicator
        self._pairs, self._verdicts = comparison.pairs, comparison.verdicts
        self._ranking, self._score = comparison.ranking, comparison.estimates.rules.score
        if not comparison.sample:
            self._score = self._score.of_one_point
        self._directed = bool(self._indicator.better) or self._score.kind == "solved"
        """Whether it is known which score is the better one."""
        self._name = comparison.rivals.name
        self.lead = lead_word(self._indicator)
        self.best = f"{self.lead.removesuffix('r')}st"
        """The words for a rival that leads: "faster" and "fastest"."""

    def opponent(self, pair: int, point: int) -> int:
        a, b = self._pairs.a[pair], self._pairs.b[pair]
        return int(b if point == a else a)

    def word(self, pair: int, point: int) -> str:
        """How this point of the pair compares with the other: "faster" or "slower"."""
        lead = lead_word(self._indicator)
        ahead = self._is_lower(pair, point) != (self._indicator.better == "higher")
        return lead if ahead else _OPPOSITE[lead]

    def factors(self, pairs: Sequence[int]) -> list[float]:
        """For each pair, its larger mean over its smaller; NaN if that is not known.

        A verdict on rounds claims no more than their typical ratio: one spike may make the mean.
        """
        ratios = self._verdicts.ratio[0, pairs]
        factors: list[float] = np.maximum(ratios, 1 / ratios).tolist()
        for place, pair in enumerate(pairs):
            if self._verdicts.basis[pair] == ON_ROUNDS and 1 < self._typical(pair) < factors[place]:
                factors[place] = self._typical(pair)
        return factors

    def extent(self, pairs: Sequence[int], point: int) -> str:
        """The range of some leads: "1.8 to 12 times faster", or "lower by 2 to 5".

        It is told from the side that `point` has in the first pair.
        """
        factors, word = self.factors(pairs), self.word(pairs[0], point)
        if np.isfinite(factors).all():
            least, most = ratio_text([min(factors), max(factors)], word)
            span = most if least == most else f"{least.removesuffix(' times')} to {most}"
            return f"{span} {word}"
        gaps = np.abs(self._pairs.difference.mean[pairs])
        if not self._measured(pairs):
            return word
        ends = dict.fromkeys(quantity(gap, self._indicator.unit) for gap in (min(gaps), max(gaps)))
        return f"{word} by {' to '.join(ends)}"

    def claim(self, pair: int, point: int, subject: str = "") -> str:
        """One decided pair in full, with this point as the subject."""
        subject, other = subject or self._name(point), self._name(self.opponent(pair, point))
        word = self.word(pair, point)
        if self._verdicts.basis[pair] == ON_ROUNDS:
            return f"{subject} was {word} than {other} {self._rounds(pair, word)}"
        if not self._measured([pair]):
            return f"{subject} is {word} than {other} in the trials that finished"
        size, ends = self._relative(pair, word)
        if size and self._indicator.timed:
            return f"{subject} is {size} {word} than {other} {ends}".rstrip()
        claim = f"{subject} is {word} than {other} by {self._absolute(pair)}"
        return f"{claim}, or {ratio_text(self.factors([pair]), word)[0]}" if size else claim

    def scores(self, point: int, other: int, *, named: bool = True) -> str:
        """Two scores: "has the better PAR10, 10.02 s against 101.7 s for b"."""
        own, others = self._ranking.score[[point, other]].tolist()
        unit = self._score.unit(self._indicator)
        alike = quantity(own, unit) == quantity(others, unit)
        shown = [quantity(one, unit, abs(own - others) if alike else None) for one in (own, others)]
        text = f"has the {self._score_word(point, other)} {self._score.title}"
        whose = f" for {self._name(other)}" if named else ""
        return f"{text}, {shown[0]} against {shown[1]}{whose}"

    def tie(self, pair: int) -> str:
        a, b = self._comparison.pair_names[pair]
        return f"{a} and {b} tie in every round"

    def undecided(self, pair: int) -> str:
        """Why nobody wins this pair."""
        verdicts, points = self._verdicts, self._ranking.points
        reason, sides = str(verdicts.reason[pair]), [int(verdicts.a[pair]), int(verdicts.b[pair])]
        if verdicts.verdict[pair] != UNDECIDED:
            ahead, other = sides if self.word(pair, sides[0]) == self.lead else sides[::-1]
            objection = "has the better mean so far"
            if points.timeouts[sides].any() and self._ranking.behind(ahead, other):
                objection = self.scores(other, ahead, named=False)
            return f"{self.claim(pair, ahead)}, but {self._name(other)} {objection}"
        if reason == UNFINISHED and points.failed[sides].any() and points.ok[sides].all():
            first = min(sides, key=self._ranking.rank.__getitem__)
            result = f", so {self._name(first)} is first" if self._ranking.best[first] else ""
            return f"a rival with failed trials can't win{result}"
        if reason == TOO_FEW and verdicts.constant[pair]:
            gap = quantity(self._pairs.difference.mean[pair], self._indicator.unit, sign=True)
            same = f"{versus(*self._comparison.pair_names[pair])} is {gap} in every round"
            return f"{same}, but {REASONS[reason]}"
        if reason in (UNFINISHED, TOO_FEW):
            return "too many trials are unfinished" if reason == UNFINISHED else REASONS[reason]
        return f"{self.span(pair)}, but {REASONS[reason]}" if reason in REASONS else self.span(pair)

    def remarks(self) -> list[str]:
        """What speaks against the conclusion."""
        return []

    def evidence(self) -> list[str]:
        """What the verdicts rest on, besides the rounds."""
        table = self._comparison.instances
        return [f"only these {counted(table.count, 'instance')}"] if table else []

    def span(self, pair: int) -> str:
        """The interval of an undecided pair: "a - b is within [-1, +2] ms"."""
        verdicts, (a, b) = self._verdicts, self._comparison.pair_names[pair]
        ends = interval(verdicts.low[pair], verdicts.high[pair], self._indicator.unit, sign=True)
        return f"{versus(a, b)} is within {ends}"

    def _score_word(self, point: int, other: int) -> str:
        words = ("better", "worse") if self._directed else ("lower", "higher")
        return words[bool(self._ranking.rank[point] > self._ranking.rank[other])]

    def _is_lower(self, pair: int, point: int) -> bool:
        a_lower = self._pairs.difference.mean[pair] < 0
        if self._verdicts.basis[pair] == ON_ROUNDS:
            a_lower = self._verdicts.verdict[pair] == LOWER
        return bool(a_lower == (point == self._pairs.a[pair]))

    def _measured(self, pairs: Sequence[int]) -> bool:
        """Whether no trial is left out, so that the size of the difference means something."""
        may_win = self._ranking.may_win
        return bool((may_win[self._pairs.a[pairs]] & may_win[self._pairs.b[pairs]]).all())

    def _relative(self, pair: int, word: str) -> tuple[str, str]:
        """The ratio of the means and its interval, each as text that may be empty."""
        ratio, low, high = self._verdicts.ratio[:, pair].tolist()
        if not ratio > 0:
            return "", ""
        if ratio < 1:
            ratio, low, high = 1 / ratio, 1 / high, 1 / low if low > 0 else math.nan
        if not 0 < low < high * (1 - 1e-9):
            return ratio_text([ratio], word)[0], ""
        return ratio_with_interval(ratio, low, high, word)

    def _absolute(self, pair: int) -> str:
        gap, unit = self._pairs.difference.mean[pair], self._indicator.unit
        low, high = self._verdicts.low[pair], self._verdicts.high[pair]
        size = quantity(abs(gap), unit, (high - low) / 2)
        ends = (low, high) if gap > 0 else (-high, -low)
        return f"{size} {interval(*ends, unit)}" if low < high else size

    def _typical(self, pair: int) -> float:
        """The geometric mean over all the rounds, of the ratio that the verdict finds above 1."""
        log_ratio = self._pairs.log_ratios[pair] / self._pairs.rounds[pair]
        return float(np.exp(-log_ratio if self._verdicts.verdict[pair] == LOWER else log_ratio))

    def _rounds(self, pair: int, word: str) -> str:
        won = self._pairs.a_won if self._verdicts.verdict[pair] == LOWER else self._pairs.b_won
        count, rounds = int(won[pair]), int(self._pairs.rounds[pair])
        text = f"in {count:,} of {counted(rounds, 'round')}"
        if not 1 < (typical := self._typical(pair)) < math.inf:
            return text
        (size,) = ratio_text([typical], word)
        text += f", typically {'by ' if size.endswith('%') else ''}{size}"
        return text if count == rounds else f"{text} over all of them"
