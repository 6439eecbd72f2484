"""What a run says about the next one: the trials it needs, and what it can do without."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tuiexp.analysis.compute.comparisons import Contest, contest_of, positive_number
from tuiexp.analysis.compute.factorial import factorial_of
from tuiexp.analysis.compute.selection import Study
from tuiexp.design.model import Value
from tuiexp.design.rivals import rival_pairs
from tuiexp.design.status import OK
from tuiexp.errors import InputError, refusal
from tuiexp.stats.estimate import Floats
from tuiexp.stats.power import size_for_power, size_for_precision
from tuiexp.stats.verdicts import UNDECIDED, Verdicts
from tuiexp.text import duration, size

DEFAULT_PRECISION = 0.01
DEFAULT_POWER = 0.8
EASY, HARD = "too easy", "too hard"
_IDLE_SHARE, _IDLE_CHANGE = 0.01, 0.025
_BRIEF = 3.0
"""A pilot of fewer seconds than this spent much of them starting."""
_WRITING = 5e-7
"""About the seconds that saving a trial takes, however quick the trial is."""


@dataclass(frozen=True)
class Pilot:
    study: Study
    contest: Contest | None
    precision: float
    """The half-width wanted, as a share of the mean."""
    power: float
    seconds: float
    disk: float
    """For one trial, on average; 0 where that is not known."""

    @cached_property
    def verdicts(self) -> Verdicts:
        assert self.contest
        return self.contest.verdicts(margin=self.contest.margin())

    @cached_property
    def undecided(self) -> NDArray[np.bool_]:
        """For each comparison, whether more trials could settle it."""
        if not (contest := self.contest):
            return np.zeros(0, bool)
        return np.array((self.verdicts.verdict == UNDECIDED) & contest.whole & ~contest.tied)

    @cached_property
    def for_precision(self) -> Floats:
        """The trials that each point needs."""
        study, means = self.study, self.study.means
        needed = size_for_precision(means, self.precision * np.abs(means.mean), study.alpha)
        return np.where(study.whole, needed * study.design.variance.block, np.nan)

    @cached_property
    def sought(self) -> Floats:
        """For each comparison, the difference to detect: as asked, or else as observed."""
        assert self.contest
        if text := self.study.request.difference:
            return self.contest.amount(text, "--difference")
        return np.array(abs(self.contest.differences.mean))

    def for_difference(self, difference: Floats, family: int | None = None) -> Floats:
        """The trials that each comparison needs, with alpha shared among a family of them."""
        assert self.contest
        study, gaps = self.study, self.contest.differences
        alpha = study.alpha / (family or len(gaps.mean))
        needed = size_for_power(gaps, difference, alpha, self.power)
        # A difference that never varies is left to the sign test.
        needed = np.where((gaps.error == 0) & (difference > 0), 2 - np.log2(alpha) // 1, needed)
        return np.where(self.contest.whole, needed * study.design.variance.block, np.nan)

    def cost(self, trials: float) -> str:
        """ "about 4 s, 12 MB" for this many trials in all, as far as that is known."""
        seconds = self.seconds * trials
        time = f"about {duration(seconds)}" if seconds >= 1 else "under 1 s"
        disk = size(self.disk * trials) + " of disk" * (not self.seconds)
        return ", ".join([time] * bool(self.seconds) + [disk] * bool(self.disk))

    @cached_property
    def idle_factors(self) -> list[str]:
        """Those, other than the rivals, that barely move the means, alone or in interactions."""
        study, mean = self.study, self.study.means.mean
        if len(study.varied) < 2 or not study.whole.all():
            return []
        try:
            factorial = factorial_of(study)
        except InputError:
            return []
        # On a log scale, a size that spans decades doesn't drown a factor that doubles the cost.
        relative = bool((mean[factorial.points] > 0).all())
        parts, idle = factorial.decomposed(np.log(mean) if relative else mean), []
        terms, weight = factorial.model.terms, study.means.count.sum()
        for index, factor in enumerate(factorial.factors):
            own = [i for i, term in enumerate(terms) if index in term.factors]
            squares = parts.squares[own].sum()
            small = not relative or squares < weight * _IDLE_CHANGE**2
            known = any(terms[i].factors == (index,) for i in own)
            rival = self.contest and factor.name == self.contest.factor
            if known and small and squares < _IDLE_SHARE * parts.total and not rival:
                idle.append(factor.name)
        return idle

    @cached_property
    def useless_levels(self) -> list[tuple[str, Value, str]]:
        """Each level at which no comparison can separate the rivals: factor, level and reason."""
        if not (contest := self.contest):
            return []
        study, sides = self.study, np.array([contest.a, contest.b])
        lost = 2 * study.statuses[:, OK] < study.values.sizes
        tiny = study.unresolved[sides].all(axis=0)
        marks = {HARD: lost[sides].all(axis=0), EASY: contest.tied | tiny}
        found = []
        for name in study.varied:
            levels = study.levels(name, contest.a)
            for reason, marked in marks.items() if name != contest.factor else ():
                fit = {level for level, mark in zip(levels, marked, strict=True) if not mark}
                found += [(name, v, reason) for v in dict.fromkeys(levels) if fit and v not in fit]
        return found


def pilot_of(study: Study) -> Pilot:
    request, state, factor = study.request, study.trials.state, study.rivals()
    precision = DEFAULT_PRECISION
    if (
        request.precision
        and (precision := positive_number(request.precision, "--precision")[0]) >= 1
    ):
        what = f"'{request.precision}' is not a share of the mean"
        raise refusal("--precision", what, "Write one like 1%, or 0.01.")
    power = DEFAULT_POWER if request.power is None else request.power
    if not 0.5 <= power <= 0.9999:
        raise refusal("--power", f"{power:g} is not from 0.5 to 0.9999", "Use one like 0.8.")
    design = study.design
    racing = factor and (
        design.outputs.compare or design.outputs.series or not design.factor(factor).numeric
    )
    contested = factor and racing and rival_pairs(design, study.trials.points, factor)
    contest = contest_of(study) if contested or request.factor or request.difference else None
    done = max(state.done, 1)
    brief = state.pace and state.seconds < _BRIEF
    seconds = max(state.pace, _WRITING) if brief else state.seconds / done
    return Pilot(study, contest, precision, power, seconds, state.bytes / done)
