"""Running, reusing and resuming designs whose files are edited in between."""

import json
from pathlib import Path

from support import csv_rows, inspected

from tuiexp.runner.launch import RunOptions, queue_new_run, requeue_run
from tuiexp.runner.queue import run_queue
from tuiexp.runner.reuse import preview_reuse, request_reuse
from tuiexp.store.folder import Run

FUNCTION = 'program = "code.py:f"'


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
        if text.startswith("#!"):
            Path(name).chmod(0o755)


def shell(script):
    """The key of a command that is this script, with $1 as the level of n and $2 as the trial."""
    script = script.replace("{", "{{").replace("}", "}}")
    return f"command = {json.dumps(['sh', '-c', script, 'sh', '{n}', '{trial}'])}"


def study(program, *, timed=False, trials=2, levels=(1, 2), keys=""):
    indicators = ["v", "wall_time"] if timed else ["v"]
    keys += "\nloops = 1" if timed and program.startswith("program") else ""
    return (
        f"{program}\nindicators = {indicators}\ntrials = {trials}\nseed = 1\n{keys}\n"
        f"factors.n = {list(levels)}\n"
    )


def results(run):
    assert run.state().done, run.state().message
    rows = csv_rows(run.path / "trials.csv")
    return sorted((row["n"], row["trial"], row["status"], row["v"]) for row in rows)


def preview(design, source):
    assert source.state().done, source.state().message
    return preview_reuse(inspected(design), Run(source.path))


def reusing(design, source):
    locked = queue_new_run(request_reuse(inspected(design), Run(source.path)))
    [state] = run_queue([locked], RunOptions(jobs=1))
    assert state.status == "finished", state.message
    return Run(locked.run.path)


def resumed(run, trials):
    """Its last state."""
    return run_queue([requeue_run(Run(run.path), trials)], RunOptions(1))[0]
