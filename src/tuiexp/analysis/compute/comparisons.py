"""The comparison of a selection's rivals, for every view that has rivals."""

from dataclasses import replace

import numpy as np

from tuiexp.analysis.compute.selection import Selection
from tuiexp.analysis.merge_runs import MergedTrials
from tuiexp.comparison.engine import Comparison
from tuiexp.comparison.estimates import Estimates, PairEstimates
from tuiexp.comparison.rivals import Rivals
from tuiexp.comparison.rules import margin_of, stated_margin
from tuiexp.design.margin import Margin, read_margin
from tuiexp.errors import input_error, require_name
from tuiexp.options import option
from tuiexp.stats.groups import Indexes
from tuiexp.text import label

UNMEASURED_SHIFT = Margin(share=0.1)
"""The margin between timed runs when it is not known how the machine's speed changed."""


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
    return Rivals(design, trials.points, factor)


def estimates_of(selection: Selection, rivals: Rivals) -> Estimates:
    margin, streams = _margin(selection, rivals), selection.streams

    def pairs(a: Indexes, b: Indexes) -> PairEstimates:
        return selection.capped.pairs(a, b, np.equal(streams[a], streams[b]), margin)

    fixed_size = selection.trials.fixed_size
    return Estimates(rivals, selection.indicator, margin, selection.estimates, pairs, fixed_size)


def baseline_of(selection: Selection, rivals: Rivals) -> int | None:
    """The rival that is asked for as the baseline; among runs opened together, the first."""
    if word := selection.request.baseline:
        return rival_named(rivals, word, option("baseline"))
    trials = selection.trials
    return 0 if isinstance(trials, MergedTrials) and rivals.factor == trials.run_factor else None


def rival_named(rivals: Rivals, word: str, where: str) -> int:
    spelled = {label(level): rival for rival, level in enumerate(rivals.levels)}
    return spelled[require_name(word, spelled, where, f"level of {rivals.factor}")]


def margin_note(selection: Selection, rivals: Rivals) -> str:
    """Why times from separate runs have a wider margin; empty for any others."""
    if not (merged := _timed_apart(selection, rivals)):
        return ""
    margin = _margin(selection, rivals).describe(selection.indicator.unit)
    better = "Timing both versions in one run tells smaller changes apart."
    if merged.speed_shift is not None:
        shift = f"The machine's own speed differed by {merged.speed_shift:.1%} between the runs"
        return f"{shift}, so the margin is {margin}. {better}"
    if _stated(selection) is not None:
        return "The machine's speed was not measured in every run, so its changes count too."
    return (
        "The machine's speed was not measured in every run, so only a change of over "
        f"{margin} counts. {better}"
    )


def _margin(selection: Selection, rivals: Rivals) -> Margin:
    stated = _stated(selection)
    margin = margin_of(selection.design, selection.indicator) if stated is None else stated
    if not (merged := _timed_apart(selection, rivals)):
        return margin
    if merged.speed_shift is None:
        return UNMEASURED_SHIFT if stated is None else stated
    return replace(margin, share=margin.share + merged.speed_shift)


def _stated(selection: Selection) -> Margin | None:
    if (text := selection.request.margin) is not None and str(text).strip():
        return read_margin(text, option("margin"))
    return stated_margin(selection.design, selection.indicator)


def _timed_apart(selection: Selection, rivals: Rivals) -> MergedTrials | None:
    """The trials, if these rivals' times come from separate runs."""
    trials = selection.trials
    if isinstance(trials, MergedTrials) and trials.run_factor in rivals.factors:
        return trials if selection.indicator.timed else None
    return None
