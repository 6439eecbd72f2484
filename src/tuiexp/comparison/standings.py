"""Who wins at each setting, from the ranking and the verdicts on its pairs."""

from dataclasses import dataclass

import numpy as np

from tuiexp.comparison.ranking import Ranking
from tuiexp.comparison.verdicts import EQUIVALENT, TIE, UNDECIDED, UNFINISHED, Verdicts

WON = "won"


@dataclass(frozen=True)
class Standing:
    """How the rivals stand at one setting."""

    kind: str
    """WON, TIE, EQUIVALENT, UNFINISHED or UNDECIDED."""
    leaders: list[int]
    """The points that nobody has beaten, best first. If it is WON, there is one."""
    pair: int
    """The pair of the first leader and its closest rival."""


def standings(ranking: Ranking, verdicts: Verdicts) -> list[Standing]:
    """One for each setting at which rivals meet.

    A winner has beaten every rival that could win. One with failures can't, so it is no obstacle.
    """
    rivals, place, may_win = ranking.rivals, np.argsort(ranking.order).tolist(), ranking.may_win
    sides = list(zip(verdicts.a.tolist(), verdicts.b.tolist(), strict=True))
    winners, settings = verdicts.winner.tolist(), rivals.setting[verdicts.a].tolist()
    kinds = np.where(verdicts.verdict == EQUIVALENT, EQUIVALENT, verdicts.reason).tolist()
    by_setting: dict[int, list[int]] = {}
    for pair, setting in enumerate(settings):
        by_setting.setdefault(setting, []).append(pair)

    def opponent(pair: int, point: int) -> int:
        a, b = sides[pair]
        return int(b if point == a else a)

    found = []
    for setting, pairs in by_setting.items():
        beaten = {opponent(pair, winners[pair]) for pair in pairs if winners[pair] >= 0}
        ordered = sorted(rivals.members[setting], key=place.__getitem__)
        leaders = [point for point in ordered if may_win[point] and point not in beaten]
        best = (leaders or ordered)[0]
        own = {opponent(pair, best): pair for pair in pairs if best in sides[pair]}
        opponents = [point for point in ordered if point in own]
        won = [own[point] for point in opponents if winners[own[point]] == best]
        if won and len(leaders) == 1:
            found.append(Standing(WON, leaders, won[0]))
            continue
        level = [own[point] for point in opponents if point in leaders]
        kind = _shared_kind({kinds[pair] for pair in level})
        found.append(Standing(kind, leaders, (level or [own[p] for p in opponents] or pairs)[0]))
    return found


def _shared_kind(kinds: set[str]) -> str:
    """From how the first leader stands with each of the others."""
    if kinds <= {UNFINISHED}:
        return UNFINISHED
    if kinds == {TIE}:
        return TIE
    return EQUIVALENT if kinds <= {TIE, EQUIVALENT} else UNDECIDED
