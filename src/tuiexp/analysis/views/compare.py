"""The compare view: differences, ratios and verdicts between rivals."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuiexp.analysis.answer import Answer, Axis, Column, Row
from tuiexp.analysis.compute.comparisons import Comparisons, comparisons_of
from tuiexp.analysis.compute.selection import select_trials
from tuiexp.analysis.formatting import tables
from tuiexp.analysis.formatting.notes import (
    MORE_TRIALS,
    ahead,
    floor_notes,
    listing,
    loss_notes,
    sequence_note,
)
from tuiexp.analysis.formatting.ranking import standings
from tuiexp.analysis.formatting.values import half_width, level_name, versus
from tuiexp.analysis.views import TEST, Request
from tuiexp.design.status import OK
from tuiexp.errors import input_error, require_name
from tuiexp.options import option
from tuiexp.stats.estimate import Floats
from tuiexp.stats.ratios import fieller
from tuiexp.stats.verdicts import HIGHER, LOWER, UNDECIDED, Verdicts
from tuiexp.store.trials import Trials
from tuiexp.text import counted, number

MAX_TESTED = {"permutation": 100, "rank": 5000, "ks": 5000}
_TEST_NAMES = {
    "t": ("Paired t", "Welch's t"),
    "permutation": ("Permutation test, swapping within pairs", "Permutation test, pooling"),
    "rank": ("Wilcoxon signed-rank test", "Mann-Whitney test"),
    "ks": ("Kolmogorov-Smirnov test",) * 2,
}


def answer(trials: Trials, request: Request) -> Answer:
    selection = select_trials(trials, request)
    comparisons = comparisons_of(selection)
    selection.require_values()
    test = require_name(request.test or "t", TEST.choices, option("test"), "test")
    verdicts, raw_p = _judged(comparisons, test if trials.fixed_size else "t")
    ratio, speedup = _ratios(comparisons, verdicts)
    gaps, block = comparisons.differences, selection.design.variance.block
    fields: dict[str, Any] = {
        "a": selection.levels(comparisons.factor, comparisons.a),
        "b": selection.levels(comparisons.factor, comparisons.b),
        "trials": gaps.count.astype(int) * block,
        "difference": gaps.mean,
        "variance": gaps.variance * block,
        "ci_low": verdicts.low,
        "ci_high": verdicts.high,
        "p": verdicts.p,
        "verdict": verdicts.verdict,
        "p_unadjusted": raw_p,
        "p_one_sided": raw_p / (np.nan if test == "ks" else 2),
        "a_mean_is": selection.mean_is[comparisons.a],
        "b_mean_is": selection.mean_is[comparisons.b],
    }
    for name, marks in (("ratio", ratio), ("speedup", speedup), ("relative_change", speedup - 1)):
        fields |= dict(zip((name, f"{name}_low", f"{name}_high"), marks, strict=True))
    timed = selection.indicator.timed
    stem = "speedup" if timed else "ratio"
    title = f"{selection.indicator.name}: {stem} and {selection.confidence} CI"
    marks = speedup if timed else ratio
    wide = np.fmax.reduce(marks[0], initial=1) > 10 * np.fmin.reduce(marks[0], initial=1)
    axis = Axis("speedup" if timed else "ratio", log=bool(wide))
    plots = [comparisons.difference_plot(verdicts)]
    if np.isfinite(ratio[0]).any():
        sign = "over" if timed else "/"
        plots.append(comparisons.plot(title, axis, marks, 1.0, sign, turned=1 / marks[[0, 2, 1]]))
    worse, failing = _worse(comparisons, verdicts), _newly_failing(comparisons)
    others = selection.others(comparisons.factor)
    return Answer(
        standings(comparisons, verdicts, speedup),
        _method(comparisons, test),
        tables.table_by_levels(selection, comparisons.a, others, fields, _columns(comparisons)),
        tuple(plots),
        tuple(_notes(comparisons, verdicts, test, failing)),
        regression=bool(worse.any() or failing.any()),
    )


def _judged(comparisons: Comparisons, test: str) -> tuple[Verdicts, Floats]:
    """The verdicts, and at a fixed size each test's own p-value."""
    from scipy.special import stdtr

    gaps, margin = comparisons.differences, comparisons.margin()
    if test == "t":
        p = 2 * stdtr(gaps.df, -np.abs(gaps.mean) / gaps.error)
        p = np.where(gaps.error == 0, np.where(gaps.mean == 0, 1, 2 ** (1 - gaps.count)), p)
        return comparisons.verdicts(
            margin=margin
        ), p if comparisons.selection.trials.fixed_size else p * np.nan
    p, direction = _other_tests(comparisons, test)
    found = comparisons.verdicts(p, margin)
    # These tests find other differences than one of means, and a verdict is about the means.
    contrary = direction * gaps.mean <= 0
    if test == "ks":
        contrary |= (found.low <= 0) & (found.high >= 0)
    withdrawn = contrary & np.isin(found.verdict, (LOWER, HIGHER))
    return replace(found, verdict=np.where(withdrawn, UNDECIDED, found.verdict)), p


def _other_tests(comparisons: Comparisons, test: str) -> Floats:
    selection, count = comparisons.selection, len(comparisons.a)
    if selection.design.variance.in_use:
        what = f"the {test} test can't honour this run's variance reduction"
        raise input_error(option("test"), what, "Use the t test, or run without [variance].")
    if count > MAX_TESTED[test]:
        what = f"the {test} test takes up to {MAX_TESTED[test]:,} comparisons, not {count:,}"
        raise input_error(
            option("test"),
            what,
            f"Choose some with {option('where')} or {option('baseline')}, or use the t test.",
        )
    from tuiexp.stats import two_sample

    found = np.full((count, 2), np.nan)
    for pair, paired in enumerate(comparisons.paired.tolist()):
        a, b = comparisons.samples(pair)
        if min(len(a), len(b)) < 2:
            continue
        if comparisons.differences.error[pair] == comparisons.differences.mean[pair] == 0:
            found[pair] = 1, 0
        elif test == "ks":
            found[pair] = two_sample.kolmogorov_smirnov(a, b)
        else:
            found[pair] = (two_sample.rank if test == "rank" else two_sample.permutation)(
                a, b, paired
            )
    return found.T


def _ratios(comparisons: Comparisons, verdicts: Verdicts) -> tuple[Floats, Floats]:
    """a / b and a's speedup over b, with their intervals, where both were fully measured."""
    selection, gaps = comparisons.selection, comparisons.differences
    a, b = comparisons.sides
    # A difference that varies by rounding at most leaves the means' own uncertainty.
    steady = gaps.error <= 1e-9 * np.abs(gaps.mean)
    own = np.where(a.error > 0, a.half_width(selection.alpha) / a.error, 0)
    reach = np.where(steady, own, (verdicts.high - verdicts.low) / 2 / gaps.error)
    measured = comparisons.whole & (np.minimum(a.mean, b.mean) >= selection.indicator.resolution)
    ratio, inverse = (
        np.where(measured, fieller(*s, gaps, reach), np.nan) for s in ((a, b), (b, a))
    )
    return ratio, ratio if selection.indicator.better == "higher" else inverse


def _sides(comparisons: Comparisons) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Whether each comparison's a, and its b, is the baseline: by default the first level."""
    selection = comparisons.selection
    base = comparisons.baseline
    base = selection.design.factor(comparisons.factor).levels[0] if base is None else base
    is_base = np.array([level == base for level in selection.levels(comparisons.factor)])
    return is_base[comparisons.a], is_base[comparisons.b]


def _worse(comparisons: Comparisons, verdicts: Verdicts) -> NDArray[np.bool_]:
    """Where the indicator has no known direction, a change either way may be for the worse."""
    (a_base, b_base), better = _sides(comparisons), comparisons.selection.indicator.better
    # A deterministic count that changed must not pass for want of trials for the sign test.
    changed = comparisons.constant & (verdicts.verdict == UNDECIDED)
    gaps, margin = comparisons.differences.mean, comparisons.margin()
    changed &= np.abs(gaps) >= (0 if margin is None else margin)
    lower = (verdicts.verdict == LOWER) | (changed & (gaps < 0))
    higher = (verdicts.verdict == HIGHER) | (changed & (gaps > 0))
    rises, falls = (b_base & higher) | (a_base & lower), (b_base & lower) | (a_base & higher)
    worse: NDArray[np.bool_] = (rises & (better != "higher")) | (falls & (better != "lower"))
    return worse


def _newly_failing(comparisons: Comparisons) -> NDArray[np.bool_]:
    """Whether the rival loses trials where the baseline loses none, or decidedly more of them."""
    selection, (a_base, b_base) = comparisons.selection, _sides(comparisons)
    base, rival = np.where(a_base, (comparisons.a, comparisons.b), (comparisons.b, comparisons.a))
    sizes = selection.values.sizes
    lost = sizes - selection.statuses[:, OK]
    failing = (a_base | b_base) & (lost[rival] * sizes[base] > lost[base] * sizes[rival])
    if (doubtful := failing & (lost[base] > 0)).any():
        from scipy.stats import hypergeom

        b, r = base[doubtful], rival[doubtful]
        p = hypergeom.sf(lost[r] - 1, sizes[b] + sizes[r], lost[b] + lost[r], sizes[r])
        failing[doubtful] = p < selection.alpha / len(failing)
    return np.array(failing)


def _columns(comparisons: Comparisons) -> list[Column]:
    selection, indicator = comparisons.selection, comparisons.selection.indicator
    higher = indicator.better == "higher"

    def reading(row: Row) -> str:
        if row["verdict"] in (LOWER, HIGHER):
            winner = row["a" if (row["verdict"] == HIGHER) == higher else "b"]
            return f"{level_name(comparisons.factor, winner)} {ahead(indicator)}"
        lost = row["a_mean_is"] != "mean" or row["b_mean_is"] != "mean"
        tied = row["verdict"] == UNDECIDED and row["difference"] == row["variance"] == 0
        return "unfinished" if lost else "tie" if tied else str(row["verdict"])

    def difference(row: Row) -> str:
        partial = row["a_mean_is"] != "mean" or row["b_mean_is"] != "mean"
        return plain.show(row) + "*" * (partial and row["difference"] is not None)

    def ratio(row: Row) -> str:
        half = half_width(row, f"{stem}_low", f"{stem}_high")
        return number(row[stem], half)

    plain = tables.estimates("", "difference", indicator.unit, sign=True)
    pairs = set(zip(*comparisons.names, strict=True))
    title = versus(*next(iter(pairs)))
    single = len(pairs) == 1 and len(title) <= 24
    stem = "speedup" if indicator.timed else "ratio"
    first = comparisons.names[0][0] if single else "a"
    heading = f"speedup of {first}" if indicator.timed and len(first) <= 10 else stem
    return [
        *([] if single else [tables.words("a", "a"), tables.words("b", "b")]),
        tables.numbers("trials", "trials", 3),
        Column(title if single else "a - b", difference),
        tables.intervals(f"{selection.confidence} CI", indicator.unit, sign=True, symmetric=True),
        Column(heading, ratio, spare=1),
        tables.intervals(f"CI of {stem}", spare=4, stem=stem),
        *[tables.decimals("change", "relative_change", 5, "+z.1%")] * indicator.timed,
        tables.p_values("p", "p", 2),
        Column("verdict", reading, numeric=False),
    ]


def _method(comparisons: Comparisons, test: str) -> str:
    selection, count = comparisons.selection, len(comparisons.a)
    paired = set(comparisons.paired.tolist())
    if not selection.trials.fixed_size:
        kind = "paired differences" if paired == {True} else "differences of means"
        return f"Confidence sequence on {kind}, {selection.confidence} for all rows together"
    name = " or ".join(dict.fromkeys(_TEST_NAMES[test][not each] for each in paired))
    if test == "t" and comparisons.constant.any():
        name += ", or the sign test where a difference never varies,"
    adjusted = f"; p and verdicts Holm-adjusted over {count:,} comparisons" * (count > 1)
    return f"{name} at alpha {selection.alpha:g}{adjusted}; each interval is for one row alone"


def _notes(
    comparisons: Comparisons, verdicts: Verdicts, test: str, failing: NDArray[np.bool_]
) -> list[str]:
    selection, gaps = comparisons.selection, comparisons.differences
    notes = floor_notes(selection) + loss_notes(
        selection,
        "A difference marked * rests on limits or survivors, and a rival with unfinished trials "
        "is never called the better one.",
    )
    if failing.any():
        rivals = np.where(_sides(comparisons)[0], comparisons.b, comparisons.a)[failing]
        names = listing([selection.name(point) for point in rivals[:50]], 3)
        notes.append(f"More trials are unfinished than in the baseline at {names}.")
    if len(alone := np.setdiff1d(np.arange(len(selection.whole)), [comparisons.a, comparisons.b])):
        names = listing([selection.name(point) for point in alone[:3]], 3)
        notes.append(
            f"Left out, with no rival at the same levels: {counted(len(alone), 'point')}, "
            f"{'such as' if len(alone) > 3 else 'at'} {names}."
        )
    if not selection.trials.fixed_size:
        notes.append(
            sequence_note(selection) + f" The {test} test needs a fixed size." * (test != "t")
        )
    elif test in ("rank", "ks"):
        notes.append(
            "This test compares distributions; the intervals are still t intervals of the means. "
            "A verdict needs both to point the same way."
        )
    unsettled = (verdicts.verdict == UNDECIDED) & comparisons.whole
    if gaps.count.max() < 2:
        notes.append("Run more trials of each point, or rank over benchmarks with the suite view.")
    elif count := np.count_nonzero(unsettled & ~comparisons.tied):
        verb = "is" if count == 1 else "are"
        notes.append(f"{counted(int(count), 'comparison')} {verb} undecided. {MORE_TRIALS}")
    if (unsettled & comparisons.constant).any():
        notes.append(
            "A difference that never varies is left to the sign test, which needs more trials."
            + " One for the worse already counts as a regression."
            * (comparisons.baseline is not None)
        )
    if (unsettled & comparisons.tied).any():
        notes.append(
            f"Where rivals tie in every trial, {option('margin')} lets them be called equivalent."
        )
    if selection.indicator.better is None and (
        comparisons.baseline is not None or selection.losses()
    ):
        effect = "a change either way counts as a regression"
        if selection.losses():
            effect = "a comparison with unfinished trials is never decided"
        notes.append(
            f"Which way {selection.indicator.name} is better isn't known, so {effect}. "
            f"Say which with {option('better')}."
        )
    return notes
