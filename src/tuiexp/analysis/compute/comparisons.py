"""The comparison of a selection's rivals, for every view that has rivals."""

from dataclasses import replace

import numpy as np

from tuiexp.analysis.compute.selection import Selection
from tuiexp.analysis.compute.separate_runs import separate_runs_of
from tuiexp.analysis.merge_runs import MergedTrials
from tuiexp.comparison.engine import Comparison
from tuiexp.comparison.estimates import Estimates, PairEstimates
from tuiexp.comparison.layout import layout_of
from tuiexp.comparison.rivals import Rivals
from tuiexp.comparison.rules import rules_of, stated_margin, usual_margin
from tuiexp.comparison.separate_runs import widened_margin
from tuiexp.design.margin import Margin, read_margin
from tuiexp.errors import input_error, require_name
from tuiexp.options import option
from tuiexp.stats.groups import Indexes
from tuiexp.text import label


def comparison_of(selection: Selection) -> Comparison:
    """The comparison that the request asks for. Raises InputError if no two points are rivals."""
    rivals = require_rivals(selection)
    if not rivals.pair_count:
        what = f"no two design points differ in {rivals.factor} alone"
        remedy = "Use the effects view, or run the rivals at the same levels."
        raise input_error(option("factor"), what, remedy)
    estimates = estimates_of(selection, rivals)
    return Comparison(estimates, selection.alpha, baseline_of(selection, rivals))


def has_pairs(selection: Selection) -> bool:
    """Whether any two points are rivals."""
    factor = selection.rivals()
    return factor in selection.varied and require_rivals(selection).pair_count > 0


def require_rivals(selection: Selection) -> Rivals:
    factor, trials = selection.rivals(), selection.trials
    if factor is None or factor not in selection.varied:
        what = f"{factor} has only one level" if factor else "no factor has two levels"
        remedy = "Run two or more levels of a factor, or open two runs together."
        raise input_error(option("factor"), f"there are no rivals to compare: {what}", remedy)
    design = trials.design_for(factor) if isinstance(trials, MergedTrials) else trials.design
    return Rivals(layout_of(design, trials.points), factor)


def estimates_of(selection: Selection, rivals: Rivals) -> Estimates:
    """Times from separate runs are not paired, and have a wider margin."""
    indicator, streams, runs = selection.indicator, selection.streams, separate_runs_of(selection)
    margin, note = usual_margin(indicator, stated := _stated(selection)), ""
    if runs and runs.counts.divide(rivals):
        margin = widened_margin(indicator, stated, runs.shift)
        note = runs.margin_note(margin.describe(indicator.unit), stated=stated is not None)

    def pairs(a: Indexes, b: Indexes) -> PairEstimates:
        paired = np.equal(streams[a], streams[b])
        if runs:
            paired &= ~runs.counts.apart(a, b)
        return selection.capped.pairs(a, b, paired, margin)

    points, fixed_size = selection.estimates, selection.trials.fixed_size
    rules = replace(rules_of(selection.design, indicator), score=selection.score, margin=margin)
    suited = selection.suited_means
    return Estimates(rivals, indicator, rules, points, pairs, fixed_size, note, suited)


def baseline_of(selection: Selection, rivals: Rivals) -> int | None:
    """The rival that is asked for as the baseline; among runs opened together, the first."""
    if word := selection.request.baseline:
        return rival_named(rivals, word, option("baseline"))
    trials = selection.trials
    return 0 if isinstance(trials, MergedTrials) and rivals.factor == trials.run_factor else None


def rival_named(rivals: Rivals, word: str, where: str) -> int:
    spelled = {label(level): rival for rival, level in enumerate(rivals.levels)}
    return spelled[require_name(word, spelled, where, f"level of {rivals.factor}")]


def _stated(selection: Selection) -> Margin | None:
    if (text := selection.request.margin) is not None and str(text).strip():
        return read_margin(text, option("margin"))
    return stated_margin(selection.design, selection.indicator)
