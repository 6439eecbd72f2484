import pytest

from tuiexp.tui.analysis import keys as analysis
from tuiexp.tui.design import keys as design
from tuiexp.tui.run import keys as run
from tuiexp.tui.start import keys as start


@pytest.mark.parametrize("key", "mRvlhpPOT")
def test_a_key_has_one_meaning_on_all_screens(key):
    actions = [*start.ACTIONS, *design.ACTIONS, *run.ACTIONS, *analysis.ACTIONS]
    assert len({action.label for action in actions if key in action.keys.split(",")}) == 1
