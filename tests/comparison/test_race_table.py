"""The table of a race, and the change in the compare view, follow the one ranking."""

import numpy as np
from recorded import noise, recorded, troubled

from tuiexp.analysis.race_result import race_result
from tuiexp.analysis.views import Request, analyze
from tuiexp.store.trials import load_trials


def cells(table, title):
    column = next(column for column in table.columns if column.title.startswith(title))
    return [column.show(row) for row in table.rows]


def test_rivals_that_fail_stand_last_and_have_no_ratio():
    table = race_result(troubled()).answer.table
    assert cells(table, " ") == ["sound", "slow", "flaky", "broken"]
    assert cells(table, "ratio") == ["1.00", "-", "-", "-"]
    assert cells(table, "PAR10")[1] == "11.59 s" and cells(table, "seconds")[-1] == "failed"


def test_a_slowdown_has_one_sign_whichever_way_it_is_asked():
    text = 'program = "p"\nindicators = ["seconds"]\nfactors.version = ["old", "new"]'
    run = recorded(text, lambda version: np.full(30, 3 if version == "new" else 1) + noise() / 100)
    for baseline in (None, "old"):
        table = analyze("compare", load_trials(run), Request(baseline=baseline)).table
        assert cells(table, "change from old") == ["+200.0%"]
