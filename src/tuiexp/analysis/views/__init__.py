"""The one list of analyses, and the options each takes. It loads no numpy."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

from tuiexp.analysis.answer import Answer
from tuiexp.design.figures import FIGURE_KEYS, LOG_AXES, FigureOptions
from tuiexp.design.model import Design
from tuiexp.design.revisions.goals import follows_history
from tuiexp.design.roles import MIN_INSTANCES
from tuiexp.errors import require_name
from tuiexp.options import Spelling, as_keyword, spell_options

if TYPE_CHECKING:
    from tuiexp.store.trials import Trials


@dataclass(frozen=True)
class ViewOption:
    """An option of a view. It is a flag of `analyze`, and a field of the Analysis screen."""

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
    statistic: str | None = None
    resampling: str | None = None
    baseline: str | None = None
    test: str | None = None
    margin: str | None = None
    better: str | None = None
    formula: str | None = None
    against: str | None = None
    kind: str | None = None
    penalty: float | None = None
    precision: str | None = None
    difference: str | None = None
    power: float | None = None
    by: str | None = None
    versus: str | None = None
    target: float | None = None
    title: str | None = None
    x_label: str | None = None
    y_label: str | None = None
    size: str | None = None
    log: str | None = None


@dataclass(frozen=True)
class View:
    """An analysis: its name, the question that it answers, and its options."""

    name: str
    help: str
    options: tuple[ViewOption, ...]


INDICATOR = ViewOption("indicator", "indicator", "An indicator, or an expression: comparisons / n.")
FACTOR = ViewOption("factor", "factor", "The factor whose levels are rivals.")
ALONG = ViewOption("along", "factor", "The factor or attribute along the x axis.")
BY = ViewOption("by", "factor", "Answer for each value of this attribute or factor apart.")
WHERE = ViewOption(
    "where", "text", 'Use only the points where this holds: n > 100 and rule == "mtf".'
)
TRANSFORM = ViewOption(
    "transform", "text", "Transform each value first: log, sqrt, or a power: 0.25."
)
ALPHA = ViewOption("alpha", "number", "The significance level; by default the design's, or 0.05.")
STATISTIC = ViewOption(
    "statistic",
    "text",
    "What to estimate: mean, median, a percentile such as p99, mode, variance, sd, skewness or "
    "kurtosis.",
)
RESAMPLING = ViewOption(
    "resampling", "choice", "Get the interval by resampling.", ("bootstrap", "jackknife")
)
BASELINE = ViewOption("baseline", "text", "The level that every other rival is compared with.")
TEST = ViewOption(
    "test",
    "choice",
    "Paired t or Welch (the default), permutation, Wilcoxon or Mann-Whitney, Kolmogorov-Smirnov.",
    ("t", "permutation", "rank", "ks"),
)
MARGIN = ViewOption(
    "margin",
    "text",
    "A rival wins only by more than this: 0.5, or 2%. By default 2% for times and rates.",
)
BETTER = ViewOption("better", "choice", "Which way the indicator is better.", ("lower", "higher"))
FORMULA = ViewOption(
    "formula",
    "text",
    "Fit the coefficients of this: a * comparisons + b * n + c. By default the design's; with "
    "none, growth laws are ranked.",
)
POOL = ViewOption("factor", "factor", "Pool the trials of each level of this factor.")
APART = ViewOption("factor", "factor", "Fit the formula to each level of this factor apart.")
BLUNT = ViewOption(
    "against", "indicator", "Another estimate of the same mean, to compare variances."
)
AGAINST = ViewOption("against", "indicator", "The other indicator, parameter or expression.")
KIND = ViewOption(
    "kind",
    "choice",
    "What the indicator is, which decides the mean.",
    ("count", "time", "rate", "ratio"),
)
PENALTY = ViewOption(
    "penalty", "number", "The k of PAR-k: a timeout costs k limits. By default 10."
)
PRECISION = ViewOption("precision", "text", "The half-width wanted, as a share of the mean: 1%.")
DIFFERENCE = ViewOption(
    "difference", "text", "The difference between rivals to detect: 0.5, or 2%."
)
POWER = ViewOption("power", "number", "The chance of detecting that difference. By default 0.8.")
VERSUS = ViewOption("versus", "text", "The rival that the scatter plot sets against the baseline.")
TARGET = ViewOption("target", "number", "The value of the trace that counts as a success.")
FIGURE_OPTIONS = (
    ViewOption("title", "text", "The plot's title."),
    ViewOption("x_label", "text", "The name of the plot's x axis."),
    ViewOption("y_label", "text", "The name of the plot's y axis."),
    ViewOption("size", "text", "A figure's width and height: 3.3x2.5 in inches, or 8.5x6cm."),
    ViewOption("log", "choice", "Which of the plot's axes are logarithmic.", LOG_AXES),
)
COMMON = (INDICATOR, WHERE, BY, TRANSFORM)
_CONTEST = (*COMMON, FACTOR, ALONG, ALPHA)

VIEWS = {
    view.name: replace(view, options=(*view.options, *FIGURE_OPTIONS))
    for view in (
        View("summary", "Means, medians and their intervals.", (*_CONTEST, STATISTIC, RESAMPLING)),
        View(
            "compare",
            "Which rival is ahead, and by how much.",
            (*_CONTEST, BASELINE, TEST, MARGIN, BETTER),
        ),
        View("crossover", "Where one rival overtakes another.", (*_CONTEST, BASELINE, BETTER)),
        View("growth", "How the cost grows with a size.", (*COMMON, ALONG, ALPHA, FORMULA, APART)),
        View("effects", "Which factors matter, alone and together.", _CONTEST),
        View(
            "distribution",
            "The shape of the trials, and any oddity.",
            (*COMMON, POOL, ALONG, PENALTY),
        ),
        View(
            "correlation",
            "Whether two values move together.",
            (*COMMON, AGAINST, POOL, ALONG, ALPHA),
        ),
        View(
            "suite",
            "Rivals over a set of benchmarks.",
            (*_CONTEST, BASELINE, VERSUS, KIND, PENALTY, BETTER),
        ),
        View("variance", "What each variance reduction gains.", (*COMMON, FACTOR, ALONG, BLUNT)),
        View(
            "plan",
            "How many trials an answer needs, and what to run next.",
            (INDICATOR, WHERE, FACTOR, ALONG, ALPHA, PRECISION, DIFFERENCE, POWER),
        ),
        View(
            "anytime",
            "How quality improves within a trial.",
            (TARGET, WHERE, BY, POOL, ALPHA, BETTER),
        ),
        View(
            "revisions",
            "At which commits the performance changed.",
            (INDICATOR, WHERE, ALPHA, MARGIN, BETTER),
        ),
        View("tuning", "The recommended configuration, its gain, and what mattered.", (ALPHA,)),
    )
}


def default_views(design: Design) -> tuple[str, ...]:
    """The views the design asks for, or else those that suit it. The first is shown first."""
    if design.outputs.views:
        return design.outputs.views
    if design.tuned:
        return ("tuning",)
    if follows_history(design):
        return ("revisions", "summary")
    if design.stop.crossover:
        return ("crossover", "compare", "summary")
    if design.stop.best:
        return ("compare", "summary")
    if design.trace:
        return ("anytime", *default_views(replace(design, trace=None)))
    if design.outputs.formula:
        return ("growth", "summary")
    if design.points.fraction or design.points.latin:
        return ("effects", "summary")
    varied, roles = design.varied, design.roles
    if not varied:
        return ("summary", "variance" if design.variance.in_use else "distribution")
    named = design.outputs.compare or design.outputs.series
    racing = design.rivals in [factor.name for factor in varied]
    sizes = sorted(map(float, design.factor(roles.size).levels)) if roles.size else []
    sizes = sizes if len(sizes) > 2 else []
    replicated = design.trials > 1
    instances = len(design.factor(roles.instances).levels) if roles.instances else 0
    if racing and instances >= MIN_INSTANCES:
        return ("suite", "compare", "summary")
    suited = {
        "effects": len(varied) > 2 and not named,
        "suite": racing
        and not replicated
        and (instances or sum(not f.numeric for f in varied) > 1),
        "compare": racing and replicated,
        "growth": bool(sizes) and sizes[0] > 0 and (not racing or sizes[-1] > 1.9 * sizes[-2]),
        "crossover": racing and replicated and bool(sizes),
        "summary": True,
        "variance": design.variance.in_use,
    }
    return tuple(view for view, suits in suited.items() if suits)


def analyze(
    view: str, trials: Trials, request: Request | None = None, spelling: Spelling = as_keyword
) -> Answer:
    """A view's answer, from the function `answer(trials, request)` in the module of its name.

    It raises InputError, with the reason and what to run, if the trials can't support the view.
    """
    import numpy as np

    from tuiexp.analysis.answering import view_answer
    from tuiexp.analysis.formatting.appearance import finished_plots

    view, request = require_name(view, VIEWS, "view", "view"), request or Request()
    # What the trials can't give is NaN inside a view, and None in its answer.
    with np.errstate(all="ignore"):
        answer = view_answer(view, trials, request)
    figure = FigureOptions(*(getattr(request, key) for key in FIGURE_KEYS))
    return replace(
        answer,
        plots=finished_plots(view, answer.plots, trials.design, figure),
        notes=tuple(spell_options(note, spelling) for note in answer.notes),
    )
