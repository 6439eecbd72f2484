"""How soon keys are answered on a still screen, beside 1,000 runs and with 10,000 design points."""

import shutil
import time
from pathlib import Path

from watching import DOWN, LEFT, PLOTTED, RIGHT, Watcher, finish, key_figure

END, HOME, PAGE_DOWN, ESCAPE = "\x1b[F", "\x1b[H", "\x1b[6~", "\x1b"
ONE_RUN = 'command = "echo v={k}"\nindicators = ["v"]\ntrials = 5\nfactors.k = [1, 2, 3]'
MANY_POINTS = """
program = "cost.py:trial"
indicators = ["cost"]
trials = 30
factors = { rule = "1..4", n = "1..2500" }
"""


def settle(watcher):
    while (used := watcher.during(0.15))[0] or used[1] > 0.015:
        pass


def delays_of(watcher, keys):
    """Seconds until each key changes the screen. Escape waits to be told from a longer key."""
    delays = []
    for key in keys:
        settle(watcher)
        delay = watcher.answer(key, ESCAPE)
        if key != ESCAPE:
            delays.append((delay, key))
    return delays


def figure(work, delays):
    return key_figure(f"{work} (the slowest is {max(delays)[1]!r})", [one for one, _ in delays])


def measure():
    Path("one.toml").write_text(ONE_RUN)
    finish("one.toml", "--out", "results/run-0")
    for number in range(1, 1000):
        shutil.copytree("results/run-0", f"results/run-{number}")
    time.sleep(3)  # new folders are watched until they are whole
    with Watcher() as watcher:
        watcher.answer("", "run-")
        keys = [DOWN, DOWN, PAGE_DOWN, END, HOME, " ", " ", "?", ESCAPE, "/", "9", "9", ESCAPE]
        yield figure("keys, with 1,000 runs", delays_of(watcher, [*keys, "N", ESCAPE, *"\r0ee"]))

    Path("cost.py").write_text("def trial(rng, rule, n):\n    return rule + n + rng.normal()")
    Path("many.toml").write_text(MANY_POINTS)
    finish("many.toml", "--out", "many")
    with Watcher("many") as watcher:
        watcher.answer("", PLOTTED)
        keys = [DOWN, END, HOME, *"pppPPPzZleeet", ESCAPE, "?", ESCAPE, "1", DOWN, "2", "3"]
        yield figure("keys, with 10,000 points", delays_of(watcher, [*keys, DOWN, RIGHT, LEFT]))
