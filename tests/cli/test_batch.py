"""The commands that check and run designs, as a script or a person would use them."""

import os
import pty
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from unittest.mock import Mock

import pytest
from click.testing import CliRunner
from recorded import race
from support import TUIEXP, csv_rows, run_design, tuiexp, wait_for

from tuiexp.api.designs import prepare_file
from tuiexp.cli.group import MODULES
from tuiexp.cli.group import tuiexp as group
from tuiexp.errors import InputError
from tuiexp.store.folder import Run

ECHO = """
question = "Is \\u001b[31m [bold]this[/] text?"
command = "echo x={trial}{n}"
indicators = ["x"]
trials = 5
[factors]
n = [1, 2]
"""


@pytest.fixture(autouse=True)
def design():
    Path("echo.toml").write_text(ECHO)


def invoke(*arguments):
    return CliRunner().invoke(group, arguments, catch_exceptions=False)


def test_check_counts_or_lists_every_problem():
    assert invoke("check", "mtf-vs-transpose").stdout.startswith("22 design points")
    refused = invoke("check", "mtf-vs-transpose", "--set", "rule=mft", "--set", "trials=0")
    assert (refused.exit_code, refused.stdout) == (2, "")
    assert "Did you mean 'mtf'?" in refused.stderr and "trials" in refused.stderr


def test_results_go_to_standard_output_and_progress_to_a_log_in_plain_lines():
    done = tuiexp("run", "echo.toml", "--jobs", 1)
    [folder] = Path("results").iterdir()
    assert done.returncode == 0 and [row["mean"] for row in csv_rows(folder / "summary.csv")] == [
        *("31", "32")
    ]
    assert "31" in done.stdout and "finished: 10/10 trials" in done.stderr
    assert not {"\x1b", "\r"} & set(done.stdout + done.stderr)
    assert invoke("status").stdout.split()[:2] == [str(folder), "finished"]
    assert invoke("status", str(folder)).stdout.startswith("Is \\x1b[31m [bold]this[/] text?")


def test_a_terminal_gets_a_bar():
    ours, theirs = pty.openpty()
    command = [*TUIEXP, "run", "echo.toml", "--jobs", "1"]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=theirs)
    os.close(theirs)
    shown = b""
    with suppress(OSError), open(ours, "rb", buffering=0) as terminal:
        while data := terminal.read(4096):
            shown += data
    assert process.wait() == 0 and b"\r[...................." in shown


def test_a_detached_batch_prints_its_folders_and_finishes():
    done = tuiexp("run", "echo.toml", "echo.toml", "--out", "batch", "--detach", "--jobs", 1)
    assert done.stdout.split() == ["batch/echo-1", "batch/echo-2"]
    wait_for(lambda: not Run(Path("batch/echo-2")).state().live)
    assert invoke("status", "batch").stdout.count("finished") == 2


def test_a_failed_run_exits_with_1():
    Path("false.toml").write_text('command = "false"\nindicators = ["wall_time"]')
    done = tuiexp("run", "false.toml")
    assert done.returncode == 1 and "exited with status 1" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["run", "absent.toml"], "can't be read"),
        (["run", "echo.toml", "--out", "echo.toml/run"], "can't be written"),
        (["run", "echo.toml", "--out", "."], "never overwritten"),
        (["run", "echo.toml", "--set", "trials"], "NAME=VALUE"),
        (["resume", "."], "not a run folder"),
        (["stop", "absent"], "no such folder"),
        (["staus"], "Did you mean 'status'?"),
        (["new", "horse"], "unknown kind"),
    ],
)
def test_bad_input_exits_with_2_and_leaves_nothing(arguments, said):
    refused = invoke(*arguments)
    assert refused.exit_code == 2 and said in refused.stderr
    assert os.listdir() == ["echo.toml"]


def test_every_kind_of_new_design_is_sound():
    kinds = [line.split()[0] for line in invoke("new").stdout.splitlines() if line[0] != " "]
    assert len(kinds) >= 5
    for kind in kinds:
        assert invoke("check", invoke("new", kind).stdout.strip()).exit_code == 0


@pytest.mark.parametrize("command", MODULES)
def test_every_command_has_help(command):
    assert invoke(command, "--help").stdout.startswith("Usage:")


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("res", "resume"),
        ("run --sch", "--scheduler"),
        ("analyze cro", "crossover"),
        ("run mtf", "mtf-vs-transpose"),
        ("mtf", "mtf-vs-transpose"),
        ("programs col", "coloring"),
    ],
)
def test_bash_completes_words(typed, offered):
    Path("tuiexp").write_text(f'#!/bin/sh\nexec {" ".join(TUIEXP)} "$@"')
    Path("tuiexp").chmod(0o755)
    script = f"""{invoke("completion", "bash").stdout}
        COMP_WORDS=(tuiexp {typed}); COMP_CWORD={len(typed.split())}
        _tuiexp_completion ./tuiexp; echo "${{COMPREPLY[@]}}"
    """
    done = subprocess.run(["bash", "-c", script], capture_output=True, text=True)
    assert offered in done.stdout.split()


def test_a_run_needs_no_standard_streams():
    Path("echo.toml").write_text(ECHO)
    closed = ["sh", "-c", '"$@" <&- >&- 2>&-', "sh", *TUIEXP, "run", "echo.toml", "--out", "a"]
    assert subprocess.run(closed, timeout=120).returncode == 0
    assert Run(Path("a")).state().status == "finished"


def test_what_the_system_refuses_is_a_message():
    result = CliRunner().invoke(group, ["check", "x" * 300])
    assert result.exit_code == 2 and "File name too long" in result.stderr


def test_a_refused_resume_leaves_a_finished_run_as_it_was():
    folder = run_design(ECHO).path
    (folder / "trials.csv").write_bytes(
        (folder / "trials.csv").read_bytes().replace(b"\n", b"\r\n")
    )
    before = {file: file.read_bytes() for file in folder.iterdir()}
    result = CliRunner().invoke(group, ["resume", str(folder), "--trials", "99"])
    assert result.exit_code == 2 and "saved again" in result.stderr
    assert {file: file.read_bytes() for file in folder.iterdir()} == before


def test_an_import_onto_a_full_disk_can_be_repeated(monkeypatch):
    Path("a.csv").write_text("rule,seconds\na,1.5\na,2.5\n")
    arguments = ["import", "a.csv", "--out", "run"]
    with monkeypatch.context() as patch:
        patch.setattr("os.write", Mock(side_effect=OSError(28, "No space left on device")))
        assert "No space left" in CliRunner().invoke(group, arguments).stderr
    assert CliRunner().invoke(group, arguments).exit_code == 0


def test_damage_to_a_folder_is_passed_over_or_named():
    folder = run_design(ECHO).path
    (folder / "indicators.toml").write_text('[x]\nresolution = "fine"\nunit = "B"')
    assert Run(folder).indicators["x"].show(2048) == "2 KiB"
    (folder / "trials.csv").unlink()
    result = CliRunner().invoke(group, ["analyze", "summary", str(folder)])
    assert result.exit_code == 2 and "trials.csv: this is missing or empty" in result.stderr


@pytest.mark.parametrize("module", ["click", "numpy"])
def test_ctrl_c_during_an_import_prints_no_traceback(module):
    """A compiled module turns the interrupt into an ImportError."""
    script = f"""
import signal, sys
class Interrupter:
    def find_spec(self, name, *_):
        if name == "{module}":
            try:
                signal.raise_signal(signal.SIGINT)
            except KeyboardInterrupt as error:
                raise error if name == "click" else ImportError("initialisation failed")
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.meta_path.insert(0, Interrupter())
from tuiexp.cli import main
main()
"""
    command = [sys.executable, "-c", script, "analyze", "summary", "run"]
    race()
    done = subprocess.run(command, capture_output=True, text=True, timeout=240)
    assert (done.returncode, done.stderr.strip()) == (1, "Aborted!")


def test_a_file_called_design_is_named_after_its_program_and_gets_advice_in_its_own_terms():
    Path("s.py").write_text("def merge(items):\n    return sorted(items)\n")
    Path("design.toml").write_text('program = "s.py:merge"\nindicators = ["wall_time"]\n')
    with pytest.raises(InputError, match='use make_input = "random"'):
        prepare_file("design.toml")
    assert prepare_file("design.toml", ["make_input=random", "n=5"]).name == "merge"
