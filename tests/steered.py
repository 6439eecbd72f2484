"""Running a design's policy in this process, on made-up trials, and problems to run it on."""

from contextlib import closing
from typing import ClassVar

import numpy as np
import tomli_w
from support import design_of

from tuiexp.comparison.rows import Rows, joined
from tuiexp.comparison.running_stats import RunningStats
from tuiexp.design.indicator import infer_indicator
from tuiexp.design.points import design_points
from tuiexp.programs.batch import Batch, blank_outcome
from tuiexp.programs.lookup import program_of
from tuiexp.runner.workers.draws import TrialDraws
from tuiexp.store.trials import Trials, in_order
from tuiexp.strategies.policy import policy_class


def steered(text, measure):
    """The trials that the policy asks for, and its closing words.

    `measure(trial, **levels)` gives the first indicator in those trials of a point, or that and
    their statuses.
    """

    def run(design, points, point, trial):
        found = [
            measure(trial[point == one], **dict(zip(design.factor_names, points[one], strict=True)))
            for one in np.unique(point)
        ]
        found = [one if isinstance(one, tuple) else (one, np.zeros(len(one))) for one in found]
        values, status = map(np.concatenate, zip(*found, strict=True))
        return Rows(point, trial, status.astype(np.uint8), {design.indicators[0]: values * 1.0})

    return steered_by(design_of(text), run)


def steered_by(design, run):
    """As `steered`, where `run(design, points, point, trial)` gives the rows of a whole stage."""
    indicators = {name: infer_indicator(name) for name in design.indicators}
    stats = RunningStats(design, design_points(design), indicators)
    policy, parts = policy_class(stats.design)(stats), []
    stats.expect(policy.active)
    while len(policy.active):
        rounds = np.arange(policy.start, min(policy.checkpoint, policy.cap)) + 1
        if len(rounds):
            point, trial = (
                np.repeat(policy.active, len(rounds)),
                np.tile(rounds, len(policy.active)),
            )
            parts.append(run(design, stats.points, point, trial))
            stats.add(parts[-1])
            policy.note(parts[-1])
        if policy.checkpoint > policy.cap:
            break
        policy.next_stage()
    rows = in_order(joined(parts), len(stats.points))
    trials = Trials(design.with_points(stats.points), stats.points, indicators, rows, False)
    return trials, policy.ending


def run_program(design, points, point, trial):
    """The rows of a stage from the design's own program, for `steered_by`. It has no noise."""
    order = np.argsort(trial, kind="stable")
    point, trial = point[order], trial[order]
    keys = TrialDraws(design, points).keys(point, trial)
    outcome = blank_outcome(len(point), len(design.indicators), print)
    with closing(program_of(design).open(design)) as session:
        session.run(Batch(list(map(design.settings, points)), point, trial, keys, {}), outcome)
    return Rows(
        point, trial, outcome.status, dict(zip(design.indicators, outcome.values.T, strict=True))
    )


def counts_by(trials, factor):
    """How many trials each level of a factor had."""
    column, found = trials.design.factor_names.index(factor), {}
    for point, count in zip(trials.points, np.diff(trials.starts).tolist(), strict=True):
        found[point[column]] = found.get(point[column], 0) + count
    return found


class Bowl:
    """Five real parameters, of which one does nothing, on 40 instances of very unequal hardness."""

    TUNE = dict.fromkeys("abcde", "0.0..1.0")
    WEIGHTS = np.array([4, 2, 1, 0.5, 0])
    instances = 40

    def __init__(self, seed):
        self._rng = rng = np.random.default_rng(seed)
        self._hardness = rng.lognormal(0, 1, self.instances)
        self._optima = rng.uniform(0.2, 0.8, 5) + rng.normal(0, 0.05, (self.instances, 5))

    def cost(self, instance, seed, **configuration):
        """Its noise is its own in every trial, so common random numbers cancel none of it."""
        return self._means(configuration)[instance - 1] * self._rng.lognormal(0, 0.3)

    def mean_cost(self, configuration):
        return self._means(configuration).mean()

    def least_cost(self):
        grid = np.linspace(0, 1, 1001)[:, None, None]
        return (self._hardness @ self._terms(grid)).min(axis=0).sum() / 40 + self._hardness.mean()

    def _means(self, configuration):
        x = np.array([configuration[name] for name in self.TUNE])
        return self._hardness * (1 + self._terms(x).sum(axis=-1))

    def _terms(self, x):
        d = x - self._optima
        return self.WEIGHTS * np.abs(d) ** 1.5 * np.where(d > 0, 2, 1)


class Mixed:
    """Two categorical, two logarithmic and one real parameter, on 40 instances.

    The best temperature depends on the move, and the best move is poor at the others' temperature.
    """

    TUNE: ClassVar = {
        "move": ["swap", "insert", "reverse", "block"],
        "restart": ["none", "luby", "geometric"],
        "t0": "0.0001..100.0 log",
        "chain": "10..100000 log",
        "greed": "0.0..1.0",
    }
    instances = 40

    def __init__(self, seed):
        self._rng = rng = np.random.default_rng(seed)
        self._hardness = rng.lognormal(0, 1, self.instances)
        self._moves = dict(
            zip(self.TUNE["move"], rng.permutation([0, 0.15, 0.3, 0.6]), strict=True)
        )
        self._restarts = dict(
            zip(self.TUNE["restart"], rng.permutation([0, 0.1, 0.3]), strict=True)
        )
        log_t0 = rng.uniform(-2.5, 0.5)
        self._log_t0 = {move: log_t0 + rng.uniform(-1, 1) for move in self._moves}
        self._log_chain, self._greed = rng.uniform(1.8, 4.2), rng.uniform(0.2, 0.8)
        self._shifts = rng.normal(0, 0.2, self.instances)
        self._shifts -= np.average(self._shifts, weights=self._hardness)

    def cost(self, instance, seed, **configuration):
        return self._means(**configuration)[instance - 1] * self._rng.lognormal(0, 0.3)

    def mean_cost(self, configuration):
        return self._means(**configuration).mean()

    def least_cost(self):
        move, restart = (min(costs, key=costs.get) for costs in (self._moves, self._restarts))
        best = 10 ** self._log_t0[move], 10**self._log_chain, self._greed
        return self._means(move, restart, *best).mean()

    def _means(self, move, restart, t0, chain, greed):
        misfit = 0.15 * (np.log10(t0) - self._log_t0[move] - self._shifts) ** 2
        misfit += 0.2 * (np.log10(chain) - self._log_chain) ** 2 + (greed - self._greed) ** 2
        return self._hardness * (1 + self._moves[move] + self._restarts[restart] + misfit)


def tuning_text(problem, seed, budget=1000):
    """The design that tunes one of these problems, with every setting at its default."""
    document = {"indicators": ["cost"], "seed": seed, "budget": budget, "tune": problem.TUNE}
    return tomli_w.dumps(document | {"factors": {"instance": f"1..{problem.instances}"}})


def tuned(problem, seed, budget=1000):
    def measure(trial, **levels):
        return np.array([problem.cost(seed=seed * 10**6 + k, **levels) for k in trial.tolist()])

    return steered(tuning_text(problem, seed, budget), measure)[0]
