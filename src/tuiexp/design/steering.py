"""What a design must have, and must not have, to race its rivals, narrow a crossover or tune."""

from collections.abc import Iterator

from tuiexp.design.model import Design
from tuiexp.design.roles import merged_with
from tuiexp.errors import Problem

MIN_BUDGET, MAX_BUDGET = 20, 50_000


def steering_problems(design: Design) -> Iterator[Problem]:
    """The conflicts of `stop.best`, `stop.crossover` and [tune] with the rest of a design."""
    stop = design.stop
    if stop.goal:  # `goal_problems` has its conflicts
        return
    asked = {
        "tune": design.tuned,
        "stop.best": stop.best,
        "stop.crossover": stop.crossover,
        "stop.decided": stop.decided,
        "stop.precision": stop.precision,
    }
    rules = [key for key, value in asked.items() if value]
    if design.steered and len(rules) > 1:
        what = f"this can't be combined with {rules[0]}"
        yield Problem(rules[1], what, "Keep one of them.")
    elif design.tuned:
        yield from _tuning_problems(design)
    elif design.steered and not (design.rivals and len(design.factor(design.rivals).levels) > 1):
        remedy = "Add a factor with two or more levels, or remove this."
        yield Problem(rules[0], "there are no rivals to compare", remedy)
    elif stop.crossover:
        yield from _crossover_problems(design)


def _crossover_problems(design: Design) -> Iterator[Problem]:
    where, size, plan = "stop.crossover", design.roles.size, design.points
    if not size:
        remedy = "Add one with two or more levels, besides the rivals."
        yield Problem(where, "there is no numeric factor along which the rivals may cross", remedy)
    elif plan.listed or plan.latin or plan.fraction or len(merged_with(design, size)) > 1:
        what = f"levels of '{size}' can't be added, because [points] links this factor to others"
        yield Problem(where, what, "Remove one of the two.")
    elif (command := design.program.command) and f"{{{size}}}" in str(command.setup):
        what = f"set-up runs once, so it can't make what a new level of '{size}' needs"
        yield Problem(where, what, "Use prepare in place of setup.")


def _tuning_problems(design: Design) -> Iterator[Problem]:
    for key, used in (("variance", design.variance.in_use), ("agree", design.checks.agree)):
        if used:
            yield Problem(key, "this can't be combined with tune", "Keep one of them.")
    for factor in design.tuned:
        if design.program.command and f"{{{factor.name}}}" in str(design.program.command.setup):
            what = f"set-up runs once, so it can't follow the values that '{factor.name}' is given"
            yield Problem("setup", what, "Use prepare in place of setup.")
