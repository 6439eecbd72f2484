"""The fields of [stop], and the cap on trials that comes with a rule that steers the run."""

from collections.abc import Mapping

from tuiexp.design.revisions.goals import GOALS
from tuiexp.design.writing import Document
from tuiexp.tui.design.document_paths import Place, get, put, table
from tuiexp.tui.design.settings.setting import Setting, flag
from tuiexp.tui.design.value_syntax import TEXT

_CROSSOVER_TRIALS = 1_000_000
"""Close to a crossing the rivals hardly differ, so those levels need very many trials."""


def _companions(document: Document) -> Mapping[Place, object]:
    """The values that suit the design's steering rule. For a goal, those of `tuiexp race`."""
    goal = get(document, "stop", "goal")
    if get(document, "stop", "crossover"):
        return {("trials",): _CROSSOVER_TRIALS}
    if not (goal in GOALS or get(document, "stop", "best")):
        return {}
    from tuiexp.api.racing import MAX_ROUNDS, Race, race_document

    if goal not in GOALS:
        return {("trials",): MAX_ROUNDS}
    race = race_document(Race((), goal, revisions=TEXT.text(get(document, "revisions"))))
    values: dict[Place, object] = {("trials",): race["trials"]}
    for name in ("stop", "outputs"):
        values |= {(name, key): value for key, value in table(race, name).items()}
    return values


def _with_companions(before: Document, document: Document) -> None:
    """Give a new rule enough trials to reach its answer, and take them back with the rule."""
    for place, value in _companions(before).items():
        if place != ("stop", "goal") and get(document, *place) == value:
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
        options=lambda _: GOALS,
        after=_with_companions,
    ),
    Setting("stop.seconds", "Time budget", "Stop the whole run after this many seconds."),
)
