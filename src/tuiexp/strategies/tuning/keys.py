"""The keys that size a search."""

from dataclasses import replace

from tuiexp.design.keys.key import Key, grouped
from tuiexp.design.keys.scopes import TUNING
from tuiexp.design.keys.trials import TRIALS
from tuiexp.design.keys.types import Entry, number, whole

MIN_BUDGET, MAX_BUDGET = 20, 50_000
_SHARE = number(0, 1)


def _read_holdout(entry: Entry) -> float | None:
    return 0.0 if entry.raw == 0 else _SHARE.read(entry)


BUDGET: Key[int]
HOLDOUT: Key[float]
BUDGET, HOLDOUT = KEYS = grouped(
    TRIALS.group,
    Key(
        "budget",
        whole(MIN_BUDGET, MAX_BUDGET),
        "Budget",
        "The trials that the search may spend. Confirming its result adds up to half as many.",
        default=1000,
    ),
    Key(
        "holdout",
        replace(_SHARE, read=_read_holdout, limits="from 0 and below 1"),
        "Held out",
        "The share of the instances that is kept from the search, to confirm its result on.",
        default=0.25,
    ),
    manual="tuning-reference.md",
    applies=TUNING,
    changes_trials=False,
    recorded=True,
)
