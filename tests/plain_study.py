"""Random solver studies, and their results by plain loops that share no code with tuiexp."""

import math
import random
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from recorded import recorded
from scipy import stats

from tuiexp.design.status import FAILED, MEMOUT, OK, TIMEOUT, WRONG

SIGNS = {"seconds": 1, "cost": 1, "accuracy": -1, "y": 1}
"""Which way y is better is not known."""


@dataclass
class Study:
    indicator: str
    limit: float | None
    score: str | None
    rivals: list[str]
    instances: list[int]
    trials: dict[tuple[str, int], list[tuple[float, int]]]
    """The values and statuses of each rival on each instance. A cell may be empty."""
    seeds: int
    """If above 0, the repeats are the levels of a factor `seed`."""

    def recorded(self, name):
        seeds = f", seed = {list(range(self.seeds))}" if self.seeds else ""
        text = f"""
        program = "code.py:f"
        indicators = ["{self.indicator}"]
        {f"timeout = {self.limit}" if self.limit else ""}
        {f'outputs.score = "{self.score}"' if self.score else ""}
        factors = {{ solver = {self.rivals}, instance = {self.instances}{seeds} }}
        """

        def measure(solver, instance, seed=None):
            own = self.trials[solver, instance]
            own = own if seed is None else own[seed : seed + 1]
            return {self.indicator: [v for v, _ in own], "status": [status for _, status in own]}

        return recorded(text, measure, name)

    @property
    def sign(self):
        return SIGNS[self.indicator]

    def ran(self, *rivals):
        return [i for i in self.instances if all(self.trials[r, i] for r in rivals or self.rivals)]

    def finished(self, rival, instance):
        return all(status == OK for _, status in self.trials[rival, instance])

    def statuses(self, rival):
        return {status for i in self.instances for _, status in self.trials[rival, i]}

    def may_win(self, rival):
        counts_all = bool(self.limit) or self.score in ("solved", "rank")
        return WRONG not in self.statuses(rival) and (counts_all or self.statuses(rival) <= {OK})

    def mean(self, rival, instance, penalty=1):
        """NaN if a trial did not finish and no limit can stand for it."""
        unfinished = penalty * self.limit if self.limit else math.nan
        return fmean(v if s == OK else unfinished for v, s in self.trials[rival, instance])

    def log(self, rival, instance):
        means = {(r, i): self.mean(r, i) for r in self.rivals for i in self.ran(r)}
        step = min(mean for mean in means.values() if mean > 0)
        has_zero = any(mean == 0 for (_, i), mean in means.items() if i == instance)
        return math.log(means[rival, instance] + has_zero * step / 2)

    def result(self, rival, instance):
        """Lower is better, and what has no value is the worst."""
        penalty = {"par2": 2, "mean": 1, "geomean": 1}.get(self.score, 10)
        result = self.sign * self.mean(rival, instance, penalty)
        return math.inf if math.isnan(result) else round(result, 9)

    def cost(self, rival, instance):
        if self.score == "solved":
            return float(not self.finished(rival, instance))
        if self.score == "rank":
            present = [r for r in self.rivals if self.trials[r, instance]]
            ranks = stats.rankdata([self.result(r, instance) for r in present])
            return ranks[present.index(rival)]
        if self.score == "geomean":
            return self.sign * self.log(rival, instance)
        return self.result(rival, instance)

    def mean_cost(self, rival):
        return fmean(self.cost(rival, instance) for instance in self.ran())

    def shown_score(self, rival):
        cost = self.mean_cost(rival)
        if self.score == "solved":
            return (1 - cost) * len(self.ran())
        if self.score == "geomean":
            return math.exp(self.sign * cost)
        return cost if self.score == "rank" else self.sign * cost

    def log_ratios(self, a, b):
        """Over the instances that both have a value of, and on which either finished a trial."""
        tried = (
            i for i in self.ran(a, b) if any(s == OK for r in (a, b) for _, s in self.trials[r, i])
        )
        return [gap for i in tried if not math.isnan(gap := self.log(a, i) - self.log(b, i))]


def any_study(seed):
    """It may have zeros, ties, timeouts, failures, wrong answers, missing cells and repeats."""
    choose, rng = random.Random(seed), np.random.default_rng(seed)
    indicator = choose.choice(["seconds", "seconds", "seconds", "cost", "accuracy", "y"])
    limit = choose.choice([8, 8, 50, None]) if indicator == "seconds" else None
    score = choose.choice([None, None, None, "mean", "geomean", "solved", "rank", limit and "par2"])
    rivals = [f"r{number}" for number in range(choose.choice([2, 2, 2, 3, 4, 9]))]
    instances, repeats = list(range(choose.choice([1, 4, 12, 16, 24]))), choose.choice([1, 1, 3])
    hardness, digits = rng.lognormal(0, 1.5, len(instances)), choose.choice([1, 2, 6])
    trials = {}
    for number, rival in enumerate(rivals):
        speed, spread = choose.choice([1, 1, 1.3, 3]), choose.choice([0.02, 0.3])
        trouble = choose.choice([OK, OK, OK, OK, TIMEOUT, MEMOUT, FAILED, WRONG])
        trouble = OK if trouble == TIMEOUT and indicator == "seconds" and not limit else trouble
        twin, absent = number and choose.random() < 0.1, choose.choice([0, 0, 0, 0.15])
        for instance in instances:
            values = (speed * hardness[instance] * rng.lognormal(0, spread, repeats)).round(digits)
            own = [(value, OK) for value in values.tolist()]
            own = [(limit, TIMEOUT) if limit and value > limit else (value, OK) for value, _ in own]
            own = [(math.nan, trouble) if trouble and rng.random() < 0.1 else one for one in own]
            own = [] if instance and rng.random() < absent else own
            trials[rival, instance] = trials[rivals[0], instance] if twin else own
    seeds = repeats * (repeats > 1 and choose.random() < 0.4)
    return Study(indicator, limit, score, rivals, instances, trials, seeds)
