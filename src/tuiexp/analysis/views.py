"""The one list of analyses, and the options each takes. It loads no numpy."""

from __future__ import annotations

from dataclasses import dataclass, replace
from importlib import import_module
from typing import TYPE_CHECKING, Literal

from tuiexp.analysis.answer import Answer

if TYPE_CHECKING:
    from tuiexp.store.trials import Trials


@dataclass(frozen=True)
class Option:
    """Declared once: it is a flag of `analyze`, and a field of the Analysis screen."""

    name: str
    """The field of `Request` that it sets."""
    kind: Literal["indicator", "factor", "choice", "number", "text"]
    help: str
    choices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Request:
    """A user's choices, as typed. None leaves the choice to the design."""

    indicator: str | None = None
    factor: str | None = None
    along: str | None = None
    where: str | None = None
    transform: str | None = None
    alpha: float | None = None


@dataclass(frozen=True)
class View:
    name: str
    help: str
    options: tuple[Option, ...]


INDICATOR = Option("indicator", "indicator", "An indicator, or an expression: comparisons / n.")
FACTOR = Option("factor", "factor", "The factor whose levels are rivals.")
ALONG = Option("along", "factor", "The factor along the x axis.")
WHERE = Option("where", "text", 'Use only the points where this holds: n > 100 and rule == "mtf".')
TRANSFORM = Option("transform", "text", "Transform each value first: log, sqrt, or a power: 0.25.")
ALPHA = Option("alpha", "number", "The significance level; by default the design's, or 0.05.")
COMMON = (INDICATOR, WHERE, TRANSFORM)

VIEWS = {
    view.name: view
    for view in (View("summary", "Means, medians and their intervals.", (*COMMON, FACTOR, ALONG)),)
}


def analyze(view: str, trials: Trials, request: Request | None = None) -> Answer:
    """Raises InputError, with the reason and what to run, if the trials can't support the view.

    The view is the function `answer(trials, request)` in the module of its name.
    """
    answer: Answer = import_module(f"tuiexp.analysis.{view}").answer(trials, request or Request())
    return replace(answer, notes=(*trials.notes, *answer.notes))
