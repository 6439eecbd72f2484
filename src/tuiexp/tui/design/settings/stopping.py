"""The fields of [stop], and the cap on trials that comes with a rule that steers the run."""

from collections.abc import Mapping

from tuiexp.design.strategy import asked_strategy, goals
from tuiexp.design.writing import Document
from tuiexp.tui.design.document_paths import Place, get, put
from tuiexp.tui.design.settings.setting import Setting, flag
from tuiexp.tui.design.value_syntax import TEXT


def _companions(document: Document) -> Mapping[Place, object]:
    """The values that suit the design's strategy."""
    strategy = asked_strategy(lambda key: get(document, *key.split(".")))
    suggested = strategy.suggested_values(TEXT.text(get(document, "revisions")))
    return {tuple(key.split(".")): value for key, value in suggested.items()}


def _with_companions(before: Document, document: Document) -> None:
    """Give a new rule enough trials to reach its answer, and take them back with the rule."""
    for place, value in _companions(before).items():
        if get(document, *place) == value:
            put(document, place, None)
    for place, value in _companions(document).items():
        if get(document, *place) is None:
            put(document, place, value)


STOPPING = (
    Setting(
        "stop.precision",
        "Precision",
        "Stop a point once its 95% interval is within this share of its mean, such as 1%. "
        "Trials is then a cap.",
    ),
    Setting(
        "stop.min_trials",
        "Minimum trials",
        "The trials that a point must have before Precision or a race may stop it. With few "
        "trials, a rare large value may not have shown yet.",
        unset="300 for Precision",
    ),
    flag(
        "stop.decided",
        "When decided",
        "Stop rivals once their comparison is decided. Trials is then a cap.",
        "no",
    ),
    flag(
        "stop.best",
        "Find the best",
        "Drop each rival once it is beaten, so that the trials go to the close ones. Trials is "
        "then a cap, which should be generous.",
        "no",
    )._replace(after=_with_companions),
    Setting(
        "stop.crossover",
        "Find crossover",
        "Add levels where two rivals cross, until the place is known to within this share, such "
        "as 1%. Trials is then a cap, which should be generous.",
        after=_with_companions,
    ),
    Setting(
        "stop.goal",
        "Goal",
        "A race ends once it is decided and precise. A regression check asks if any rival is "
        "worse than the first. Bisect finds the commit of a change in a range of Revisions.",
        TEXT,
        shape="one",
        options=lambda _: goals(),
        after=_with_companions,
    ),
    Setting("stop.seconds", "Time budget", "Stop the whole run after this many seconds."),
)
