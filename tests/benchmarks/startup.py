"""How soon the interface paints and `--help` answers, beside the smallest Textual app."""

import fcntl
import os
import select
import struct
import subprocess
import sys
import termios
import time
from pathlib import Path

from figures import Figure, cost_of

ROUNDS = 15
TUIEXP = [sys.executable, "-c", "from tuiexp.cli import main; main()"]
"""What the installed script does."""
BARE = """
from textual.app import App
from textual.widgets import Static

class Bare(App):
    def compose(self):
        yield Static("painted")

Bare().run()
"""


def first_frame(command, text):
    """Seconds until this text reaches a terminal of 80x24."""
    ours, theirs = os.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    env = os.environ | {"TERM": "xterm-256color", "LANG": "C.UTF-8"}
    start, seen = time.perf_counter(), b""
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=env) as process:
        try:
            while text not in seen:
                assert select.select([ours], [], [], 30)[0], f"{command} never drew {text}: {seen}"
                seen += os.read(ours, 65536)
            return time.perf_counter() - start
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)


def measure():
    Path("bare.py").write_text(BARE)
    stopwatches = {
        "bare": lambda: first_frame([sys.executable, "bare.py"], b"painted"),
        "form": lambda: first_frame([*TUIEXP, "mtf-vs-transpose"], b"full factorial"),
        "start": lambda: first_frame(TUIEXP, b"Ways to begin"),
        "help": lambda: cost_of(*TUIEXP, "--help").wall,
    }
    rounds = [{name: watch() for name, watch in stopwatches.items()} for _ in range(ROUNDS)]
    best = {name: min(times[name] for times in rounds) for name in stopwatches}
    for name, work, limit in (
        ("form", "first frame of the headline form", 1.25),
        ("start", "first frame of the start screen", 1.25),
        ("help", "`tuiexp --help`", 1),
    ):
        yield Figure(
            work,
            best[name] / best["bare"],
            "times a bare Textual app's first frame",
            at_most=limit,
            detail=f"{best[name] * 1000:.0f} ms and {best['bare'] * 1000:.0f} ms, best of {ROUNDS}",
        )
