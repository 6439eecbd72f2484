"""Runs of designs with [when]: their files, resuming and reuse, and what the views say."""

import re
from pathlib import Path

import pytest
from support import csv_rows, inspected, run_design, sorted_lines

import tuiexp
from tuiexp.analysis.views import VIEWS, Request, analyze
from tuiexp.analysis.views.plan.answer import next_designs
from tuiexp.api.saved_designs import editable_document
from tuiexp.errors import InputError
from tuiexp.runner.launch import RunOptions, queue_new_run, requeue_run
from tuiexp.runner.preflight import check_design
from tuiexp.runner.queue import run_queue
from tuiexp.runner.reuse import request_reuse
from tuiexp.store.folder import Run
from tuiexp.store.trials import load_trials

CODE = """
def solve(rng, method, cooling, tenure=7, n=10, instance=0, shape="flat", depth=0):
    own = {"tabu": 5 + tenure / 10, "anneal": 10 * cooling, "greedy": 20}[method]
    return {"cost": n + instance + depth + own + rng.normal(0, 0.01), "given": tenure}

def traced(rng, method, cooling, tenure=7):
    for step in (1, 2, 3):
        yield {"step": step, "cost": solve(rng, method, cooling, tenure)["cost"] / step}
"""
STUDY = """
program = "search.py:solve"
indicators = ["cost", "given"]
seed = 1
trials = 8
factors.method = ["tabu", "anneal", "greedy"]
factors.tenure = [10, 20, 40]
factors.cooling = [0.1, 0.3]
when.tenure = 'method == "tabu"'
when.cooling = 'method == "anneal"'
"""
VARIANTS = {
    "rivals": STUDY,
    "sizes": STUDY + "factors.n = [10, 20, 40, 80]\noutputs.x = 'n'",
    "instances": STUDY + "factors.instance = '1..10'",
    "along it": STUDY + "outputs.x = 'tenure'",
    "one rival": STUDY.replace(', "anneal", "greedy"', ""),
    "setting": STUDY + "factors.shape = ['flat', 'tree']\nfactors.depth = [1, 2]\n"
    """when.depth = 'shape == "tree"'""",
    "best": STUDY.replace("trials = 8", "trials = 60") + "stop.best = true",
    "traced": STUDY.replace(":solve", ":traced").replace(', "given"', "")
    + "trace = { y = 'cost', x = 'step' }",
}


@pytest.fixture(autouse=True)
def code():
    Path("search.py").write_text(CODE)


def test_cells_are_empty_and_the_program_gets_its_default_where_a_factor_does_not_apply():
    run = run_design(STUDY.replace("trials = 8", "trials = 12"), "run")
    rows = csv_rows("run/trials.csv")
    assert {(row["tenure"], row["given"]) for row in rows if row["method"] != "tabu"} == {("", "7")}
    frame = tuiexp.load("run").trials
    assert (frame["tenure"].dtype.is_integer(), frame["tenure"].null_count()) == (True, 36)

    trials = load_trials(Run(run.path))
    assert "anneal (cooling = 0.1) is the lowest" in analyze("compare", trials, Request()).sentence
    effects = {
        row["term"]: row["effect"] for row in analyze("effects", trials, Request()).table.rows
    }
    assert effects == pytest.approx({"method": 18, "tenure": 3, "cooling": 2})
    for request in (Request(factor="tenure"), Request(where="tenure > 0")):
        pairs = analyze("compare", trials, request).table.rows
        assert [(row["a"], row["b"]) for row in pairs] == [(10, 20), (10, 40), (20, 40)]


def test_the_rows_are_resumed_and_reused():
    whole = sorted_lines(run_design(STUDY, "whole").path)
    run = run_design(STUDY.replace("trials = 8", "trials = 4"), "run")
    run_queue([requeue_run(Run(run.path), 8)], RunOptions(jobs=1))
    assert sorted_lines("run") == whole

    wider = request_reuse(inspected(STUDY.replace("[10, 20, 40]", "[5, 10, 20, 40]")), run, "")
    locked = queue_new_run(wider)
    run_queue([locked], RunOptions(jobs=1))
    assert (locked.run.state().done, locked.run.state().reused) == (56, 48)


@pytest.mark.slow
@pytest.mark.parametrize("variant", VARIANTS)
def test_no_view_fails_or_names_a_factor_where_it_does_not_apply(variant):
    runs = [Run(run_design(VARIANTS[variant], name).path) for name in ("one", "two")]
    trials, answered = load_trials(runs[0]), 0
    choices = [{}, {"along": "tenure"}, {"factor": "tenure"}, {"by": "tenure"}, {"by": "method"}]
    choices += [{"where": "tenure > 10"}, {"where": 'method != "tabu"'}]
    for name, view in VIEWS.items():
        for chosen in (c for c in choices if c.keys() <= {one.name for one in view.options}):
            try:
                answer = analyze(name, trials, Request.of(**chosen))
            except InputError:
                continue
            answered += 1
            texts = [answer.sentence, *answer.notes, *(plot.title for plot in answer.plots)]
            texts += [one.name for plot in answer.plots for one in getattr(plot, "series", ())]
            empty = [text for text in texts if re.search(r"(= |, )($|[,.;) ])|\(\)|^, ", text)]
            assert empty == [], (name, chosen)
            for suggestion in next_designs(trials, Request.of(**chosen)) if name == "plan" else ():
                document, folder = editable_document(runs[0], suggestion.design)
                assert check_design(document, folder).problems == [], (chosen, suggestion.title)
    assert answered > 15
    if variant != "one rival":
        together = tuiexp.load("one", "two").analyze("compare", factor="method").table
        assert "tabu (tenure = 10)" in together["a"]


@pytest.mark.parametrize("separator", [b";", b"\t", b","])
def test_the_empty_cells_read_back_from_a_spreadsheet(separator):
    run = run_design(STUDY, "run")
    before, file = load_trials(Run(run.path)).rows, Path("run/trials.csv")
    saved = file.read_bytes().replace(b",", separator).replace(b"\n", b"\r\n")
    file.write_bytes(b"\xef\xbb\xbf" + saved)
    assert load_trials(Run(run.path)).rows.point.tolist() == before.point.tolist()
    file.write_bytes(saved.replace(b"tabu" + separator + b"10", b"tabu" + separator, 1))
    with pytest.raises(InputError, match="these levels make no design point"):
        load_trials(Run(run.path))


def test_a_race_names_each_rival_once(command):
    rivals = ["echo {level}", "true", "-n", "echo", "-n", "true", "--runs", "2"]
    settings = ["--set", "level=1,9", "--set", 'when.level=command == "echo"']
    table = command("race", *rivals, *settings).stdout
    names = re.findall(r"^ (\S.*?)  ", table, re.MULTILINE)
    assert sorted(names) == ["echo (level = 1)", "echo (level = 9)", "true"]
