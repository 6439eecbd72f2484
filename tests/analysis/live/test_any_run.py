"""Whatever the design and its trials, every live page can be worded and drawn."""

import random
import re
from dataclasses import replace

import numpy as np
import pytest
from recorded import recorded

from tuiexp.analysis.live.monitor import RunMonitor
from tuiexp.analysis.live.plot_layout import first_choice, next_series, next_x
from tuiexp.design.status import FAILED, OK, TIMEOUT
from tuiexp.render.export import csv_lines, plot_text

LEVELS = [
    "[1]",
    "[1, 2]",
    '["x", "y"]',
    "[true, false]",
    '"1..64 x2"',
    '"0..13"',
    '["p", "q", "r"]',
]


def any_run(rng, name):
    names = rng.sample(["a", "b", "n", "verdict"], rng.choice([0, 1, 2, 2, 3]))
    factors = ", ".join(f"{n} = {rng.choice(LEVELS[: 7 if len(names) < 3 else 4])}" for n in names)
    trials, odds = rng.choice([1, 2, 26]), rng.choice([(1, 0, 0), (1, 0, 0), (5, 1, 1), (0, 1, 1)])
    scale, spread = rng.choice([0, 1e-9, 1, -1, 1e100]), rng.choice([0, 1])
    text = f"""
    program = "code.py:trial"
    indicators = ["seconds"]
    trials = {trials}
    paired = {rng.choice(["true", "false"])}
    factors = {{ {factors} }}
    """

    def measure(**_):
        status = np.array(rng.choices([OK, FAILED, TIMEOUT], odds, k=trials))
        seconds = scale * np.array([rng.lognormvariate(0, spread) for _ in status])
        return {"seconds": np.where(status == FAILED, np.nan, seconds), "status": status}

    return recorded(text, measure, name, fixed_size=rng.random() < 0.5)


def check(seed):
    rng = random.Random(seed)
    run = any_run(rng, f"run{seed}")
    watch, choice = RunMonitor(run), first_choice(run)
    reading, _ = watch.read()
    for kind in watch.kinds(choice):
        if sum(len(factor.levels) > 1 for factor in run.design.factors) > 1:
            choice = rng.choice([next_x, next_series])(run.design, choice)
        point, log = rng.randrange(len(run.points)), rng.choice([None, True])
        choice = replace(choice, kind=kind, point=point, log_x=log, log_y=log)
        page = watch.page(reading, choice)
        row = page.table.rows[page.next_held(page.row_for(choice), 1)]
        words = [page.headline.sentence, *(column.show(row) for column in page.table.columns)]
        words += [plot_text(watch.plot(reading, choice, lambda: True).plot, "ascii", (70, 12))]
        words += csv_lines(page.table)
        assert page.headline.sentence, seed
        assert not re.search(r"\b(nan|inf|None)\b", " ".join(words)), seed


@pytest.mark.filterwarnings("error")
@pytest.mark.slow
def test_any_run_can_be_shown():
    for seed in range(40):
        check(seed)
