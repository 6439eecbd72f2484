"""Controlling a real run from a real terminal."""

import os
from pathlib import Path

import pytest
from support import csv_rows, tuiexp
from terminal import Terminal, needs_tmux

CODE = """
import os, time

def trial(rng, rule):
    if "SLOWLY" in os.environ:
        time.sleep(0.01)
    return rng.random() + (rule == "dear")
"""
DESIGN = """
program = "code.py:trial"
indicators = ["cost"]
trials = 20000
factors = { rule = ["cheap", "dear"] }
"""


@needs_tmux
@pytest.mark.slow
def test_pause_stop_resume_and_more_trials_lose_and_repeat_nothing():
    Path("code.py").write_text(CODE)
    Path("design.toml").write_text(DESIGN)
    slowly = {**os.environ, "SLOWLY": "1"}  # until the interface resumes it
    done = tuiexp("run", "design.toml", "--out", "run", "--jobs", 1, "--detach", env=slowly)
    assert done.returncode == 0
    try:
        with Terminal("./run") as terminal:
            terminal.wait("RUNNING", "/40,000 trials", " left", "cheap was lower than dear")
            terminal.press("d")
            terminal.wait("95% sequence", "cheap lower")
            terminal.press("Space")
            terminal.wait("PAUSED", "space Go on")
            terminal.press("Space")
            terminal.wait("RUNNING", "space Pause")
            terminal.press("x")
            terminal.wait("STOPPED", "r Resume")
            terminal.press("r")
            terminal.wait("FINISHED", "40,000 trials")
            terminal.press("m")
            terminal.wait("The new total")
            terminal.type("7\r")
            terminal.wait("above 20,000")
            terminal.press("BSpace")
            terminal.type("20,010\r")
            terminal.wait("FINISHED", "40,020 trials", "20,010", "95% sequence")
    finally:
        tuiexp("stop", "run")
    rows = csv_rows("run/trials.csv")
    assert len({(row["rule"], row["trial"]) for row in rows}) == len(rows) == 40_020
