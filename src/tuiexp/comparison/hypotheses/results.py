"""The result of each of a design's hypotheses, and the sentence that sums them up."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from tuiexp.comparison.hypotheses.cases import Case, Verdict
from tuiexp.comparison.hypotheses.evidence import Evidence
from tuiexp.comparison.hypotheses.one_rival import bound_cases, exponent_cases
from tuiexp.comparison.hypotheses.two_rivals import PairTest
from tuiexp.comparison.layout import layout_of
from tuiexp.comparison.running_stats import RunningStats
from tuiexp.design.hypotheses import Subject
from tuiexp.design.keys.hypotheses import place
from tuiexp.design.model import Design, Point
from tuiexp.design.model.hypothesis import Hypothesis
from tuiexp.errors import InputError
from tuiexp.text import interval, label, listing, quantity

_ORDER: list[Verdict] = ["refuted", "undecided", "supported"]


@dataclass(frozen=True)
class HypothesisResult:
    """A hypothesis is supported if it is at every setting, and refuted if it is at any."""

    hypothesis: Hypothesis
    cases: Sequence[Case]
    alpha: float
    """Its share of the design's alpha."""
    setting: str = ""
    """That of the least favourable case, in words, if there are several."""

    @property
    def worst(self) -> Case:
        """The least favourable case, which decides."""
        return _worst(self.cases)

    @property
    def verdict(self) -> Verdict:
        return self.worst.verdict

    @property
    def obstacle(self) -> str:
        """Why more trials would not decide it; empty if they might, or if it is decided."""
        return self.worst.obstacle if self.verdict == "undecided" else ""

    @property
    def open(self) -> bool:
        """Whether more trials might decide it."""
        undecided = [case for case in self.cases if case.verdict == "undecided"]
        return self.verdict == "undecided" and not all(case.obstacle for case in undecided)

    def observations_needed(self, power: float) -> float:
        """For a fresh run to decide it, if the truth is as estimated; NaN if that is not known."""
        alpha = self.alpha / max(len(self.cases), *(len(case.points) // 2 for case in self.cases))
        against = [case for case in self.cases if case.room < 0]
        needs = np.array([case.observations_needed(alpha, power) for case in against or self.cases])
        return float(np.fmin.reduce(needs) if against else needs.max())

    @property
    def words(self) -> str:
        return self.hypothesis.claim.rstrip(".") or self.hypothesis.formula

    def sentence(self) -> str:
        """Its verdict and claim, with the estimate that they rest on."""
        case, lead = self.worst, self.verdict.title()
        lead += "" if self.hypothesis.stated_before else ", but stated after the trials were seen"
        found = ""
        if math.isfinite(case.estimate):
            ends = interval(case.low, case.high, case.unit)
            value = quantity(case.estimate, case.unit, (case.high - case.low) / 2)
            found = f"{case.quantity} = {value}"
            found += f" {ends}" if case.low < case.high < math.inf and case.low > -math.inf else ""
            found = f" ({found}{self.setting and f', at {self.setting}'})"
        return f"{lead}: {self.words}{found}."


def _worst(cases: Sequence[Case]) -> Case:
    def favour(case: Case) -> tuple[int, float]:
        error = case.noise.error if case.noise and case.noise.error > 0 else 1.0
        return _ORDER.index(case.verdict), np.nan_to_num(case.room / error)

    return min(cases, key=favour)


@np.errstate(all="ignore")
def judge_hypotheses(
    design: Design,
    points: Sequence[Point],
    evidence_of: Callable[[str], Evidence],
    alpha: float | None = None,
) -> list[HypothesisResult]:
    """The hypotheses share alpha equally, so that it bounds the chance of any false verdict."""
    share = (alpha or design.outputs.alpha) / max(len(design.hypotheses), 1)
    results = []
    for number, hypothesis in enumerate(design.hypotheses, 1):
        try:
            subject = Subject(hypothesis, design, points, place(number))
            cases = _cases(subject, evidence_of(subject.indicator), share)
        except InputError as error:
            what = error.problems[0].what
            cases = [Case((), "undecided", "", obstacle=f"It can't be tested: {what}.")]
        setting = _setting(design, points, cases) if len(cases) > 1 else ""
        results.append(HypothesisResult(hypothesis, cases, share, setting))
    return results


def judge_running(stats: RunningStats) -> list[HypothesisResult]:
    """The results so far, which may be looked at again and again."""
    design, layout = stats.design, layout_of(stats.design, stats.points)

    def evidence_of(name: str) -> Evidence:
        indicator, points = stats.indicators[name], stats.point_estimates(name)
        comparison = stats.comparison(name, fixed_size=False, points=points)
        return Evidence(
            design, layout, indicator, points, False, comparison.estimates if comparison else None
        )

    return judge_hypotheses(design, stats.points, evidence_of)


def _cases(subject: Subject, evidence: Evidence, alpha: float) -> list[Case]:
    if evidence.indicator.kind == "text":
        return [
            Case((), "undecided", "", obstacle=f"{subject.indicator} is text, and has no mean.")
        ]
    if subject.expected.b:
        return PairTest(subject, evidence, alpha).cases()
    cases = bound_cases if subject.expected.form == "bound" else exponent_cases
    return list(cases(subject, evidence, alpha))


def _setting(design: Design, points: Sequence[Point], cases: Sequence[Case]) -> str:
    """The levels that set the least favourable case apart from the others."""
    own, every = _worst(cases).points, [point for case in cases for point in case.points]
    said = []
    for column, name in enumerate(design.factor_names):
        levels = {points[point][column] for point in own}
        if len(levels) == 1 < len({points[point][column] for point in every}):
            said.append(f"{name} = {label(levels.pop())}")
    return ", ".join(said)


def summary_sentence(results: Sequence[HypothesisResult]) -> str:
    """One hypothesis in full, or else which of them have each verdict."""
    if len(results) == 1:
        return results[0].sentence()
    numbers: dict[str, list[str]] = {}
    for number, result in enumerate(results, 1):
        late = result.verdict == "supported" and not result.hypothesis.stated_before
        verdict = "supported, but stated after the trials were seen" if late else result.verdict
        numbers.setdefault(verdict, []).append(str(number))
    if len(numbers) == 1:
        every = "Both" if len(results) == 2 else f"All {len(results)}"
        return f"{every} hypotheses are {next(iter(numbers))}."
    clauses = [
        f"hypothesis {own[0]} is {verdict}"
        if len(own) == 1
        else f"hypotheses {listing(own, 8)} are {verdict}"
        for verdict, own in numbers.items()
    ]
    said = "; ".join(clauses)
    return f"{said[0].upper()}{said[1:]}."
