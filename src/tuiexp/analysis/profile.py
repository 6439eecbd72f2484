"""Where the time of some rivals differs: which points to profile, and what their profiles show."""

import operator
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from tuiexp.analysis.answer import Answer, Column, Row, Table
from tuiexp.analysis.compute.where import apply_where
from tuiexp.analysis.formatting.values import two_digits
from tuiexp.design.revisions.revision import is_history
from tuiexp.design.roles import group_points
from tuiexp.design.status import OK
from tuiexp.errors import input_error
from tuiexp.harness.profiler import FunctionCost
from tuiexp.stats.estimate import Floats
from tuiexp.store.trials import Trials
from tuiexp.text import MISSING, counted

Function = tuple[str, str]
"""Its module and its name."""
Profiles = Sequence[Sequence[FunctionCost]]
"""Those of one rival's trials."""
_QUANTILE = 0.1
"""Other work on the machine only ever adds time, so a low quantile is steadier than the median."""
_ALIKE = 1.15
"""The profiler slows rivals alike if their slowdowns are within this factor."""
_MOST_RIVALS = 4
_DIFFERENCE, _CALLS, _CALLER = "\0difference", "\0calls", "\0caller"
"""Fields of a row that no rival's name can be taken for."""
_NEGLIGIBLE = 0.001
"""A function whose share of every rival's time is below this has no row."""


@dataclass
class _Rival:
    name: str
    seconds: dict[Function, float]
    calls: dict[Function, float]

    @property
    def total(self) -> float:
        return sum(self.seconds.values())


def points_to_profile(trials: Trials, where: str | None) -> tuple[list[int], int]:
    """The rivals at the setting where they differ most, and the number of settings to choose from.

    Of many rivals it gives the two extremes, and of many revisions the largest step.
    """
    design, kept = trials.design, set(apply_where(trials, where)[1].tolist())
    measure = next((n for n, one in trials.indicators.items() if one.timed), design.indicators[0])
    size = {}
    for point in kept:
        rows = trials.at(point)
        if len(values := rows.columns[measure][rows.status == OK]):
            typical = abs(np.nanmedian(values)) if values.dtype != object else 1.0
            size[point] = float(np.log(typical)) if typical > 0 else 0.0
    every = group_points(design, trials.points, design.roles.rivals)
    if not (groups := [own for group in every if (own := [p for p in group if p in size])]):
        raise input_error("", "No trial has finished there", "There is nothing to profile.")
    chosen = max(groups, key=lambda own: (np.ptp([size[p] for p in own]), size[own[0]]))
    if len(chosen) > 2 and is_history(design.program.revisions):
        chosen = list(max(pairwise(chosen), key=lambda pair: abs(size[pair[0]] - size[pair[1]])))
    elif len(chosen) > _MOST_RIVALS:
        chosen = [min(chosen, key=size.__getitem__), max(chosen, key=size.__getitem__)]
    return chosen, len(groups)


def profile_answer(
    names: Sequence[str], seconds: Sequence[Sequence[float]], profiles: Sequence[Profiles]
) -> Answer:
    """For each rival: its name, its trials' times without the profiler, and their profiles."""
    rivals = _rivals(names, seconds, profiles)
    # The last rival's line is the one to open, if it is a newer revision.
    described = {(one.module, one.name): one for own in profiles for each in own for one in each}
    rows: list[Row] = []
    floors = [_NEGLIGIBLE * rival.total for rival in rivals]
    for function in dict.fromkeys(function for rival in rivals for function in rival.seconds):
        times = [rival.seconds.get(function, 0.0) for rival in rivals]
        if any(map(operator.gt, times, floors)):
            cost = described.get(function)
            rows.append(
                {
                    "function": function[1],
                    "location": cost.location if cost else "",
                    **{rival.name: time for rival, time in zip(rivals, times, strict=True)},
                    _DIFFERENCE: max(times) - min(times) if times[1:] else times[0],
                    _CALLS: [rival.calls.get(function, 0) for rival in rivals],
                    _CALLER: cost.caller if cost else "",
                }
            )
    rows.sort(key=lambda row: -row[_DIFFERENCE])
    columns = (
        Column("function", lambda row: row["function"], numeric=False),
        Column("location", lambda row: row["location"], numeric=False, spare=1),
        *(Column(name, lambda row, name=name: _time(row[name])) for name in names),  # type: ignore[misc]
        Column("calls", lambda row: " / ".join(f"{n:,.0f}" for n in row[_CALLS]), spare=2),
    )
    method = (
        f"cProfile on {counted(len(seconds[0]), 'extra trial')} of each. A function's own time "
        "includes the compiled code that it calls. The profiler's overhead is taken off, so that "
        "the times add up to those measured without it. They are estimates"
    )
    table = Table(("function", "location", *names), rows, columns)
    return Answer(_sentence(rivals, rows[0]), method, table, ())


def _rivals(
    names: Sequence[str], seconds: Sequence[Sequence[float]], profiles: Sequence[Profiles]
) -> list[_Rival]:
    """Each rival's typical profile, scaled to add up to its time without the profiler."""
    totals = [float(np.quantile(own, _QUANTILE)) for own in seconds]
    rivals = list(map(_typical_profile, names, profiles))
    scales = [total / rival.total for total, rival in zip(totals, rivals, strict=True)]
    if max(scales) < _ALIKE * min(scales):
        # Scaled apart, the noise in their totals would show as a difference in every function.
        scales = [sum(totals) / sum(rival.total for rival in rivals)] * len(rivals)
    for rival, scale in zip(rivals, scales, strict=True):
        rival.seconds = {function: own * scale for function, own in rival.seconds.items()}
    return rivals


def _typical_profile(name: str, profiles: Profiles) -> _Rival:
    samples: dict[Function, Floats] = defaultdict(lambda: np.zeros((len(profiles), 2)))
    for trial, costs in enumerate(profiles):
        for cost in costs:
            samples[cost.module, cost.name][trial] += cost.seconds, cost.calls
    rival = _Rival(name, {}, {})
    for function, sample in samples.items():
        rival.seconds[function], rival.calls[function] = np.quantile(sample, _QUANTILE, 0).tolist()
    if not rival.total:  # a compiled loop has no profile
        rival.seconds = {("", f"{name} (compiled code)"): 1.0}
    return rival


def _time(seconds: float) -> str:
    return two_digits(seconds, "s") if seconds else MISSING


def _sentence(rivals: Sequence[_Rival], first: Row) -> str:
    place = first["function"] + (f" ({first['location']})" if first["location"] else "")
    place += f", called from {first[_CALLER]}" if first[_CALLER] else ""
    if len(rivals) == 1:
        total, share = rivals[0].total, first[rivals[0].name] / rivals[0].total
        return f"Of {_time(total)}, the largest part is in {place}: {share:.0%}."
    least, *_, most = sorted(rivals, key=lambda rival: first[rival.name])
    other = _time(first[least.name]) if first[least.name] else "none"
    return (
        f"The largest difference is in {place}: {most.name} spends {_time(first[most.name])} "
        f"there, of {_time(most.total)} in all, and {least.name} {other}, of {_time(least.total)}."
    )
