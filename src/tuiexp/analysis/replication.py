"""Whether the results of a run hold in a second run of the same design."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from tuiexp.analysis.compute.comparisons import comparison_of, has_pairs
from tuiexp.analysis.compute.selection import Selection, select_trials
from tuiexp.analysis.request import Request
from tuiexp.comparison.engine import Comparison
from tuiexp.comparison.verdicts import EQUIVALENT
from tuiexp.design.indicator import Indicator
from tuiexp.design.points import describe_point
from tuiexp.design.status import MEMOUT, OK, STATUS_WORDS, TIMEOUT
from tuiexp.stats.estimate import Floats, equal_but_for_rounding
from tuiexp.stats.groups import Indexes
from tuiexp.stats.ratios import inverted
from tuiexp.store.health import health_warning
from tuiexp.store.trials import Trials
from tuiexp.text import counted, label, number

Outcome = Literal["holds", "unknown", "differs"]
_ORDER: list[Outcome] = ["holds", "unknown", "differs"]
TOLERANCE = 0.1
"""Beyond their intervals, ratios of times may differ by this share between machines and days."""


@dataclass(frozen=True)
class Check:
    """One thing that was compared, and how it came out."""

    outcome: Outcome
    sentence: str


def overall(checks: list[Check]) -> Outcome:
    return max((check.outcome for check in checks), key=_ORDER.index, default="unknown")


@np.errstate(all="ignore")
def compare_runs(old: Trials, new: Trials, measured: set[str]) -> list[Check]:
    """Counts must be identical. For times and other `measured` indicators, ratios must agree."""
    first, second = _same_trials(old, new)
    if not ((old.rows.status[first] == OK) & (new.rows.status[second] == OK)).any():
        return [Check("unknown", "No trial finished in both runs.")]
    checks = list(_statuses(old, new, first, second))
    for name, indicator in old.indicators.items():
        if indicator.automatic or name not in new.indicators:
            continue
        if indicator.timed or name in measured:
            ratios = _ratios(*(select_trials(trials, Request(name)) for trials in (old, new)))
            checks += _unless_disturbed(ratios, old, new, indicator)
        else:
            checks.append(_counts(old, new, first, second, indicator))
    return checks


def _unless_disturbed(
    checks: list[Check], old: Trials, new: Trials, indicator: Indicator
) -> list[Check]:
    """Times that differ refute nothing if the machine disturbed either run."""
    warnings = [
        Check("unknown", f"The {which} run's {indicator.name} is in doubt. {warning}")
        for which, trials in (("stored", old), ("new", new))
        if (warning := health_warning(trials.state, indicator))
    ]
    if not warnings or overall(checks) == "holds":
        return checks
    return [*(Check("unknown", check.sentence) for check in checks), *warnings]


def _same_trials(old: Trials, new: Trials) -> tuple[Indexes, Indexes]:
    """The rows of each run that have the same point and trial number."""
    numbers = {point: number for number, point in enumerate(old.points)}
    points = np.array([numbers.get(point, -1) for point in new.points], np.int64)
    span = int(max(old.rows.trial.max(initial=0), new.rows.trial.max(initial=0))) + 1
    keys = old.rows.point.astype(np.int64) * span + old.rows.trial
    _, first, second = np.intersect1d(
        keys, points[new.rows.point] * span + new.rows.trial, return_indices=True
    )
    return first, second


def _place(trials: Trials, row: int) -> str:
    point = describe_point(trials.design, trials.points[trials.rows.point[row]])
    return f"trial {trials.rows.trial[row]:,} at {point}"


def _statuses(old: Trials, new: Trials, first: Indexes, second: Indexes) -> Iterator[Check]:
    """Whether a trial runs out of time or memory depends on the machine. Other failures don't."""
    before, after = old.rows.status[first], new.rows.status[second]
    limited = np.isin(before, (TIMEOUT, MEMOUT)) | np.isin(after, (TIMEOUT, MEMOUT))
    if len(changed := np.flatnonzero((before != after) & ~limited)):
        one = changed[0]
        example = f"was {STATUS_WORDS[before[one]]} and is now {STATUS_WORDS[after[one]]}"
        said = f"{counted(len(changed), 'trial')} ended differently: {_place(old, first[one])}"
        yield Check("differs", f"{said} {example}.")


def _counts(
    old: Trials, new: Trials, first: Indexes, second: Indexes, indicator: Indicator
) -> Check:
    name = indicator.name
    both = (old.rows.status[first] == OK) & (new.rows.status[second] == OK)
    before, after = old.rows.columns[name][first[both]], new.rows.columns[name][second[both]]
    same = before == after
    if indicator.kind != "text" and after.dtype.kind == "f":
        whole = (before == np.rint(before)) & (after == np.rint(after))
        same |= (equal_but_for_rounding(before, after) & ~whole) | np.isnan(before) & np.isnan(
            after
        )
    if same.all():
        return Check("holds", f"{name} is identical in all {counted(len(same), 'trial')}.")
    one = np.flatnonzero(~same)[0]
    example = (
        f"{_place(old, first[both][one])} gave {_value(before[one])}, and now {_value(after[one])}"
    )
    return Check(
        "differs", f"{name} differs in {(~same).sum():,} of {len(same):,} trials: {example}."
    )


def _value(value: object) -> str:
    return f"{value:.12g}" if isinstance(value, float) else label(value)


def _ratios(old: Selection, new: Selection) -> list[Check]:
    if old.design.rivals and has_pairs(old) and has_pairs(new):
        return _verdicts(*(comparison_of(selection).conclusive for selection in (old, new)))
    name, shared = old.indicator.name, [p for p in old.trials.points if p in new.trials.points]
    before, after = (
        _means(one, [one.trials.points.index(p) for p in shared]) for one in (old, new)
    )
    if len(shared) < 2:  # a time alone has no ratio, and depends on the machine
        close = _agree(before, after).all() and np.isfinite(before[0] + after[0]).all()
        means = f"{old.indicator.show(before[0, 0])}, and is now {old.indicator.show(after[0, 0])}"
        return [Check("holds" if close else "unknown", f"The mean {name} was {means}.")]
    apart = ~_agree(before * np.nanmedian(after[0] / before[0]), after)
    if apart.any():
        at = describe_point(old.design, shared[np.flatnonzero(apart)[0]])
        return [Check("differs", f"The mean {name} at {at} has moved against the other points.")]
    return [Check("holds", f"The means of {name} keep their ratios at all {len(shared):,} points.")]


def _means(selection: Selection, points: list[int]) -> Floats:
    means = selection.estimates.capped[np.array(points, np.intp)]
    return np.array([means.mean, *means.interval(selection.alpha / len(points))])


def _agree(before: Floats, after: Floats) -> np.typing.NDArray[np.bool_]:
    """Each has three rows: the estimates, and the ends of their intervals where they have any."""
    (low, high), (new_low, new_high) = (
        np.where(np.isnan(one[1:]), one[0], one[1:]) for one in (before, after)
    )
    return np.array(~(new_low > high * (1 + TOLERANCE)) & ~(low > new_high * (1 + TOLERANCE)))


def _verdicts(old: Comparison, new: Comparison) -> list[Check]:
    """The same pairs of rivals must have the same winners, and about the same ratios."""
    name, rivals = old.estimates.indicator.name, old.rivals
    numbers = {point: place for place, point in enumerate(new.rivals.points)}
    now = {pair: place for place, pair in enumerate(zip(new.pairs.a, new.pairs.b, strict=True))}
    found: dict[Outcome, list[str]] = {outcome: [] for outcome in _ORDER}
    for pair, sides in enumerate(zip(old.pairs.a, old.pairs.b, strict=True)):
        a, b = (numbers.get(rivals.points[side], -1) for side in sides)
        if (other := now.get((a, b), now.get((b, a)))) is None:
            continue
        before, after = old.verdicts.ratio[:, pair], new.verdicts.ratio[:, other]
        after = after if (a, b) in now else inverted(after)
        winner, new_winner = old.verdicts.winner[pair], new.verdicts.winner[other]
        decided = winner >= 0 or old.verdicts.verdict[pair] == EQUIVALENT
        same = new_winner == (a if winner == sides[0] else b if winner >= 0 else -1)
        reversed_ = winner >= 0 and new_winner >= 0 and not same
        # A narrow lead may miss its verdict by chance, although its ratio is known to be the same.
        precise = after[2] <= after[1] * (1 + TOLERANCE)
        outcome: Outcome = "unknown" if decided and not (same or precise) else "holds"
        outcome = "differs" if reversed_ or not _agree(before, after) else outcome
        setting = [f"{n} = {label(rivals.layout.level(sides[0], n))}" for n in rivals.others]
        ratio = " / ".join(map(rivals.name, sides)) + (
            f" at {', '.join(setting)}" if setting else ""
        )
        found[outcome].append(
            f"{ratio} was {number(before[0], 0.1)}, and is now {number(after[0], 0.1)}"
        )
    total = sum(map(len, found.values()))
    leads = {
        "holds": f"{name} keeps its verdict and its ratio",
        "unknown": f"{name} does not get its verdict again",
        "differs": f"{name} has another winner or ratio",
    }
    checks = [
        Check(
            outcome,
            f"{leads[outcome]} in {len(own):,} of {counted(total, 'comparison')}: {own[0]}.",
        )
        for outcome, own in found.items()
        if own
    ]
    return checks or [Check("unknown", f"The runs compare no rivals alike on {name}.")]
