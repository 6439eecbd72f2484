"""Run folders written from made-up trials, for whatever only reads a run."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from support import made_up

from tuiexp.design.status import FAILED, OK, STATUS_WORDS, TIMEOUT
from tuiexp.store.csv_cells import csv_line
from tuiexp.store.failures import FAILURE_COLUMNS
from tuiexp.store.folder import FAILURES, TRIALS, Run, create_run
from tuiexp.store.state import State, write_state
from tuiexp.store.summary import SummaryWriter

HOSTILE = "[bold]\x1b[2J<b>*x*|"
"""Markup for Textual, a terminal, HTML and Markdown."""
HOSTILE_SHOWN = "[bold]\\x1b[2J<b>*x*|"
RACE = """
question = "Which rule is cheaper?"
program = "code.py:trial"
indicators = ["cost", "moves"]
trials = 30
seed = 1
factors = { rule = ["early", "late"], n = [10, 20, 30, 40] }
"""


def noise(count=30, seed=0):
    """With a mean of exactly 0 and a variance of exactly 1."""
    values = np.random.default_rng(seed).normal(size=count)
    return (values - values.mean()) / values.std(ddof=1)


def recorded(text, measure, name="run", *, resolution=0.0, message="it broke", **state):
    """As `made_up`. `state` changes what state.toml says of the finished run."""
    trials = made_up(text, measure)
    design, rows = trials.design, trials.rows
    indicators = {n: replace(i, resolution=resolution) for n, i in trials.indicators.items()}
    run = create_run(design, indicators.values(), Path(name))
    lines = [csv_line([*design.factor_names, "trial", "status", *design.indicators])]
    failures = [csv_line([*design.factor_names, *FAILURE_COLUMNS])]
    columns = [rows.point, rows.trial, rows.status, *(rows.columns[i] for i in design.indicators)]
    for point, trial, status, *values in zip(*(c.tolist() for c in columns), strict=True):
        start = [*trials.points[point], trial, STATUS_WORDS[status]]
        lines.append(csv_line([*start, *(None if np.isnan(v) else v for v in values)]))
        failures += [csv_line([*start, message])] * (status != OK)
    size = (run.path / TRIALS).write_bytes("".join(lines).encode())
    (run.path / FAILURES).write_text("".join(failures))
    failed, timeouts = (int((rows.status == status).sum()) for status in (FAILED, TIMEOUT))
    ended = State("finished", "", len(rows), len(rows), failed, timeouts)
    ended = replace(ended, planned=design.trials, fixed_size=True, seconds=1.0)
    ended = replace(ended, bytes=size, **state)
    SummaryWriter(replace(trials, indicators=run.indicators).running_stats()).write(
        run, fixed_size=ended.fixed_size
    )
    write_state(run.path, ended)
    return Run(run.path)


def race(name="run", slower=0.0, **state):
    """`early` costs n, and `late` 25, so that they cross at n = 25."""

    def measure(rule, n):
        cost = (n if rule == "early" else 25) + noise(seed=[n, len(rule)]) + slower
        return {"cost": cost, "moves": n * n + noise(seed=n)}

    return recorded(RACE, measure, name, **state)


def troubled(name="run"):
    """Times of four rivals: one sound, one that sometimes fails, one that times out, one broken."""

    def measure(rival):
        seconds, status = 2 + noise(10, ord(rival[1])) / 10, np.zeros(10)
        lost = {"flaky": 3, "broken": 10}.get(rival, 0)
        seconds[:lost], status[:lost] = np.nan, FAILED
        if rival == "slow":
            seconds[:2], status[:2] = 5, TIMEOUT
        return {"seconds": seconds, "status": status}

    text = """
    program = "code.py:trial"
    indicators = ["seconds"]
    trials = 10
    timeout = 5
    factors = { rival = ["sound", "flaky", "slow", "broken"] }
    """
    return recorded(text, measure, name, message=HOSTILE_SHOWN)


def hostile(name="run"):
    text = r"""
    question = "[bold]\u001b[2J<b>*x*|"
    program = "code.py:trial"
    indicators = ["cost"]
    trials = 30
    factors = { rule = ["[/][red]a", "=1+<b>"], n = [1, 2, 4, 8] }
    """
    return recorded(text, lambda rule, n: n * len(rule) + 4 + noise(seed=[n, len(rule)]), name)
