"""The suite view's answer: rivals over a set of benchmarks."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from tuiexp.analysis.answer import Answer
from tuiexp.analysis.compute.comparisons import baseline_of
from tuiexp.analysis.compute.selection import select_trials
from tuiexp.analysis.request import Request
from tuiexp.analysis.views.suite.plots import suite_plots
from tuiexp.analysis.views.suite.ranking_table import ranked_fields, ranking_table
from tuiexp.analysis.views.suite.scores import SuiteScores
from tuiexp.analysis.views.suite.sentence import suite_method, suite_notes, suite_sentence
from tuiexp.analysis.views.suite.virtual_best import scores_by, virtual_best_table
from tuiexp.design.model import Value
from tuiexp.errors import input_error
from tuiexp.store.trials import Trials


def answer(trials: Trials, request: Request) -> Answer:
    scores = SuiteScores(select_trials(trials, request))
    selection = scores.selection
    if not (scores.finished.any() or request.by):  # a subset that is too hard stays in sight
        why = selection.losses() or "there are too few trials"
        remedy = selection.remedies() or "Run more trials."
        raise input_error("", f"no rival finished any benchmark: {why}", remedy)
    base = int(np.argmax(scores.rivals.rival == (baseline_of(selection, scores.rivals) or 0)))
    ranked = ranked_fields(scores, base)
    return Answer(
        suite_sentence(scores, ranked),
        suite_method(scores, ranked),
        ranking_table(scores, ranked, base),
        suite_plots(scores, ranked),
        tuple(suite_notes(scores, ranked)),
        (virtual_best_table(scores, ranked),),
    )


def overview(
    name: str, trials: Trials, request: Request, subsets: Mapping[Value, Answer], joined: Answer
) -> Answer:
    """The subsets' joined answer, with a table and a plot that set their scores side by side."""
    table, plot = scores_by(name, SuiteScores(select_trials(trials, request)), subsets)
    return replace(joined, plots=(plot, *joined.plots), more_tables=(*joined.more_tables, table))
