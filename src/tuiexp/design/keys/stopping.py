"""The keys of [stop], and those that size a search."""

from collections.abc import Mapping
from dataclasses import replace

from tuiexp.design.document import Document, Place, get, put
from tuiexp.design.keys.key import Key, grouped
from tuiexp.design.keys.scopes import TUNING
from tuiexp.design.keys.trials import MAX_TRIALS, TRIALS
from tuiexp.design.keys.types import Entry, Names, flag, number, one_of, whole
from tuiexp.design.model import Design
from tuiexp.design.strategy import asked_strategy, goals
from tuiexp.design.value_syntax import TEXT

TITLE = "Stopping early"
MIN_BUDGET, MAX_BUDGET = 20, 50_000
_SHARE = number(0, 1)


def _read_holdout(entry: Entry) -> float | None:
    return 0.0 if entry.raw == 0 else _SHARE.read(entry)


def _suggested(document: Document) -> Mapping[Place, object]:
    """The values that suit the design's strategy."""
    strategy = asked_strategy(lambda key: get(document, *key.split(".")))
    suggested = strategy.suggested_values(TEXT.text(get(document, "revisions")))
    return {tuple(key.split(".")): value for key, value in suggested.items()}


def follow_strategy(before: Document, document: Document) -> None:
    """Give a new rule enough trials to reach its answer, and take them back with the rule."""
    for place, value in _suggested(before).items():
        if get(document, *place) == value:
            put(document, place, None)
    for place, value in _suggested(document).items():
        if get(document, *place) is None:
            put(document, place, value)


SEARCH = grouped(
    TRIALS.group,
    Key(
        "budget",
        whole(MIN_BUDGET, MAX_BUDGET),
        "Budget",
        "The trials that the search may spend. Confirming its result adds up to half as many.",
        default=Design.budget,
        field="budget",
    ),
    Key(
        "holdout",
        replace(_SHARE, read=_read_holdout, limits="from 0 and below 1"),
        "Held out",
        "The share of the instances that is kept from the search, to confirm its result on.",
        default=Design.holdout,
        field="holdout",
    ),
    manual="tuning-reference.md",
    applies=TUNING,
    changes_trials=False,
    recorded=True,
)
STOPPING = grouped(
    TITLE,
    Key(
        "stop.precision",
        _SHARE,
        "Precision",
        "Stop a point once its 95% interval is within this share of its mean.",
        example=0.01,
        field="stop.precision",
    ),
    Key(
        "stop.min_trials",
        whole(2, MAX_TRIALS),
        "Minimum trials",
        "The trials that a point must have before its precision or a race may stop it. With few "
        "trials, a rare large value may not have shown yet.",
        unset="300 for a precision",
        field="stop.min_trials",
    ),
    Key(
        "stop.decided",
        flag(),
        "When decided",
        "Stop a point once its comparisons with every rival are decided, from trial 25 on.",
        default=False,
        manual="methods.md#comparisons",
        field="stop.decided",
    ),
    Key(
        "stop.best",
        flag(),
        "Find the best",
        "Drop each rival once it is beaten, so that the trials go to the close ones. The number "
        "of trials is then a cap, which should be generous.",
        default=False,
        manual="steering.md#picking-the-best",
        field="stop.best",
        after_edit=follow_strategy,
    ),
    Key(
        "stop.crossover",
        _SHARE,
        "Find crossover",
        "Add levels where two rivals cross, until the place is known to within this share. The "
        "number of trials is then a cap, which should be generous.",
        example=0.01,
        manual="steering.md#narrowing-a-crossover",
        field="stop.crossover",
        after_edit=follow_strategy,
    ),
    Key(
        "stop.goal",
        one_of(Names("goal", lambda _: goals())),
        "Goal",
        "A `race` ends once it is decided and precise. A `regression` check asks if any rival is "
        "worse than the first. `bisect` finds the commit of a change in a range of revisions.",
        manual="race.md#when-it-stops",
        field="stop.goal",
        after_edit=follow_strategy,
    ),
    Key(
        "stop.seconds",
        number(0),
        "Time budget",
        "Stop the run after this many seconds of trials, once the round is complete. Resuming "
        "grants the time again.",
        field="stop.seconds",
    ),
    changes_trials=False,
)
