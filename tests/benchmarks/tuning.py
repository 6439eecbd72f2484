"""Tuning beside irace and Optuna at an equal budget, and its false claims of a gain.

It counts trials, not time. irace comes from Debian's r-cran-irace.
"""

import json
import subprocess
import sys
import tomllib
from functools import cache, partial
from importlib import import_module
from itertools import product
from pathlib import Path

import numpy as np
import tomli_w
from figures import Figure
from platformdirs import user_cache_path
from steered import steered
from support import ROOT, design_of
from tuning_problems import (
    Bowl,
    Conditional,
    Crashing,
    Forbidden,
    HeavyTailed,
    Mixed,
    Nested,
    Problem,
    Unstable,
)

from tuiexp.analysis.views import analyze

HERE = Path(__file__).resolve().parent
BUDGET, SEEDS, NULL_RUNS = 1000, range(1, 21), 400
OPTUNA = "optuna==5.1.0"


class Annealing(Problem):
    """The annealing example on 40 instances. Its mean costs are estimates, from 25 seeds each."""

    DESIGN = tomllib.loads((ROOT / "designs/annealing-tuning.toml").read_text())
    TUNE = DESIGN["tune"]

    def __init__(self, seed):
        """Every seed has the same instances."""
        sys.path.append(str(ROOT / "designs"))
        self.anneal = partial(import_module("annealing").anneal, **self.DESIGN["fixed"])

    def cost(self, instance, seed, **configuration):
        rng = np.random.default_rng([seed, instance])
        return np.ravel(self.anneal(rng, instance, **configuration)["cost"])[-1]

    def mean_cost(self, configuration):
        trials = product(range(1, self.instances + 1), range(10**9, 10**9 + 25))
        return np.mean([self.cost(*trial, **configuration) for trial in trials])

    @classmethod
    @cache
    def least_cost(cls):
        """That of the better of two searches with ten times the budget."""
        return min(cls(0).mean_cost(by_tuiexp(cls(0), seed, 10 * BUDGET)) for seed in (101, 102))


PROBLEMS = {
    "five real parameters": (Bowl, 0.5),
    "mixed parameters": (Mixed, 0.5),
    "annealing": (Annealing, 1),
    "conditions": (Conditional, 0.5),
    "forbidden regions": (Forbidden, 0.5),
    "crashes": (Crashing, 0.5),
    "heavy tails": (HeavyTailed, 0.5),
    "nested conditions, written later": (Nested, 0.5),
    "sporadic crashes, written later": (Unstable, 0.5),
}
"""Each with the most that tuiexp's excess may be, as a share of the better peer's."""


def parameters_of(problem):
    """Each one's name, irace's letter for its kind, its choices or ends, and whether it is log."""
    kinds = {int: "i", float: "r"}
    return [
        (
            f.name,
            "c" if f.search == "choice" else kinds[type(f.levels[0])],
            f.levels,
            f.search == "log",
        )
        for f in design_of(tomli_w.dumps({"indicators": ["y"], "tune": problem.TUNE})).tuned
    ]


def peer(problem, *command):
    """A peer's recommendation. It asks for each trial with `@ INSTANCE SEED BOUND VALUES`."""
    parameters, spent = parameters_of(problem), 0
    types = {"c": str, "i": lambda word: int(float(word)), "r": float}

    def configuration(words):
        given = zip(parameters, words, strict=True)
        return {p[0]: types[p[1]](word) for p, word in given if word != "NA"}

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(list(map(str, command)), **pipes) as process:
        for line in process.stdout:
            match line.split():
                case ["@", "best", *values]:
                    assert spent <= BUDGET
                    return configuration(values)
                case ["@", instance, seed, bound, *values]:
                    limit = {} if bound == "NA" else {"bound": float(bound)}
                    spent += not limit
                    cost = problem.cost(int(instance), int(seed), **limit, **configuration(values))
                    print(
                        float(cost) if np.isfinite(cost) else "Inf", file=process.stdin, flush=True
                    )
    raise RuntimeError(f"{command[0]} gave no recommendation")


def irace_space(problem):
    """Its table of parameters, the forbidden configurations and the baseline, in irace's syntax."""

    def in_r(condition):
        return condition.replace(" and ", " & ").replace(" or ", " | ")

    def line(name, kind, values, log):
        ends = ", ".join(v if kind == "c" else f"{v:.10f}".rstrip("0") + "0" for v in values)
        when = f" | {in_r(problem.WHEN[name])}" if name in problem.WHEN else ""
        return f'{name} "" {kind}{",log" if log else ""} ({ends}){when}'

    start = dict(problem.BASELINE)
    for name, condition in problem.WHEN.items():
        start[name] = start[name] if eval(condition, dict(start)) else "NA"
    return (
        "\n".join(line(*parameter) for parameter in parameters_of(problem)),
        "\n".join(map(in_r, problem.EXCLUDE)),
        start and f"{' '.join(start)}\n{' '.join(map(str, start.values()))}",
    )


def by_irace(problem, seed):
    """Its manual advises the t test where the mean matters, as it does with heavy tails."""
    given = seed, BUDGET, problem.instances, "t-test" if problem.heavy_tailed else "F-test"
    space = (part or "" for part in irace_space(problem))
    return peer(problem, "Rscript", HERE / "tuning_irace.R", *given, *space)


def by_optuna(problem, seed):
    python = user_cache_path("tuiexp") / "benchmark-optuna/bin/python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", python.parents[1]], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", OPTUNA, "scipy"], check=True)
    given = seed, BUDGET, problem.instances, parameters_of(problem)
    given += problem.WHEN, problem.EXCLUDE, problem.BASELINE
    return peer(problem, python, "-P", HERE / "tuning_optuna.py", *map(json.dumps, given))


def by_tuiexp(problem, seed, budget=BUDGET):
    first = analyze("tuning", problem.tuned(seed, budget)).table.rows[0]
    return {name: first[name] for name in problem.TUNE}


def median_excess(kind, tuner, seeds=SEEDS):
    """Of the recommendations' true mean cost over the least possible, in percent."""
    found = []
    for seed in seeds:
        problem = kind(seed)
        found.append(problem.mean_cost(tuner(problem, seed)) / problem.least_cost() - 1)
    return 100 * np.median(found)


def false_gains():
    """The share of runs that claim a gain for a function that ignores its parameters."""
    claimed = 0
    for seed in range(NULL_RUNS):
        rng = np.random.default_rng(seed)
        instances = (40, 8, 1, 100)[seed % 4]
        hardness = rng.lognormal(0, 1, instances + 1)
        text = f"""indicators = ["cost"]\nseed = {seed}\nbudget = 200
        factors.instance = "1..{instances}"
        tune = {{ x = "0.0..1.0", move = ["a", "b", "c"] }}
        fixed = {{ x = 0.1, move = "a" }}"""

        def measure(trial, instance, rng=rng, hardness=hardness, **ignored):
            return hardness[instance] * rng.lognormal(0, 0.5, len(trial))

        first = analyze("tuning", steered(text, measure)[0]).table.rows[0]
        claimed += first["verdict"] == "better"
    return 100 * claimed / NULL_RUNS


def measure():
    for name, (kind, most) in PROBLEMS.items():
        ours, irace, optuna = (median_excess(kind, by) for by in (by_tuiexp, by_irace, by_optuna))
        detail = f"median excess cost: tuiexp {ours:.2f}%, irace {irace:.2f}%, Optuna {optuna:.2f}%"
        share = ours / min(irace, optuna)
        yield Figure(f"Tuning, {name}: excess", share, "x the better peer's", None, most, detail)
    detail = f"{NULL_RUNS} runs, with 1 to 100 instances"
    yield Figure("Tuning that can't help: a gain is claimed", false_gains(), "%", None, 5, detail)
