"""The Analysis screen."""

import os
import threading
from dataclasses import replace
from pathlib import Path

import pytest
from piloted import opened
from recorded import HOSTILE_SHOWN, RACE, hostile, noise, race, recorded, troubled
from support import csv_rows, run_design

from tuiexp.analysis.views import VIEWS, Request, default_views
from tuiexp.api import analyzer
from tuiexp.store.state import lock_run, write_state
from tuiexp.tui.analysis import loaded_runs

COMPARED = "cost: difference and 95% CI"


async def analysing(user):
    await user.see("FINISHED")
    await user.press("enter")
    await user.see("v View")
    await user.until(lambda: user.app.screen.table_view.table.rows)


async def choose(user, key, name):
    await user.press(key)
    await user.enter(name)


async def test_every_view_shows_its_sentence_a_plot_and_a_table():
    run = race()
    async with opened(run) as user:
        await analysing(user)
        screen = user.app.screen
        runs = loaded_runs.LoadedRuns([run])
        views = [view for view in runs.views if not runs.unmet_need(view)]
        assert {"compare", "crossover", "growth", "plan"} < {*views} and "tuning" not in views
        for view in views:
            if view == "tradeoff":  # nothing says which way `moves` is better
                await user.see("a lower or a higher moves")
                await choose(user, "O", "better")
                await user.enter("lower")
                await user.see("on the front", "dominated by")
                await user.press("u", "right")
                continue
            answer = runs.answer(view, Request())
            await user.see(answer.sentence[:40], answer.table.columns[0].title, "└")
            await user.until(
                lambda wanted=answer.plots[0].title: screen.plot_view.plot.title == wanted
            )
            await user.press("right")


async def test_options_are_chosen_refused_with_a_reason_and_unset():
    async with opened(race()) as user:
        await analysing(user)
        await user.see(COMPARED, "plot 1/3")
        await user.press("p")
        await user.see("cost: ratio", "plot 2/3")
        await user.press("down", "enter")
        await user.see("where: n == 20", gone="late lower")
        await choose(user, "O", "alpha")
        await user.enter("5")
        await user.see("not a significance level", "u to reset them")
        await user.press("u")
        await user.see(COMPARED, "late lower", gone="where:")
        await choose(user, "i", "moves")
        await user.see("moves: difference", "indicator: moves")


async def test_a_view_that_the_trials_cannot_support_says_why():
    async with opened(troubled(), (60, 16)) as user:
        await analysing(user)
        assert "growth" not in user.text
        await user.press("v")
        await user.see("growth (needs a numeric factor")
        await user.enter("growth")
        await user.see(
            "The 'along' option: there is no numeric factor",
            "Run several sizes",
            gone="--along",
        )


async def test_keys_answer_while_a_view_is_worked_out(monkeypatch):
    gate, analyze = threading.Event(), analyzer.analyze
    monkeypatch.setattr(analyzer, "analyze", lambda *given: gate.wait(60) and analyze(*given))
    async with opened(race()) as user:
        await user.see("FINISHED")
        await user.press("3", "right")
        await user.see(VIEWS[default_views(user.app.watched.design)[1]].question)
        await user.press("left")
        gate.set()
        await user.see(COMPARED)


async def test_the_table_the_plot_and_a_report_are_written_with_the_options_in_force():
    pytest.importorskip("matplotlib")
    Path("plot.pdf").write_text("mine")
    async with opened(hostile(), (160, 48)) as user:
        await analysing(user)
        await user.see(HOSTILE_SHOWN, "cost: ratio")
        await user.press("slash")
        await user.enter("n > 2")
        await user.see("where n > 2", gone="1 30")
        await choose(user, "w", "csv")
        await user.see("The file to write")
        await user.enter("table.pdf")
        await user.see("A table is no figure")
        await user.press("ctrl+shift+a")
        await user.enter("table")
        await user.see("Wrote table.csv")
        for kind, name in (("LaTeX", "table.tex"), ("Markdown", "table.md")):
            await choose(user, "w", kind)
            await user.see("The file to write")
            await user.enter("table")
            await user.see(f"Wrote {name}")
        await choose(user, "w", "pdf")
        await user.see("The file to write")
        await user.enter("plot")
        await user.see("exists already")
        await user.press("y")
        await user.until(lambda: "Wrote plot.pdf" in user.text, 60)
        await user.press("R")
        await user.see("run/report.md")
        await user.press("enter")
        await user.until(lambda: "Wrote run/report.md" in user.text, 60)
    assert [row["n"] for row in csv_rows("table.csv")] == ["4", "8"]
    assert "\\toprule" in Path("table.tex").read_text() and "|" in Path("table.md").read_text()
    assert Path("plot.pdf").read_bytes().startswith(b"%PDF")
    assert "(With --where 'n > 2'.)" in Path("run/report.md").read_text()


async def test_several_runs_are_compared_and_their_environments_differences_shown():
    runs = race("before"), race("after", slower=2)
    for run, cpu in zip(runs, ("Z80", "6502"), strict=True):
        run.write_environment({"cpu": cpu})
    async with opened() as user:
        user.app.open_analyses(runs)
        await user.see("before, after: 480 trials", "after - before", "cpu: Z80 / 6502")
        await user.press("n")
        await user.see("only for a single run")


async def test_one_key_leads_from_the_plan_to_the_next_design_in_the_form():
    Path("code.py").write_text("def trial(rng, rule):\n    return rng.normal()\n")
    run = run_design("""
    program = "code.py:trial"
    indicators = ["cost"]
    trials = 10
    seed = 1
    paired = false
    factors = { rule = ["a", "b"] }
    """)
    async with opened(run) as user:
        await user.see("n Next design")
        await user.press("n")
        await user.see("What to run next")
        await user.press("escape")
        await analysing(user)
        await choose(user, "v", "plan")
        await user.see("best next", "enter Open design")
        await user.press("enter")
        await user.see("run-next", "r Run", "2 points")
        assert user.document["paired"]
        assert user.document["seed"] != 1


async def test_a_plot_with_room_for_some_categories_follows_the_selected_row():
    names = [f"benchmark number {i}" for i in range(20)]
    text = f'imported = "a.csv"\nindicators = ["cost"]\ntrials = 30\nfactors.name = {names}'
    async with opened(recorded(text, lambda name: len(name) + noise())) as user:
        await user.press("3")
        await choose(user, "v", "summary")
        await user.see("of 20, up/down", "benchmark number 0 ┤")
        await user.press("end")
        await user.see("benchmark number 19 ┤")


async def test_it_shows_the_values_in_use_and_reads_the_trials_again_when_the_run_ends():
    run = race()
    finished, lock = run.state(), lock_run(run.path)
    write_state(run.path, replace(finished, status="running", fixed_size=False))
    async with opened(run, (160, 48)) as user:
        await user.press("3")
        await user.see("so far", "indicator cost", "factor rule", "along n", "alpha 0.05")
        write_state(run.path, finished)
        os.close(lock)
        await user.see("run: 240 trials", COMPARED, gone="so far")


async def test_attributes_are_offered_and_a_title_stays_with_its_view():
    text = (
        f'{RACE}attributes.n = {{ band = {{ 10 = "low", 20 = "low", 30 = "high", 40 = "high" }} }}'
    )
    run = recorded(
        text, lambda rule, n: dict.fromkeys(("cost", "moves"), n + noise(seed=len(rule)))
    )
    async with opened(run) as user:
        await analysing(user)
        await choose(user, "b", "band")
        await choose(user, "O", "title")
        await user.enter("My title")
        await user.see("by: band, title: My title", "low", "high")
        await user.press("right")
        await user.see("by: band", gone="My title")
