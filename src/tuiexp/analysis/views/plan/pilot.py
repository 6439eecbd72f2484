"""What a run says about the next one: the trials it needs, and what it can do without."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tuiexp.analysis.compute.comparisons import comparison_of, has_pairs
from tuiexp.analysis.compute.factorial import factorial_of
from tuiexp.analysis.compute.selection import Selection
from tuiexp.analysis.views.plan import DEFAULT_POWER, DEFAULT_PRECISION
from tuiexp.comparison.crossings import along_curves
from tuiexp.comparison.engine import Comparison
from tuiexp.design.margin import Margin, read_margin
from tuiexp.design.model import Value
from tuiexp.errors import InputError, input_error
from tuiexp.options import option
from tuiexp.stats.estimate import Floats
from tuiexp.stats.power import size_for_power, size_for_precision
from tuiexp.text import duration, size

EASY, HARD = "too easy", "too hard"
_IDLE_SHARE, _IDLE_CHANGE = 0.01, 0.025


@dataclass(frozen=True)
class Pilot:
    """A run, seen as the source of the variances and the pace that size the next."""

    selection: Selection
    comparison: Comparison | None
    precision: float
    """The half-width wanted, as a share of the mean."""
    power: float
    seconds: float
    disk: float
    """For one trial, on average; 0 where that is not known."""

    @cached_property
    def undecided(self) -> NDArray[np.bool_]:
        """For each comparison, whether more trials could settle it."""
        if not self.comparison:
            return np.zeros(0, bool)
        verdicts = self.comparison.verdicts
        return verdicts.open & ~verdicts.tied & self.comparison.complete

    @cached_property
    def for_precision(self) -> Floats:
        """The trials that each point needs."""
        selection, means = self.selection, self.selection.means
        needed = size_for_precision(means, self.precision * np.abs(means.mean), selection.alpha)
        return np.where(selection.complete, needed * selection.design.variance.block, np.nan)

    @cached_property
    def sought(self) -> Floats:
        """For each comparison, the difference to detect: as asked, or else as observed."""
        assert self.comparison
        pairs = self.comparison.pairs
        if text := self.selection.request.text("difference"):
            asked = _positive(text, "difference")
            return np.array(asked.at(np.abs(pairs.second.mean)))
        return np.array(np.abs(pairs.difference.mean))

    def for_difference(self, difference: Floats, family: int | None = None) -> Floats:
        """The trials that each comparison needs, with alpha shared among a family of them."""
        assert self.comparison
        selection, gaps = self.selection, self.comparison.pairs.difference
        alpha = selection.alpha / (family or len(gaps.mean))
        # A verdict must clear the margin or, for a smaller difference, stay inside it.
        margin = self.comparison.estimates.margin.at(np.abs(self.comparison.pairs.second.mean))
        distance = np.abs(difference - margin)
        distance = np.where(np.isclose(difference, margin, 0.05, 0), difference, distance)
        needed = size_for_power(gaps, distance, alpha, self.power)
        # A difference that never varies is left to the sign test.
        needed = np.where(
            self.comparison.verdicts.constant & (difference > 0), 2 - np.log2(alpha) // 1, needed
        )
        return np.where(self.comparison.complete, needed * selection.design.variance.block, np.nan)

    def cost(self, trials: float) -> str:
        """ "about 4 s, 12 MB" for this many trials in all, as far as that is known."""
        seconds, parts = self.seconds * trials, []
        if seconds:
            parts.append(f"about {duration(seconds)}" if seconds >= 1 else "under 1 s")
        if self.disk:
            parts.append(size(self.disk * trials) + ("" if seconds else " of disk"))
        return ", ".join(parts)

    @cached_property
    def idle_factors(self) -> list[str]:
        """Those, other than the rivals, that barely move the means, alone or in interactions."""
        selection, mean = self.selection, self.selection.means.mean
        if len(selection.varied) < 2 or not selection.complete.all():
            return []
        try:
            factorial = factorial_of(selection)
        except InputError:
            return []
        # On a log scale, a size that spans decades doesn't drown a factor that doubles the cost.
        relative = bool((mean[factorial.points] > 0).all())
        parts, idle = factorial.decomposed(np.log(mean) if relative else mean), []
        terms, weight = factorial.model.terms, selection.means.count.sum()
        for index, factor in enumerate(factorial.factors):
            own = [i for i, term in enumerate(terms) if index in term.factors]
            squares = parts.squares[own].sum()
            small = not relative or squares < weight * _IDLE_CHANGE**2
            known = any(terms[i].factors == (index,) for i in own)
            rival = self.comparison and factor.name in self.comparison.rivals.factors
            if known and small and squares < _IDLE_SHARE * parts.total and not rival:
                idle.append(factor.name)
        return idle

    @cached_property
    def useless_levels(self) -> list[tuple[str, Value, str]]:
        """Each level at which no comparison can separate the rivals: factor, level and reason."""
        if not (comparison := self.comparison):
            return []
        selection, sides = self.selection, np.array([comparison.pairs.a, comparison.pairs.b])
        lost = 2 * selection.estimates.ok < selection.values.sizes
        tiny = selection.unresolved[sides].all(axis=0)
        marks = {HARD: lost[sides].all(axis=0), EASY: comparison.verdicts.tied | tiny}
        found = []
        for name in selection.varied:
            levels = selection.levels(name, comparison.pairs.a)
            for reason, marked in marks.items() if name not in comparison.rivals.factors else ():
                fit = {level for level, mark in zip(levels, marked, strict=True) if not mark}
                found += [(name, v, reason) for v in dict.fromkeys(levels) if fit and v not in fit]
        return found


def _positive(written: object, name: str) -> Margin:
    """An option's amount or percentage."""
    if not (size := read_margin(written, option(name))):
        raise input_error(option(name), f"'{written}' is not above 0", "Write one like 0.5, or 2%.")
    return size


def pilot_of(selection: Selection) -> Pilot:
    request, state = selection.request, selection.trials.state
    text = request.text("precision")
    asked = _positive(text or DEFAULT_PRECISION, "precision")
    if (precision := asked.amount + asked.share) >= 1:
        what = f"'{text}' is not a share of the mean"
        raise input_error(option("precision"), what, "Write one like 1%, or 0.01.")
    power = DEFAULT_POWER if (given := request.number("power")) is None else given
    if not 0.5 <= power <= 0.9999:
        raise input_error(
            option("power"), f"{power:g} is not from 0.5 to 0.9999", "Use one like 0.8."
        )
    comparison = None
    if (
        (selection.design.rivals and has_pairs(selection))
        or request.factor
        or request.text("difference")
    ):
        comparison = along_curves(comparison_of(selection))
    done = max(state.done, 1)
    seconds = state.seconds_per_trial
    # A row of traces.csv is about as long as one of trials.csv.
    rows = 1 + len(selection.trials.read_traces()) / done
    return Pilot(selection, comparison, precision, power, seconds, rows * state.bytes / done)
