"""The tuning view's answer."""

from dataclasses import replace
from typing import Any

import numpy as np

from tuiexp.analysis.answer import Answer, Column, Row, Table
from tuiexp.analysis.compute.selection import alpha_of
from tuiexp.analysis.formatting import tables
from tuiexp.analysis.formatting.verdicts import verdict_method
from tuiexp.analysis.request import Request
from tuiexp.analysis.views.tuning.confirmation import BETTER, WORSE, Confirmation, confirmation_of
from tuiexp.analysis.views.tuning.plots import parameter_plot, progress_plot
from tuiexp.analysis.views.tuning.search import Search, search_of
from tuiexp.comparison.sentence import verdict_sentence
from tuiexp.design.levels.search_ranges import baseline_level
from tuiexp.design.model import Point
from tuiexp.design.status import OK
from tuiexp.store.trials import Trials
from tuiexp.strategies.tuning.space import Dimension, baseline
from tuiexp.text import MISSING, counted, label, listing

_FIELDS = ("configuration", "trials", "unfinished", "mean", "gain", "ci_low", "ci_high", "verdict")
_EDGE = 0.03
"""A recommendation this near an end of its range suggests that the range is too narrow."""


def answer(trials: Trials, request: Request) -> Answer:
    search, recommended = search_of(trials)
    alpha, confirmation = alpha_of(trials, request), confirmation_of(search, request)
    mattered = [one.p < alpha / len(search.dimensions) for one in search.importances]
    method = (
        f"The centre of a CMA-ES search, from {counted(len(search.generations), 'generation')} "
        f"and {counted(search.spent, 'trial')}"
    )
    if confirmation:
        method += f". Confirmation: {verdict_method(confirmation.conclusive)}"
    return Answer(
        _sentence(search, recommended, confirmation),
        method,
        _configurations(search, recommended, confirmation, alpha),
        (progress_plot(search), *(parameter_plot(search, i) for i in range(len(recommended)))),
        tuple(_notes(search, recommended, confirmation)),
        (_parameters(search, recommended, mattered),),
    )


def _sentence(search: Search, recommended: Point, confirmation: Confirmation | None) -> str:
    plan, start = search.plan, baseline(search.design)
    values = search.describe(recommended)
    if not len(search.confirming):
        done = f"generation {len(search.generations):,} of {plan.generations:,}"
        return f"Not confirmed yet: at {done}, the search centres on {values}."
    if start is None:
        return f"Recommended: {values}. There is no baseline, so no gain is claimed."
    if recommended == start:
        return f"Recommended: the baseline itself, {values}."
    if confirmation is None:
        return f"Recommended: {values}. It is not confirmed yet."
    where = "On the held-out instances" if plan.holds_out else "With fresh seeds"
    gain, low, high = confirmation.gain
    if confirmation.verdict == "undecided" and low < high:
        span = f"its gain is between {low:+z.1%} and {high:+z.1%}"
        return f"No gain is confirmed: the search ended at {values}. {where}, {span}."
    found = verdict_sentence(confirmation.comparison, confirmation.conclusive)
    found = f"{where}, {found[0].lower()}{found[1:]}"
    if confirmation.verdict == BETTER:
        size = f" That is a gain of {gain:.1%}." if np.isfinite(gain) else ""
        return f"Recommended: {values}. {found}{size}"
    advice = "Keep the baseline" if confirmation.verdict == WORSE else "No gain is confirmed"
    return f"{advice}: the search ended at {values}. {found}"


def _configurations(
    search: Search, recommended: Point, confirmation: Confirmation | None, alpha: float
) -> Table:
    """The recommendation and the baseline, with their trials in the confirmation."""
    names = [dimension.name for dimension in search.dimensions]
    key = {field: f"{field}_" if field in names else field for field in _FIELDS}
    rows, records = search.confirming, []
    ran = search.configurations(rows)
    for role, configuration in (
        ("recommended", recommended),
        ("baseline", baseline(search.design)),
    ):
        if configuration:
            own = rows[np.array([one == configuration for one in ran], bool)]
            found: dict[str, Any] = {
                "configuration": role,
                "trials": len(own),
                "unfinished": np.count_nonzero(own.status != OK),
                "mean": search.values(own).mean() if len(own) else None,
            }
            if confirmation and role == "recommended":
                gain, low, high = confirmation.gain
                found |= {"gain": gain, "ci_low": low, "ci_high": high}
                found["verdict"] = confirmation.verdict
            levels = dict(zip(names, configuration, strict=True))
            records.append(levels | {key[field]: value for field, value in found.items()})

    def ends(row: Row) -> str:
        low, high = row[key["ci_low"]], row[key["ci_high"]]
        return MISSING if None in (low, high) else f"[{low:z.1%}, {high:z.1%}]"

    columns = [
        tables.words("", key["configuration"]),
        *(tables.words(name, name, spare=1, numeric=True) for name in names),
        tables.numbers("trials", key["trials"], spare=2),
        tables.numbers(search.indicator.name, key["mean"], unit=search.indicator.unit),
    ]
    if (rows.status != OK).any():
        columns.append(tables.numbers("unfinished", key["unfinished"]))
    if confirmation:
        columns.append(tables.decimals("gain", key["gain"], form="z.1%"))
        columns.append(Column(f"{100 * (1 - alpha):g}% CI", ends))
    return tables.table(tables.from_records(records, (*names, *key.values())), columns)


def _parameters(search: Search, recommended: Point, mattered: list[bool]) -> Table:
    design = search.design
    last = search.positions[-1]
    fields = {
        "parameter": [dimension.name for dimension in search.dimensions],
        "recommended": recommended,
        "baseline": [baseline_level(factor, design.fixed) for factor in design.tuned],
        "still_in": [_still_in(d, own) for d, own in zip(search.dimensions, last.T, strict=True)],
        "effect": [one.effect for one in search.importances],
        "mattered": ["yes" if found else "not shown" for found in mattered],
    }
    columns = [
        tables.words("parameter", "parameter"),
        tables.words("recommended", "recommended", numeric=True),
        tables.words("baseline", "baseline", spare=2, numeric=True),
        tables.words("last generation", "still_in", spare=1, numeric=True),
        tables.decimals("effect", "effect", form="z,.0%")
        if search.relative
        else tables.numbers("effect", "effect", unit=search.indicator.unit),
        tables.words("mattered", "mattered"),
    ]
    return replace(tables.table(fields, columns), title="Parameters")


def _still_in(dimension: Dimension, positions: np.ndarray) -> str | None:
    """The values that the last generation drew: its choices, or the middle 80% of its range."""
    if not len(positions):
        return None
    if dimension.categorical:
        places, counts = np.unique(positions, return_counts=True)
        common = places[np.argsort(-counts, kind="stable")].tolist()
        return listing([label(dimension.value(place)) for place in common], most=3)
    ends = (dimension.value(float(end)) for end in np.quantile(positions, [0.1, 0.9]))
    return " to ".join(dict.fromkeys(map(label, ends)))


def _notes(search: Search, recommended: Point, confirmation: Confirmation | None) -> list[str]:
    design, notes = search.design, []
    if lacking := [f.name for f in design.tuned if baseline_level(f, design.fixed) is None]:
        notes.append(f"To measure a gain, give {listing(lacking)} a baseline under [fixed].")
    if lost := sum(int((~generation.finished).sum()) for generation in search.generations):
        notes.append(
            f"{lost:,} of {search.spent:,} search trials failed or timed out, and ranked last."
        )
    if lost := int((search.confirming.status != OK).sum()):
        notes.append(f"{counted(lost, 'trial')} of the confirmation failed or timed out.")
    at_edge = [
        dimension.name
        for dimension, value in zip(search.dimensions, recommended, strict=True)
        if not dimension.choices and abs(dimension.position(value) - 0.5) > 0.5 - _EDGE
    ]
    if at_edge and len(search.confirming):
        notes.append(
            f"The search reached an end of the range of {listing(at_edge)}. Try a wider one."
        )
    if confirmation and not confirmation.conclusive.sample and design.roles.instances:
        count = len(
            {p[design.factor_names.index(design.roles.instances)] for p in search.plan.confirming}
        )
        notes.append(f"The verdict is on the total of {counted(count, 'instance')}, not on others.")
    if confirmation and confirmation.verdict == "undecided":
        notes.append("A larger budget gives a better search and a longer confirmation.")
    if search.indicator.better is None:
        notes.append(
            f"Lower {search.indicator.name} was taken as better. If it is not, set "
            'better = "higher" under [outputs].'
        )
    return notes
