"""The regression check: whether a rival is worse than the baseline, is not, or may still be.

It takes a comparison with a baseline for each indicator that is checked.
"""

from collections.abc import Iterable
from dataclasses import replace
from enum import IntEnum

import numpy as np

from tuiexp.comparison.engine import Comparison
from tuiexp.comparison.estimates import Flags
from tuiexp.comparison.instance_wording import wording_of
from tuiexp.comparison.regression import cleared, more_unfinished, one_sided, worse
from tuiexp.comparison.settings import point_setting
from tuiexp.design.indicator import CALL_TIMES, CLOCKED
from tuiexp.design.model import BENCHMARK_FACTOR
from tuiexp.options import option
from tuiexp.text import label, listing

_MOST_NAMED = 3


class GateResult(IntEnum):
    """The check's answer. Its value is the exit status of `--fail-on-regression`."""

    PASSED = 0
    REGRESSION = 1
    UNDECIDED = 3


def checked_comparisons(
    comparisons: Iterable[Comparison | None], *, baseline_ran: bool = False
) -> list[Comparison]:
    """The indicators' comparisons with a baseline, which by default is the first rival.

    A further indicator that no trial has given, as an optional one, is left out. If the
    `baseline_ran`, a rival that works where it always fails has repaired it, and passes.
    """
    found = []
    for one in filter(None, comparisons):
        rules = replace(one.estimates.rules, baseline_ran=baseline_ran)
        estimates = replace(one.estimates, rules=rules)
        found.append(replace(one, estimates=estimates, baseline=one.baseline or 0))
    return found[:1] + [one for one in found[1:] if one.estimates.points.means.count.any()]


def gate_result(*comparisons: Comparison) -> GateResult:
    """A check passes only if a loss is excluded for every indicator."""
    for comparison in (one.conclusive for one in comparisons):
        if _shown_worse(comparison, comparisons).any() or more_unfinished(comparison).any():
            return GateResult.REGRESSION
    passed = all(cleared(one_sided(one)).all() for one in comparisons)
    return GateResult.PASSED if passed else GateResult.UNDECIDED


def undecided(*comparisons: Comparison) -> Flags:
    """For each pair, whether a loss is neither shown in any indicator nor excluded in all."""
    shown = [_shown_worse(one.conclusive, comparisons) for one in comparisons]
    shown.append(more_unfinished(comparisons[0].conclusive))
    excluded = [cleared(one_sided(one)) for one in comparisons]
    return np.array(~np.any(shown, axis=0) & ~np.all(excluded, axis=0))


@np.errstate(all="ignore")
def regressions(*comparisons: Comparison) -> list[str]:
    """A sentence for each rival, point and indicator that is worse than the baseline."""
    found = []
    for comparison in (one.conclusive for one in comparisons):
        words, rivals = wording_of(comparison), comparison.pairs.a.tolist()
        for pair in np.flatnonzero(_shown_worse(comparison, comparisons)).tolist():
            subject = _benchmark(comparison, pair)
            claim, named = words.claim(pair, rivals[pair], subject), len(comparisons) > 1
            found.append(_sentence(claim, comparison, pair, named=named, placed=not subject))
    first = comparisons[0].conclusive
    points, name = first.estimates.points, first.rivals.name
    lost = points.trials - points.ok
    for pair in np.flatnonzero(more_unfinished(first)).tolist():
        rival, base = first.pairs.a[pair], first.pairs.b[pair]
        own = f"{name(rival)} left {lost[rival]:,} of {points.trials[rival]:,} trials unfinished"
        other = f"{name(base)} {lost[base]:,} of {points.trials[base]:,}"
        found.append(_sentence(f"{own}, and {other}", first, pair, named=False))
    return found


@np.errstate(all="ignore")
def doubts(*comparisons: Comparison) -> list[str]:
    """A sentence for each rival, point and indicator whose loss is not excluded, gravest first."""
    found = conflicts(*comparisons)
    for comparison in map(one_sided, comparisons):
        unsure, worst = np.flatnonzero(~cleared(comparison)), comparison.verdicts.ratio[2]
        for pair in unsure[np.argsort(-np.nan_to_num(worst[unsure]), kind="stable")].tolist():
            doubt = _doubt(comparison, pair)
            found.append(_sentence(doubt, comparison, pair, named=len(comparisons) > 1))
    return found


@np.errstate(all="ignore")
def conflicts(*comparisons: Comparison) -> list[str]:
    """A sentence for each rival and point that is slower in only one kind of call."""
    found, choices = [], f"{option('set', 'calls=first')} or {option('set', 'calls=repeated')}"
    for comparison in (one.conclusive for one in comparisons):
        kind, other = ("repeated", "first") if _is_repeated(comparison) else ("first", "repeated")
        for pair in np.flatnonzero(
            worse(comparison) & ~_shown_worse(comparison, comparisons)
        ).tolist():
            name, base = comparison.pair_names[pair]
            text = f"{name} is slower than {base} in {kind} calls but not in {other} ones"
            sentence = _sentence(text, comparison, pair, named=False)
            found.append(f"{sentence} Say which count, with {choices}.")
    return found


def gate_sentence(*comparisons: Comparison) -> str:
    """The check's answer in one sentence."""
    if found := [sentence.removesuffix(".") for sentence in regressions(*comparisons)]:
        if (more := len(found) - _MOST_NAMED) > 0:
            found[_MOST_NAMED:] = [f"and {more:,} more"]
        return f"Regression: {'; '.join(found)}."
    if unsure := doubts(*comparisons):
        return f"Could not tell: {unsure[0]}"
    first = comparisons[0].conclusive
    names, (_, base) = list(dict.fromkeys(a for a, _ in first.pair_names)), first.pair_names[0]
    subject = f"{listing(names)} {'is' if len(names) == 1 else 'are'}"
    if not first.estimates.points.ok[first.pairs.b].any():
        return f"No regression: {base} finished no trial, and {listing(names)} finished them all."
    sentence = f"No regression: {subject} not over {_margin(first)} worse than {base}"
    indicators = listing([one.estimates.indicator.name for one in comparisons])
    return f"{sentence} in {indicators}." if len(comparisons) > 1 else f"{sentence}."


def _shown_worse(comparison: Comparison, checked: Iterable[Comparison]) -> Flags:
    """The pairs that are worse, unless the other kind of a function's call excludes a loss.

    Repeated calls are checked beside the clocks' first calls if a rival keeps state.
    """
    found = worse(comparison)
    for other in checked:
        clocks = {one.estimates.indicator.name for one in (comparison, other)} & {*CLOCKED}
        if clocks and _is_repeated(comparison) != _is_repeated(other):
            found &= ~cleared(one_sided(other))
    return found


def _is_repeated(comparison: Comparison) -> bool:
    return comparison.estimates.indicator.name == CALL_TIMES[1].name


def _doubt(comparison: Comparison, pair: int) -> str:
    (name, base), rival = comparison.pair_names[pair], comparison.pairs.a[pair]
    if not (comparison.ranking.may_win[rival] and comparison.estimates.points.ok[rival]):
        return f"{name} has unfinished trials, so it can't be compared with {base}"
    if comparison.verdicts.blocked[pair]:
        return f"the baseline, {base}, has unfinished trials"
    worst, margin = comparison.verdicts.ratio[2, pair], _margin(comparison)
    if np.isnan(comparison.verdicts.high[pair]):
        return f"there are too few trials to compare {name} with {base}"
    size = f"over {margin}"
    if worst > 1 and comparison.estimates.indicator.better == "lower":
        size = size if comparison.sample else f"up to {worst - 1:.1%}"
    return f"{name} may be {size} worse than {base}, and the margin is {margin}"


def _margin(comparison: Comparison) -> str:
    return comparison.estimates.margin.describe(comparison.estimates.indicator.unit)


def _benchmark(comparison: Comparison, pair: int) -> str:
    """The pair's benchmark, if nothing else tells it from the other pairs."""
    rivals = comparison.rivals
    if len(rivals.names) > 2 or [*rivals.others] != [BENCHMARK_FACTOR] or comparison.sample:
        return ""
    return label(rivals.layout.level(comparison.pairs.a[pair], BENCHMARK_FACTOR))


def _sentence(
    text: str, comparison: Comparison, pair: int, *, named: bool, placed: bool = True
) -> str:
    """The text with its pair's setting if it is `placed`, and the indicator if that is `named`."""
    setting = point_setting(comparison.rivals, comparison.pairs.a[pair]) if placed else ""
    indicator = f"in {comparison.estimates.indicator.name}, " if named else ""
    return f"{indicator}{text} {setting}".rstrip() + "."
