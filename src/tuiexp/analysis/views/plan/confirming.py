"""From a pilot's finding to its test: the hypotheses for a fresh run, and the trials they need."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tuiexp.analysis.views.hypotheses.answer import judge_trials
from tuiexp.analysis.views.plan.pilot import Pilot
from tuiexp.comparison.crossings import other_factors, rival_curves
from tuiexp.comparison.engine import Comparison
from tuiexp.comparison.hypotheses.results import HypothesisResult
from tuiexp.design.hypotheses import written_name
from tuiexp.design.levels.typed_text import in_quotes
from tuiexp.design.model import ABSENT
from tuiexp.design.model.hypothesis import Hypothesis
from tuiexp.text import label

_POWER = 0.95
"""A pilot's most striking finding is often overstated, so its test gets more than usual."""


class HypothesisTest(NamedTuple):
    """Hypotheses, with the trials of each point that would decide them; 0 if that is not known."""

    hypotheses: tuple[Hypothesis, ...]
    trials: float


def test_of_stated(pilot: Pilot) -> HypothesisTest | None:
    """That of the design's own hypotheses, if any is undecided or was stated after the run."""
    trials = pilot.selection.trials
    results = judge_trials(trials, pilot.selection.alpha) if trials.design.hypotheses else []
    if any(result.open or not result.hypothesis.stated_before for result in results):
        return _sized(pilot, results, pilot.power)
    return None


def test_of_finding(pilot: Pilot) -> HypothesisTest | None:
    """That of what the pilot suggests: a crossover, a lead, or a growth exponent."""
    selection = pilot.selection
    if selection.design.hypotheses or selection.indicator.name not in selection.design.indicators:
        return None
    for expect, where in _findings(pilot):
        result = _judged(pilot, expect, where)
        if result.verdict != "refuted" and not result.obstacle and result.worst.room > 0:
            return _sized(pilot, [result], max(pilot.power, _POWER))
    return None


def _judged(pilot: Pilot, expect: str, where: str) -> HypothesisResult:
    selection = pilot.selection
    trials, name = selection.trials, selection.indicator.name
    stated = Hypothesis(expect, where, "" if name == trials.design.indicators[0] else name)
    design = replace(trials.design, hypotheses=(stated,))
    return judge_trials(replace(trials, design=design), selection.alpha)[0]


def _sized(pilot: Pilot, results: list[HypothesisResult], power: float) -> HypothesisTest:
    needed = np.nan_to_num([result.observations_needed(power) for result in results]).max()
    hypotheses = tuple(result.hypothesis for result in results)
    return HypothesisTest(hypotheses, float(needed) * pilot.selection.design.variance.block)


def _findings(pilot: Pilot) -> Iterator[tuple[str, str]]:
    """What might be expected, and where: the most telling first."""
    design = pilot.selection.design
    if (comparison := pilot.comparison) and comparison.rivals.factor == design.rivals:
        yield from _crossings(comparison)
        yield from _leads(comparison.conclusive)
    elif design.roles.size:
        name = written_name(pilot.selection.indicator.name)
        cases = _judged(pilot, f"exponent({name}) in 0..1", "").cases
        ends = np.array([[case.low, case.high] for case in cases])
        if np.isfinite(ends).all():
            low, high = math.floor(10 * ends.min() - 0.5), math.ceil(10 * ends.max() + 0.5)
            yield f"exponent({name}) in {low / 10:g}..{high / 10:g}", ""


def _crossings(comparison: Comparison) -> Iterator[tuple[str, str]]:
    if size := comparison.rivals.layout.size:
        for curve in rival_curves(comparison, size):
            for crossing in curve.crossings[:1]:
                a, b = _names(comparison, crossing.before)
                point = comparison.pairs.a[crossing.before]
                where = _where(comparison, point, other_factors(comparison, size))
                yield f"crossover({a}, {b}) in {crossing.low:.12g}..{crossing.high:.12g}", where


def _leads(comparison: Comparison) -> Iterator[tuple[str, str]]:
    """The clearest lead: at every setting if it is decided at them all, or else at its own."""
    gaps, verdicts = comparison.pairs.difference, comparison.verdicts
    pair = int(np.argmax(np.nan_to_num(np.abs(gaps.mean) / gaps.error)))
    a, b = _names(comparison, pair)
    expect = f"{a} < {b}" if gaps.mean[pair] < 0 else f"{b} < {a}"
    same = np.array([names == comparison.pair_names[pair] for names in comparison.pair_names])
    if (verdicts.winner[same] >= 0).all():
        yield expect, ""
    yield expect, _where(comparison, comparison.pairs.a[pair], comparison.rivals.others)


def _names(comparison: Comparison, pair: int) -> tuple[str, str]:
    rivals, pairs = comparison.rivals, comparison.pairs
    a, b = (rivals.layout.level(side[pair], rivals.factor) for side in (pairs.a, pairs.b))
    return written_name(a), written_name(b)


def _where(comparison: Comparison, point: int, factors: list[str]) -> str:
    """The condition that holds at a point's levels of these factors."""
    layout, terms = comparison.rivals.layout, []
    for name in factors:
        level = layout.level(point, name)
        if len(layout.factor(name).levels) > 1 and level != ABSENT:
            value = in_quotes(level) if isinstance(level, str) else label(level)
            terms.append(f"{name if name.isidentifier() else f'`{name}`'} == {value}")
    return " and ".join(terms)
