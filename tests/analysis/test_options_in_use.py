"""What unset options come to."""

import pytest
from recorded import race

from tuiexp.analysis.answering import options_in_use
from tuiexp.analysis.views import VIEWS, Request, analyze
from tuiexp.store.trials import load_trials

_DESCRIBED = ("none", "every point", "the ", "as ")
"""Values that describe a default, and can't be typed."""


@pytest.mark.parametrize("view", ["compare", "crossover", "growth", "correlation", "suite"])
def test_setting_an_option_to_its_value_in_use_changes_no_number(view):
    trials = load_trials(race())
    used, usual = options_in_use(VIEWS[view], trials, Request()), analyze(view, trials)
    assert used["indicator"] == "cost"
    for option in VIEWS[view].options:
        value = used.get(option.name, "none")
        if not value.startswith(_DESCRIBED):
            typed = float(value) if option.kind == "number" else value
            asked = analyze(view, trials, Request.of(**{option.name: typed}))
            assert list(asked.table.rows) == list(usual.table.rows), option.name


def test_a_default_follows_the_options_that_are_set():
    used = options_in_use(VIEWS["compare"], load_trials(race()), Request(factor="n"))
    assert "factor" not in used and used["along"] == "rule"
