"""The live screen, on runs that have ended."""

import re
from pathlib import Path

import numpy as np
from piloted import opened
from recorded import HOSTILE_SHOWN, hostile, noise, race, recorded, troubled
from support import csv_rows

MEANS = "cost: mean and 95% CI"


async def test_keys_go_through_the_plots_indicators_and_axes():
    async with opened(race()) as user:
        await user.see("FINISHED", "240 trials", MEANS, "lower than early from n = 30")
        await user.see("early 10 30 10.00 1 1.0 [9.63, 10.37]")
        for title in ("cost: early - late", "cost: variance", "every trial", "95% CI so far"):
            await user.press("p")
            await user.see(title)
        await user.click("means")
        await user.see(MEANS)
        await user.press("l")
        await user.see("cost (log): mean")
        await user.press("i", "z")
        await user.see("moves (log): mean", "zoom x2", "The rivals tie for every n")
        await user.press("a")
        await user.see("n = 40", gone="zoom x2")


async def test_the_plot_follows_the_selected_row_among_ten_thousand_points():
    text = """
    program = "code.py:trial"
    indicators = ["cost"]
    trials = 2
    factors = { rule = ["a", "b"], n = "1..100", k = "1..50" }
    """
    run = recorded(text, lambda rule, n, k: np.array([n * k, n * k + 1]))
    async with opened(run) as user:
        await user.see("; k = 1", "row 1 of 10,000")
        await user.press("h")
        await user.see("; k = 2", "row 201 of 10,000")
        await user.press("end")
        await user.see("; k = 50", "b 100 50 2 5,000.5")


async def test_failures_are_counted_and_their_message_is_one_key_away():
    async with opened(troubled()) as user:
        await user.see("13 failed", "2 timed out", "(survivors)", ">= 2.", "! Failures")
        await user.press("!")
        await user.see(f"13 x failed: {HOSTILE_SHOWN}", "replay run --trial 1 --at rival=flaky")
        await user.press("escape", "t")
        await user.see("leaves out unfinished", "a lower bound", "Holm-adjusted")


async def test_markup_stays_text_on_screen_and_in_an_export():
    async with opened(hostile(), (160, 48)) as user:
        screen = await user.see(HOSTILE_SHOWN, "● [/][red]a", "=1+<b> is 23% to 32% lower")
        assert "\x1b" not in screen
        await user.press("w")
        await user.see("Table as CSV")
        await user.press("enter")
        await user.see("run-cost-means.csv")
        await user.press("enter")
        await user.see("Wrote run-cost-means.csv")
    rows = csv_rows("run-cost-means.csv")
    assert [row["rule"] for row in rows[:2]] == ["[/][red]a", "'=1+<b>"]
    assert sorted(float(row["mean"]) for row in rows) == sorted(
        float(row["mean"]) for row in csv_rows("run/summary.csv")
    )


async def test_any_size_keeps_a_labelled_plot_a_row_and_the_verdict():
    async with opened(race(), (60, 16)) as user:
        for size in ((60, 16), (80, 23), (120, 24), (160, 48)):
            await user.pilot.resize_terminal(*size)
            await user.see(MEANS, "early 10 30 10.00", "lower than early", "q Quit")
            await user.until(lambda: len(re.findall(r"^ +\d+ ┤", user.text, re.MULTILINE)) > 1)
        await user.see("cost: early - late", "Which rule is cheaper?")
        await user.pilot.resize_terminal(12, 4)
        await user.pilot.resize_terminal(80, 24)
        await user.press("e", "e")
        await user.see("late 40 30 25.00", gone=MEANS)


async def test_an_imported_run_offers_no_controls():
    text = 'imported = "a.csv"\nindicators = ["cost"]\ntrials = 30'
    async with opened(recorded(text, lambda: 5 + noise())) as user:
        await user.see("IMPORTED", "Mean cost: 5.00, 95% CI [4.61, 5.37], from 30 trials.")
        await user.see("p Plot", gone="More trials")


async def test_a_damaged_run_names_the_cause_and_is_left_as_it_is():
    run = race(status="running")
    with Path("run/trials.csv").open("a") as file:
        file.write("early,10,31,ok,many,1\n")
    before = {path: path.read_bytes() for path in run.path.iterdir()}
    async with opened(run) as user:
        await user.see("INTERRUPTED", "line 242", "r Resume")
    assert {path: path.read_bytes() for path in run.path.iterdir()} == before


async def test_a_lone_point_has_a_row_for_each_indicator_and_the_plot_follows():
    text = 'program = "code.py:trial"\nindicators = ["cost", "moves"]\ntrials = 30'
    async with opened(recorded(text, lambda: {"cost": 5 + noise(), "moves": 9 + noise()})) as user:
        await user.see(MEANS, "cost 30 5.00", "moves 30 9.00", "n Next design")
        await user.press("down")
        await user.see("moves: mean and 95% CI", "Mean moves: 9.00")
        await user.press("i")
        await user.see(MEANS)
        assert user.app.screen.table_view.cursor == 0
