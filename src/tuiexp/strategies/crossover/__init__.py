"""A crossover: levels are added where two rivals cross, until the place is known closely enough."""

from collections.abc import Iterator, Mapping

from tuiexp.design.keys.stopping import follow_strategy, stopping_key
from tuiexp.design.keys.types import number
from tuiexp.design.roles import merged_with
from tuiexp.design.strategy import Strategy, no_rivals
from tuiexp.errors import Problem

CROSSOVER = stopping_key(
    "crossover",
    number(0, 1),
    "Find crossover",
    "Add levels where two rivals cross, until the place is known to within this share. The number "
    "of trials is then a cap, which should be generous.",
    example=0.01,
    manual="designs.md#narrowing-a-crossover",
    after_edit=follow_strategy,
)
_KEY = CROSSOVER.path
_TRIALS = 1_000_000
"""Close to a crossing the rivals hardly differ, so those levels need very many trials."""


class Crossover(Strategy):
    """`stop.crossover`."""

    policy = f"{__name__}.policy:CrossoverPolicy"
    keys, asked_by = (CROSSOVER,), (_KEY,)
    views = ("crossover", "compare", "summary")
    steers = adds_points = True

    @classmethod
    def suggested_values(cls, revisions: str) -> Mapping[str, object]:
        return {"trials": _TRIALS}

    def problems(self) -> Iterator[Problem]:
        design = self.design
        size, plan, command = design.roles.size, design.points, design.program.command
        if not design.has_rivals:
            yield no_rivals(_KEY)
        elif not size:
            what = "there is no numeric factor along which the rivals may cross"
            yield Problem(_KEY, what, "Add one with two or more levels, besides the rivals.")
        elif plan.listed or plan.latin or plan.fraction or len(merged_with(design, size)) > 1:
            what = f"levels of '{size}' can't be added, because [points] links it to other factors"
            yield Problem(_KEY, what, "Remove one of the two.")
        elif command and f"{{{size}}}" in str(command.setup):
            what = f"set-up runs once, so it can't make what a new level of '{size}' needs"
            yield Problem(_KEY, what, "Use prepare in place of setup.")

    def describe_points(self, plan: str) -> str:
        return f"{plan}, and more near each crossing"
