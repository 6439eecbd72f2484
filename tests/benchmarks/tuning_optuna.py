"""Tunes with Optuna's TPE and Wilcoxon pruner, asking its caller for each trial: see tuning.py.

It runs in Optuna's environment. Its arguments are the seed, the budget, the number of instances,
the parameters, their conditions, the exclusions and the baseline, as JSON.
"""

import json
import math
import random
import statistics
import sys
import warnings

import optuna

USED_INSTANCES = 20
seed, budget, instances, parameters, when, exclude, baseline = map(json.loads, sys.argv[1:])
order, spent, finished = random.Random(seed), 0, []
used = order.sample(range(1, instances + 1), min(USED_INSTANCES, instances))


def suggested(trial, name, kind, values, log):
    if kind == "c":
        return trial.suggest_categorical(name, values)
    return (trial.suggest_int if kind == "i" else trial.suggest_float)(name, *values, log=log)


def objective(trial):
    """Instances are shuffled in each trial, as Optuna's manual advises.

    The manual also has a pruned trial return its mean so far. Where instances differ in hardness
    that misleads the sampler, and raising TrialPruned does better.
    """
    global spent
    chosen, costs = {}, []
    for name, *rest in parameters:
        applies = eval(when.get(name, "True"), dict(chosen))
        chosen[name] = suggested(trial, name, *rest) if applies else "NA"
    if any(eval(condition, dict(chosen)) for condition in exclude):
        return math.inf
    values = list(chosen.values())
    for instance in order.sample(used, len(used)):
        if spent == budget:
            trial.study.stop()
            raise optuna.TrialPruned
        spent += 1
        print("@", instance, seed * 1000 + instance, "NA", *values, flush=True)
        costs.append(float(input()))
        if math.isinf(costs[-1]):
            return math.inf  # a crash, which the sampler is to learn from
        trial.report(costs[-1], instance)
        if trial.should_prune() and len(costs) < len(used):
            raise optuna.TrialPruned
    finished.append((statistics.fmean(costs), trial.number, values))
    return finished[-1][0]


warnings.simplefilter("ignore")
optuna.logging.set_verbosity(optuna.logging.ERROR)
sampler, pruner = optuna.samplers.TPESampler(seed=seed), optuna.pruners.WilcoxonPruner()
study = optuna.create_study(sampler=sampler, pruner=pruner)
if baseline:
    study.enqueue_trial(baseline)
study.optimize(objective)
# The best of those that ran on every instance: a pruned one may just have drawn easy instances.
print("@ best", *min(finished)[2], flush=True)
