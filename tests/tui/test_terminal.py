"""The real program in a real terminal, good or poor."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support import TUIEXP, csv_rows, tuiexp, wait_for
from terminal import GATED, Terminal, has_ended, needs_tmux, open_gate

from tuiexp.store.folder import find_runs

pytestmark = [pytest.mark.slow, needs_tmux, pytest.mark.usefixtures("gated")]
FORM = ("Question", "Indicators", "2 points, 6 trials", "r Run")


@pytest.fixture
def gated():
    Path("gated.toml").write_text(GATED)
    yield
    open_gate()


def test_a_design_built_in_the_form_runs():
    with Terminal() as terminal:
        terminal.wait("Race commands")
        # All in one burst, as over a slow link: the letters must not be taken for commands.
        terminal.type("cecho size={n} quirks\r\r1..3\r4\r")
        terminal.wait("3 points, 12 trials")
        terminal.click("+ other")
        terminal.type("size\r")
        terminal.wait("[x] size")
        terminal.type("/Command\recho size={n}\rr")
        terminal.wait("FINISHED")
        terminal.press("q")
        assert terminal.exit_status() == 0
    rows = csv_rows(find_runs()[0].path / "trials.csv")
    assert sorted(float(row["size"]) for row in rows) == [1] * 4 + [2] * 4 + [3] * 4


def test_closing_the_terminal_ends_the_interface_and_the_run_finishes():
    with Terminal("gated.toml") as terminal:
        terminal.wait(*FORM)
        terminal.press("r")
        terminal.wait("RUNNING")
    wait_for(lambda: has_ended(terminal.pid))
    (run,) = find_runs()
    assert run.state().status == "running"
    open_gate()
    wait_for(lambda: run.state().status == "finished")
    with Terminal() as terminal:
        terminal.wait(run.name, "just now")
        terminal.press("Enter")
        terminal.wait("FINISHED", "6 trials")
        terminal.press("q")
        assert terminal.exit_status() == 0
        terminal.wait("To look closer: tuiexp results/gated")


def test_half_typed_text_survives_a_closed_terminal():
    with Terminal("gated.toml") as terminal:
        terminal.wait(*FORM)
        terminal.type("\rHalf a quest")
        drafts = Path(os.environ["XDG_STATE_HOME"], "tuiexp", "drafts")
        wait_for(lambda: any("Half a quest" in f.read_text() for f in drafts.glob("*.json")))
    with Terminal("gated.toml") as terminal:
        terminal.wait("Half a quest", "(edited)")


def test_small_windows_resizing_and_reattaching_during_a_run():
    with Terminal("gated.toml", size=(80, 23)) as terminal:
        terminal.wait(*FORM, "More")
        terminal.resize(60, 16)
        terminal.wait(*FORM, gone="More")
        terminal.press("End")
        terminal.wait("More")
        terminal.press("r")
        for width, height in ((60, 16), (160, 48), (80, 23)):
            terminal.resize(width, height)
            wait_for(
                lambda width=width: len(terminal.wait("RUNNING").splitlines()[-1]) == width - 1
            )
        for _ in range(2):
            with Terminal("attach", command=terminal.client, env={"TMUX": None}) as client:
                client.wait("RUNNING")
                client.press("C-b", "d")
                assert client.exit_status() == 0
        open_gate()
        terminal.wait("FINISHED")


@pytest.mark.parametrize(
    ("env", "forbidden"),
    [
        ({"TERM": "xterm"}, r"\x1b\[[\d;]*[34]8;[25];"),
        ({"NO_COLOR": "1"}, r"\x1b\[(\d+;)*([349][0-8]|10[0-7])[;m]"),
        ({"LANG": "C"}, r"[^\x00-\x7f]"),
    ],
    ids=["16 colours", "NO_COLOR", "LANG=C"],
)
def test_a_poor_terminal_gets_only_what_it_can_show(env, forbidden):
    open_gate()
    with Terminal(env=env) as terminal:
        terminal.wait("Designs", "gated")
        screens = [terminal.text(colours=True)]
        for keys, text in (("\r", "6 trials"), ("?", "Help: Design"), ("?r", "95% CI")):
            terminal.type(keys)
            terminal.wait(text)
            screens.append(terminal.text(colours=True))
    assert not re.search(forbidden, "".join(screens))
    if "LANG" not in env:
        cursor = next(row for row in screens[0].splitlines() if "gated.toml" in row)
        assert re.search(r"\x1b\[(\d+;)*7m", cursor), "the list's cursor is in reverse video"


def test_stray_bytes_do_nothing_and_a_still_screen_sends_nothing():
    with Terminal("gated.toml") as terminal:
        terminal.wait(*FORM)
        terminal.send(b"\xff\xfe\xe9")  # Latin-1 keys
        terminal.send(b"\x1b[M \xc8q\x1b[M#rr")  # old mouse reports, whose bytes spell commands
        terminal.send(b"\rcaf\xe9 \xc3\xa9")
        terminal.wait("caf é", "Accept")
        wait_for(lambda: terminal.output_during(1.1) == b"")
    assert not find_runs()


def test_with_hangups_ignored_it_still_ends_with_its_terminal():
    with Terminal("gated.toml", command=["sh", "-c", 'trap "" HUP; "$@"', "sh", *TUIEXP]) as shell:
        shell.wait(*FORM)
    wait_for(lambda: has_ended(shell.pid))


def test_it_hands_the_terminal_to_an_editor_and_restores_it_when_terminated():
    Path("editor.py").write_text(
        "import sys; line = input('editing: '); open(sys.argv[1], 'a').write(line)"
    )
    with Terminal("gated.toml", env={"VISUAL": f"{sys.executable} editor.py"}) as terminal:
        terminal.wait(*FORM)
        terminal.press("E")
        terminal.wait("editing:")
        terminal.type("size = []\r")
        terminal.wait("1 problem")
        os.kill(terminal.pid, signal.SIGTERM)
        assert terminal.exit_status() == 128 + signal.SIGTERM
        modes = terminal.tmux("display-message", "-p", "#{alternate_on}#{mouse_any_flag}")
        assert modes.strip() == "00"


def test_without_a_terminal_it_points_to_run():
    done = tuiexp("gated.toml", stdin=subprocess.DEVNULL)
    assert done.returncode == 2 and "tuiexp run DESIGN" in done.stderr
    with Terminal("gated.toml", command=["nohup", *TUIEXP]) as terminal:
        assert terminal.exit_status() == 2
    assert "tuiexp run DESIGN" in Path("nohup.out").read_text()
