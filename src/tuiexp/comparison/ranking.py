"""Who wins at each setting, from the verdicts on its pairs."""

from dataclasses import dataclass

import numpy as np

from tuiexp.comparison.estimates import Estimates, PointEstimates
from tuiexp.comparison.rivals import Rivals
from tuiexp.comparison.verdicts import EQUIVALENT, TIE, UNDECIDED, UNFINISHED, Verdicts
from tuiexp.design.indicator import Indicator
from tuiexp.stats.estimate import Floats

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


def costs(estimates: Estimates) -> Floats:
    """For ordering the points: lower is better, and a point that can't win comes last."""
    means = estimates.points.capped.mean
    signed = -means if estimates.indicator.better == "higher" else means
    return np.where(estimates.points.may_win & ~np.isnan(means), signed, np.inf)


def best_at_setting(rivals: Rivals, values: Floats, *, higher: bool) -> Floats:
    """For each point, the best of the values at its setting. NaN takes no part."""
    best = np.full(len(values), np.nan)
    (np.fmax if higher else np.fmin).at(best, rivals.setting, values)
    return np.array(best[rivals.setting])


def ratios_to_best(rivals: Rivals, indicator: Indicator, points: PointEstimates) -> Floats:
    """Each mean over the best at its setting; NaN unless it is positive and all trials finished."""
    means = np.where(points.complete, points.means.mean, np.nan)
    best = best_at_setting(rivals, means, higher=indicator.better == "higher")
    resolved = (np.minimum(means, best) > 0) & (np.minimum(means, best) >= indicator.resolution)
    return np.array(means / np.where(resolved, best, np.nan))


def standings(estimates: Estimates, verdicts: Verdicts) -> list[Standing]:
    """One for each setting at which rivals meet.

    A winner has beaten every rival that could win. One with failures can't, so it is no obstacle.
    """
    rivals, cost = estimates.rivals, costs(estimates).tolist()
    may_win = estimates.points.may_win.tolist()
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
        ordered = sorted(rivals.members[setting], key=cost.__getitem__)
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
