"""Ways to make designs, trials and runs, shared by the tests."""

import csv
import subprocess
import sys
import time
import tomllib
from pathlib import Path

import numpy as np

from tuiexp.comparison.rows import Rows
from tuiexp.design.indicator import infer_indicator
from tuiexp.design.points import design_points
from tuiexp.design.reading import read_design
from tuiexp.runner.preflight import check_design
from tuiexp.store.trials import Trials

ROOT = Path(__file__).parent.parent
TUIEXP = [sys.executable, "-m", "tuiexp"]


def design_of(text):
    """A design that needs no program."""
    design, problems = read_design(tomllib.loads(text), Path())
    assert problems == []
    return design


def inspected(text):
    return check_design(tomllib.loads(text), Path.cwd())


def made_up(text, measure, *, fixed_size=True):
    """Trials of a design, from `measure(**levels)`: a point's values, or a dict of columns.

    The dict may hold "status" too.
    """
    design = design_of(text)
    points = design_points(design)
    found = [measure(**dict(zip(design.factor_names, point, strict=True))) for point in points]
    found = [one if isinstance(one, dict) else {design.indicators[0]: one} for one in found]
    sizes = [len(one[design.indicators[0]]) for one in found]
    status = [one.pop("status", np.zeros(size)) for one, size in zip(found, sizes, strict=True)]
    rows = Rows(
        np.repeat(np.arange(len(points), dtype=np.int32), sizes),
        np.concatenate([np.arange(1, size + 1) for size in sizes]),
        np.concatenate(status).astype(np.uint8),
        {name: np.concatenate([one[name] for one in found]).astype(float) for name in found[0]},
    )
    indicators = {n: infer_indicator(n, design.units.get(n, "")) for n in design.indicators}
    return Trials(design, points, indicators, rows, fixed_size)


def run_design(text, out=None, **options):
    """Run a design to its end from this process, with real workers."""
    from tuiexp.runner.launch import RunOptions, queue_new_run
    from tuiexp.runner.queue import run_queue

    locked = queue_new_run(inspected(text), out and Path(out))
    run_queue([locked], RunOptions(**{"jobs": 1} | options))
    return locked.run


def tuiexp(*arguments, **options):
    """Run the real command."""
    command = [*TUIEXP, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=240, **options)


def csv_rows(path):
    with Path(path).open(newline="") as file:
        return list(csv.DictReader(file))


def sorted_lines(folder):
    return sorted((Path(folder) / "trials.csv").read_text().splitlines())


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result
