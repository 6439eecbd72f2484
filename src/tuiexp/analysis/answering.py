"""Asking a view: with the attributes that it needs, and once for each subset if there are any."""

from contextlib import suppress
from dataclasses import replace
from types import ModuleType

import numpy as np

from tuiexp.analysis.answer import Answer
from tuiexp.analysis.attributes import with_attribute_factors, with_reported_attributes
from tuiexp.analysis.compute.selection import select_trials
from tuiexp.analysis.declaration import BASELINE, View
from tuiexp.analysis.formatting.appearance import finished_plots
from tuiexp.analysis.request import Request
from tuiexp.analysis.subsets import answers_by, joined_answer, subset_name
from tuiexp.design.figures import FIGURE_KEYS, FigureOptions
from tuiexp.design.strategy import strategy_of
from tuiexp.errors import InputError, input_error, require_name
from tuiexp.options import Spelling, option
from tuiexp.store.trials import Trials


def view_answer(
    view: View, module: ModuleType, trials: Trials, request: Request, spelling: Spelling
) -> Answer:
    """The answer that the view's module gives, with its plots as the user wants them."""
    strategy = strategy_of(trials.design)
    if strategy.steers and not view.after_steering:
        note = (
            "This run chose where its trials went, so its points had different rounds or "
            f"instances. Go by the {strategy.views[0]} view."
        )
        trials = replace(trials, notes=(*trials.notes, note))
    given = request.given()
    for one in (one for one in view.options if one.choices and one.name in given):
        given[one.name] = require_name(
            str(given[one.name]), one.choices, option(one.name), "choice"
        )
    request = Request.of(**given)
    # What the trials can't give is NaN inside a view, and None in its answer.
    with np.errstate(all="ignore"):
        answer = _module_answer(view, module, trials, request)
    figure = FigureOptions(*map(request.text, FIGURE_KEYS))
    return replace(
        answer, plots=finished_plots(view.name, answer.plots, trials.design, figure)
    ).spelled(spelling)


def _module_answer(view: View, module: ModuleType, trials: Trials, request: Request) -> Answer:
    """Its `prepared`, if any, first adds to the trials, and its `overview` to joined subsets."""

    def answer(trials: Trials, request: Request) -> Answer:
        trials, request = with_attribute_factors(view, trials, request)
        found: Answer = module.answer(trials, request)
        return replace(found, notes=(*trials.notes, *found.notes))

    if hasattr(module, "prepared"):
        trials = module.prepared(trials)
    trials = with_reported_attributes(view, trials, request)
    if not request.by:
        return answer(trials, request)
    name = subset_name(trials, request)
    rivals = trials.design.rivals
    if BASELINE in view.options and not request.factor and rivals != request.along:
        if name in trials.design.roles.rivals:
            what = f"the levels of {name} are the rivals, so each subset would have only one"
            remedy = f"Choose an attribute, or other rivals with {option('factor')}."
            raise input_error(option("by"), what, remedy)
        request = replace(request, factor=rivals)  # a subset with one rival must not choose others
    found = answers_by(name, answer, trials, request)
    joined = joined_answer(name, found)
    if hasattr(module, "overview"):
        subsets = {value: one for value, one in found.items() if isinstance(one, Answer)}
        whole = with_attribute_factors(view, trials, request)
        joined = module.overview(name, *whole, subsets, joined)
    return joined


def options_in_use(view: View, trials: Trials, request: Request) -> dict[str, str]:
    """The value of each unset option, in words. One that the trials can't give is left out."""
    found = {}
    with suppress(InputError), np.errstate(all="ignore"):
        trials = with_reported_attributes(view, trials, request)
        selection = select_trials(*with_attribute_factors(view, trials, replace(request, by=None)))
        for unset in (one for one in view.options if request.text(one.name) is None):
            with suppress(InputError):
                words = unset.default(selection) if callable(unset.default) else unset.default
                found[unset.name] = words or "none"
    return found
