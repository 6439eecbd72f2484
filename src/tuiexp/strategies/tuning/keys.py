"""The keys that size a search."""

from tuiexp.design.keys.key import Key, grouped
from tuiexp.design.keys.scopes import TUNING
from tuiexp.design.keys.trials import TRIALS
from tuiexp.design.keys.types import flag, number, whole
from tuiexp.design.model import Design

MIN_BUDGET, MAX_BUDGET = 20, 50_000
_USUAL_BUDGET = 1000


BUDGET: Key[int]
HOLDOUT: Key[float]
CAPPING: Key[bool]
BUDGET, HOLDOUT, CAPPING = KEYS = grouped(
    TRIALS.group,
    Key(
        "budget",
        whole(MIN_BUDGET, MAX_BUDGET),
        "Budget",
        "The trials that the search may spend. Confirming its result adds up to half as many.",
        unset="1,000, or no limit under a time budget",
        example=1000,
    ),
    Key(
        "holdout",
        number(0, 1, or_zero=True),
        "Held out",
        "The share of the instances that is kept from the search, to confirm its result on.",
        default=0.25,
    ),
    Key(
        "capping",
        flag(),
        "Capping",
        "When tuning for time, end a trial of the search once it is far behind the leader's.",
        default=True,
    ),
    manual="tuning.md",
    applies=TUNING,
    changes_trials=False,
    recorded=True,
)


def budget_of(design: Design) -> int | None:
    """The trials that the search may spend. None if only `stop.seconds` limits it."""
    return BUDGET.get(design) or (None if design.stop.seconds else _USUAL_BUDGET)
