"""Trials that spoil their input or disturb each other, and programs that open files meanwhile."""

import os
import shutil
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from observed import FUNCTION, preview, results, resumed, shell, study, write
from support import run_design

from tuiexp.programs.command.trace_marks import TRACED
from tuiexp.runner import execute
from tuiexp.runner.dependencies import call_log, inotify, observer
from tuiexp.store.file_record import read_file_record

pytestmark = pytest.mark.usefixtures("project")

SORTING = shell("echo v=$(head -1 numbers); sort -o numbers numbers")
SORTING_CODE = """
def f(n):
    lines = open("numbers").readlines()
    open("numbers", "w").writelines(sorted(lines))
    return int(lines[0])
"""


@pytest.fixture
def two_workers(monkeypatch):
    monkeypatch.setattr(execute, "usable_cores", lambda: 2)


@contextmanager
def meanwhile(action):
    """Another program, which does something again and again."""
    ended = threading.Event()

    def repeat():
        while not ended.wait(0.005):
            action()

    (thread := threading.Thread(target=repeat)).start()
    try:
        yield
    finally:
        ended.set()
        thread.join()


@pytest.mark.parametrize(
    ("program", "timed"), [(SORTING, True), (SORTING, False), (FUNCTION, True)]
)
def test_a_trial_that_rewrites_its_input_stops_the_run(program, timed):
    write({"numbers": "9\n1\n", "code.py": SORTING_CODE})
    state = run_design(study(program, timed=timed)).state()
    assert (state.status, state.done) == ("failed", 0)
    assert "read numbers and then changed it" in state.message


@pytest.mark.slow
@pytest.mark.parametrize("timed", [False, True])
def test_a_file_that_is_only_touched_stays_an_input(timed):
    write({"table": "v=1"})
    run = run_design(
        design := study(shell("touch table; sort -o copy table; cat copy"), timed=timed)
    )
    assert preview(design, run).reused == 4
    write({"table": "v=2"})
    assert preview(design, run).reused == 0


@pytest.mark.slow
def test_so_it_does_without_the_tracer(untraceable):
    write({"numbers": "9\n1\n"})
    state = run_design(study(SORTING)).state()
    assert state.done == 0 and "read numbers and then changed it" in state.message


@pytest.mark.slow
@pytest.mark.parametrize("timed", [False, True])
def test_with_prepare_it_may_and_the_original_is_the_input(timed):
    write({"original": "9\n1\n"})
    run = run_design(design := study(SORTING, timed=timed, keys='prepare = "cp original numbers"'))
    assert {row[3] for row in results(run)} == {"9"}
    assert preview(design, run).reused == 4
    write({"original": "8\n1\n"})
    assert preview(design, run).reused == 0


@pytest.mark.slow
@pytest.mark.parametrize("timed", [False, True])
def test_outputs_in_a_listed_folder_are_no_change(timed):
    script = "ls > /dev/null; echo >> log; echo v=1 > $1-$2.out; cat $1-$2.out"
    run = run_design(design := study(shell(script), timed=timed, trials=4))
    assert preview(design, run).reused == 8
    assert resumed(run, 5).status == "finished"


@pytest.mark.slow
@pytest.mark.parametrize("traced", [True, False])
def test_a_scratch_file_elsewhere_makes_trials_run_one_at_a_time(two_workers, traced, request):
    if not traced:
        request.getfixturevalue("untraceable")
    script = "echo $1 > ../scratch; sleep 0.02; echo v=$(cat ../scratch)"
    run = run_design(study(shell(script), trials=6, levels=(1, 2, 3)), jobs=None)
    assert [row[3] for row in results(run)] == [row[0] for row in results(run)]
    assert run.state().done == 18 and "they write to" in run.state().message


@pytest.mark.slow
def test_so_does_anything_else_that_changes_their_results(two_workers):
    write({"lock": ""})
    script = "flock -n lock sleep 0.2 && echo v=1 || echo v=0"
    run = run_design(study(shell(script), trials=3), jobs=None)
    assert {row[3] for row in results(run)} == {"1"}
    assert "other results side by side" in run.state().message


@pytest.mark.slow
def test_trials_that_vary_by_themselves_stay_side_by_side(two_workers):
    run = run_design(study(shell("sleep 0.02; echo v=$$"), trials=6), jobs=None)
    assert run.state().done == 12 and "at a time" not in run.state().message


@pytest.mark.slow
@pytest.mark.parametrize("timed", [False, True])
def test_an_editor_neither_stops_a_run_nor_its_resumption(timed):
    write({"notes.txt": ""})
    with meanwhile(lambda: Path("notes.txt").write_text(Path("notes.txt").read_text() + "x")):
        run = run_design(study(shell("sleep 0.02; echo v=1"), timed=timed, trials=8))
    assert run.state().status == resumed(run, 9).status == "finished"


@pytest.mark.slow
def test_an_edit_that_is_undone_within_a_trial_leaves_no_trace_in_its_results():
    write({"table": "v=1"})
    script = "[ $2 = 2 ] && touch ../waiting && sleep 0.3; cat table; [ $2 != 2 ] || sleep 0.3"

    def edit():
        if os.path.exists("../waiting") and not os.path.exists("../edited"):
            write({"table": "v=2", "../edited": ""})
            time.sleep(0.45)
            write({"table": "v=1"})

    with meanwhile(edit):
        run = run_design(study(shell(script), levels=[1]))
    assert [row[3] for row in results(run)] == ["1", "1"]


@pytest.mark.slow
def test_untimed_trials_are_traced_only_while_that_tells_something(monkeypatch):
    monkeypatch.setattr(observer, "_FREE_CALLS", 0)
    monkeypatch.setattr(observer, "_MOST_TIME_SHARE", 0)
    write({"late": "v=7"})
    script = (
        "[ $2 = 150 ] && exec cat late; echo v=$(grep -c 'Seccomp_filters:.[1-9]' /proc/$$/status)"
    )
    run = run_design(design := study(shell(script), trials=200, levels=[1]))
    values = [row[3] for row in results(run)]
    assert values.count("0") > 20 and values.count("7") == 1
    write({"late": "v=8"})
    assert preview(design, run).reused == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    "program", [FUNCTION, shell("echo v=$(grep ^Seccomp_f /proc/$$/status | cut -f2)")]
)
def test_no_timed_trial_runs_under_the_tracer(program):
    code = "def f(n): return int(open('/proc/self/status').read().split('filters:')[1].split()[0])"
    write({"code.py": code})
    own = Path("/proc/self/status").read_text().split("filters:")[1].split()[0]
    assert {row[3] for row in results(run_design(study(program, timed=True)))} == {own}


@pytest.mark.slow
def test_a_tree_too_large_to_watch_makes_any_newer_file_in_it_count(monkeypatch, untraceable):
    monkeypatch.setattr(inotify, "MAX_FOLDERS", 1)
    write({"deep/table": "v=1"})
    first = run_design(design := study(shell("cat $(echo deep)/table")))
    assert preview(design, first).reused == 4
    write({"deep/table": "v=2"})
    assert preview(design, first).reused == 0


@pytest.mark.slow
def test_a_server_that_prepare_leaves_running_keeps_working():
    write({"table": "v=1"})
    server = "while :; do cat table > answer; done"
    prepare = f"[ -e answer ] || {{{{ mkfifo answer; ({server}) > /dev/null 2>&1 & }}}}"
    keys = f'prepare = ["sh", "-c", "{prepare}"]\ntimeout = 5'
    run = run_design(study(shell("head -c3 answer"), timed=True, keys=keys))
    assert {row[2:] for row in results(run)} == {("ok", "1")}


@pytest.mark.slow
def test_a_program_that_needs_privileges_runs_without_the_tracer(monkeypatch):
    start = f"import os; os.geteuid = lambda: 1000; {call_log._START}"
    monkeypatch.setattr(call_log, "_START", start)
    write({"sudo": "#!/bin/sh\necho v=$(grep ^Seccomp_f /proc/$$/status | cut -f2)"})
    design = study('command = "./sudo {n}"')
    traced = {row[3] for row in results(run_design(design))}
    os.chmod("sudo", 0o4755)
    assert {int(row[3]) + 1 for row in results(run_design(design))} == set(map(int, traced))


@pytest.mark.slow
def test_a_trial_in_which_a_signal_may_have_failed_a_call_is_repeated_untraced():
    code = """
import os, signal
def f(n):
    signal.signal(signal.SIGALRM, lambda *_: None)
    signal.setitimer(signal.ITIMER_REAL, 0.0002, 0.0002)
    missed = sum(not os.path.exists("code.py") for _ in range(3000))
    signal.setitimer(signal.ITIMER_REAL, 0)
    return missed
"""
    write({"code.py": code})
    assert {row[3] for row in results(run_design(study(FUNCTION)))} == {"0"}


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("strace"), reason="there is no strace")
def test_a_debugger_works_under_the_tracer():
    write({"table": "v=1"})
    run = run_design(design := study(shell("strace -f -o /dev/null sh -c 'cat $(echo table)'")))
    assert {row[2:] for row in results(run)} == {("ok", "1")}
    write({"table": "v=2"})
    assert preview(design, run).reused == 0


def test_the_record_is_on_the_disk_before_the_trials_that_need_it(monkeypatch):
    from tuiexp.store.trial_writer import TrialWriter

    write({"table": "v=1"})
    append, recorded = TrialWriter.append, []

    def checked_append(self, *arguments):
        recorded.append("table" in {one.name for one in read_file_record(Path("r"))})
        append(self, *arguments)

    monkeypatch.setattr(TrialWriter, "append", checked_append)
    run_design(
        study(f'command = ["{sys.executable}", "-Sc", "print(open(\'tab\'+\'le\').read())"]'), "r"
    )
    assert recorded and all(recorded)


@pytest.mark.slow
def test_no_trial_is_blamed_when_its_tracer_is_killed():
    code = """
import os, signal
def f(n):
    if os.getenv("{variable}") and not os.path.exists("../killed"):
        os.mkdir("../killed")
        os.kill(os.getppid(), signal.SIGKILL)
    for _ in range(1000):
        os.stat(".")
    return n
"""
    write({"code.py": code.format(variable=TRACED)})
    state = run_design(study(FUNCTION)).state()
    assert (state.status, state.failed) == ("finished", 0)
