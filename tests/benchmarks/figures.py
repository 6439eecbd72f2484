"""What a benchmark reports, and the stopwatch they share."""

import os
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path
from support import TUIEXP


@dataclass(frozen=True)
class Figure:
    work: str
    value: float
    unit: str
    at_least: float | None = None
    at_most: float | None = None
    detail: str = ""
    """The measurements that the value is a ratio of."""

    @property
    def met(self):
        low, high = self.at_least, self.at_most
        return (low is None or self.value >= low) and (high is None or self.value <= high)


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    """Of the process and the descendants it waited for."""
    memory: int


def cost_of(*command, **options):
    start = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(list(map(str, command)), **quiet | options)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0, f"{command} exited with {process.returncode}"
    wall = time.perf_counter() - start
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)


def python_with(name, *packages):
    """The Python of an environment in the cache folder that has these packages."""
    python = user_cache_path("tuiexp") / f"benchmark-{name}/bin/python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", python.parents[1]], check=True)
    cost_of(python, "-m", "pip", "install", *packages)
    return python


def run_cost(design, *options):
    """The cost of `tuiexp run` on a design's text. Its folder, `run`, is replaced each time."""
    shutil.rmtree("run", ignore_errors=True)
    Path("design.toml").write_text(design)
    return cost_of(*TUIEXP, "run", "design.toml", "--out", "run", *options)
