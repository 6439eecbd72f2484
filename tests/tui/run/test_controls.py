"""Controlling a real run from a real terminal."""

from pathlib import Path

from support import csv_rows, tuiexp
from terminal import Terminal, needs_tmux

CODE = """
import os, time

def trial(rng, rule):
    if not os.path.exists(os.path.join(os.path.dirname(__file__), "hurry")):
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
def test_pause_stop_resume_and_more_trials_lose_and_repeat_nothing():
    Path("code.py").write_text(CODE)
    Path("design.toml").write_text(DESIGN)
    assert tuiexp("run", "design.toml", "--out", "run", "--jobs", 1, "--detach").returncode == 0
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
            Path("hurry").touch()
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
