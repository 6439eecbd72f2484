import shutil
from pathlib import Path

import pytest
from support import csv_rows, inspected, run_design, sorted_lines

from tuiexp.analysis.views import analyze
from tuiexp.errors import InputError
from tuiexp.runner.launch import RunOptions, queue_new_run, requeue_run
from tuiexp.runner.queue import run_queue
from tuiexp.runner.reuse import preview_reuse, request_reuse
from tuiexp.store.failures import read_failures
from tuiexp.store.folder import Run
from tuiexp.store.kept_output import read_output
from tuiexp.store.reuse_record import read_origins
from tuiexp.store.trials import load_trials

SOLVER = """#!/bin/sh
echo "./${0##*/} $1" >> calls.log
grep -q crash $1 && { echo broken >&2; exit 3; }
echo steps=$(( $(wc -c < $1) * FACTOR + $2 % 1000 )); echo "c 7 restarts"
"""


def study(solvers="a b", keys="", indicators='"steps"', trials=2):
    commands = "\n".join(f'command.{s} = "./{s}.sh {{file}} {{seed}}"' for s in solvers.split())
    return (
        f"indicators = [{indicators}]\ntrials = {trials}\nkeep_output = true\n{keys}\n"
        f'[factors]\nfile = "*.cnf"\n{commands}'
    )


def write_solver(name, factor):
    Path(f"{name}.sh").write_text(SOLVER.replace("FACTOR", str(factor)))
    Path(f"{name}.sh").chmod(0o755)


def calls():
    lines = Path("calls.log").read_text().splitlines()
    Path("calls.log").write_text("")
    return sorted(lines)


def reusing(text, source, redo=""):
    locked = queue_new_run(request_reuse(inspected(text), Run(source.path), redo))
    run_queue([locked], RunOptions(jobs=1))
    assert locked.run.state().status == "finished", locked.run.state().message
    return Run(locked.run.path)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("project"))
        for name, text in (("1", "x"), ("2", "xx"), ("3", "crash")):
            Path(f"{name}.cnf").write_text(text)
        for factor, name in enumerate("abc", 1):
            write_solver(name, factor)
        run_design(study(keys='attributes.file = "{number}.cnf"'), "first")
        calls()
    return folder


@pytest.fixture
def first(project):
    """A finished study, in a copy of its project: so each test also shows that it can move."""
    shutil.copytree(project, Path.cwd(), dirs_exist_ok=True)
    return Run(Path("first"))


def test_a_grown_study_runs_only_what_is_new_and_equals_a_fresh_run(first):
    before = contents(first.path)
    Path("4.cnf").write_text("xxxx")
    write_solver("b", 20)
    grown = study("c b a", trials=3)
    preview = preview_reuse(inspected(grown), first)
    assert preview.details == "6 trials can be reused, 30 to run. Changed: b.sh."
    run = reusing(grown, first)
    own = [call for call in calls() if call.startswith("./a.sh")]
    assert own == ["./a.sh 1.cnf", "./a.sh 2.cnf", "./a.sh 3.cnf", *["./a.sh 4.cnf"] * 3]
    assert (run.state().reused, run.state().done, run.state().fixed_size) == (6, 36, False)
    fresh = run_design(f"seed = {first.design.seed}\n{grown}")
    assert sorted_lines(run.path) == sorted_lines(fresh.path)
    assert set(read_failures(run)) == set(read_failures(fresh))
    point = run.points.index(("1.cnf", "a"))
    assert read_output(run, point, 1) == read_output(fresh, point, 1) != None  # noqa: E711
    assert contents(first.path) == before


@pytest.mark.parametrize(
    ("design", "redo", "reused"),
    [
        (study(keys='question = "Why?"\noutputs.alpha = 0.01'), "", 12),
        (study(trials=1), "", 6),
        (study("a").replace("command.a", "command.renamed"), "", 6),
        (study("a") + '\ncommand.twin = "./a.sh {file} {seed}"', "", 6),
        (study(), 'command == "a"', 6),
        (study(), 'status == "failed"', 8),
        (study(keys='attributes.file = "{number}.cnf"'), "number > 1", 4),
        *((study(keys=key), "", 0) for key in ("seed = 1", "timeout = 9", "cpu_limit = 9")),
        *((study(keys=key), "", 0) for key in ('memory_limit = "1 GB"', "fixed.n = 1")),
        *((study(keys=key), "", 0) for key in ("paired = false", "environment.X = '1'")),
        (study(indicators='"steps", "max_rss"'), "", 0),
        # A trial that failed might not have, had its value been optional.
        (study(keys='optional = ["steps"]'), "", 8),
    ],
)
def test_what_is_reused(first, design, redo, reused):
    assert preview_reuse(inspected(design), first, redo).reused == reused


def test_a_changed_or_swapped_instance_is_run_again(first):
    Path("1.cnf").write_text("xx")
    Path("2.cnf").write_text("x")
    assert preview_reuse(inspected(study()), first).reused == 4


def test_a_later_pattern_and_expected_answer_need_no_trial(first):
    keys = "patterns.restarts = 'c (\\d+) restarts'\nexpected.restarts = 'known'\n"
    Path("known.csv").write_text("file,known\n1.cnf,7\n2.cnf,8\n3.cnf,\n")
    design = study(keys=f'{keys}attributes.file = "known.csv"', indicators='"steps", "restarts"')
    run = reusing(design, first)
    assert calls() == []
    rows = csv_rows(run.path / "trials.csv")
    assert {(row["file"], row["status"], row["restarts"]) for row in rows} == {
        ("1.cnf", "ok", "7"),
        ("2.cnf", "wrong", "7"),
        ("3.cnf", "failed", ""),
    }
    assert [r["steps"] for r in rows] == [r["steps"] for r in csv_rows(first.path / "trials.csv")]
    Path("known.csv").write_text("file,known\n1.cnf,7\n2.cnf,7\n3.cnf,\n")
    assert preview_reuse(inspected(design), run).to_run == 4
    shutil.rmtree(first.path / "output")
    assert preview_reuse(inspected(design), first).reused == 4  # the failures


def test_times_carry_their_origin_and_written_files_are_no_inputs():
    def design(levels):
        return (
            'command = "touch {n}.out"\nindicators = ["wall_time"]\ntrials = 2\n'
            f"factors.n = {levels}"
        )

    first = run_design(design([1]))
    third = reusing(design([1, 2, 3]), reusing(design([1, 2]), first))
    rows = csv_rows(third.path / "trials.csv")
    assert {(row["n"], row["sitting"]) for row in rows} == {("1", "1"), ("2", "2"), ("3", "3")}
    assert [row["run_order"] for row in rows] == list("123456")
    assert [origin.reference_seconds > 0 for origin in read_origins(third)] == [True] * 3
    assert any("from 3 runs" in note for note in analyze("summary", load_trials(third)).notes)
    shutil.rmtree(Path("results", read_origins(third)[1].run))
    run_queue([requeue_run(third, 3)], RunOptions())
    assert [row["sitting"] for row in csv_rows(third.path / "trials.csv")[6:]] == ["3"] * 3


def test_a_stopping_rule_decides_as_in_a_fresh_run():
    Path("cost.py").write_text("def f(rule, rng):\n    return rule + 3 * rng.random() ** rule")

    def design(keys):
        return f'program = "cost.py:f"\nindicators = ["cost"]\ntrials = 400\nseed = 1\n{keys}'

    first = run_design(design("factors.rule = [1, 2]"))
    raced = design('factors.rule = [1, 2, 3]\noutputs.compare = "rule"\nstop.best = true')
    run = reusing(raced, first)
    assert 0 < run.state().reused < run.state().done
    assert sorted_lines(run.path) == sorted_lines(run_design(raced).path)
    Path("cost.py").write_text("def f(rule, rng):\n    return 1")
    assert preview_reuse(inspected(raced), first).reused == 0


def test_what_cannot_be_reused_is_refused(first):
    with pytest.raises(InputError, match="holds at no point"):
        request_reuse(inspected(study()), first, 'command == "a" and command == "b"')
    with pytest.raises(InputError, match="comand"):
        request_reuse(inspected(study()), first, 'comand == "a"')
    file = first.path / "design.toml"
    file.write_text(file.read_text().replace("paired = true", "paired = false"))
    with pytest.raises(InputError, match="edited"):
        request_reuse(inspected(study()), Run(first.path))


def test_traces_are_carried_over():
    Path("walk.py").write_text("def f(n, rng):\n    yield from rng.random(n)")

    def design(levels):
        return (
            'program = "walk.py:f"\nindicators = ["cost"]\ntrials = 2\nseed = 1\n'
            f'trace = {{ y = "cost", x = "step" }}\nfactors.n = {levels}'
        )

    first = run_design(design([3]))
    run = reusing(design([2, 3]), first)
    rows = csv_rows(run.path / "traces.csv")
    assert (run.state().reused, len(rows)) == (2, 10)
    assert [row for row in rows if row["n"] == "3"] == csv_rows(first.path / "traces.csv")


def test_growing_a_run_by_reuse_is_judged_as_resuming_it_is():
    Path("same.py").write_text("def cost(rng, method):\n    return rng.normal(100, 10)\n")
    text = 'program = "same.py:cost"\nindicators = ["cost"]\nseed = 3\npaired = false\n'
    two, three = (f"{text}factors.method = {list(names)}\n" for names in ("AB", "ABC"))
    ten = run_design(two + "trials = 10")
    assert reusing(three + "trials = 10", ten).state().fixed_size
    thirty = reusing(two + "trials = 30", ten)
    assert analyze("compare", load_trials(thirty)).table.rows[0]["verdict"] == "undecided"
    assert not reusing(three + "trials = 30", thirty).state().fixed_size
