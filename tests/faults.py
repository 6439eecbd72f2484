"""Interrupting a real run at random moments. As a script it is the soak test:

python tests/faults.py 200
"""

import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil
from support import TUIEXP, csv_rows, sorted_lines, tuiexp, wait_for

from tuiexp.store.folder import Run

CODE = """
from time import sleep

def trial(rng, n, u):
    sleep(0.001)
    return rng.random() * n + u
"""
DESIGN = """
program = "code.py:trial"
indicators = ["value"]
seed = 9
[factors]
n = [1, 2, 3]
[noise]
u = "normal(0, 1)"
"""
FAULTS = [
    *(("runner", number) for number in (signal.SIGKILL, signal.SIGINT, signal.SIGHUP)),
    ("worker", signal.SIGKILL),
    ("everyone", signal.SIGTERM),
]


def gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def interrupt(arguments, victim, number, chance):
    """Start the command, strike it once it is writing, and check what it leaves."""
    run = Run(Path("struck"))
    before = run.state()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    # Under nohup, or in a script's background, the runner would inherit ignoring them.
    heeding = "env", "--default-signal=HUP,INT"
    runner = subprocess.Popen([*heeding, *TUIEXP, *arguments, "--jobs", "2"], **quiet)
    wait_for(lambda: (now := run.state()).pid == runner.pid and now.done > before.done + 20)
    time.sleep(chance.random() * 0.3)
    workers = psutil.Process(runner.pid).children(recursive=True)
    targets = {"runner": [runner], "worker": workers[:1], "everyone": [*workers, runner]}
    for process in targets[victim]:
        with suppress(psutil.NoSuchProcess):  # it may have ended with one that was struck before
            process.send_signal(number)
    if victim == "worker":
        wait_for(lambda: len(set(psutil.Process(runner.pid).children()) - set(workers)))
        assert (stop := tuiexp("stop", run.path)).returncode == 0, stop.stderr
    runner.wait(30)
    wait_for(lambda: all(map(gone, workers)), 10)
    killed = (victim, number) == ("runner", signal.SIGKILL)
    state, fault = run.state(), f"after {number.name} to {victim}"
    assert state.status == ("interrupted" if killed else "stopped"), f"{fault}: {state}"
    stored = Counter(row["n"] for row in csv_rows("struck/trials.csv"))
    for row in csv_rows("struck/summary.csv"):
        assert int(row["trials"]) <= stored[row["n"]], f"{fault}, counted rows are lost: {row}"
    if killed:
        with open("struck/trials.csv", "a") as file:
            file.write("2,999999,ok,0.5")  # a torn last line


def soak(faults, seed):
    Path("code.py").write_text(CODE)
    Path("design.toml").write_text(DESIGN)
    chance = random.Random(seed)
    arguments = ["run", "design.toml", "--out", "struck", "--set", "trials=10000000"]
    for index in range(faults):
        interrupt(arguments, *FAULTS[index % len(FAULTS)], chance)
        arguments = ["resume", "struck"]
    # The plan was endless so that no fault could miss. Bring its end near.
    trials = max(int(row["trial"]) for row in csv_rows("struck/trials.csv") if row["u"]) + 50
    design = Path("struck/design.toml")
    design.write_text(design.read_text().replace("10000000", str(trials)))
    assert (resumed := tuiexp("resume", "struck")).returncode == 0, resumed.stderr
    Path("code.py").write_text(CODE.replace("sleep(0.001)", ""))
    whole = ["run", "design.toml", "--out", "whole", "--set", f"trials={trials}", "--jobs", 1]
    assert (unbroken := tuiexp(*whole)).returncode == 0, unbroken.stderr
    assert sorted_lines("struck") == sorted_lines("whole"), "the rows differ"
    return 3 * trials


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        count = int(sys.argv[1]) if sys.argv[1:] else 200
        print(f"{count} faults, {soak(count, time.time_ns()):,} rows, all as in an unbroken run")
