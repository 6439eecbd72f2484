"""The anytime view: how quality improves within a trial, and how soon it reaches a target."""

import math
from dataclasses import replace

from tuiexp.analysis.answer import Answer
from tuiexp.analysis.compute.progress import with_traces
from tuiexp.analysis.views import Request
from tuiexp.analysis.views.anytime.quality import quality_answer
from tuiexp.analysis.views.anytime.target import target_answer
from tuiexp.analysis.views.anytime.traced import traced_samples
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
    if request.target is None:
        return quality_answer(traced)
    if not math.isfinite(request.target):
        remedy = f"Give a value of {traced.indicator.name}."
        raise input_error(option("target"), f"{request.target} is not a number", remedy)
    return target_answer(traced, request.target)
