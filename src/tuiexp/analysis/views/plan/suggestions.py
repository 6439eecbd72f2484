"""The designs that could follow a pilot, best first."""

import hashlib
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from tuiexp.analysis.formatting.plots import geometric
from tuiexp.analysis.merge_runs import MergedTrials
from tuiexp.analysis.views.plan.confirming import HypothesisTest, test_of_finding, test_of_stated
from tuiexp.analysis.views.plan.pilot import Pilot
from tuiexp.comparison.crossings import Crossing, rival_curves
from tuiexp.design.keys.hypotheses import with_testable_hypotheses
from tuiexp.design.keys.stopping import without_stopping
from tuiexp.design.keys.trials import MAX_TRIALS
from tuiexp.design.model import ABSENT, Design, Factor, PointPlan, Value
from tuiexp.design.points import design_points
from tuiexp.errors import InputError
from tuiexp.store.folder import is_run
from tuiexp.text import counted, label, listing

PATIENCE = 60.0
"""Unasked, a design is sized to take this many seconds, or 20 times its pilot if that is more."""
MAX_UNASKED_ROWS = 2_000_000
_MAX_CROSSINGS = 3


@dataclass(frozen=True)
class Suggestion:
    """A design to run next, with why and at what cost."""

    title: str
    reason: str
    cost: str
    design: Design
    finding: str = ""
    """What the pilot showed, if this design follows it up."""


@dataclass(frozen=True)
class _Idea:
    title: str
    reason: str
    design: Design
    slower: float = 1.0
    """How many times as long as the pilot's its trials will take; 0 where that is not known."""
    finding: str = ""


def next_steps(pilot: Pilot) -> list[Suggestion]:
    """Each has a fresh seed and a fixed size, so that it can confirm what the pilot suggests."""
    selection = pilot.selection
    if isinstance(selection.trials, MergedTrials) or selection.design.program.imported:
        return []
    base, request = _base(pilot), selection.request
    steps = [_longer, _deciding, _sharper, _narrower, _larger, _doubled, _leaner, _confirming]
    if request.text("precision") or request.text("difference"):
        steps.insert(0, steps.pop(steps.index(_larger)))
    elif not pilot.comparison:
        steps.insert(3, steps.pop(steps.index(_doubled)))
    found = []
    for idea in (idea for step in steps for idea in step(pilot, base)):
        try:
            count = len(design_points(idea.design)) * idea.design.trials
        except InputError:
            continue
        design = with_testable_hypotheses(idea.design)
        scaled = replace(pilot, seconds=pilot.seconds * idea.slower)
        cost = ", ".join(filter(None, (counted(count, "trial"), scaled.cost(count))))
        found.append(Suggestion(idea.title, idea.reason, cost, design, idea.finding))
    return found


def _base(pilot: Pilot) -> Design:
    selection = pilot.selection
    design = selection.design
    if selection.request.where:
        # A condition may quote a level that is now left out, so its factors keep all of theirs.
        whole = (f.as_designed if _in_conditions(design, f) else f for f in design.factors)
        factors = [_with_levels(factor, factor.levels) for factor in whole]
        plan, points = PointPlan(), selection.trials.points
        conditional = any(factor.when for factor in factors)
        if conditional or len(points) < math.prod(len(factor.levels) for factor in factors):
            levels = (zip(design.factor_names, point, strict=True) for point in points)
            plan = PointPlan(tuple({n: v for n, v in own if v != ABSENT} for own in levels))
        design = replace(design, factors=tuple(factors), points=plan)
    return following(design)


def following(design: Design) -> Design:
    """A run's design as the start of another: with a fresh seed, and without stopping rules."""
    seed = int.from_bytes(hashlib.sha256(f"after {design.seed}".encode()).digest()[:4]) >> 1
    directory = Path() if is_run(design.directory) else design.directory
    return replace(without_stopping(design), seed=seed, directory=directory)


def _with_levels(factor: Factor, levels: Sequence[Value], written: str | None = None) -> Factor:
    named = {name: meant for name, meant in factor.named.items() if name in levels}
    return replace(factor, levels=tuple(levels), named=named, written=written, designed=())


def _in_conditions(design: Design, factor: Factor) -> bool:
    return bool(factor.when) or any(factor.name in other.depends_on for other in design.factors)


def _changed(design: Design, new: Factor) -> Design:
    return replace(design, factors=tuple(new if f.name == new.name else f for f in design.factors))


def _free_levels(design: Design) -> bool:
    return replace(design.points, exclude=()) == PointPlan()


def _sized(design: Design, trials: float) -> Design:
    """Rounded up to two digits, and to whole blocks."""
    unit, block = 10 ** max(len(str(int(trials))) - 2, 0), design.variance.block
    rounded = min(math.ceil(trials / unit) * unit, MAX_TRIALS - block)
    return replace(design, trials=max(-(-rounded // block), 2) * block)


def _affordable(pilot: Pilot, points: int) -> float:
    """Trials per point, for a design that the user has not sized."""
    trials = pilot.selection.trials
    rows = float(max(MAX_UNASKED_ROWS, 2 * len(trials.rows)))
    if pilot.seconds:
        rows = min(rows, max(PATIENCE, 20 * trials.state.seconds) / pilot.seconds)
    return rows / points


def _longer(pilot: Pilot, base: Design) -> Iterator[_Idea]:
    selection = pilot.selection
    if (base.limits.timeout or base.limits.cpu_limit) and selection.estimates.timeouts.any():
        wall, cpu = (
            limit and min(4 * limit, 1e9) for limit in (base.limits.timeout, base.limits.cpu_limit)
        )
        allowed = f"This allows {cpu or wall:g} s."
        reason = f"{selection.losses()}, and a timeout hides the value. {allowed}"
        longer = replace(base, limits=replace(base.limits, timeout=wall, cpu_limit=cpu))
        yield _Idea("Allow a longer timeout", reason, longer, 4.0)


def _sharper(pilot: Pilot, base: Design) -> Iterator[_Idea]:
    selection, changes, reasons = pilot.selection, [], []
    if sharper := selection.indicator.sharper:
        rest = (name for name in base.indicators if name != sharper)
        base = replace(base, indicators=(sharper, *rest))
        changes.append(f"measure {sharper}")
        reasons.append(
            f"{sharper} has the same mean as {selection.indicator.name}, with less noise."
        )
    if pilot.comparison and not base.paired:
        base = replace(base, paired=True)
        changes.append("pair the rivals")
        reasons.append("The same random input for each rival cancels much of the noise.")
    if changes:
        trials = max(base.trials, min(1000, _affordable(pilot, len(selection.trials.points)) / 3))
        views = ("compare", "variance", "plan") if pilot.comparison else ("summary", "variance")
        base = replace(base, outputs=replace(base.outputs, views=views))
        title = " and ".join(changes)
        yield _Idea(title[0].upper() + title[1:], " ".join(reasons), _sized(base, trials))


def _size_factor(pilot: Pilot, base: Design) -> Factor | None:
    try:
        name = pilot.selection.size(*(pilot.comparison.rivals.factors if pilot.comparison else ()))
    except InputError:
        return None
    return base.factor(name) if _free_levels(base) else None


def _narrower(pilot: Pilot, base: Design) -> Iterator[_Idea]:
    comparison, factor = pilot.comparison, _size_factor(pilot, base)
    if not (comparison and factor):
        return
    found = [c for curve in rival_curves(comparison, factor.name) for c in curve.crossings]
    whole = all(isinstance(level, int) for level in factor.levels)
    found = [crossing for crossing in found if not whole or crossing.high - crossing.low > 1]
    if not (found := found[:_MAX_CROSSINGS]):
        return
    # The finest steps that the trials can tell apart in the time allowed; four steps at the least.
    for parts in (10, 7, 5, 4):
        ranges = [_steps(factor, crossing, parts, whole=whole) for crossing in found]
        levels = sorted({level for each, _ in ranges for level in each})
        points = len(pilot.selection.trials.points) // len(factor.levels) * len(levels)
        gaps, needed = comparison.pairs.difference.mean, float(base.trials)
        for crossing, (_, step) in zip(found, ranges, strict=True):
            ends = [crossing.before, crossing.after]
            change = np.ptp(gaps[ends]) * step / (crossing.high - crossing.low)
            family = len(gaps) // len(factor.levels) * len(levels)
            sizes = pilot.for_difference(np.full(len(gaps), change), family)[ends]
            needed = max(needed, np.nan_to_num(sizes).max())
        if needed <= (most := _affordable(pilot, max(points, 1))):
            break
    step = ranges[0][1]
    written = f"{levels[0]}..{levels[-1]} step {step}" if whole and len(found) == 1 else None
    kept = (name for name in base.indicators if not _has_sharper(pilot, name))
    design = replace(
        _changed(base, _with_levels(factor, levels, written)),
        indicators=tuple(kept),
        outputs=replace(base.outputs, x=factor.name, log_x=None, views=("crossover", "compare")),
    )
    span = listing([f"{c.low:,.12g} and {c.high:,.12g}" for c in found])
    finding = f"The rivals cross between {factor.name} = {span}"
    yield _Idea(
        f"Narrow {factor.name} to {written or f'{levels[0]}..{levels[-1]}'}",
        f"{finding}, and these trials are sized to tell levels {step:g} apart.",
        _sized(design, min(needed, most)),
        finding=finding,
    )


def _has_sharper(pilot: Pilot, name: str) -> bool:
    selection = pilot.selection
    sharper = selection.trials.indicators[name].sharper
    return sharper == selection.indicator.name and name not in selection.design.variance.controls


def _steps(
    factor: Factor, crossing: Crossing, parts: int, *, whole: bool
) -> tuple[list[float], float]:
    """Levels over the interval, and a step beyond an end that was barely decided."""
    rough = (crossing.high - crossing.low) / parts
    unit = 10.0 ** math.floor(math.log10(rough))
    step = next(unit * k for k in (1, 2, 3, 4, 5, 10) if unit * k >= rough * (1 - 1e-9))
    step = max(round(step), 1) if whole else step
    first, last = min(map(float, factor.levels)), max(map(float, factor.levels))
    low = min(crossing.low, max(crossing.estimate - 1.5 * step, first))
    high = max(crossing.high, min(crossing.estimate + 1.5 * step, last))
    count = math.ceil((high - low) / step - 1e-9)
    low = max(min(low, last - count * step), first)
    levels = (low + step * index for index in range(count + 1))
    return [
        round(v) if whole else float(f"{v:.10g}") for v in levels if v <= last + 1e-9 * step
    ], step


def _larger(pilot: Pilot, base: Design) -> Iterator[_Idea]:
    selection, request = pilot.selection, pilot.selection.request
    precision, difference = request.text("precision"), request.text("difference")
    asked = bool(precision or difference)
    if difference or (pilot.comparison and not precision):
        needs = pilot.for_difference(pilot.sought)
        needs = needs if asked else needs[pilot.undecided]
        size = f"a difference of {difference}" if asked else "the undecided differences"
        aim = f"detect {size} with {pilot.power:.0%} power"
    else:
        needs, aim = pilot.for_precision, f"get each mean to within {100 * pilot.precision:g}%"
    needs = needs[np.isfinite(needs)]
    if selection.means.df.max() < 1 and selection.complete.any():
        reason = "One trial says nothing of the noise. These make a pilot."
        yield _Idea("Run 25 trials", reason, _sized(base, 25 * base.variance.block))
    elif len(needs) and (asked or needs.max() > base.trials):
        most = math.inf if asked else _affordable(pilot, len(selection.trials.points))
        within = needs[needs <= most]
        trials = max(within.max() if len(within) else most, 0 if asked else 2 * base.trials)
        reason = f"This is enough to {aim}"
        if trials < needs.max():
            reason = f"It is a step towards the {needs.max():,.0f} trials needed to {aim}"
        design = _sized(base, trials)
        yield _Idea(f"Run {design.trials:,} trials of each point", f"{reason}.", design)


def _doubled(pilot: Pilot, base: Design) -> Iterator[_Idea]:
    if not (factor := _size_factor(pilot, base)) or not pilot.selection.complete.all():
        return
    levels = sorted(v for v in factor.levels if not isinstance(v, str))
    doubling = geometric(levels) or all(b == 2 * a for a, b in pairwise(levels))
    if isinstance(top := levels[-1], int) and 0 < top < 2**60 and (doubling or pilot.comparison):
        design = _changed(base, _with_levels(factor, [*levels, 2 * top, 4 * top]))
        reason = "Larger sizes tell growth models apart, and show a crossover that comes later."
        yield _Idea(f"Double {factor.name} twice more, to {4 * top:,}", reason, design, 0.0)


def _leaner(pilot: Pilot, base: Design) -> Iterator[_Idea]:
    if not _free_levels(base):
        return
    design, dropped = base, []
    for factor in (f for f in base.factors if not _in_conditions(base, f)):
        useless = {level for name, level, _ in pilot.useless_levels if name == factor.name}
        left = [level for level in factor.levels if level not in useless]
        if factor.name in pilot.idle_factors and left:
            left = [left[len(left) // 2]]
            dropped.append(f"holds {factor.name} at {label(left[0])}")
        elif useless and left:
            dropped.append(f"drops {counted(len(useless), 'level')} of {factor.name}")
        else:
            continue
        design = _changed(design, _with_levels(factor, left))
    if dropped:
        yield _Idea("Leave out what tells nothing", f"This {listing(dropped)}.", design)


def _testing(pilot: Pilot, base: Design, test: HypothesisTest) -> tuple[Design, str]:
    """The design of a test, and what its number of trials is good for."""
    trials = min(test.trials, _affordable(pilot, len(pilot.selection.trials.points)))
    design = _sized(replace(base, hypotheses=test.hypotheses), max(trials, base.trials))
    if test.trials > design.trials:
        return design, f" It is a step towards the {test.trials:,.0f} trials that a verdict needs."
    return design, " Its trials are enough to decide that." if test.trials else ""


def _deciding(pilot: Pilot, base: Design) -> Iterator[_Idea]:
    if test := test_of_stated(pilot):
        design, size = _testing(pilot, base, test)
        title = f"Test the hypotheses with {design.trials:,} fresh trials of each point"
        claims = listing([hypothesis.formula for hypothesis in test.hypotheses])
        finding = "A hypothesis is undecided, or was stated after the run"
        yield _Idea(title, f"This expects {claims}.{size}", design, finding=finding)


def _confirming(pilot: Pilot, base: Design) -> Iterator[_Idea]:
    reason = "What a pilot suggests is confirmed only by trials that had no part in suggesting it."
    if test := test_of_finding(pilot):
        design, size = _testing(pilot, base, test)
        reason += f" This states the hypothesis, with a fresh seed.{size}"
        yield _Idea(f"Confirm this: {test.hypotheses[0].formula}", reason, design)
    else:
        yield _Idea("Confirm with a fresh seed", reason, base)
