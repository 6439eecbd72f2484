"""The list of views, and asking one of them. It loads no numpy.

Each view is a folder, which declares it as `VIEW` and has `answer(trials, request)` in answer.py.
A small one can be a single module with both.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from importlib import import_module
from typing import TYPE_CHECKING

from tuiexp.analysis.declaration import View
from tuiexp.analysis.default_views import default_views
from tuiexp.analysis.request import Request
from tuiexp.design.figures import EVERY_PLOT
from tuiexp.design.model import Design
from tuiexp.errors import Problem, require_name, suggest
from tuiexp.options import Spelling, as_keyword

if TYPE_CHECKING:
    from tuiexp.analysis.answer import Answer
    from tuiexp.store.trials import Trials

__all__ = ["VIEWS", "Request", "analyze", "default_views", "design_problems"]

_NAMES = (
    *("summary", "compare", "crossover", "growth", "effects", "distribution", "correlation"),
    *("suite", "tradeoff", "variance", "plan", "anytime", "revisions", "tuning", "hypotheses"),
)
VIEWS: dict[str, View] = {name: import_module(f"{__name__}.{name}").VIEW for name in _NAMES}


def design_problems(design: Design) -> Iterator[Problem]:
    """The views and plots that a design names, but that don't exist."""
    for name in design.outputs.views:
        if name not in VIEWS:
            yield Problem("outputs.views", f"unknown view '{name}'", suggest(name, VIEWS))
    plots = [name for view in VIEWS.values() for name in view.plot_names]
    for key in design.figures:
        name = re.sub(r"-[1-9]\d*$", "", key)  # a view's plot may go by its number
        if name not in (known := [EVERY_PLOT, *plots, *VIEWS] if name == key else [*VIEWS]):
            yield Problem(f"figures.{key}", f"unknown plot '{name}'", suggest(name, known))


def analyze(
    view: str, trials: Trials, request: Request | None = None, spelling: Spelling = as_keyword
) -> Answer:
    """A view's answer, with the options in its notes spelled for a front end.

    It raises InputError, with the reason and what to run, if the trials can't support the view.
    """
    from tuiexp.analysis.answering import view_answer  # polars is slow to load

    view = require_name(view, VIEWS, "view", "view")
    module = import_module(f"{__name__}.{view}")
    if hasattr(module, "__path__"):
        module = import_module(".answer", module.__name__)
    return view_answer(VIEWS[view], module, trials, request or Request(), spelling)
