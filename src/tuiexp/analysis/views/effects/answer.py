"""The effects view's answer."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from tuiexp.analysis.answer import Answer, Axis, Column, Heatmap, Plot, Row, Series
from tuiexp.analysis.compute.factorial import CodedFactor, Factorial, factorial_of
from tuiexp.analysis.compute.selection import Selection, select_trials
from tuiexp.analysis.compute.separate_runs import reused_time_notes
from tuiexp.analysis.formatting import tables
from tuiexp.analysis.formatting.notes import (
    MORE_TRIALS,
    floor_notes,
    loss_notes,
    size_notes,
)
from tuiexp.analysis.formatting.plots import MAX_SERIES, value_axis
from tuiexp.analysis.formatting.values import half_width
from tuiexp.analysis.request import Request
from tuiexp.comparison.rivals import level_name
from tuiexp.design.points import fraction_of
from tuiexp.errors import input_error, require_name
from tuiexp.options import option
from tuiexp.stats.anova import Term
from tuiexp.stats.estimate import finite
from tuiexp.stats.groups import Indexes
from tuiexp.stats.significance import holm
from tuiexp.store.trials import Trials
from tuiexp.text import counted, interval, label, listing, quantity

MAX_RANKED = 10
MAX_SHOWN_LEVELS = 16
_MAX_PAIRS = 3
_NAME, _ALIASES = f"{tables.HIDDEN}name", f"{tables.HIDDEN}aliases"


def answer(trials: Trials, request: Request) -> Answer:
    selection = select_trials(trials, request)
    selection.require_values()
    factorial = factorial_of(selection)
    if not np.ptp(selection.means.mean[factorial.points]) > 0:
        what = f"the mean of {selection.indicator.name} is the same at every point"
        raise input_error("", what, "Try a wider range of levels, or another indicator.")
    found, method = factorial.tested()
    order = np.argsort(-found.share, kind="stable")
    terms = [factorial.model.terms[index] for index in order]
    low, high = found.effect[order].interval(selection.alpha)
    adjusted = holm(found.p)[order]
    fields = {
        "term": [factorial.code(term.factors) for term in terms],
        "effect": found.effect.mean[order],
        "ci_low": low,
        "ci_high": high,
        "f": found.f[order],
        "p": found.p[order],
        "p_holm": adjusted,
        "significant": adjusted < selection.alpha,
        "df": [term.df for term in terms],
        "sum_of_squares": found.squares[order] * selection.design.variance.block,
        "share": found.share[order],
        "aliases": [_aliases(term, factorial.code) for term in terms],
        _NAME: [factorial.name(term.factors) for term in terms],
        _ALIASES: [_aliases(term, factorial.name) for term in terms],
    }
    return Answer(
        _sentence(factorial, terms, fields),
        f"{method}. A factor matters at alpha {selection.alpha:g}, with p Holm-adjusted over "
        f"{counted(len(terms), 'term')}. An effect is the mean at the high level minus that at the "
        "low one or, with more levels, the range of the means",
        tables.table(fields, _columns(selection, fields)),
        (_ranked(selection, fields), *_pair_plots(factorial, terms)),
        tuple(_notes(factorial, fields, exact=found.exact)),
    )


def _aliases(term: Term, name: Callable[[Sequence[int]], str]) -> str:
    """Long interactions are named only where the term has no shorter alias."""
    longest = max(2, min((len(factors) for _, factors in term.aliases), default=0))
    short = [(sign, factors) for sign, factors in term.aliases if len(factors) <= longest]
    return " = ".join(("-" if sign < 0 else "") + name(factors) for sign, factors in short)


def _columns(selection: Selection, fields: Mapping[str, Any]) -> list[Column]:
    unit, aliased = selection.indicator.unit, any(fields["aliases"])

    def effect(row: Row) -> str:
        return quantity(row["effect"], unit, half_width(row), sign=row["df"] == 1)

    def ends(row: Row) -> str:
        known = half_width(row)
        return interval(row["ci_low"] if known else None, row["ci_high"], unit, sign=True)

    return [
        tables.words("factors", _NAME),
        Column("effect", effect),
        *([Column(f"{selection.confidence} CI", ends, spare=2)] if 1 in fields["df"] else []),
        tables.decimals("share", "share", form=".1%"),
        tables.numbers("df", "df", 4),
        tables.numbers("F", "f", 3),
        tables.p_values("p alone", "p", 5),
        tables.p_values("p", "p_holm", 1),
        Column("matters", lambda row: "yes" if row["significant"] else "not shown", False),
        *([tables.words("aliases", _ALIASES)] if aliased else []),
    ]


def _ranked(selection: Selection, fields: Mapping[str, Any]) -> Plot:
    names, shares = tuple(fields[_NAME][:MAX_RANKED]), 100 * fields["share"][:MAX_RANKED]
    series = []
    for name, wanted in (("matters", True), ("not shown to matter", False)):
        if len(places := np.flatnonzero(fields["significant"][:MAX_RANKED] == wanted)):
            series.append(Series(name, places.tolist(), shares[places].tolist(), style="bars"))
    title = f"{selection.indicator.name}: share of the variation"
    return Plot(title, Axis("", categories=names), Axis("share", "%"), tuple(series))


def _pair_plots(factorial: Factorial, terms: Sequence[Term]) -> list[Plot | Heatmap]:
    """Of the two factors asked for, or else of the strongest interactions."""
    selection, request = factorial.selection, factorial.selection.request
    coded = {factor.name: factor for factor in factorial.factors}
    if len(coded) == 1:
        return []
    asked = [
        require_name(word, coded, where, "varied factor")
        for word, where in ((request.along, option("along")), (request.factor, option("factor")))
        if word
    ]
    strongest = [factorial.factors[i].name for term in terms for i in term.factors]
    pairs = [
        sorted((factorial.factors[i] for i in term.factors), key=lambda f: -len(f.levels))
        for term in terms
        if len(term.factors) == 2
    ][:_MAX_PAIRS]
    if asked or not pairs:
        pair = [coded[name] for name in dict.fromkeys([*asked, *strongest, *coded])][:2]
        pairs = [pair[::-1] if request.factor and not request.along else pair]
    plots: list[Plot | Heatmap] = []
    indicator = selection.indicator
    for across, within in pairs:
        (x, columns), (y, rows) = _slices(across, MAX_SHOWN_LEVELS), _slices(within, MAX_SERIES)
        if not (both_apply := (across.index >= 0) & (within.index >= 0)).any():
            continue
        cell, size = (y * len(columns) + x)[both_apply], len(rows) * len(columns)
        sums = np.bincount(cell, selection.means.mean[factorial.points[both_apply]], size)
        grid = (sums / np.bincount(cell, minlength=size)).reshape(len(rows), -1)
        x_axis = Axis(across.name, categories=tuple(columns))
        series = tuple(
            Series(
                level_name(within.name, name)
                if name in within.levels
                else f"{within.name} = {name}",
                range(len(columns)),
                means.tolist(),
            )
            for name, means in zip(rows, grid, strict=True)
        )
        title = f"{indicator.name} by {across.name} and {within.name}"
        if averaged := [name for name in coded if name not in (across.name, within.name)]:
            title += f", averaged over {listing(averaged)}"
        plots.append(Plot(title, x_axis, value_axis(selection, grid.ravel()), series))
        if len(plots) == 1:
            cells = [[finite(value) for value in row] for row in grid]
            y_axis = Axis(within.name, categories=tuple(rows))
            plots.append(Heatmap(title, x_axis, y_axis, cells, indicator.unit))
    return plots


def _slices(factor: CodedFactor, most: int) -> tuple[Indexes, list[str]]:
    """Each point's slice of the factor's levels, and the slices' names."""
    count = len(factor.levels)
    slices = min(count, most)
    starts = [-(-part * count // slices) for part in range(slices + 1)]
    ends = ((factor.levels[starts[i]], factor.levels[starts[i + 1] - 1]) for i in range(slices))
    return factor.index * slices // count, ["..".join(dict.fromkeys(map(label, e))) for e in ends]


def _sentence(factorial: Factorial, terms: Sequence[Term], fields: Mapping[str, Any]) -> str:
    selection, names, shares = factorial.selection, fields[_NAME], fields["share"]

    def named(index: int, form: str) -> str:
        aliased = any(len(factors) <= 2 for _, factors in terms[index].aliases)
        others = "aliases" if " = " in fields["aliases"][index] else "alias"
        return f"{names[index]}{form.format(others) if aliased else ''}"

    matter = np.flatnonzero(fields["significant"]).tolist()
    end = (
        f"; {selection.losses()}, which may hide effects or invent them."
        if selection.losses()
        else "."
    )
    first = matter[0] if matter else 0
    term, effect, unit = terms[first], fields["effect"][first], selection.indicator.unit
    size = quantity(abs(effect), unit, fields["ci_high"][first] - effect)
    if len(term.factors) == 1 and term.df == 1:
        levels = factorial.factors[term.factors[0]].levels
        change = f"going from {label(levels[0])} to {label(levels[-1])} "
        change += f"{'raises' if effect > 0 else 'lowers'} {selection.indicator.name} by {size}"
    else:
        change = f"it moves {selection.indicator.name} over a range of {size}"
    name = named(first, " (or its {})")
    if not matter:
        largest = f"The largest is that of {name}: {change}{end}"
        return f"Undecided: no effect stands out from the noise. {largest}"
    rest = [f"{named(i, ' or its {}')} ({shares[i]:.0%})" for i in matter[1:] if shares[i] >= 0.01]
    text = f"{name} matters most, with {shares[first]:.0%} of the variation: {change}"
    if len(term.factors) > 1:
        text = f"The interaction of {text}"
    if rest:
        text += f". Next {'comes' if len(rest) == 1 else 'come'} {listing(rest)}"
    return text + end


def _notes(factorial: Factorial, fields: Mapping[str, Any], *, exact: bool) -> list[str]:
    selection, means = factorial.selection, factorial.selection.means[factorial.points]
    notes = floor_notes(selection) + loss_notes(
        selection,
        "Timeouts count at their limit and failures are left out, which flatters their levels.",
    )
    interactions = (
        name
        for name, term, matters in zip(
            *(fields[key] for key in (_NAME, "term", "significant")), strict=True
        )
        if matters and name != term
    )
    if example := next(interactions, ""):
        notes.append(
            f'"{example}" is an interaction: the effect of one factor depends on the level of '
            "another."
        )
    if any(fields["aliases"]):
        whole = len(selection.varied) == len(selection.design.factors)
        fraction = fraction_of(selection.design) if whole else None
        lead = f"The design is a {fraction}. " if fraction else ""
        notes.append(
            f"{lead}Each effect is mixed with those of its aliases. Run more of the "
            "combinations to tell them apart."
        )
    lost = [factorial.name(term) for term in factorial.model.lost if len(term) <= 2]
    if lost and not selection.design.points.latin:
        notes.append(f"Too many combinations are missing to estimate {listing(lost)}.")
    if smooth := [factor.name for factor in factorial.factors if factor.smooth]:
        notes.append(f"The many levels of {listing(smooth)} are fitted as smooth curves.")
    if exact:
        notes.append("There is no noise to test against, so every effect is exact.")
    elif not fields["significant"].any():
        notes.append(MORE_TRIALS if factorial.replicated else "Run several trials of each point.")
    wide = 0 < 20 * means.mean.min() < means.mean.max()
    if wide and np.nanmin(selection.values.values) > 0 and not selection.request.transform:
        notes.append(
            "The means span a wide range, where factors tend to multiply and so seem to interact. "
            f"Try {option('transform', 'log')}."
        )
    return notes + reused_time_notes(selection) + size_notes(selection)
