"""`max_rss` counts all of a command's processes, and a page that they share counts once."""

import sys
from pathlib import Path

import pytest

MEGABYTES = 10**6
HOLD = "data = b'x' * 60_000_000; time.sleep(0.6)"
DATA, WAIT = "data = b'x' * 60_000_000\n", "for _ in range(3): os.wait()"
FORKS = "for _ in range(3):\n    if not os.fork(): {}; os._exit(0)\n"
SPAWNS = "for _ in range(400): os.waitpid(os.posix_spawn('/bin/true', ['true'], {}), 0)"
PROGRAMS = {
    "forks that hold their own": (FORKS.format(HOLD) + WAIT, 180),
    "forks that share": (DATA + FORKS.format("time.sleep(0.6)") + WAIT, 60),
    "one after another": (FORKS.format(HOLD) + "    os.wait()", 60),
    "many brief children": (DATA + SPAWNS, 60),
}


@pytest.mark.slow
@pytest.mark.parametrize("indicators", ['"max_rss"', '"max_rss", "wall_time"'])
@pytest.mark.parametrize("name", PROGRAMS)
def test_the_peak_of_several_processes(trials, name, indicators):
    code, megabytes = PROGRAMS[name]
    Path("work.py").write_text(f"import os, time\n{code}")
    [found] = trials(f'command = "{sys.executable} -S work.py"\nindicators = [{indicators}]')
    assert megabytes < found["max_rss"] / MEGABYTES < megabytes + 25


@pytest.mark.slow
def test_a_pipeline_counts_both_its_programs(trials):
    Path("work.py").write_text(f"import time; {HOLD}")
    python = f"{sys.executable} -S work.py"
    [found] = trials(f'shell = true\ncommand = "{python} | {python}"\nindicators = ["max_rss"]')
    assert 120 < found["max_rss"] / MEGABYTES < 150
