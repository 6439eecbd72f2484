"""Results never mix with those of another program, input, trial or runner."""

import errno
import fcntl
import json
import os
import shutil
import threading
from dataclasses import replace
from pathlib import Path

import pytest
from support import csv_rows, inspected, run_design, sorted_lines, wait_for

from tuiexp.errors import InputError
from tuiexp.runner import execute
from tuiexp.runner.launch import RunOptions, queue_new_run, requeue_run
from tuiexp.runner.queue import run_queue
from tuiexp.store import state as state_file
from tuiexp.store import trial_writer
from tuiexp.store.failures import read_failures
from tuiexp.store.file_record import FileRecord, read_file_record
from tuiexp.store.folder import Run

ENDLESS = 'indicators = ["v"]\ntrials = 100_000\n'


def write_program(name, value):
    Path("draft").write_text(f"#!/bin/sh\nsleep 0.01; echo v={value}\n")
    Path("draft").chmod(0o755)
    Path("draft").replace(name)


def disturbed(design, disturb, jobs=1):
    """Run a design, and call `disturb` once it has some trials. Its last state."""
    pending = [disturb]

    def watch(run, state):
        if state.done >= 5 and pending:
            pending.pop()()

    return run_queue([queue_new_run(inspected(design), Path("r"))], RunOptions(jobs), watch)[0]


def resume(trials=None):
    return run_queue([requeue_run(Run(Path("r")), trials)], RunOptions(1))[0]


def values():
    return {row["v"] for row in csv_rows("r/trials.csv")}


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


@pytest.mark.parametrize(
    ("design", "changed"),
    [
        ('command = "./prog"', "prog"),
        ('command = "nice sh -c \'env ./prog {seed}\'"\nprepare = "sleep 0.01"', "prog"),
        ('command = "sh"\nstdin = "pro{x}"\nfactors.x = ["g"]', "prog"),
        ('command = "./built"\nprepare = "cp -n {x}g built"\nfixed.x = "pro"', "built"),
    ],
)
def test_a_change_from_outside_stops_the_run_and_no_later_trial_is_kept(design, changed):
    write_program("prog", 1)
    state = disturbed(ENDLESS + design, lambda: write_program(changed, 100), jobs=2)
    assert state.status == "failed" and f"{changed} changed during the run" in state.message
    assert values() == {"1"}
    with pytest.raises(InputError, match=f"{changed}: this has changed"):
        resume()


def test_a_program_rebuilt_during_the_very_first_trial_is_not_mixed_with_the_old_one():
    write_program("prog", "1; [ -e started ] || { touch started; sleep 0.5; }")
    rebuild = threading.Thread(
        target=lambda: wait_for(Path("started").exists) and write_program("prog", 100)
    )
    rebuild.start()
    run = run_design('command = "nice ./prog"\nindicators = ["v"]\ntrials = 3', out="r")
    rebuild.join()
    assert run.state().status == resume(4).status == "finished"
    assert values() == {"100"}


def test_files_that_trials_write_early_or_late_are_no_change_from_outside():
    for name in ("input", "late", "log"):
        Path(name).touch()
    script = 'cat input; [ "$1" -lt 4 ] || echo "$1" | tee late'
    run = run_design(
        f"command = {json.dumps(['sh', '-c', script, 'sh', '{trial}', 'log'])}\n"
        "prepare = \"sh -c 'echo v={trial} > input'\"\ncleanup = \"sh -c 'echo >> log'\"\n"
        'indicators = ["v"]\ntrials = 6',
        out="r",
    )
    assert run.state().status == resume(8).status == "finished"
    assert [row["v"] for row in csv_rows("r/trials.csv")] == list("12345678")
    assert FileRecord(read_file_record(run.path)).outputs == {"input", "late", "log"}


def test_the_output_of_a_trial_that_was_cut_short_does_not_block_resuming():
    Path("2.out").touch()
    script = "echo v=1 | tee $0; [ $0 = 1.out -o -e r/again ] && exit; "
    script += "echo stop >r/control; sleep 60"
    design = f'command = ["sh", "-c", "{script}", "{{k}}.out"]\nindicators = ["v"]\ntrials = 1\n'
    assert run_design(design + "factors.k = [1, 2]", out="r").state().status == "stopped"
    Path("r/again").touch()
    assert resume().done == 2


@pytest.mark.parametrize(
    ("scratch", "first", "shared"),
    [("scratch", 1, True), ("scratch", 3, True), ("scratch-$1-$2", 1, False)],
)
def test_trials_that_share_a_file_run_one_at_a_time(monkeypatch, scratch, first, shared):
    monkeypatch.setattr(execute, "usable_cores", lambda: 2)
    script = f'[ $2 -lt {first} ] && exec echo v=$1; : > {scratch}; echo "v=$1" >> {scratch}; '
    command = json.dumps(["sh", "-c", f"{script}sleep 0.01; cat {scratch}", "sh", "{k}", "{trial}"])
    design = f'command = {command}\nindicators = ["v"]\ntrials = 8\nfactors.k = [1, 2, 3]'
    run = run_design(design, jobs=None)
    rows = csv_rows(run.path / "trials.csv")
    assert len(rows) == len({(row["k"], row["trial"]) for row in rows}) == 24
    assert all(row["v"] == row["k"] for row in rows)
    assert ("one at a time, because they write to scratch" in run.state().message) is shared


def test_a_runner_whose_folder_was_replaced_leaves_the_new_one_alone():
    new = run_design('command = "echo v=999"\nindicators = ["v"]\ntrials = 2')
    before = contents(new.path)

    def swap():
        shutil.rmtree("r")
        new.path.rename("r")

    state = disturbed(ENDLESS + 'command = "echo v=1"', swap)
    assert state.status == "failed" and "was removed or replaced" in state.message
    assert contents("r") == before


def test_a_replaced_trials_file_is_left_alone():
    def swap():
        Path("other").write_text("trial,status,v\n1,ok,7\n")
        Path("other").replace("r/trials.csv")

    state = disturbed(ENDLESS + 'command = "echo v=1"', swap)
    assert state.status == "failed" and "trials.csv was replaced" in state.message
    assert values() == {"7"}


def test_a_runner_that_wakes_after_a_resume_on_another_host_writes_nothing(monkeypatch):
    left = {}

    def take_over():
        with monkeypatch.context() as elsewhere:
            elsewhere.setattr(fcntl, "flock", lambda *_: None)  # as on NFS with nolock
            elsewhere.setattr(state_file, "this_host", lambda: "elsewhere")
            elsewhere.setattr(state_file, "SILENCE", 0)
            before = os.stat("r/trials.csv")
            os.close(requeue_run(Run(Path("r"))).lock)
        assert not os.path.samestat(before, os.stat("r/trials.csv"))
        left.update(contents("r"))

    state = disturbed(ENDLESS + 'command = "echo v=1"', take_over)
    assert "was resumed by another process" in state.message
    assert contents("r") == left


def test_a_file_system_without_locks_is_named_with_its_folder(monkeypatch):
    def no_locks(*_):
        raise OSError(errno.ENOSYS, os.strerror(errno.ENOSYS))

    design = inspected('command = "true"\nindicators = ["wall_time"]')
    locked = queue_new_run(design)
    monkeypatch.setattr(fcntl, "flock", no_locks)
    with pytest.raises(InputError, match=r"^lustre: its file system has no locks"):
        queue_new_run(design, Path("lustre"))
    message = run_queue([locked], RunOptions())[0].message
    assert message.startswith(f"{os.environ['XDG_STATE_HOME']}/tuiexp: its file system has no")


def test_after_a_kill_the_state_counts_the_rows_on_disk():
    run = run_design('command = "echo v=1"\nindicators = ["v"]\ntrials = 3\nfactors.k = ["failed"]')
    state_file.write_state(run.path, replace(run.state(), status="running"))
    with (file := run.path / "trials.csv").open("a") as stream:
        stream.write("failed,4,ok,1\nfailed,5,failed,\nfailed,6,timeout,\nfailed,7,o")
    state = run.state()
    assert (state.status, state.done, state.failed, state.timeouts) == ("interrupted", 6, 1, 1)
    os.close(requeue_run(run, 9).lock)  # and killed again before it could write
    assert run.state().done == 6
    file.write_text("k,trial,status,v\nx,1,ok,1\n")  # a crash loses what was not yet flushed
    assert run.state().done == 1


def test_resuming_under_another_numpy_is_refused_but_not_under_another_tuiexp():
    Path("code.py").write_text("def f(rng):\n    return rng.random()")
    run = run_design('program = "code.py:f"\nindicators = ["v"]\ntrials = 2', out="r")
    facts = run.environment()
    run.write_environment(facts | {"versions": facts["versions"] | {"tuiexp": "0.0.1"}})
    os.close(requeue_run(run, 3).lock)
    run.write_environment(facts | {"versions": facts["versions"] | {"numpy": "1.26.4"}})
    with pytest.raises(InputError, match=r"Install numpy 1\.26\.4 to resume"):
        resume(3)
    assert len(sorted_lines("r")) == 3


def test_a_full_failures_file_still_takes_each_new_cause(monkeypatch):
    monkeypatch.setattr(trial_writer, "MAX_FAILURE_BYTES", 600)
    script = "case {trial} in 1) echo v=1;; 40) kill $$;; *) exit {trial};; esac"
    run = run_design(f'command = ["sh", "-c", "{script}"]\nindicators = ["v"]\ntrials = 45')
    failures = read_failures(run)
    assert run.state().failed == 44 and len(failures) < 20
    assert failures[-1].trial == 40 and "signal 15" in failures[-1].lines[0]
