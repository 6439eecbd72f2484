"""Verdicts and their methods in words, alike on the live screen and in the views."""

from collections import Counter

import numpy as np

from tuiexp.comparison.engine import Comparison
from tuiexp.comparison.instance_verdicts import friedman_tests
from tuiexp.comparison.instance_wording import wording_of
from tuiexp.comparison.verdicts import (
    HIGHER,
    LOWER,
    NOISE,
    ON_CAPPED_MEAN,
    ON_ROUNDS,
    TIE,
    TOO_FEW,
    UNDECIDED,
    UNFINISHED,
    WITHIN_MARGIN,
)
from tuiexp.comparison.wording import REASONS, lead_word
from tuiexp.design.indicator import Indicator
from tuiexp.design.model import Design
from tuiexp.design.roles import MIN_INSTANCES
from tuiexp.options import option
from tuiexp.stats.estimate import Estimate
from tuiexp.stats.sequences import LAST_LOOK_FROM, SEQUENCE_FROM
from tuiexp.text import counted

MORE_INSTANCES = "More instances may settle it, and so may more trials."


def verdict_cell(comparison: Comparison, pair: int, names: tuple[str, str]) -> str:
    """A pair's verdict in a few words, which name the better rival or the reason for none."""
    verdicts, indicator = comparison.verdicts, comparison.estimates.indicator
    verdict, reason = str(verdicts.verdict[pair]), str(verdicts.reason[pair])
    if verdict in (LOWER, HIGHER):
        winner = names[0] if (verdict == HIGHER) == (indicator.better == "higher") else names[1]
        basis = " (rounds)" if verdicts.basis[pair] == ON_ROUNDS else ""
        if verdicts.winner[pair] < 0 and not basis:
            basis = f" (worse {comparison.estimates.rules.score.title})"
        word = wording_of(comparison).lead if comparison.sample else lead_word(indicator)
        return f"{winner} {word}{basis}"
    if reason in (TIE, UNFINISHED):
        return reason
    return f"{UNDECIDED} ({reason})" if verdict == UNDECIDED and reason != NOISE else verdict


def verdict_notes(comparison: Comparison) -> list[str]:
    """What the marks in those cells mean, and what the verdicts are limited to."""
    verdicts, estimates, notes = comparison.verdicts, comparison.estimates, []
    if (verdicts.basis == ON_CAPPED_MEAN).any():
        notes.append("Timeouts count as the limit, so the verdicts are about capped times.")
    if ((verdicts.winner >= 0) & np.isnan(verdicts.p)).any():
        notes.append("The design says that the counts are exact, so they need no test.")
    if count := int(np.count_nonzero(verdicts.basis == ON_ROUNDS)):
        notes.append(
            f"In {counted(count, 'comparison')} the verdict is on who wins the rounds. The "
            "trials do not yet support one on the means, as they are too skewed or too few."
        )
    for reason, count in Counter(verdicts.reason.tolist()).items():
        if reason in REASONS:
            why = REASONS[reason]
            if reason == WITHIN_MARGIN:
                why += f" of {estimates.margin.describe(estimates.indicator.unit)}"
            verb = "is" if count == 1 else "are"
            notes.append(f"{counted(count, 'comparison')} {verb} undecided because {why}.")
    if not estimates.indicator.timed and (verdicts.constant & (verdicts.reason == TOO_FEW)).any():
        notes.append(
            "A few random counts can repeat by chance. If these can't vary, say so with "
            f'exact = ["{estimates.indicator.name}"] under [outputs].'
        )
    if comparison.instances and not comparison.instances.is_sample:
        why = f"a claim about others needs {MIN_INSTANCES}"
        notes.append(f"The verdicts concern just these instances: {why}.")
    return notes


def direction_notes(indicator: Indicator, effect: str) -> list[str]:
    """What follows from not knowing which way the indicator is better, if that is not known."""
    note = f"Which way {indicator.name} is better isn't known, so {effect}."
    return [] if indicator.better else [f"{note} Say which with {option('better')}."]


def interval_method(design: Design, means: Estimate) -> str:
    """The name of the intervals that these means get."""
    if means.proportion:
        return "Exact binomial intervals"
    textbook = design.outputs.interval == "t"
    return "Student t intervals" if textbook else "Student t intervals, widened for skew"


def verdict_method(comparison: Comparison, test: str = "") -> str:
    """How the verdicts were reached. `test` names the test, if it is not Student's."""
    estimates, pairs = comparison.estimates, comparison.pairs
    alpha, family = f"alpha {comparison.alpha:g}", comparison.family
    if estimates.fixed_size:
        used = ("Paired t" if paired else "Welch's t" for paired in set(pairs.paired.tolist()))
        method = f"{test or ' or '.join(used)} at {alpha}"
        if family > 1:
            method += f", Holm-adjusted over {family:,} comparisons"
    else:
        kind = "paired differences" if pairs.paired.all() else "differences of means"
        method = f"Confidence sequence on {kind} at {alpha}, safe to watch"
        if estimates.rules.of_suite:
            method = f"t tests on {kind} with Robbins's boundary at {alpha}, safe to watch"
        elif LAST_LOOK_FROM <= estimates.rules.last_look < SEQUENCE_FROM:
            method += ", with Robbins's boundary at the last round"
    if estimates.margin:
        method += f", with a margin of {estimates.margin.describe(estimates.indicator.unit)}"
    if (comparison.verdicts.basis == ON_ROUNDS).any():
        method += "; a sign test on the rounds where the means can't be trusted"
    if comparison.conclusive.sample:
        method += f"; over instances, {score_method(comparison.conclusive)}"
    return method


def score_method(over: Comparison) -> str:
    """The tests behind the verdicts over a sample of instances."""
    assert over.sample
    score = over.sample.score
    if score.kind == "rank":
        p, pairs = np.fmax.reduce(friedman_tests(over.sample)), "Wilcoxon's signed-rank test"
        shown = "< 0.001" if p < 0.001 else f"= {p:.2g}"
        return pairs if np.isnan(p) else f"Friedman's test (p {shown}) and {pairs}"
    if score.kind == "geometric":
        return "a t test on the logs of the ratios"
    if np.isnan(over.verdicts.ratio[0]).all():
        return f"a t test on the {score.title}"
    return f"t tests on the {score.title} and on the logs of the ratios, each at half of alpha"
