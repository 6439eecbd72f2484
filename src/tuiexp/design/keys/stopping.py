"""The keys of [stop] that belong to no one strategy."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from tuiexp.design.document import Document, Place, get, put
from tuiexp.design.keys.key import Key, T, grouped
from tuiexp.design.keys.types import Names, ValueType, number, one_of
from tuiexp.design.model import Design, StopRules
from tuiexp.design.strategy import asked_strategy, goals
from tuiexp.design.value_syntax import TEXT

TITLE = "Stopping early"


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


def stopping_key(name: str, kind: ValueType[T], label: str, help: str, **more: Any) -> Key[T]:
    """A strategy's key under [stop]."""
    return Key(f"stop.{name}", kind, label, help, group=TITLE, changes_trials=False, **more)


def without_stopping(design: Design) -> Design:
    """The design without anything under [stop]."""
    others = {path: one for path, one in design.other_keys.items() if not path.startswith("stop.")}
    return replace(design, stop=StopRules(), other_keys=others)


STOPPING = grouped(
    TITLE,
    Key(
        "stop.goal",
        one_of(Names("goal", lambda _: goals())),
        "Goal",
        "A `race` ends once it is decided and precise. A `regression` check asks if any rival is "
        "worse than the first. `bisect` finds the commit of a change in a range of revisions.",
        manual="race.md#when-it-stops",
        after_edit=follow_strategy,
    ),
    Key(
        "stop.seconds",
        number(0),
        "Time budget",
        "Stop the run after this many seconds of trials, once the round is complete. Resuming "
        "grants the time again.",
    ),
    changes_trials=False,
)
