"""The keys that size a search."""

from tuiexp.design.keys.key import Key, grouped
from tuiexp.design.keys.scopes import TUNING
from tuiexp.design.keys.trials import TRIALS
from tuiexp.design.keys.types import number, whole

MIN_BUDGET, MAX_BUDGET = 20, 50_000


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
        number(0, 1, or_zero=True),
        "Held out",
        "The share of the instances that is kept from the search, to confirm its result on.",
        default=0.25,
    ),
    manual="tuning-reference.md",
    applies=TUNING,
    changes_trials=False,
    recorded=True,
)
