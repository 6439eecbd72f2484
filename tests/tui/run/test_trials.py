"""Looking at single trials from the Run screen."""

from pathlib import Path

from piloted import opened
from support import run_design

FAILING = """
command = "sh check.sh {n}"
indicators = ["wall_time"]
trials = 2
factors.n = [1, 2]
"""


async def test_a_failed_trial_is_replayed_with_the_program_as_it_is_now():
    Path("check.sh").write_text('test "$1" = 1')
    async with opened(run_design(FAILING)) as user:
        await user.see("2 failed")
        Path("check.sh").write_text('echo "now [b]fixed for $1"')
        await user.press("f")
        await user.see("r Replay a trial")
        await user.press("r")
        await user.enter("trial 2 of")
        await user.see("Replay of trial 2 of n = 2", "now [b]fixed for 2", "status=ok", "debugger")
