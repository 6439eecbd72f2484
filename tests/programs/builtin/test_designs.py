"""The example designs that use a built-in, at a fraction of their size."""

import pytest
from support import ROOT, csv_rows

from tuiexp.analysis.views import analyze
from tuiexp.design.file import read_document
from tuiexp.design.strategy import strategy_of
from tuiexp.programs.builtin.catalogue import MODULES, built_in
from tuiexp.runner.launch import RunOptions, queue_new_run
from tuiexp.runner.preflight import check_design
from tuiexp.runner.queue import run_queue
from tuiexp.store.trials import load_trials

FOLDER = ROOT / "designs"
EXAMPLES = [example for name in MODULES for example in built_in(name).examples()]
SMALLER = {
    "coloring-anytime": {"fixed": {"n": 40, "iterations": 50, "moves": 500}},
    "coloring-convergence": {"fixed": {"n": 40}},
    "coloring-distance": {"fixed": {"n": 50, "iterations": 20, "moves": 500}},
    "coloring-implementations": {"factors": {"p": [0.1, 0.9]}, "fixed": {"n": 40}},
    "coloring-time": {"factors": {"n": "50..400 x2", "p": [0.01, 0.04], "iterations": [2, 6]}},
    "dot-rate-or-time": {"factors": {"density": [0.001, 0.1, 1.0]}},
    "long-list": {"factors": {"m": "1..2001 step 200"}, "fixed": {"n": 100}},
    "machine-dgemm": {"factors": {"n": [4, 8]}},
    "machine-graph500": {"factors": {"scale": [4, 6]}},
    "machine-linpack": {"factors": {"n": [4, 8]}},
    "machine-profile": {"fixed": {"elements": 1000, "order": 20, "scale": 5}},
    "machine-ptrans": {"fixed": {"n": 50}},
    "machine-stream": {"factors": {"n": [512]}},
    "sorting-cost-model": {"factors": {"n": "100..800 x2", "input": ["random", "reversed"]}},
    "sorting-doubling": {"factors": {"n": "64..2048 x2"}},
    "sorting-race": {
        "factors": {"algorithm": ["insertion", "merge", "quick"], "input": ["random", "reversed"]},
        "fixed": {"n": 200},
    },
}


@pytest.mark.parametrize("name", EXAMPLES)
@pytest.mark.slow
def test_an_example_runs_and_its_views_answer(name):
    document = read_document(FOLDER / f"{name}.toml")
    whole = check_design(document, FOLDER, local=False)
    whole.require_valid()
    assert whole.disk < 30e6 or strategy_of(whole.design).steers  # whose trials are only a cap
    for table, changes in SMALLER.get(name, {}).items():
        document[table] |= changes
    small = check_design(document | {"trials": 3}, FOLDER)
    claimed = queue_new_run(small, None)
    [state] = run_queue([claimed], RunOptions(jobs=1))
    assert state.status == "finished"
    statuses = [row["status"] for row in csv_rows(claimed.run.path / "trials.csv")]
    assert statuses == ["ok"] * state.done
    assert state.done == small.trials or strategy_of(small.design).steers
    trials = load_trials(claimed.run)
    for view in small.design.outputs.views:
        answer = analyze(view, trials)
        assert answer.sentence
        assert answer.table.rows
