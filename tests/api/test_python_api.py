import csv
import io
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from support import csv_rows, wait_for
from support import tuiexp as command

import tuiexp
from tuiexp.api.designs import prepare_document
from tuiexp.api.run_names import design_name, next_design_name
from tuiexp.api.running import run_options, start_runs
from tuiexp.store.folder import Run, find_runs

ECHO = {
    "command": "echo {word}{n}{pad}",
    "indicators": ["output_bytes"],
    "trials": 4,
    "seed": 1,
    "factors": {"word": ("=a", "bbb"), "n": np.array([1, 100])},
    "noise": {"pad": "choice(x, y)"},
    "timeout": None,
}
SLOW = {"command": "sleep 0.05", "indicators": ["output_bytes"], "trials": 5000}


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, timeout=240)


def test_importing_the_package_loads_nothing_else():
    code = "import sys, tuiexp; print(*(m for m in sys.modules if 'tuiexp.' in m or m == 'numpy'))"
    assert python("-c", code).stdout.strip() == ""


def test_frames_and_answers_are_those_of_the_files_and_the_command_line(monkeypatch):
    with ThreadPoolExecutor() as threads:
        run, longer = threads.map(
            lambda out, settings: tuiexp.run(ECHO, out, set=settings, jobs=1),
            ["a", Path("b")],
            [None, {"n": range(1000, 3000, 1000), "word": ["=a", "bbb"]}],
        )
    stored = pl.read_csv("a/trials.csv").with_columns(pl.col("word").str.strip_prefix("'"))
    assert (run.trials.columns, run.trials.rows()) == (stored.columns, stored.rows())
    assert run.summary.columns == list(csv_rows("a/summary.csv")[0])
    assert run.summary.select("word", "n", "mean").rows() == [
        ("=a", 1, 5),
        ("=a", 100, 7),
        ("bbb", 1, 6),
        ("bbb", 100, 8),
    ]
    answer = run.analyze("Compare", factor="word", alpha=0.01, baseline=None)
    printed = command("analyze", "compare", "a", "--factor=word", "--alpha=0.01", "--csv").stdout
    assert answer.table.columns == next(csv.reader(io.StringIO(printed)))
    assert answer.table["difference"].abs().to_list() == [1, 1]
    assert repr(answer).startswith(answer.sentence)
    assert answer.figure()._repr_png_().startswith(b"\x89PNG")

    both = tuiexp.load([run, "b"])
    assert both.trials["run"].to_list() == ["a"] * 16 + ["b"] * 16
    assert both.summary.filter(run="b")["n"].to_list() == [1000, 2000] * 2
    monkeypatch.chdir("b")
    assert len(run.resume(6, jobs=1).trials) == 24 == len(both.trials) - len(longer.trials)
    assert run.report(figures=False).read_text().startswith("# a")

    for view, options, message in (
        ("compar", {}, "unknown view 'compar'. Did you mean 'compare'?"),
        ("compare", {"facter": "n"}, "no option 'facter'. Did you mean 'factor'?"),
        ("compare", {"alpha": "low"}, "`alpha`: 'low' is not a number"),
        ("compare", {"where": ["n"]}, "`where`: ['n'] is neither text nor a number"),
        ("compare", {"test": "z"}, "`test`: unknown choice 'z'"),
    ):
        with pytest.raises(tuiexp.InputError, match=re.escape(message)):
            run.analyze(view, **options)
    with pytest.raises(tuiexp.InputError, match="there is no plot '9'"):
        answer.figure(9)
    with pytest.raises(tuiexp.InputError, match="several runs"):
        both.resume()


@pytest.mark.parametrize(
    ("design", "options", "message"),
    [
        ("absent.toml", {}, "absent.toml: can't be read"),
        (7, {}, "design: 7 is not a path"),
        (ECHO | {"trails": 3}, {}, "trails: unknown key"),
        (ECHO | {"fixed": {"x": object()}}, {}, "fixed.x: a design can't hold"),
        (ECHO | {"factors": {"n": {1, 2}}}, {}, "factors.n: a set has no order"),
        (ECHO | {"factors": {"n": range(10**12)}}, {}, "factors.n: this has more than"),
        ({"program": lambda items=(n for n in ()): 1}, {}, "can't be sent to the process"),
        (ECHO, {"jobs": 0}, "`jobs`: 0 is not a whole number from 1 to 4,096"),
        (ECHO, {"jobs": "two"}, "`jobs`: 'two' is not a whole number"),
        (ECHO, {"set": {"trials": -1}}, "trials: "),
        (ECHO, {"out": "."}, "this exists already"),
    ],
)
def test_bad_input_is_refused_before_a_folder_is_made(design, options, message):
    Path("taken").touch()
    with pytest.raises(tuiexp.InputError, match=re.escape(message)):
        tuiexp.run(design, **options)
    assert not find_runs()


def test_a_failed_run_raises_its_cause_and_failed_trials_warn():
    with pytest.raises(tuiexp.RunError, match=r"(?s)The run failed.*tuiexp.load\(.*/bad'\)"):
        tuiexp.run(SLOW | {"command": "false", "trials": 2}, "bad", jobs=1)
    assert tuiexp.load("bad").status == "failed"
    some = SLOW | {"command": "test {trial} -gt 1", "trials": 3}
    with pytest.warns(UserWarning, match="1 of 3 trials failed") as caught:
        run = tuiexp.run(some, jobs=1)
    assert caught[0].filename == __file__
    assert run.trials["output_bytes"].to_list() == [None, 0, 0]


def test_ctrl_c_stops_the_run_and_keeps_its_trials():
    code = f"import tuiexp; tuiexp.run({SLOW}, 'run', jobs=1)"
    with subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.PIPE) as script:
        wait_for(lambda: Run(Path("run")).state().done)
        script.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in script.stderr.read()
    run = tuiexp.load("run")
    assert (run.status, len(run.trials) > 0) == ("stopped", True)
    with pytest.raises(tuiexp.RunError, match="The run was stopped"):
        run.wait()


def test_a_script_that_workers_import_does_not_start_runs_without_end():
    Path("unguarded.py").write_text(
        "import tuiexp\ndef one():\n    return {'x': 1}\n"
        "tuiexp.run({'program': one, 'indicators': ['x'], 'trials': 2}, jobs=1)\n"
    )
    assert '__name__ == "__main__"' in python("unguarded.py").stderr
    assert len(find_runs()) == 1


def test_a_batch_that_cannot_start_leaves_no_folder():
    Path("mine").mkdir()
    Path("file").touch()
    outs = [None, Path("mine"), Path("file/run")]
    with pytest.raises(tuiexp.InputError, match="can't be written"):
        start_runs([prepare_document(SLOW, Path(), out=out) for out in outs], run_options())
    assert [*Path("results").iterdir(), *Path("mine").iterdir()] == []


@pytest.mark.parametrize(
    ("folder", "design", "following"),
    [
        ("sorts-20260101-120000", "sorts", "sorts-next"),
        ("sorts-next-2-20260101-120000-3", "sorts-next-2", "sorts-next"),
        ("next-try", "next-try", "next-try-next"),
    ],
)
def test_a_runs_name_gives_the_names_of_designs(folder, design, following):
    run = Run(Path(folder))
    assert (design_name(run), next_design_name(run)) == (design, following)
