"""What a view's options come to when they are left unset."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from tuiexp.analysis.compute.attributes import with_attribute_factors, with_reported_attributes
from tuiexp.analysis.compute.comparisons import baseline_of, margin_in_use, require_rivals
from tuiexp.analysis.compute.penalty import penalty_of
from tuiexp.analysis.compute.samples import samples_of
from tuiexp.analysis.compute.selection import Selection, select_trials
from tuiexp.analysis.compute.sittings import sittings_of
from tuiexp.analysis.views import APART, BLUNT, POOL, VIEWS, Request, ViewOption
from tuiexp.analysis.views.plan.pilot import DEFAULT_POWER, DEFAULT_PRECISION
from tuiexp.errors import InputError
from tuiexp.store.trials import Trials

NONE = "none"


def options_in_use(view: str, trials: Trials, request: Request) -> dict[str, str]:
    """The value of each unset option, in words. One that the trials can't give is left out."""
    found = {}
    with suppress(InputError), np.errstate(all="ignore"):
        trials = with_reported_attributes(view, trials, request)
        selection = select_trials(*with_attribute_factors(view, trials, replace(request, by=None)))
        for option in VIEWS[view].options:
            with suppress(InputError):
                if getattr(request, option.name) is None and (
                    value := _value(view, option, selection)
                ):
                    found[option.name] = value
    return found


def _value(view: str, option: ViewOption, selection: Selection) -> str | None:
    if view == "anytime" and option.name == "better":
        return "as the traces go"
    if option == POOL and view in ("distribution", "anytime"):
        return ", ".join(samples_of(selection).factors) or NONE
    if option in (POOL, APART, BLUNT):
        return NONE
    if option.name == "along":
        return _along(view, selection) or NONE
    if option.name == "baseline":
        return _baseline(view, selection)
    rule = _RULES.get(option.name)
    return rule(selection) if rule else None


def _along(view: str, selection: Selection) -> str | None:
    if view == "growth":
        return selection.size()
    if view == "crossover":
        return selection.size(*require_rivals(selection).factors)
    if view in ("correlation", "distribution", "effects"):
        return None
    if view == "summary" and not selection.request.factor:
        return selection.along()
    return selection.along(selection.rivals())


def _baseline(view: str, selection: Selection) -> str | None:
    rivals = require_rivals(selection)
    if (baseline := baseline_of(selection, rivals)) is not None:
        return rivals.names[baseline]
    return rivals.names[0] if view == "suite" else "none: every pair"


def _margin(selection: Selection) -> str:
    margin, _ = margin_in_use(selection, require_rivals(selection), sittings_of(selection))
    return margin.describe(selection.indicator.unit)


def _against(selection: Selection) -> str:
    from tuiexp.analysis.views.correlation import other_value

    return other_value(selection).indicator.name


_RULES: dict[str, Callable[[Selection], str | None]] = {
    "indicator": lambda selection: selection.indicator.name,
    "where": lambda _: "every point",
    "by": lambda _: NONE,
    "target": lambda _: NONE,
    "transform": lambda _: NONE,
    "factor": lambda selection: selection.rivals() or NONE,
    "alpha": lambda selection: f"{selection.alpha:g}",
    "versus": lambda _: "the best other rival",
    "statistic": lambda _: "mean",
    "resampling": lambda _: NONE,
    "test": lambda _: "t",
    "margin": _margin,
    "better": lambda selection: selection.indicator.better or "lower",
    "formula": lambda selection: selection.design.outputs.formula or NONE,
    "against": _against,
    "kind": lambda selection: selection.indicator.kind,
    "penalty": lambda selection: (
        f"{penalty_of(selection):g}" if selection.indicator.kind == "time" else NONE
    ),
    "precision": lambda _: f"{DEFAULT_PRECISION:.0%}",
    "difference": lambda _: "the one observed",
    "power": lambda _: f"{DEFAULT_POWER:g}",
}
