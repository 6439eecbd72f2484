"""Several runs opened together."""

import csv
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support import made_up

from tuiexp.analysis.merge_runs import merge_trials
from tuiexp.analysis.views import VIEWS
from tuiexp.errors import InputError
from tuiexp.store.folder import open_run


@pytest.fixture
def runs(imported):
    rng = np.random.default_rng(1)
    for name, slowdown in (("before", 1), ("same", 1), ("after", 1.2)):
        sizes = np.repeat([10, 20, 40], 20)
        seconds = sizes * slowdown * rng.normal(1, 0.02, 60)
        imported([("n", "seconds"), *zip(sizes, seconds, strict=True)], "seconds", name)


def test_a_regression_sets_the_exit_status(runs, command):
    words = "analyze", "compare", "--fail-on-regression", "--csv"
    rows = list(csv.DictReader(command(*words, "before", "after", status=1).stdout.splitlines()))
    assert {(row["a"], row["b"], row["verdict"]) for row in rows} == {("after", "before", "higher")}
    command(*words, "after", "before")
    command(*words, "before", "same")
    command("analyze", "compare", "before", "after")


@pytest.mark.parametrize(
    "view",
    [v for v in VIEWS if v not in ("tuning", "revisions", "anytime", "tradeoff", "hypotheses")],
)
def test_every_view_opens_them_and_shows_how_their_environments_differ(runs, command, view):
    for name, kernel in (("before", "6.1"), ("after", "6.8")):
        open_run(Path(name)).write_environment({"system": {"kernel": kernel, "name": "Linux"}})
    output = " ".join(command("analyze", view, "before", "after").stdout.split())
    assert "The environments differ (before / after). system.kernel: 6.1 / 6.8." in output


@pytest.mark.parametrize(
    ("steps", "margin", "regression"),
    [
        (200, None, True),
        (101, None, True),
        (100, None, False),
        (50, None, False),
        (101, "2%", False),
    ],
)
def test_an_exact_count_regresses_however_few_the_trials(ask, steps, margin, regression):
    old, new = (
        made_up(
            'indicators = ["steps"]\noutputs.exact = "steps"', lambda value=value: np.full(3, value)
        )
        for value in (100.0, steps)
    )
    found = ask("compare", merge_trials({"old": old, "new": new}), better="lower", margin=margin)
    assert found.regression == regression
    assert not found.sentence.startswith("Undecided")


def test_a_level_that_only_one_run_has_is_named(ask):
    old, new = (
        made_up(f'indicators = ["steps"]\n[factors]\nn = {sizes}', lambda n: np.arange(3.0))
        for sizes in ([1, 2], [1, 2, 4])
    )
    notes = ask("compare", merge_trials({"old": old, "new": new})).notes
    assert "Left out, with no rival at the same levels: 1 point, at n = 4, new." in notes


def test_counts_with_one_seed_are_paired_and_times_never_are(ask):
    text = 'program = "p"\nindicators = ["steps", "seconds"]\nseed = 1'
    values = np.random.default_rng(1).normal(50, 9, 30)
    old, new = (
        made_up(text, lambda more=more: dict.fromkeys(("steps", "seconds"), values + more))
        for more in (0, 1)
    )
    both = merge_trials({"old": old, "new": new})
    assert ask("compare", both).method.startswith("Paired t")
    assert ask("compare", both, indicator="seconds").method.startswith("Welch")
    reseeded = replace(new, design=replace(new.design, seed=2))
    assert ask("compare", merge_trials({"old": old, "new": reseeded})).method.startswith("Welch")


def test_runs_that_cannot_be_joined(runs, command):
    assert "given twice" in command("analyze", "compare", "before", "before", status=2).stderr
    a, b = (made_up(f'indicators = ["{name}"]', lambda: np.ones(3)) for name in "xy")
    with pytest.raises(InputError, match="share no indicator"):
        merge_trials({"a": a, "b": b})
