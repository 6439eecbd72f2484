"""The list-search study, really run. Its curves cross at m = 468.4."""

import csv
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from support import run_design

from tuiexp.analysis.views.plan import suggestions
from tuiexp.store.trials import load_trials

CROSSING = 468.4
STUDY = """program = "list-search"\nindicators = ["list_cost"]\nseed = 1\ntrials = {}
    [factors]\nrule = ["mtf", "transpose"]\nm = "{}"\n[fixed]\nn = 50"""


def crossover(command, run):
    (row,) = csv.DictReader(command("analyze", "crossover", run, "--csv").stdout.splitlines())
    return [float(row[key] or "nan") for key in ("ci_low", "estimate", "ci_high")]


@pytest.mark.slow
def test_intervals_cover_the_crossover_and_the_exact_mean(ask):
    """Stretches of one long run are as independent as seeds are."""
    whole = load_trials(run_design(STUDY.format(30_000, "1..1001 step 100")))
    stretch = (whole.rows.trial - 1) // 100
    parts = [replace(whole, rows=whole.rows[stretch == k]) for k in range(300)]
    rows = [row for part in parts for row in ask("crossover", part).table.rows]
    covered = [
        row["finding"] == "one" and row["ci_low"] < CROSSING < row["ci_high"] for row in rows
    ]
    assert np.mean(covered) >= 0.95
    means = [
        ask("summary", part, where='m == 1001 and rule == "mtf"').table.rows[0] for part in parts
    ]
    assert np.mean([m["ci_low"] < 14.9484 < m["ci_high"] for m in means]) == approx(0.95, abs=0.03)


def test_close_levels_and_many_trials_give_a_narrow_interval(ask):
    trials = load_trials(run_design(STUDY.format(100_000, "450..485 step 5")))
    (row,) = ask("crossover", trials).table.rows
    assert row["ci_low"] < CROSSING < row["ci_high"] < row["ci_low"] + 12


@pytest.mark.slow
def test_the_planner_alone_leads_from_the_first_attempt_to_the_crossover(command, monkeypatch):
    monkeypatch.setattr(suggestions, "PATIENCE", 1e9)  # so that a busy machine changes no design
    command("run", "first-attempt", "--out", "run0", "--jobs", 1)
    for step in range(1, 4):
        command("plan", f"run{step - 1}", "--out", f"{step}.toml")
        command("run", f"{step}.toml", "--out", f"run{step}", "--jobs", 1)
        low, estimate, high = crossover(command, f"run{step}")
        if estimate - 5 <= low and high <= estimate + 5:
            break
    assert estimate - 5 <= low < CROSSING < high <= estimate + 5
