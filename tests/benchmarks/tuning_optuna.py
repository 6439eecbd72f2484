"""Tunes with Optuna's TPE and Wilcoxon pruner, asking its caller for each trial: see tuning.py.

It runs in Optuna's environment. Its arguments are the seed, the budget, the number of instances
and the parameters, as JSON.
"""

import json
import random
import statistics
import sys
import warnings

import optuna

USED_INSTANCES = 20
seed, budget, instances, parameters = map(json.loads, sys.argv[1:])
spent, finished = 0, []
used = random.Random(seed).sample(range(1, instances + 1), min(USED_INSTANCES, instances))


def suggested(trial, name, kind, values, log):
    if kind == "c":
        return trial.suggest_categorical(name, values)
    return (trial.suggest_int if kind == "i" else trial.suggest_float)(name, *values, log=log)


def objective(trial):
    """A pruned trial gives its mean so far, as Optuna's manual advises.

    The manual also shuffles the instances in each trial. Here one order does better, since their
    hardness varies so much, and so does returning the mean rather than raising TrialPruned.
    """
    global spent
    values, costs = [suggested(trial, *parameter) for parameter in parameters], []
    for instance in used:
        if spent == budget:
            trial.study.stop()
            raise optuna.TrialPruned
        spent += 1
        print("@", instance, seed * 1000 + instance, *values, flush=True)
        costs.append(float(input()))
        trial.report(costs[-1], instance)
        if trial.should_prune() and len(costs) < len(used):
            return statistics.fmean(costs)
    finished.append((statistics.fmean(costs), trial.number, values))
    return finished[-1][0]


warnings.simplefilter("ignore")
optuna.logging.set_verbosity(optuna.logging.ERROR)
sampler, pruner = optuna.samplers.TPESampler(seed=seed), optuna.pruners.WilcoxonPruner()
optuna.create_study(sampler=sampler, pruner=pruner).optimize(objective)
# The best of those that ran on every instance: a pruned one may just have drawn easy instances.
print("@ best", *min(finished)[2], flush=True)
