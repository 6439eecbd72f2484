"""Phrases about pairs that are compared over instances: their scores and their ratios."""

from collections.abc import Sequence

import numpy as np

from tuiexp.comparison.engine import Comparison
from tuiexp.comparison.instance_verdicts import InstanceVerdicts
from tuiexp.comparison.verdicts import TIE, TOO_FEW, UNFINISHED, WITHIN_MARGIN
from tuiexp.comparison.wording import REASONS, Wording, counts_text, lead_word, versus
from tuiexp.text import counted, interval


def wording_of(comparison: Comparison) -> Wording:
    """The phrases that suit this comparison."""
    return InstanceWording(comparison) if comparison.sample else Wording(comparison)


class InstanceWording(Wording):
    """A ratio is claimed only where it points the same way as the score."""

    def __init__(self, comparison: Comparison) -> None:
        super().__init__(comparison)
        assert comparison.sample and isinstance(comparison.verdicts, InstanceVerdicts)
        self._table, self._logs = comparison.sample, comparison.verdicts.logs
        self._ratio_winner = comparison.verdicts.ratio_winner
        self._solved = (self._table.finished & self._table.counted).sum(axis=1)
        unfinished = self._score.limit and not self._ranking.points.complete.all()
        self._plain = not (unfinished or self._score.kind in ("solved", "rank"))
        """Whether the score is a plain mean of the indicator."""
        if not self._plain and self._directed:
            self.lead, self.best = "better", "best"

    def factors(self, pairs: Sequence[int]) -> list[float]:
        found = zip(pairs, super().factors(pairs), strict=True)
        return [factor if self._has_ratio(pair) else np.nan for pair, factor in found]

    def extent(self, pairs: Sequence[int], point: int) -> str:
        if np.isfinite(self.factors(pairs)).all():
            return super().extent(pairs, point)
        return f"{self._score_word(point, self.opponent(pairs[0], point))} by {self._score.title}"

    def claim(self, pair: int, point: int, subject: str = "") -> str:
        subject, other = subject or self._name(point), self.opponent(pair, point)
        word = self.word(pair, point)
        if not self._measured([pair]):
            return super().claim(pair, point, subject)
        if not self._has_ratio(pair):
            return f"{subject} {self.scores(point, other)}{self._opposing(pair)}"
        size, ends = self._relative(pair, word)
        claim = f"{subject} is {size} {word} than {self._name(other)} {ends}".rstrip()
        return claim if self._plain else f"{claim}, and {self.scores(point, other, named=False)}"

    def scores(self, point: int, other: int, *, named: bool = True) -> str:
        """With the numbers of instances solved, where those differ."""
        own, others = self._solved[point], self._solved[other]
        if self._ranking.shortfall[point] != self._ranking.shortfall[other]:
            rival = self._name(other) if named else "the other"
            word = self._score_word(point, other)
            return f"has the {word} {self._score.title} on the instances that {rival} ran too"
        if self._score.kind == "solved":
            rival = f" for {self._name(other)}" if named else ""
            return f"solves {counted(own, 'instance')} against {others:,}{rival}"
        text = super().scores(point, other, named=named)
        return text if own == others else f"{text}, with {own:,} solved against {others:,}"

    def span(self, pair: int) -> str:
        (a, b), (_, low, high) = self._comparison.pair_names[pair], self._verdicts.ratio[:, pair]
        if np.isnan(low):
            return super().span(pair)
        return f"{versus(a, b, '/')} is within {interval(low, high)}"

    def tie(self, pair: int) -> str:
        a, b = self._comparison.pair_names[pair]
        if self._score.kind != "solved":
            return f"{a} and {b} tie on every instance"
        return f"{a} and {b} solve the same instances{self._opposing(pair)}"

    def undecided(self, pair: int) -> str:
        reason, (_, low, high) = str(self._verdicts.reason[pair]), self._verdicts.ratio[:, pair]
        if reason == TOO_FEW and self._table.is_sample:
            return "the rivals share too few instances to rule out chance"
        if not self._ranking.may_win.any():
            return f"every rival has unfinished trials, so none can win by the {self._score.title}"
        if reason in (TIE, UNFINISHED):
            return super().undecided(pair)
        a, b = int(self._pairs.a[pair]), int(self._pairs.b[pair])
        dropped = self._ranking.shortfall[a] != self._ranking.shortfall[b]
        if dropped or (self._plain and low <= 1 <= high):
            return self.span(pair)
        first, second = sorted((a, b), key=self._ranking.order.tolist().index)
        if self._ranking.rank[a] == self._ranking.rank[b]:
            same = f"{self._name(first)} and {self._name(second)} have the same {self._score.title}"
            return f"{same}{self._opposing(pair)}"
        why = REASONS[reason] if reason == WITHIN_MARGIN else "chance could explain that"
        return f"{self._name(first)} {self.scores(first, second)}, but {why}{self._opposing(pair)}"

    def remarks(self) -> list[str]:
        """A third rival that solves more instances than the first in rank."""
        if len(self._comparison.standings) > 1 or self._comparison.baseline is not None:
            return []
        solved, first = np.where(self._ranking.may_win, self._solved, 0), self._ranking.order[0]
        most, pair = int(solved.argmax()), self._comparison.standings[0].pair
        if solved[most] <= solved[first] or most in (self._pairs.a[pair], self._pairs.b[pair]):
            return []
        more = counted(solved[most] - solved[first], "more instance")
        return [f"{self._name(most)} solves {more}, {solved[most]:,} against {solved[first]:,}"]

    def evidence(self) -> list[str]:
        """How many instances the pairs in the sentence rest on."""
        comparison = self._comparison
        one = len(comparison.standings) == 1 and comparison.baseline is None
        pairs = [comparison.standings[0].pair] if one else slice(None)
        shared, in_ratio = self._pairs.rounds[pairs], self._logs.rounds[pairs]
        parts = [f"over {counts_text(shared, 'instance')}"]
        left_out, settled = (shared - in_ratio)[in_ratio > 0], self._verdicts.reason[pairs] == ""
        if left_out.any() and settled.any():
            subject = f"the ratio is over {in_ratio[0]:,.0f}, and leaves"
            count = f"{counts_text(left_out, 'instance')} that neither rival finished"
            parts.append(f"{subject if len(shared) == 1 else 'ratios leave'} out {count}")
        common = self._table.counted.all(axis=0).sum()
        if one and 0 < common < shared[0] and not self._ranking.shortfall.any():
            parts.append(f"scores are over the {common:,} that every rival ran")
        return parts

    def _has_ratio(self, pair: int) -> bool:
        """Whether the ratio's whole interval is on the side of the score's lead."""
        _, low, high = self._verdicts.ratio[:, pair]
        return bool(high < 1 if self._pairs.difference.mean[pair] < 0 else low > 1)

    def _measured(self, pairs: Sequence[int]) -> bool:
        return bool(self._score.limit) or super()._measured(pairs)

    def _opposing(self, pair: int) -> str:
        """What the ratios say, if they clearly favour the rival that the score doesn't."""
        favoured = int(self._ratio_winner[pair])
        if favoured < 0 or not self._ranking.behind(favoured, self.opponent(pair, favoured)):
            return ""
        a_lower = self._logs.difference.mean[pair] < 0
        won = int((self._logs.a_lower if a_lower else self._logs.b_lower)[pair])
        shared, word = int(self._pairs.rounds[pair]), lead_word(self._indicator)
        if 2 * won > shared:
            return f"; {self._name(favoured)} is {word} on most instances, {won:,} of {shared:,}"
        return f"; {self._name(favoured)} is {word} by the geometric mean of the ratios"
