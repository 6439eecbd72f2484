"""The anytime view's answer."""

import math
from dataclasses import replace

from tuiexp.analysis.answer import Answer
from tuiexp.analysis.compute.best_so_far import with_traces
from tuiexp.analysis.request import Request
from tuiexp.analysis.views.anytime.quality import quality_answer
from tuiexp.analysis.views.anytime.samples import traced_samples
from tuiexp.analysis.views.anytime.target import target_answer
from tuiexp.errors import input_error
from tuiexp.options import option
from tuiexp.store.trials import Trials


def prepared(trials: Trials) -> Trials:
    """The trials with their traces, which then follow them through any choice of points."""
    if not trials.design.trace:
        remedy = 'Have the program report a value as it goes, and name it: [trace] y = "cost".'
        raise input_error("", "the anytime view needs traces, and the design has none", remedy)
    return replace(trials, rows=with_traces(trials.rows, trials.read_traces()))


def answer(trials: Trials, request: Request) -> Answer:
    traced = traced_samples(trials, request)
    if (target := request.number("target")) is None:
        return quality_answer(traced)
    if not math.isfinite(target):
        remedy = f"Give a value of {traced.indicator.name}."
        raise input_error(option("target"), f"{target} is not a number", remedy)
    return target_answer(traced, target)
