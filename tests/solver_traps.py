"""Simulated solver studies, for how often a verdict over instances is false, and how often given.

The tests use few runs, and tests/benchmarks/score_errors.py many.
"""

from dataclasses import replace

import numpy as np
from steered import steered
from support import made_up

from tuiexp.analysis.compute.comparisons import comparison_of
from tuiexp.analysis.compute.selection import select_trials
from tuiexp.analysis.views import Request
from tuiexp.comparison.contenders import still_in
from tuiexp.comparison.running_stats import RunningStats
from tuiexp.design.status import TIMEOUT

LIMIT = 5


def study_text(rivals, instances, more=""):
    """There is no margin, which would hide false verdicts."""
    factors = f'factors = {{ solver = "1..{rivals}", instance = "1..{instances}" }}'
    return f'indicators = ["seconds"]\ntimeout = {LIMIT}\noutputs.margin = 0\n{factors}\n{more}'


def solver_times(rng, rivals, instances, rounds=1, luck=0.5):
    """Equal solvers, on instances of very unequal hardness, of which about 15% time out."""
    hardness = rng.lognormal(0, 1.5, (1, instances, 1))
    fit = rng.lognormal(0, luck, (rivals, instances, 1))
    return hardness * fit * rng.lognormal(0, 0.3 * (rounds > 1), (rivals, instances, rounds))


def studies(runs, shape, draw, more=""):
    """Trials for each draw of times, which has this shape: rivals, instances and rounds."""
    blank = made_up(study_text(*shape[:2], more), lambda **_: np.zeros(shape[2]))
    solver, instance = np.array(blank.points)[blank.rows.point].T - 1
    for _ in range(runs):
        seconds = draw()[solver, instance, blank.rows.trial - 1]
        status = np.where(seconds > LIMIT, TIMEOUT, 0).astype(np.uint8)
        rows = replace(blank.rows, status=status, columns={"seconds": np.minimum(seconds, LIMIT)})
        yield replace(blank, rows=rows)


def winners(trials, score=None):
    """The numbers, from 0, of the rivals that win some pair."""
    over = comparison_of(select_trials(trials, Request(score=score))).conclusive
    return set(over.rivals.rival[over.verdicts.winner[over.verdicts.winner >= 0]].tolist())


def any_verdict(rng, runs, rivals, instances, score=None):
    """Among equal solvers, in a run of a fixed size."""
    drawn = studies(runs, (rivals, instances, 1), lambda: solver_times(rng, rivals, instances))
    return np.mean([bool(winners(trials, score)) for trials in drawn])


def any_verdict_while_watching(rng, runs, rivals, instances=30, rounds=8):
    """Among equal solvers, at any look: after every second instance, and then after each round."""
    shape, wrong = (rivals, instances, rounds), 0
    for trials in studies(runs, shape, lambda: solver_times(rng, *shape)):
        running, rows = RunningStats(trials.design, trials.points, trials.indicators), trials.rows
        instance = np.array(trials.points)[rows.point, 1]
        look = np.where(
            rows.trial > 1, instances + rows.trial, np.maximum(instance + instance % 2, 10)
        )
        for step in np.unique(look):
            running.add(rows[look == step])
            if (running.watched_comparison().conclusive.verdicts.winner >= 0).any():
                wrong += 1
                break
    return wrong / runs


def any_equal_rival_dropped(rng, runs, rivals, instances=40):
    """By the end of `stop.best`."""
    text, dropped = study_text(rivals, instances, "seed = 1\ntrials = 1\nstop.best = true"), 0
    for _ in range(runs):
        times = solver_times(rng, rivals, instances)

        def measure(trial, solver, instance, times=times):
            seconds = times[solver - 1, instance - 1]
            return np.minimum(seconds, LIMIT), TIMEOUT * (seconds > LIMIT)

        trials, _ = steered(text, measure)
        dropped += not still_in(trials.running_stats().watched_comparison()).all()
    return dropped / runs


def small_gain_found(rng, runs):
    """The first solver takes 15% less time on each of 30 instances."""
    gain = np.array([0.85, 1])[:, None, None]
    drawn = studies(runs, (2, 30, 1), lambda: gain * solver_times(rng, 2, 30, luck=0.1))
    return np.mean([winners(trials) == {0} for trials in drawn])


def steady_solver_named(rng, runs, instances=200):
    """The first solver is 2.5 times faster, but hangs on 15% of instances that the other solves."""

    def draw():
        times = solver_times(rng, 2, instances, luck=0.1) / 20
        times[0] = np.where(rng.random((instances, 1)) < 0.15, np.inf, times[0] / 2.5)
        return times

    return np.mean([winners(trials) == {1} for trials in studies(runs, (2, instances, 1), draw)])
