"""The key `stop.goal`, and what a design must have for each goal."""

from collections.abc import Iterator

from tuiexp.design.model import Design
from tuiexp.design.revisions import REVISION_FACTOR, is_history
from tuiexp.design.toml_fields import TomlFields
from tuiexp.errors import Problem, require_name

RACE, REGRESSION, BISECT = GOALS = "race", "regression", "bisect"
_KEY = "stop.goal"


def read_goal(stop: TomlFields) -> str | None:
    """The goal that the table [stop] names, if any."""
    with stop.gathering():
        if word := stop.text("goal"):
            return require_name(word, GOALS, _KEY, "goal")
    return None


def follows_history(design: Design) -> bool:
    """Whether the design asks at which commits something changed, not which rival is best."""
    return design.stop.goal == BISECT or is_history(design.program.revisions)


def goal_problems(design: Design) -> Iterator[Problem]:
    """The conflicts of the goal with the rest of a design."""
    if not (goal := design.stop.goal):
        return
    contested = design.rivals and len(design.factor(design.rivals).levels) > 1
    others = design.stop.decided or design.stop.best or design.adds_points
    if others or (design.stop.precision and goal != RACE):
        yield Problem(_KEY, "this can't be combined with another stopping rule", "Keep one.")
    elif goal == REGRESSION and not contested:
        remedy = "Give two rivals or two revisions, with the baseline first."
        yield Problem(_KEY, "there is no rival to compare with a baseline", remedy)
    elif goal == BISECT and (len(design.program.revisions) < 2 or design.rivals != REVISION_FACTOR):
        yield Problem(_KEY, "there are no revisions to bisect", 'Add revisions = "GOOD..BAD".')
    elif goal == BISECT and len(design.varied) > 1:
        other = design.varied[1].name
        what = f"bisecting follows one measurement, and '{other}' has several levels"
        yield Problem(f"factors.{other}", what, "Choose the level at which the change shows.")
    elif goal == BISECT and design.variance.block > 1:
        yield Problem("variance", "bisecting can't use blocks of trials", "Remove this.")
