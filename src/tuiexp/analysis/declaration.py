"""What a view declares about itself, and the options that views share. It loads no numpy."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal

from tuiexp.analysis.request import Request
from tuiexp.design.figures import LOG_AXES
from tuiexp.design.model import Design
from tuiexp.design.score_name import SCORE_NAMES
from tuiexp.design.strategy import strategy_of

if TYPE_CHECKING:
    from tuiexp.analysis.compute.selection import Selection


@dataclass(frozen=True)
class ViewOption:
    """An option of a view: a flag of `analyze`, a field of the Analysis screen, and a keyword.

    On the screen, its value carries over to every view that has an equal option.
    """

    name: str
    kind: Literal["indicator", "quantity", "factor", "rival", "choice", "number", "text"]
    """A quantity is an indicator or a numeric parameter."""
    help: str
    default: str | Callable[[Selection], str | None] = field(default="none", compare=False)
    """What it comes to when it is left unset, in words."""
    choices: tuple[str, ...] = ()
    replaces_instances: bool = field(default=False, compare=False)
    """Whether an attribute that it names takes the place of the instances that it describes."""


@dataclass(frozen=True)
class View:
    """An analysis: its name, the question that it answers, its options and when it applies."""

    name: str
    question: str
    data_options: tuple[ViewOption, ...]
    """Its options, apart from those for figures, which every view takes."""
    needs: str = ""
    applies: Callable[[Design], bool] = lambda _: True
    """Whether a design has what the view `needs`."""
    after_steering: bool = False
    """Whether its answer holds for a run that chose where its trials went."""
    after_search: bool = False
    """Whether it applies to a tuning run, whose design points keep changing."""
    along: Literal["attribute", "size", "quantity", "factor"] = "attribute"
    """What its x axis can be: a factor or an attribute; a numeric one, with one curve through all
    the instances; any number of a trial; or only a factor of the design."""
    formula: Callable[[Design, Request], str | None] = lambda *_: None
    """A formula that it fits. The attributes in it take the place of the instances."""
    plot_names: tuple[str, ...] = ()
    """The names by which [figures] can choose its plots."""
    finds_regressions: bool = False

    @property
    def options(self) -> tuple[ViewOption, ...]:
        return (*self.data_options, *FIGURE_OPTIONS)

    def unmet_need(self, design: Design) -> str:
        """What the design lacks for this view; empty if the view applies."""
        if not (self.after_search or strategy_of(design).repeats_points):
            return "the same design points throughout, which a search doesn't have"
        return "" if self.applies(design) else self.needs


def count_sizes(design: Design, levels: int = 2) -> int:
    """How many factors and attributes might serve as a size with at least so many levels."""
    sizes = (factor.numeric and len(factor.levels) >= levels for factor in design.varied)
    return sum(sizes) + len(design.attributes)


def _baseline(selection: Selection) -> str:
    from tuiexp.analysis.compute.comparisons import baseline_of, require_rivals

    baseline = baseline_of(selection, rivals := require_rivals(selection))
    return "none: every pair" if baseline is None else rivals.names[baseline]


def _margin(selection: Selection) -> str:
    from tuiexp.analysis.compute.comparisons import estimates_of, require_rivals

    margin = estimates_of(selection, require_rivals(selection)).margin
    return margin.describe(selection.indicator.unit)


def pooled_factors(selection: Selection) -> str:
    from tuiexp.analysis.compute.samples import samples_of

    return ", ".join(samples_of(selection).factors)


INDICATOR = ViewOption(
    "indicator",
    "indicator",
    "An indicator, or an expression: comparisons / n.",
    lambda selection: selection.indicator.name,
)
FACTOR = ViewOption(
    "factor",
    "factor",
    "The factor whose levels are rivals.",
    lambda selection: selection.rivals(),
    replaces_instances=True,
)
POOL = ViewOption("factor", "factor", "Pool the trials of each level of this factor.")
ALONG = ViewOption(
    "along",
    "factor",
    "The factor or attribute along the x axis.",
    lambda selection: selection.along(selection.rivals()),
)
BY = ViewOption("by", "factor", "Answer for each value of this attribute or factor apart.")
WHERE = ViewOption(
    "where",
    "text",
    'Use only the points where this holds: n > 100 and rule == "mtf".',
    "every point",
)
TRANSFORM = ViewOption(
    "transform", "text", "Transform each value first: log, sqrt, or a power: 0.25."
)
ALPHA = ViewOption(
    "alpha",
    "number",
    "The significance level; by default the design's, or 0.05.",
    lambda selection: f"{selection.alpha:g}",
)
BASELINE = ViewOption(
    "baseline", "rival", "The level that every other rival is compared with.", _baseline
)
MARGIN = ViewOption(
    "margin",
    "text",
    "A rival wins only by more than this: 0.5, or 2%. By default 2% for times and rates.",
    _margin,
)
BETTER = ViewOption(
    "better",
    "choice",
    "Which way the indicator is better.",
    lambda selection: selection.indicator.better or "not known",
    ("lower", "higher"),
)
SCORE = ViewOption(
    "score",
    "choice",
    "What ranks the rivals. By default par10 under a time limit, and otherwise the mean.",
    lambda selection: selection.score_name or ("par10" if selection.score.limit else "mean"),
    SCORE_NAMES,
)
PENALTY = ViewOption(
    "penalty",
    "number",
    "The k of PAR-k: a timeout costs k limits. By default 10.",
    lambda selection: f"{selection.penalty:g}" if selection.takes_penalty else None,
)
FIGURE_OPTIONS = tuple(
    replace(option, default="as the view draws it")
    for option in (
        ViewOption("title", "text", "The plot's title."),
        ViewOption("x_label", "text", "The name of the plot's x axis."),
        ViewOption("y_label", "text", "The name of the plot's y axis."),
        ViewOption("size", "text", "A figure's width and height: 3.3x2.5 in inches, or 8.5x6cm."),
        ViewOption("log", "choice", "Which of the plot's axes are logarithmic.", choices=LOG_AXES),
    )
)
COMMON = (INDICATOR, WHERE, BY, TRANSFORM)
OF_RIVALS = (*COMMON, FACTOR, ALONG, ALPHA)
