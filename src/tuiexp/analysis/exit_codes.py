"""The exit statuses of commands whose failures were accepted."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from tuiexp.design.indicator import EXIT_CODE
from tuiexp.store.trials import Trials
from tuiexp.text import counted, listing

Counts = Counter[int]
"""How many of a point's trials ended with each status."""


def exit_codes(trials: Trials) -> list[Counts]:
    columns = (trials.at(point).columns[EXIT_CODE.name] for point in range(len(trials.points)))
    return [Counter(codes[~np.isnan(codes)].astype(int).tolist()) for codes in columns]


def rivals_exit_alike(counts: Sequence[Counts], groups: Sequence[Sequence[int]]) -> bool:
    """Whether, within each group of points, the same statuses occurred at all that ran."""
    return all(len({frozenset(counts[p]) for p in group if counts[p]}) <= 1 for group in groups)


def exit_code_sentence(counts: Sequence[Counts], name_of: Callable[[int], str]) -> str:
    """Who exited with which status; empty if it was always 0."""
    by_ending: dict[str, list[str]] = {}
    for point, own in enumerate(counts):
        if own:
            by_ending.setdefault(_ending(own), []).append(name_of(point))
    succeeded = by_ending.pop("0", [])
    parts = [f"{listing(names)} exited with {ending}" for ending, names in by_ending.items()]
    if not parts:
        return ""
    shown = "; ".join(parts[:3]) + ("; further rivals failed too" if parts[3:] else "")
    return f"{shown}, and {listing(succeeded)} with 0." if succeeded else f"{shown}."


def _ending(counts: Counts) -> str:
    total = counts.total()
    if not (failures := sorted(code for code in counts if code)):
        return "0"
    failed = total - counts[0]
    share = f"{failed:,} of " if failed < total else "all " if total > 1 else ""
    return f"{' or '.join(map(str, failures[:4]))} in {share}{counted(total, 'trial')}"
