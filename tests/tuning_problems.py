"""Made-up problems to tune. Each knows the true mean cost of a configuration, and the least."""

from typing import ClassVar

import numpy as np
import tomli_w
from steered import steered

from tuiexp.design.status import FAILED


class Problem:
    """`cost` gives one trial's result, or NaN for a crash. `mean_cost` is infinite if any crash."""

    TUNE: ClassVar = {}
    BASELINE: ClassVar = {}
    WHEN: ClassVar = {}
    EXCLUDE = ()
    instances = 40
    heavy_tailed = False

    def text(self, seed, budget=1000):
        """The design that tunes it, with every setting at its default."""
        document = {"indicators": ["cost"], "seed": seed, "budget": budget, "tune": self.TUNE}
        document |= {"factors": {"instance": f"1..{self.instances}"}, "fixed": self.BASELINE}
        document |= {"when": self.WHEN, "points": {"exclude": self.EXCLUDE}}
        return tomli_w.dumps({key: value for key, value in document.items() if value})

    def tuned(self, seed, budget=1000):
        """The trials of that design."""

        def measure(trial, **levels):
            costs = np.array([self.cost(seed=seed * 10**6 + k, **levels) for k in trial.tolist()])
            return costs, FAILED * np.isnan(costs)

        return steered(self.text(seed, budget), measure)[0]


class Bowl(Problem):
    """Five real parameters, of which one does nothing, on 40 instances of very unequal hardness."""

    TUNE = dict.fromkeys("abcde", "0.0..1.0")
    WEIGHTS = np.array([4, 2, 1, 0.5, 0])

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


class Mixed(Problem):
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


class Noisy(Problem):
    """A trial costs its instance's hardness, times `typical` of the configuration, times noise."""

    noise = 0.3

    def __init__(self, seed):
        self._rng = rng = np.random.default_rng(seed)
        self._hardness = rng.lognormal(0, 1, self.instances)
        self._best = dict(zip("abcdefgh", rng.uniform(0.2, 0.8, 8), strict=True))

    def cost(self, instance, seed, **configuration):
        noise = self._rng.lognormal(0, self.noise)
        return self._hardness[instance - 1] * self.typical(**configuration) * noise

    def mean_cost(self, configuration):
        return np.nan_to_num(self.typical(**configuration), nan=np.inf)

    def least_cost(self):
        return 1.0

    def _miss(self, **values):
        """The squared distance of these parameters from their best values."""
        return sum((value - self._best[name]) ** 2 for name, value in values.items())


class Conditional(Noisy):
    """Three methods with two parameters each, restarts that have an interval, and one for all.

    The best method is also the most sensitive, so it looks poor until it has been tuned.
    """

    TUNE: ClassVar = {
        "method": ["tabu", "anneal", "walk"],
        "restart": ["no", "yes"],
        **dict.fromkeys("abcdefgh", "0.0..1.0"),
    }
    BASELINE: ClassVar = {"method": "tabu", "restart": "no", **dict.fromkeys("abcdefgh", 0.3)}
    WHEN: ClassVar = {
        **dict.fromkeys("ab", 'method == "tabu"'),
        **dict.fromkeys("cd", 'method == "anneal"'),
        **dict.fromkeys("ef", 'method == "walk"'),
        "g": 'restart == "yes"',
    }

    def __init__(self, seed):
        super().__init__(seed)
        kinds = self._rng.permutation([(0, 3), (0.15, 1.5), (0.3, 1)])
        self._methods = dict(zip(self.TUNE["method"], kinds, strict=True))

    def typical(self, method, restart, h, g=None, **own):
        extra, sensitivity = self._methods[method]
        used = {"tabu": "ab", "anneal": "cd", "walk": "ef"}[method]
        misfit = sensitivity * self._miss(**{name: own[name] for name in used})
        restarting = 1.5 * self._miss(g=g) if restart == "yes" else 0.15
        return 1 + extra + misfit + restarting + 2 * self._miss(h=h)


class Forbidden(Noisy):
    """Two forbidden regions. The best values of a and b lie in one, so the best is on its edge."""

    TUNE: ClassVar = {"move": ["swap", "insert", "block"], **dict.fromkeys("abcd", "0.0..1.0")}
    BASELINE: ClassVar = {"move": "swap", **dict.fromkeys("abcd", 0.25)}
    EXCLUDE = ("a + b > 1", 'move == "block" and c < 0.4')

    def __init__(self, seed):
        super().__init__(seed)
        self._best |= {"b": 1.15 - self._best["a"], "c": max(self._best["c"], 0.45)}

    def typical(self, move, a, b, c, d):
        if a + b > 1 or (move == "block" and c < 0.4):
            return np.nan
        extra = {"swap": 0.3, "insert": 0.15, "block": 0}[move]
        return 1 + extra + 3 * self._miss(a=a, b=b) + 2 * self._miss(c=c) + self._miss(d=d)

    def least_cost(self):
        return 1 + 3 * 0.15**2 / 2


class Crashing(Noisy):
    """It crashes a little beyond the best a, if b and c are both low, and for one choice."""

    TUNE: ClassVar = {"store": ["heap", "list", "tree"], **dict.fromkeys("abcd", "0.0..1.0")}
    BASELINE: ClassVar = {"store": "list", "a": 0.1, "b": 0.8, "c": 0.5, "d": 0.5}

    def typical(self, store, a, b, c, d):
        best = self._best
        if store == "tree" or a > best["a"] + 0.05 or (b < best["b"] - 0.1 and c < best["c"]):
            return np.nan
        misfit = 3 * self._miss(a=a, b=b) + 2 * self._miss(c=c) + self._miss(d=d)
        return 1 + 0.2 * (store == "list") + misfit


class HeavyTailed(Noisy):
    """Greed makes most trials cheaper, and a growing share of them twenty times as dear."""

    TUNE: ClassVar = {"greed": "0.0..1.0", **dict.fromkeys("abc", "0.0..1.0")}
    BASELINE: ClassVar = {"greed": 0.2, **dict.fromkeys("abc", 0.25)}
    noise, heavy_tailed = 0.5, True

    def typical(self, greed, a, b, c):
        return (1 - greed / 2) * (1 + 3 * self._miss(a=a, b=b) + 2 * self._miss(c=c))

    def cost(self, instance, seed, **configuration):
        stuck = self._rng.random() < self._risk(configuration["greed"])
        return super().cost(instance, seed, **configuration) * (20 if stuck else 1)

    def mean_cost(self, configuration):
        return self.typical(**configuration) * (1 + 19 * self._risk(configuration["greed"]))

    def least_cost(self):
        best = {name: self._best[name] for name in "abc"}
        return min(self.mean_cost({"greed": greed, **best}) for greed in np.linspace(0, 1, 1001))

    def _risk(self, greed):
        return 0.005 + 0.2 * greed**3


class Nested(Noisy):
    """Conditions two deep, a forbidden pair of choices, and costs with kinks on log scales.

    It and `Unstable` were written after the search's settings had been fixed.
    """

    TUNE: ClassVar = {
        "presolve": ["off", "light", "full"],
        "branch": ["first", "random", "activity"],
        "probing": ["no", "yes"],
        "depth": "1..1000 log",
        "decay": "0.5..1.0",
        "restart": "10..100000 log",
    }
    BASELINE: ClassVar = dict(zip(TUNE, ("light", "first", "no", 10, 0.75, 1000), strict=True))
    WHEN: ClassVar = {
        "probing": 'presolve == "full"',
        "depth": 'probing == "yes"',
        "decay": 'branch == "activity"',
    }
    EXCLUDE = ('presolve == "off" and branch == "activity"',)

    def typical(self, presolve, branch, restart, probing=None, depth=None, decay=None):
        best = self._best
        if presolve == "off" and branch == "activity":
            return np.nan
        cost = 1 + 0.3 * abs(np.log10(restart) - 1 - 4 * best["a"])
        if probing == "yes":
            cost *= 1 + 0.35 * abs(np.log10(depth) - 3 * best["b"])
        else:
            cost *= {"off": 1.6, "light": 1.25, "full": 1.35}[presolve]
        if branch == "activity":
            return cost * (1 + 2 * abs(decay - 0.5 - best["c"] / 2))
        return cost * {"first": 1.3, "random": 1.5}[branch]


class Unstable(Noisy):
    """A slanted valley with Pareto noise. Far out, a growing share of the trials crash."""

    TUNE: ClassVar = dict.fromkeys("abcde", "0.0..1.0")
    BASELINE: ClassVar = dict.fromkeys("abcde", 0.15)
    heavy_tailed = True

    def typical(self, **values):
        a, b, c, d, _ = (values[name] - self._best[name] for name in "abcde")
        valley = 2 * abs(a - b) + 0.5 * abs(a + b) ** 1.5
        return 1 + valley + (1 - np.exp(-10 * c**2)) + np.expm1(3 * d) - 3 * d

    def cost(self, instance, seed, **configuration):
        if self._rng.random() < self._risk(**configuration):
            return np.nan
        noise = 1 + self._rng.pareto(2.2)
        return self._hardness[instance - 1] * self.typical(**configuration) * noise

    def mean_cost(self, configuration):
        return np.inf if self._risk(**configuration) > 0 else self.typical(**configuration)

    def _risk(self, c, e, **_):
        return max(2 * (c - self._best["c"] - 0.1), 0) + max(e - 0.8, 0)
