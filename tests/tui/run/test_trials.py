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
        await user.press("!")
        await user.see("X Replay a trial")
        await user.press("X")
        await user.enter("trial 2 of")
        await user.see("Replay of trial 2 of n = 2", "now [b]fixed for 2", "status=ok", "debugger")


async def test_one_key_shows_what_the_selected_points_trials_printed():
    Path("check.sh").write_text('echo "[b]size $1"; echo worried >&2; test "$1" = 1')
    async with opened(run_design(f"keep_output = true{FAILING}")) as user:
        await user.see("U Output")
        await user.press("down", "U")
        await user.see(
            "Output of n = 2", "Trial 1, failed", "[b]size 2", "standard error --- worried"
        )
        await user.press("right")
        await user.see("Trial 2, failed")


async def test_a_finished_race_is_extended_from_the_rounds_that_it_ran():
    text = 'command = "echo {n}"\nindicators = ["output_bytes"]\ntrials = 9999\n'
    run = run_design(f'{text}factors.n = ["a", "bbb"]\nstop.goal = "race"')
    rounds = run.state().done // 2
    async with opened(run) as user:
        await user.see("FINISHED")
        await user.press("m")
        await user.see(f"planned to {rounds} trials")
        await user.enter(str(rounds + 2))
        await user.see("FINISHED", f"{2 * rounds + 4} trials")
