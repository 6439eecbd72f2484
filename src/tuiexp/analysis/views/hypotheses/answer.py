"""The answer of the hypotheses view."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from tuiexp.analysis.answer import Answer, Column, Heatmap, Plot, Row, Table
from tuiexp.analysis.compute.comparisons import estimates_of
from tuiexp.analysis.compute.selection import alpha_of, select_trials
from tuiexp.analysis.formatting import tables
from tuiexp.analysis.merge_runs import MergedTrials
from tuiexp.analysis.request import Request
from tuiexp.analysis.views.summary.answer import answer as summary_answer
from tuiexp.comparison.hypotheses.evidence import Evidence
from tuiexp.comparison.hypotheses.results import (
    HypothesisResult,
    judge_hypotheses,
    summary_sentence,
)
from tuiexp.comparison.layout import layout_of
from tuiexp.comparison.rivals import rivals_of
from tuiexp.design.hypotheses import FORMS, Subject
from tuiexp.design.keys.hypotheses import typed_hypothesis
from tuiexp.design.model.hypothesis import Hypothesis
from tuiexp.errors import input_error
from tuiexp.options import option
from tuiexp.store.trials import Trials
from tuiexp.text import interval, quantity


def answer(trials: Trials, request: Request) -> Answer:
    design = trials.design
    if isinstance(trials, MergedTrials):
        raise input_error("", "each run has its own hypotheses", "Open one run at a time.")
    if text := request.text("expect"):
        added = typed_hypothesis(text, option("expect"))
        Subject(added, design, trials.points, option("expect"))
        design = replace(design, hypotheses=(*design.hypotheses, added))
    if not design.hypotheses:
        remedy = f"State one under [[hypotheses]], or with {option('expect')}: {FORMS}."
        raise input_error("", "this run's design has no hypotheses", remedy)
    alpha = alpha_of(trials, request)
    results = judge_trials(replace(trials, design=design), alpha)
    kind = "Student's intervals" if trials.fixed_size else "Intervals that are safe to watch"
    shared = f", shared among {len(results)} hypotheses" if len(results) > 1 else ""
    return Answer(
        summary_sentence(results),
        f"{kind} at alpha {alpha:g}{shared}. A hypothesis is supported if its interval lies inside "
        "the expected range at every setting, and refuted if it lies outside at any",
        results_table(results),
        _means_plot(trials, design.hypotheses[0]),
        tuple(result_notes(results)),
    )


def _means_plot(trials: Trials, hypothesis: Hypothesis) -> tuple[Plot | Heatmap, ...]:
    """The summary view's plot of the indicator that a hypothesis is about."""
    return summary_answer(trials, Request(hypothesis.indicator or None)).plots[:1]


def judge_trials(trials: Trials, alpha: float | None = None) -> list[HypothesisResult]:
    """The results of the hypotheses in the design of these trials."""
    design, points = trials.design, trials.points
    layout, rivals = layout_of(design, points), rivals_of(design, points, design.rivals)

    @cache
    def evidence_of(name: str) -> Evidence:
        selection = select_trials(trials, Request(name))
        estimates = estimates_of(selection, rivals) if rivals else None
        found = selection.indicator, selection.estimates, trials.fixed_size
        return Evidence(design, layout, *found, estimates)

    return judge_hypotheses(design, points, evidence_of, alpha)


def results_table(results: Sequence[HypothesisResult]) -> Table:
    """A row for each hypothesis, with the estimate at its least favourable setting."""
    cases = [result.worst for result in results]
    number = f"{tables.HIDDEN}number"
    fields = {
        number: range(1, len(results) + 1),
        "claim": [result.hypothesis.claim or result.hypothesis.formula for result in results],
        "estimate": [case.estimate for case in cases],
        "ci_low": [case.low for case in cases],
        "ci_high": [case.high for case in cases],
        "verdict": [result.verdict for result in results],
        "stated": ["before" if one.hypothesis.stated_before else "after" for one in results],
        "expect": [result.hypothesis.formula for result in results],
        "quantity": [case.quantity for case in cases],
        "unit": [case.unit for case in cases],
        "setting": [result.setting for result in results],
    }

    def estimate(row: Row) -> str:
        known = row["ci_low"] is not None and row["ci_high"] is not None
        half = (row["ci_high"] - row["ci_low"]) / 2 if known else None
        return quantity(row["estimate"], row["unit"], half)

    columns = [
        *([tables.numbers("", number)] if len(results) > 1 else []),
        tables.words("hypothesis", "claim"),
        tables.words("verdict", "verdict"),
        tables.words("quantity", "quantity", spare=2),
        Column("estimate", estimate),
        Column(
            "interval", lambda row: interval(row["ci_low"], row["ci_high"], row["unit"]), spare=1
        ),
        *([tables.words("worst at", "setting", spare=3)] if any(fields["setting"]) else []),
        tables.words("stated", "stated", spare=0 if "after" in fields["stated"] else 4),
    ]
    return tables.table(fields, columns, "Hypotheses")


def result_notes(results: Sequence[HypothesisResult]) -> Iterator[str]:
    """What stands in the way of a verdict, and what to do next."""
    for number, result in enumerate(results, 1):
        if result.obstacle:
            yield f"Hypothesis {number} is undecided. {result.obstacle}"
    if late := sum(not result.hypothesis.stated_before for result in results):
        count = "One hypothesis was" if late == 1 else f"{late} hypotheses were"
        yield (
            f"{count} stated after the trials were seen, and those trials can only suggest it. "
            "The plan view offers a fresh run that tests it."
        )
    elif any(result.open for result in results):
        yield "The plan view sizes a run that can decide the hypotheses that are undecided."
