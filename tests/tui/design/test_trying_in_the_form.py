"""The form's try, and its estimate of a design's time."""

from pathlib import Path

import pytest
from piloted import opened
from support import inspected

from tuiexp.tui.design.time_estimate import KnownPace

DESIGN = 'program = "f.py:trial"\nindicators = ["value"]\ntrials = 600\nfactors.n = [10, 20]'


@pytest.fixture(autouse=True)
def function(private_home):
    Path("f.py").write_text("def trial(n, k=1):\n    print('hello', n)\n    return n")


def test_the_estimate_claims_no_more_than_was_seen():
    checked = inspected(DESIGN)
    assert KnownPace(checked.design, checked.points, 0.5).estimate(checked, 2) == "about 5 min"
    assert KnownPace(checked.design, [(10,)], 0.5).estimate(checked, 1) == "over 5 min"
    whole_run = KnownPace(checked.design, checked.points, 0.5, one_worker=False)
    assert whole_run.estimate(checked, 2) == "about 10 min"
    assert not whole_run.estimate(inspected(DESIGN.replace("20]", "30]")), 2)
    assert not whole_run.estimate(inspected(f"{DESIGN}\nfixed.k = 9"), 2)


@pytest.mark.slow
async def test_a_try_shows_what_is_printed_and_then_the_time_as_a_run_does():
    async with opened(DESIGN) as user:
        await user.press("Y")
        await user.see("hello 10", "returned 10", "Nothing was saved")
        await user.press("escape")
        await user.see("1,200 trials, over")
        assert not Path("results").exists()
        await user.press("r")
        await user.see("FINISHED")
        await user.press("1")
        await user.see("1,200 trials, about")
