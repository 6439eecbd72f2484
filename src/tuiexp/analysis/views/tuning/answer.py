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
from tuiexp.analysis.views.tuning.importance import importances
from tuiexp.analysis.views.tuning.plots import parameter_plot, progress_plot
from tuiexp.analysis.views.tuning.run import TuningRun, tuning_run
from tuiexp.comparison.rules import capped_values
from tuiexp.comparison.sentence import verdict_sentence
from tuiexp.design.levels.search_ranges import baseline_level
from tuiexp.design.model import ABSENT, Point
from tuiexp.design.status import CAPPED, OK
from tuiexp.store.trials import Trials
from tuiexp.strategies.tuning.keys import budget_of
from tuiexp.strategies.tuning.space import Dimension
from tuiexp.text import MISSING, confidence_level, counted, label, listing

_FIELDS = (
    "configuration",
    "trials",
    "unfinished",
    "mean",
    "gain",
    "ci_low",
    "ci_high",
    "verdict",
    "score",
)
_EDGE = 0.03
"""A recommendation this near an end of its range suggests that the range is too narrow."""


def answer(trials: Trials, request: Request) -> Answer:
    run, recommended = tuning_run(trials)
    alpha, confirmation = alpha_of(trials, request), confirmation_of(run, request)
    shown = [place for place, value in enumerate(recommended) if value != ABSENT]
    method = (
        f"A CMA-ES search on the {run.score.title}, of "
        f"{counted(len(run.generations), 'generation')} and {counted(len(run.searching), 'trial')}"
    )
    if confirmation:
        method += f". Confirmation: {verdict_method(confirmation.conclusive)}"
    return Answer(
        _sentence(run, recommended, confirmation),
        method,
        _configurations(run, recommended, confirmation, alpha),
        (progress_plot(run), *(parameter_plot(run, i) for i in shown)),
        tuple(_notes(run, recommended, confirmation)),
        (_parameters(run, recommended, shown, alpha),),
    )


def _sentence(run: TuningRun, recommended: Point, confirmation: Confirmation | None) -> str:
    plan, start = run.plan, run.space.baseline
    values = run.describe(recommended)
    if not len(run.confirming):
        done = f"generation {len(run.generations):,}"
        done += f" of {plan.generations:,}" if budget_of(run.design) else ""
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
        size = (
            f" That is a gain of {gain:.1%} in the {run.score.title}." if np.isfinite(gain) else ""
        )
        if low <= 0:
            size += f" Its size is uncertain: between {low:+z.1%} and {high:+z.1%}."
        return f"Recommended: {values}. {found}{size}"
    advice = "Keep the baseline" if confirmation.verdict == WORSE else "No gain is confirmed"
    return f"{advice}: the search ended at {values}. {found}"


def _configurations(
    run: TuningRun, recommended: Point, confirmation: Confirmation | None, alpha: float
) -> Table:
    """The recommendation and the baseline, with their trials in the confirmation."""
    names = [dimension.name for dimension in run.space.dimensions]
    key = {field: f"{field}_" if field in names else field for field in _FIELDS}
    rows, records = run.confirming, []
    for role, configuration in (
        ("recommended", recommended),
        ("baseline", run.space.baseline),
    ):
        if configuration:
            own = rows[run.of_configuration(configuration)]
            found: dict[str, Any] = {
                "configuration": role,
                "trials": len(own),
                "unfinished": np.count_nonzero(own.status != OK),
            }
            if len(own):
                values = own.values(run.indicator.name)
                found["mean"] = capped_values(run.design, run.indicator, values, own.status).mean()
                if run.score.kind != "rank":
                    found["score"] = run.score.value(run.costs(own).mean(), len(own))
            if confirmation and role == "recommended":
                gain, low, high = confirmation.gain
                found |= {"gain": gain, "ci_low": low, "ci_high": high}
                found["verdict"] = confirmation.verdict
            levels = {n: v for n, v in zip(names, configuration, strict=True) if v != ABSENT}
            records.append(levels | {key[field]: value for field, value in found.items()})

    def ends(row: Row) -> str:
        low, high = row[key["ci_low"]], row[key["ci_high"]]
        return MISSING if None in (low, high) else f"[{low:z.1%}, {high:z.1%}]"

    columns = [
        tables.words("", key["configuration"]),
        *(tables.words(name, name, spare=1, numeric=True) for name in names),
        tables.numbers("trials", key["trials"], spare=2),
        tables.numbers(run.indicator.name, key["mean"], unit=run.indicator.unit),
    ]
    unfinished, score = (rows.status != OK).any(), run.score
    if score.kind not in ("arithmetic", "rank") and (unfinished or score.kind != "par"):
        columns.append(tables.numbers(score.title, key["score"], unit=score.unit(run.indicator)))
    if unfinished:
        columns.append(tables.numbers("unfinished", key["unfinished"]))
    if confirmation:
        columns.append(tables.decimals("gain", key["gain"], form="z.1%"))
        columns.append(Column(f"{confidence_level(alpha)} CI", ends))
    return tables.table(tables.from_records(records, (*names, *key.values())), columns)


def _parameters(run: TuningRun, recommended: Point, shown: list[int], alpha: float) -> Table:
    """A row for each parameter that is `shown`, since it applies to the recommendation."""
    design, dimensions = run.design, run.space.dimensions
    found, ratios = importances(run.history, run.space, recommended), bool(run.history.sign)
    ratios |= run.score.kind == "geometric"
    last = run.positions[-1].T
    fields = {
        "parameter": [dimensions[place].name for place in shown],
        "recommended": [recommended[place] for place in shown],
        "baseline": [baseline_level(design.tuned[place], design.fixed) for place in shown],
        "still_in": [_still_in(dimensions[place], last[place]) for place in shown],
        "effect": [np.expm1(found[i].effect) if ratios else found[i].effect for i in shown],
        "mattered": ["yes" if found[i].p < alpha / len(shown) else "not shown" for i in shown],
    }
    columns = [
        tables.words("parameter", "parameter"),
        tables.words("recommended", "recommended", numeric=True),
        tables.words("baseline", "baseline", spare=2, numeric=True),
        tables.words("last generation", "still_in", spare=1, numeric=True),
        tables.decimals("effect", "effect", form="z,.0%")
        if ratios
        else tables.numbers("effect", "effect", unit=run.score.unit(run.indicator)),
        tables.words("mattered", "mattered"),
    ]
    return replace(tables.table(fields, columns), title="Parameters")


def _still_in(dimension: Dimension, positions: np.ndarray) -> str | None:
    """The values that the last generation drew: its choices, or the middle 80% of its range."""
    if not len(positions := positions[~np.isnan(positions)]):
        return None
    if dimension.categorical:
        places, counts = np.unique(positions, return_counts=True)
        common = places[np.argsort(-counts, kind="stable")].tolist()
        return listing([label(dimension.value(place)) for place in common], most=3)
    ends = (dimension.value(float(end)) for end in np.quantile(positions, [0.1, 0.9]))
    return " to ".join(dict.fromkeys(map(label, ends)))


def _notes(run: TuningRun, recommended: Point, confirmation: Confirmation | None) -> list[str]:
    design, notes = run.design, []
    if lacking := run.space.without_baseline:
        notes.append(f"To measure a gain, give {listing(lacking)} a baseline under [fixed].")
    elif not run.space.baseline:
        notes.append("The baseline is excluded. To measure a gain, give another under [fixed].")
    status = run.searching.status
    if lost := np.count_nonzero((status != OK) & (status != CAPPED)):
        notes.append(
            f"{lost:,} of {len(status):,} search trials failed or timed out, and counted against "
            "their configurations. A narrower range, or points.exclude, would waste fewer."
        )
    if capped := np.count_nonzero(status == CAPPED):
        notes.append(
            f"{capped:,} of {len(status):,} search trials were capped, as too slow to matter."
        )
    if lost := np.count_nonzero(run.confirming.status != OK):
        notes.append(f"{counted(int(lost), 'trial')} of the confirmation failed or timed out.")
    at_edge = [
        dimension.name
        for dimension, value in zip(run.space.dimensions, recommended, strict=True)
        if recommended != run.space.baseline
        and not dimension.choices
        and abs(dimension.position(value) - 0.5) > 0.5 - _EDGE
    ]
    if at_edge and len(run.confirming) and not (confirmation and confirmation.verdict == WORSE):
        notes.append(
            f"The search reached an end of the range of {listing(at_edge)}. Try a wider one."
        )
    if confirmation and not confirmation.conclusive.sample and design.roles.instances:
        count = len(
            {
                run.trials.points[p][design.factor_names.index(design.roles.instances)]
                for p in set(run.confirming.point)
            }
        )
        notes.append(f"The verdict is on the total of {counted(count, 'instance')}, not on others.")
    if confirmation and confirmation.verdict == "undecided":
        notes.append("A larger budget gives a better search and a longer confirmation.")
    return notes
