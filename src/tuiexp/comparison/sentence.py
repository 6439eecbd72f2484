"""A comparison's verdict as one sentence: who, by how much, where, and on what evidence."""

from dataclasses import dataclass, field

import numpy as np

from tuiexp.comparison.engine import Comparison
from tuiexp.comparison.instance_wording import wording_of
from tuiexp.comparison.settings import describe_settings, point_setting
from tuiexp.comparison.standings import WON, Standing
from tuiexp.comparison.verdicts import (
    EQUIVALENT,
    ON_CAPPED_MEAN,
    ON_ROUNDS,
    TIE,
    TOO_FEW,
    UNDECIDED,
    UNFINISHED,
)
from tuiexp.comparison.wording import REASONS, counts_text
from tuiexp.text import counted, listing

_MAX_CLAUSES = 4
_FAR_BEHIND = 2.0
"""A rival that wins somewhere is also said to lose elsewhere, if it loses by this ratio."""
_UNWON = {
    TIE: "they tie",
    EQUIVALENT: "they are equivalent",
    UNFINISHED: "unfinished trials leave it undecided",
    UNDECIDED: "it is undecided",
}


@np.errstate(all="ignore")
def verdict_sentence(comparison: Comparison, over: Comparison | None = None) -> str:
    """The conclusion, then what speaks against it, then what it rests on.

    `over` is the same comparison over other instances than the design's own.
    """
    conclusive = over or comparison.conclusive
    parts = [conclusion(conclusive), *wording_of(conclusive).remarks(), *failures(conclusive)]
    return f"{'; '.join(parts)} ({'; '.join(_evidence(comparison, conclusive))})."


def conclusion(comparison: Comparison) -> str:
    """Who is ahead, by how much and where, without a full stop."""
    writer = _Writer(comparison)
    if comparison.baseline is not None:
        return writer.against_baseline()
    if len(comparison.standings) == 1:
        return writer.one_setting(comparison.standings[0])
    return writer.many_settings()


@dataclass
class _Clause:
    """One outcome, with the pairs in which it holds and a point of each."""

    pairs: list[int] = field(default_factory=list)
    points: list[int] = field(default_factory=list)


class _Writer:
    def __init__(self, comparison: Comparison) -> None:
        self._comparison, self._rivals = comparison, comparison.rivals
        self._verdicts, self._words = comparison.verdicts, wording_of(comparison)
        self._lead, self._best = self._words.lead, self._words.best
        self._many = len(self._rivals.names) > 2

    def one_setting(self, standing: Standing) -> str:
        name, pair = self._rivals.name, standing.pair
        if standing.kind == WON:
            (winner,) = standing.leaders
            if not self._many:
                return self._words.claim(pair, winner)
            best = f"{name(winner)} is the {self._best}{self._among([winner])}"
            return f"{best}: {self._words.claim(pair, winner, 'it')}"
        leaders = self._rivals.listed(self._rivals.rival[standing.leaders].tolist())
        ahead = (self._verdicts.winner >= 0).any()
        if standing.kind in (TIE, EQUIVALENT) and self._many:
            how = "tie" if standing.kind == TIE else "are equivalent"
            if len(standing.leaders) == len(self._rivals.names):
                return f"The rivals {how}"
            return f"{leaders} {how}, and are ahead of the others" if ahead else f"{leaders} {how}"
        if standing.kind == UNDECIDED and self._many:
            if ahead:
                return f"Undecided between the leaders, {leaders}: {self._words.undecided(pair)}"
            if not self._comparison.sample:
                return f"Undecided: no rival is shown to be {self._lead} than another"
        return self._one_pair(pair)

    def many_settings(self) -> str:
        standings = self._comparison.standings
        clauses: dict[tuple[str, int], _Clause] = {}
        every = []
        for standing in standings:
            point = (standing.leaders or [int(self._verdicts.a[standing.pair])])[0]
            rival = int(self._rivals.rival[point]) if standing.kind == WON else -1
            clause = clauses.setdefault((standing.kind, rival), _Clause())
            clause.pairs.append(standing.pair)
            clause.points.append(point)
            every.append(point)
        if all(kind != WON for kind, _ in clauses):
            return self._nobody_wins({kind: c for (kind, _), c in clauses.items()}, every)
        parts: list[str] = []
        worst = self._worst_defeat([rival for kind, rival in clauses if kind == WON])
        for (kind, _), clause in sorted(clauses.items(), key=self._prominence):
            place = describe_settings(self._rivals, clause.points, every)
            if kind == WON:
                parts.append(self._win(clause, place, worst, first=not parts))
            elif kind == UNDECIDED and self._many:
                parts.append(f"no single rival is shown to be the {self._best} {place}")
            else:
                subject = "the best" if self._many else "they"
                parts.append(f"{_UNWON[kind].replace('they', subject)} {place}")
        return _joined(parts)

    def against_baseline(self) -> str:
        """Each rival beside the baseline, the worse ones first."""
        verdicts, rivals, words = self._verdicts, self._rivals, self._words
        if len(verdicts.a) == 1:
            decided = verdicts.winner[0] >= 0
            return words.claim(0, int(verdicts.a[0])) if decided else self._one_pair(0)
        clauses: dict[tuple[bool, int], _Clause] = {}
        for pair in np.flatnonzero(verdicts.winner >= 0).tolist():
            point = int(verdicts.a[pair])
            key = bool(verdicts.winner[pair] == point), int(rivals.rival[point])
            clauses.setdefault(key, _Clause()).pairs.append(pair)
            clauses[key].points.append(point)
        base, parts = rivals.name(verdicts.b[0]), []
        for (_, rival), clause in sorted(clauses.items(), key=lambda item: item[0]):
            every = verdicts.a[rivals.rival[verdicts.a] == rival].tolist()
            size = words.extent(clause.pairs, clause.points[0])
            place = describe_settings(rivals, clause.points, every)
            parts.append(f"{rivals.names[rival]} is {_than(size, base)} {place}".rstrip())
        total, alike = len(verdicts.a), verdicts.tied | (verdicts.verdict == EQUIVALENT)
        if not parts and alike.all():
            how = "tie with" if verdicts.tied.all() else "are equivalent to"
            return f"The rivals {how} {base} in all {total:,} comparisons"
        if not parts:
            return f"Undecided: no rival is shown to differ from {base}"
        if count := int(((verdicts.winner < 0) & ~alike).sum()):
            return f"{_joined(parts)}; undecided in {count:,} of {total:,} comparisons"
        return _joined(parts)

    def _one_pair(self, pair: int) -> str:
        """A pair that nobody wins."""
        verdicts = self._verdicts
        if verdicts.verdict[pair] == EQUIVALENT:
            return f"The rivals are equivalent: {self._words.span(pair)}"
        if verdicts.reason[pair] == TIE:
            return self._words.tie(pair)
        return f"Undecided: {self._words.undecided(pair)}"

    def _among(self, winners: list[int]) -> str:
        """A qualification, if a rival that can't win has a better score than one of these."""
        ranking, setting = self._comparison.ranking, self._rivals.setting
        others = np.flatnonzero(~ranking.may_win)
        least = np.full(len(setting), np.inf)
        np.fmin.at(least, setting[others], ranking.cost[others])
        outscored = (least[setting[winners]] < ranking.cost[winners]).any()
        return " of those that can win" if outscored else ""

    def _nobody_wins(self, clauses: dict[str, _Clause], every: list[int]) -> str:
        verdicts = self._verdicts
        place = describe_settings(self._rivals, every, every)
        if clauses.keys() <= {TIE, EQUIVALENT}:
            how = "tie" if clauses.keys() == {TIE} else "are equivalent"
            if not (verdicts.winner >= 0).any():
                return f"The rivals {how} {place}"
            names = {tuple(map(self._rivals.name, s.leaders)) for s in self._comparison.standings}
            if len(names) > 1:
                return f"The {self._best} rivals {how} {place}"
            return f"{listing(names.pop())} are the {self._best}, and {how} {place}"
        if decided := int((verdicts.winner >= 0).sum()):
            share = f"{decided:,} of {counted(len(verdicts.a), 'comparison')}"
            return f"Undecided: no single rival is the {self._best}, though {share} are decided"
        reasons = set(verdicts.reason.tolist()) - {"", TIE}
        if len(reasons) == 1 and reasons <= {UNFINISHED, TOO_FEW}:
            pair = int(np.argmax(verdicts.reason == min(reasons)))
            why = REASONS[TOO_FEW] if TOO_FEW in reasons else self._words.undecided(pair)
            return f"Undecided: {why}"
        return f"Undecided: no rival is shown to be {self._lead} than another anywhere"

    def _prominence(self, item: tuple[tuple[str, int], _Clause]) -> tuple[bool, float, int]:
        """Winners come first, and among them the one at the largest size."""
        (kind, _), clause = item
        return kind != WON, -max(map(self._size, clause.points)), -len(clause.points)

    def _win(self, clause: _Clause, place: str, worst: int | None, *, first: bool) -> str:
        words, name = self._words, self._rivals.name(clause.points[0])
        size = words.extent(clause.pairs, clause.points[0])
        if not self._many:
            other = self._rivals.name(words.opponent(clause.pairs[0], clause.points[0]))
            return f"{name} is {_than(size, other) if first else size} {place}"
        text = f"{name} is the {self._best}{self._among(clause.points)} {place}"
        if size != self._lead:
            text += f", {_than(size, 'the next')}"
        if worst is None or self._rivals.name(loser := self._loser(worst)) != name:
            return text
        size = words.extent([worst], loser)
        winner = self._rivals.name(self._verdicts.winner[worst])
        return f"{text}, but {_than(size, winner)} {point_setting(self._rivals, loser)}"

    def _worst_defeat(self, winners: list[int]) -> int | None:
        """A bad loss by one of these rivals, at the largest size. Many wins must not hide it."""
        decided = np.flatnonzero(self._verdicts.winner >= 0).tolist()
        lost = [pair for pair in decided if self._rivals.rival[self._loser(pair)] in winners]
        factors = zip(self._words.factors(lost), lost, strict=True)
        bad = [(self._size(self._loser(pair)), f, pair) for f, pair in factors if f >= _FAR_BEHIND]
        return max(bad)[-1] if bad else None

    def _size(self, point: int) -> float:
        size = self._rivals.layout.size
        return float(self._rivals.layout.level(point, size)) if size in self._rivals.others else 0.0

    def _loser(self, pair: int) -> int:
        return self._words.opponent(pair, int(self._verdicts.winner[pair]))


def _than(size: str, other: str) -> str:
    """ "2 times faster than b", or "lower than b by 3"."""
    word, by, amount = size.partition(" by ")
    return f"{word} than {other}{by}{amount}"


def _joined(parts: list[str]) -> str:
    if len(parts) > _MAX_CLAUSES:
        rest = len(parts) - _MAX_CLAUSES + 1
        parts = [*parts[: _MAX_CLAUSES - 1], f"the table has {rest:,} more results"]
    return "; ".join(parts)


def failures(comparison: Comparison) -> list[str]:
    """The rivals with trials that failed, or that timed out without a value."""
    rivals, points = comparison.rivals, comparison.estimates.points
    failed = points.failed
    if comparison.sample and comparison.sample.score.limit:
        failed = failed - points.memouts  # they are unsolved instances, as timeouts are
    each = failed + points.uncapped, points.trials, failed, points.wrong
    lost, trials, failed, wrong = (np.bincount(rivals.rival, one).astype(int) for one in each)
    parts = []
    for rival in np.flatnonzero(lost).tolist():
        verb = "failed" if failed[rival] == lost[rival] else "did not finish"
        if wrong[rival] == lost[rival]:
            verb = "answered wrongly in"
        share = f"{lost[rival]:,} of {trials[rival]:,} trials"
        share = "every trial" if lost[rival] == trials[rival] else share
        parts.append(f"{rivals.names[rival]} {verb} {share}")
    if len(parts) > 2:
        how = "failed" if (failed == lost).all() else "unfinished"
        return [f"{rivals.listed(np.flatnonzero(lost).tolist())} have {how} trials"]
    return parts


def _evidence(comparison: Comparison, conclusive: Comparison) -> list[str]:
    """What was compared, and how much of it there is."""
    estimates, basis = comparison.estimates, conclusive.verdicts.basis
    observed = estimates.points.capped if conclusive.sample else comparison.pairs.difference
    counts = observed.count * estimates.rules.block
    rounds = counts_text(counts[counts > 0] if counts.any() else counts, "round")
    parts = [f"{estimates.indicator.name} by {comparison.rivals.factor}, {rounds}"]
    parts += wording_of(conclusive).evidence()
    if (basis == ON_CAPPED_MEAN).any():
        parts.append(f"times capped at the {estimates.rules.limit_name}")
    by_rounds = basis == ON_ROUNDS
    if by_rounds.any() and len(by_rounds) > 1:
        parts.append(f"{by_rounds.sum():,} of {len(by_rounds):,} verdicts are on rounds won")
    return parts
