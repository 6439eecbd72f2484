"""A tuning run's trials, split into the rounds of the search and the confirmation."""

from functools import cached_property

import numpy as np

from tuiexp.comparison.rows import Rows
from tuiexp.comparison.rules import score_of
from tuiexp.comparison.running_stats import numeric_names, watched_name
from tuiexp.design.model import ABSENT, Point
from tuiexp.errors import input_error
from tuiexp.stats.estimate import Floats
from tuiexp.store.trials import Trials
from tuiexp.strategies.tuning.finalists import finalists
from tuiexp.strategies.tuning.history import History, read_round, usable_score
from tuiexp.strategies.tuning.model import recent_model
from tuiexp.strategies.tuning.plan import TuningPlan
from tuiexp.strategies.tuning.space import merged
from tuiexp.text import label


class TuningRun:
    """What a tuning run has done so far."""

    def __init__(self, trials: Trials) -> None:
        self.trials, self.design, self.plan = trials, trials.design, TuningPlan(trials.design)
        self.indicator = trials.indicators[watched_name(trials.indicators)]
        values, self.space = trials.rows.values(self.indicator.name), self.plan.space
        self.score = usable_score(score_of(self.design, self.indicator), values)
        searching = trials.rows.trial <= self.plan.search_rounds
        self.searching, self.confirming = trials.rows[searching], trials.rows[~searching]
        order = np.argsort(self.searching.trial, kind="stable")
        starts = np.flatnonzero(np.diff(self.searching.trial[order])) + 1
        parts = [self.searching[part] for part in np.split(order, starts) if len(part)]
        self.rounds = [
            read_round(self.plan, self.score, trials.points, rows, rows.values(self.indicator.name))
            for rows in parts
        ]
        self.generations = self.rounds[: sum(r.trial[0] <= self.plan.generations for r in parts)]
        """The rounds before those of the finalists."""

    @cached_property
    def history(self) -> History:
        return History(self.rounds, self.score)

    def of_configuration(self, configuration: Point | None) -> np.ndarray:
        """Which trials of the confirmation are this configuration's."""
        points, width = self.trials.points, self.plan.width
        own = [
            point
            for point in np.unique(self.confirming.point).tolist()
            if configuration
            and points[point] == self.space.point(points[point][:width], configuration)
        ]
        return np.isin(self.confirming.point, own)

    def describe(self, configuration: Point) -> str:
        values = zip(self.space.dimensions, configuration, strict=True)
        return ", ".join(f"{d.name} = {label(value)}" for d, value in values if value != ABSENT)

    def costs(self, rows: Rows) -> Floats:
        return self.score.costs(rows.values(self.indicator.name), rows.status)

    @cached_property
    def recommended(self) -> Point | None:
        """The configuration that the confirmation runs or, until then, the likeliest finalist."""
        others = np.unique(self.confirming.point[~self.of_configuration(self.space.baseline)])
        if len(others):
            return merged([self.trials.points[point][self.plan.width :] for point in others])
        if len(self.confirming) and self.trials.state.status == "finished":
            return self.space.baseline
        model = recent_model(self.rounds, self.score, self.space) if self.rounds else None
        return next(iter(finalists(model, self.space)), None) if model else None

    @cached_property
    def positions(self) -> list[Floats]:
        """For each generation, a row for each drawn configuration, with its place in the space."""
        reference = self.space.reference
        return [
            own.positions[[one != reference for one in own.configurations]]
            for own in self.generations
        ]

    @cached_property
    def ratios(self) -> bool:
        """Whether every value is positive, so that values can be compared by their ratio."""
        return not (self.trials.rows.values(self.indicator.name) <= 0).any()

    @cached_property
    def progress(self) -> Floats:
        """For each generation, the median against the reference's value, on the same problem."""
        found = np.full(len(self.generations), np.nan)
        for place, own in enumerate(self.generations):
            is_reference = np.array(
                [
                    one == self.space.point(one[: self.plan.width], self.space.reference)
                    for one in own.points
                ]
            )
            row = is_reference.argmax()
            others = own.values[(own.group == own.group[row]) & ~is_reference]
            if is_reference.any() and not np.isnan(others).all():
                median, value = np.nanmedian(others), own.values[row]
                found[place] = median / value if self.ratios else median - value
        return found


def tuning_run(trials: Trials) -> tuple[TuningRun, Point]:
    """A tuning run, and what it recommends. Raises InputError if it has nothing yet."""
    if not trials.design.tuned:
        remedy = "Give the parameters to search under [tune], and open that run alone."
        raise input_error("", "this is not a tuning run", remedy)
    trials.require_rows()
    if not numeric_names(trials.indicators):
        raise input_error("indicators", "text can't be tuned for", "Measure a number.")
    run = TuningRun(trials)
    if run.recommended is None:
        remedy = "Fix the failures listed in failures.csv, or allow a longer timeout."
        raise input_error("", "no trial of the search has finished", remedy)
    return run, run.recommended
