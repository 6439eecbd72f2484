"""Asking a view: with the attributes that it needs, and once for each block if there are any."""

from dataclasses import replace
from importlib import import_module

from tuiexp.analysis import views
from tuiexp.analysis.answer import Answer
from tuiexp.analysis.blocks import answers_by, block_name, joined_answer
from tuiexp.analysis.compute.attributes import with_attribute_factors, with_reported_attributes
from tuiexp.analysis.views import BASELINE, VIEWS, Request, default_views
from tuiexp.design.model import Design, Outputs
from tuiexp.errors import input_error
from tuiexp.options import option
from tuiexp.store.trials import Trials

_FOR_STEERED_RUNS = ("compare", "crossover", "tuning", "revisions", "plan")
"""The other views go by each point's own mean."""


def _steered_view(design: Design) -> str:
    return default_views(replace(design, outputs=Outputs()))[0]


def view_answer(view: str, trials: Trials, request: Request) -> Answer:
    """The answer of the view's module.

    Its `prepared`, if any, first adds to the trials, and its `overview` to an answer in blocks.
    """
    module = import_module(f"{views.__name__}.{view}")

    def answer(trials: Trials, request: Request) -> Answer:
        trials, request = with_attribute_factors(view, trials, request)
        found: Answer = module.answer(trials, request)
        return replace(found, notes=(*trials.notes, *found.notes))

    if trials.design.steered and view not in _FOR_STEERED_RUNS:
        note = (
            "This run chose where its trials went, so its points had different rounds or "
            f"instances. Go by the {_steered_view(trials.design)} view."
        )
        trials = replace(trials, notes=(*trials.notes, note))
    if hasattr(module, "prepared"):
        trials = module.prepared(trials)
    trials = with_reported_attributes(view, trials, request)
    if not request.by:
        return answer(trials, request)
    name = block_name(trials, request)
    rivals = trials.design.rivals
    if BASELINE in VIEWS[view].options and not request.factor and rivals != request.along:
        if name in trials.design.roles.rivals:
            what = f"the levels of {name} are the rivals, so each block would have only one"
            remedy = f"Choose an attribute, or other rivals with {option('factor')}."
            raise input_error(option("by"), what, remedy)
        request = replace(request, factor=rivals)  # a block with one rival must not choose others
    found = answers_by(name, answer, trials, request)
    joined = joined_answer(name, found)
    if hasattr(module, "overview"):
        blocks = {value: one for value, one in found.items() if isinstance(one, Answer)}
        whole = with_attribute_factors(view, trials, request)
        joined = module.overview(name, *whole, blocks, joined)
    return joined
