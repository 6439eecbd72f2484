"""The real program in a real terminal: a private tmux server, driven by keys."""

import io
import os
import re
import shlex
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import psutil
import pytest
from rich.console import Console
from rich.terminal_theme import TerminalTheme
from rich.text import Text
from support import TUIEXP

needs_tmux = pytest.mark.skipif(not shutil.which("tmux"), reason="tmux is not installed")

GATED = """
command = ["sh", "-c", "until [ -e gate ]; do sleep 0.1; done", "{n}"]
indicators = ["wall_time"]
trials = 3
timeout = 300

[factors]
n = [1, 2]
"""
"""A design whose run lasts until `open_gate` is called."""

_CONFIGURATION = """
set -g status off
set -g remain-on-exit on
set -g default-terminal tmux-256color
set -s escape-time 0
"""
_ANSI = [(0, 0, 0), (205, 49, 49), (13, 188, 121), (229, 229, 16)]
_ANSI += [(36, 114, 200), (188, 63, 188), (17, 168, 205), (229, 229, 229)]


def open_gate():
    Path("gate").touch()


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Terminal:
    """`with Terminal("design.toml") as terminal:` runs `tuiexp design.toml` in this folder.

    `command` replaces tuiexp. `env` adds variables, or with None removes them.
    """

    def __init__(self, *arguments, size=(80, 24), env=None, command=TUIEXP):
        # A socket's path is limited to about 100 bytes, which pytest's folders can exceed.
        self._folder = Path(tempfile.mkdtemp(prefix="tmux"))
        self.client = ["tmux", "-u", "-S", str(self._folder / "socket")]
        (self._folder / "conf").write_text(_CONFIGURATION)
        settings = {"LANG": "C.UTF-8"} | dict.fromkeys(("LC_ALL", "LC_CTYPE", "NO_COLOR"))
        settings |= dict.fromkeys(("COLORTERM", "COLUMNS", "LINES")) | (env or {})
        unset = [f"-u{name}" for name, value in settings.items() if value is None]
        given = [f"{name}={value}" for name, value in settings.items() if value is not None]
        line = shlex.join(["exec", "env", *unset, *given, *map(str, [*command, *arguments])])
        shape = ("-x", size[0], "-y", size[1])
        self.tmux("-f", self._folder / "conf", "new-session", "-d", *shape, "-c", Path.cwd(), line)
        self.pid = int(self._ask("pane_pid"))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        """Close the terminal, as a dropped connection does."""
        subprocess.run([*self.client, "kill-server"], capture_output=True)
        shutil.rmtree(self._folder, ignore_errors=True)

    def tmux(self, *arguments):
        command = [*self.client, *map(str, arguments)]
        outside = {name: value for name, value in os.environ.items() if name != "TMUX"}
        return subprocess.run(command, capture_output=True, check=True, env=outside).stdout.decode()

    def press(self, *keys):
        """Keys by tmux's names: "r", "Enter", "Down", "Space", "Tab", "BSpace", "C-p"."""
        for key in keys:
            self.tmux("send-keys", "--", key)
            # A lone Esc is told from the start of an escape sequence by the pause after it.
            time.sleep(0.25 if key == "Escape" else 0.02)

    def type(self, text):
        self.send(text.encode())

    def send(self, data):
        self.tmux("send-keys", "-H", *(f"{byte:02x}" for byte in data))

    def click(self, text):
        """Click on the first place where the screen shows this text."""
        rows = self.wait(text).splitlines()
        y, row = next((y, row) for y, row in enumerate(rows, 1) if text in row)
        place = f"\x1b[<0;{row.index(text) + 1};{y}"
        self.send(f"{place}M{place}m".encode())

    def resize(self, width, height):
        self.tmux("resize-window", "-x", width, "-y", height)

    def text(self, *, colours=False):
        return self.tmux("capture-pane", "-p", *(["-e", "-N"] if colours else []))

    def wait(self, *texts, gone=None, seconds=60):
        """The screen, once it shows all these texts, and no longer shows `gone`."""
        deadline = time.monotonic() + seconds
        while True:
            screen = self.text()
            if all(text in screen for text in texts) and not (gone and gone in screen):
                return screen
            ended = "Pane is dead" in screen
            assert time.monotonic() < deadline and not ended, f"no {texts} in:\n{screen}"
            time.sleep(0.05)

    def exit_status(self, seconds=20):
        deadline = time.monotonic() + seconds
        while not (status := self._ask("pane_dead_status")):
            assert time.monotonic() < deadline, f"it is still running:\n{self.text()}"
            os.kill(int(self._ask("pid")), signal.SIGCHLD)  # tmux may have missed the first
            time.sleep(0.05)
        return int(status)

    def output_during(self, seconds):
        """The bytes that the program sends to the terminal in this time."""
        copy = self._folder / "output"
        copy.write_bytes(b"")
        self.tmux("pipe-pane", f"cat >> {copy}")
        time.sleep(seconds)
        self.tmux("pipe-pane")
        return copy.read_bytes()

    def save_svg(self, path, title="tuiexp"):
        """The screen in colour. `rsvg-convert` makes a PNG of it."""
        width = int(self._ask("pane_width"))
        console = Console(file=io.StringIO(), record=True, width=width, color_system="truecolor")
        console.print(Text.from_ansi(self.text(colours=True).removesuffix("\n")), no_wrap=True)
        theme = TerminalTheme((18, 18, 18), (218, 218, 218), _ANSI)
        svg = console.export_svg(title=title, theme=theme, font_aspect_ratio=0.602)
        # Rich's template fetches its font from the web.
        svg = re.sub(r"@font-face \{.*?\}\s*", "", svg, flags=re.DOTALL)
        svg = svg.replace("<text ", '<text xml:space="preserve" ')
        Path(path).write_text(svg.replace("Fira Code", "DejaVu Sans Mono"))

    def _ask(self, variable):
        return self.tmux("display-message", "-p", f"#{{{variable}}}").strip()
