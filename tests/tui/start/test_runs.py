"""Runs on the start screen: their answers, and noting, renaming, deleting and finding them."""

import asyncio
import os
import shutil
import time
from dataclasses import replace
from pathlib import Path

import pytest
from piloted import opened
from recorded import race, troubled

from tuiexp.store.folder import find_runs
from tuiexp.store.housekeeping import read_note
from tuiexp.store.origin import write_origin
from tuiexp.store.state import lock_run, write_state
from tuiexp.tui.run_summary import age, parting_lines, run_answer


def names():
    return sorted(run.name for run in find_runs())


async def test_a_run_shows_its_age_answer_and_plot_and_is_found_by_a_level():
    troubled("results/older")
    os.utime("results/older/design.toml", (1e9, 1e9))
    sentence = run_answer(race("results/newer")).sentence
    async with opened() as user:
        await user.see(f"newer just now {sentence[:30]}", "early", "┤", gone="mtf-vs-transpose")
        await user.press("slash")
        await user.enter("flaky")
        await user.see("FINISHED", "older")


async def test_a_run_is_noted_renamed_deleted_and_brought_back():
    race("results/other")
    race("results/first")
    async with opened() as user:
        await user.press("enter")
        await user.see("FINISHED")
        await user.press("0", "N")
        await user.enter("noisy [b]machine")
        await user.see('"noisy [b]machine"')
        await user.press("M")
        await user.enter("other")
        await user.see("results/other exists already")
        await user.press("ctrl+shift+a")
        await user.enter("second")
        await user.see("─ second ─")
        await user.press("2")
        await user.see("No run is open")
        await user.press("D", "n", "D")
        await user.see("Delete second, with 240 trials?")
        assert names() == ["other", "second"]
        await user.press("y")
        await user.see("Press u to undo")
        assert names() == ["other"]
        await user.press("u")
        await user.see("Restored second")
    assert names() == ["other", "second"]
    assert {read_note(run) for run in find_runs()} == {"", "noisy [b]machine"}


async def test_a_live_run_is_neither_renamed_nor_deleted():
    run = race("results/busy")
    lock = lock_run(run.path)
    write_state(run.path, replace(run.state(), status="running", done=60))
    async with opened() as user:
        for key in "MD":
            await user.press(key)
            await user.see("this run is running", "Stop it first")
            await user.press("escape")
    assert parting_lines(run)[-1] == (
        "The run goes on: 60 of 240 trials. To watch it: tuiexp results/busy"
    )
    os.close(lock)
    assert Path("results/busy").is_dir()


def test_quitting_leaves_the_verdict_and_the_way_back():
    run = race("my runs/a")
    assert parting_lines(run) == [run_answer(run).sentence, "To look closer: tuiexp 'my runs/a'"]


@pytest.mark.parametrize(
    ("seconds", "words"),
    [(-5, "just now"), (59, "just now"), (150, "2 min ago"), (7300, "2 h ago"), (9e4, "1 day ago")],
)
def test_ages(seconds, words):
    assert age(time.time() - seconds) == words


async def test_runs_that_follow_each_other_stand_together_and_show_their_differences():
    for days, name in enumerate(("later", "other", "pilot")):
        race(f"results/{name}")
        os.utime(f"results/{name}/design.toml", (1e9 - days, 1e9 - days))
    design = Path("results/pilot/design.toml")
    design.write_text(design.read_text().replace("Which rule", "What rule"))
    os.utime(design, (1, 1))
    write_origin(Path("results/later"), Path("results/pilot"))
    async with opened() as user:
        screen = await user.see("changed question")
        assert screen.index("later") < screen.index("pilot") < screen.index("other")
        await user.press("d")
        await user.see("From pilot to later", '"What rule is cheaper?" -> "Which rule')


@pytest.mark.slow
async def test_only_the_answers_in_sight_are_read():
    race("results/run-0")
    for number in range(1, 60):
        shutil.copytree("results/run-0", f"results/run-{number}")
    async with opened() as user:
        previews = user.app.screen._lists.run_items.previews
        await user.until(lambda: len(previews) >= 24, 30)
        await asyncio.sleep(0.3)
        assert len(previews) == 24
