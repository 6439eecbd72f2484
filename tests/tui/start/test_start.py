"""The start screen."""

import os
import shutil
from pathlib import Path

import pytest
from imported_runs import import_file
from piloted import opened
from support import inspected

from tuiexp.design.templates import TEMPLATES
from tuiexp.runner.launch import queue_new_run
from tuiexp.store.folder import find_runs, open_run
from tuiexp.store.state import State, write_state

QUICK = 'command = "{}"\nindicators = ["wall_time"]\ntrials = 2\n'


def write_designs(**texts):
    """The first is the newest, so it heads the list."""
    for age, (name, text) in enumerate(texts.items()):
        Path(f"{name}.toml").write_text(text)
        os.utime(f"{name}.toml", (1e9 - age, 1e9 - age))


async def test_it_lists_designs_and_no_other_toml_and_examples_are_one_key_away():
    write_designs(mine='question = "Is it mine?"', broken="question = ?", Cargo="[package]")
    async with opened() as user:
        screen = await user.see("Is it mine?", "broken.toml not TOML")
        assert "Cargo" not in screen and "mtf-vs-transpose" not in screen
        await user.press("e")
        await user.see("Designs and examples", "broken.toml", "mtf-vs-transpose")
        await user.press("slash")
        await user.enter("which sort wins")
        await user.see("sorting-race (example)")


@pytest.mark.parametrize("name", TEMPLATES)
async def test_a_template_opens_ready_to_run(name):
    async with opened() as user:
        await user.click("more examples")
        await user.click(TEMPLATES[name].asks)
        await user.see(TEMPLATES[name].document["question"], "on disk")


async def test_one_key_writes_a_starter_and_replaces_nothing():
    Path("starter.py").write_text("# mine")
    async with opened() as user:
        await user.press("w")
        await user.see("starter2.py:trial", "on disk")
    assert Path("starter.py").read_text() == "# mine"


async def test_marked_designs_run_in_order_and_a_failure_blocks_none():
    write_designs(second=QUICK.format("true"), first=QUICK.format("false"))
    async with opened() as user:
        await user.press("down", "space", "up", "up", "space")
        await user.see("2 marked")
        await user.press("r")
        await user.see("failed", "just now")
    states = {run.name.partition("-")[0]: run.state() for run in find_runs()}
    assert (states["first"].status, states["second"].status) == ("failed", "finished")
    assert states["first"].updated < states["second"].updated


async def test_a_batch_with_an_invalid_design_runs_nothing():
    write_designs(good=QUICK.format("true"), bad=QUICK.format("true") + "sed = 1")
    async with opened() as user:
        await user.press("space", "space", "r")
        await user.see("Nothing was run", "bad.toml: sed: unknown key")
    assert not find_runs()


async def test_a_run_whose_runner_has_gone_turns_to_interrupted():
    claimed = queue_new_run(inspected(QUICK.format("true")))
    async with opened() as user:
        await user.see("queued")
        write_state(claimed.run.path, State("running", done=1, total=2))
        await user.see("Running: 1 of 2 trials")
        os.close(claimed.lock)
        await user.see("Interrupted: 1 of 2 trials", gone="running")
        shutil.rmtree(claimed.run.path)
        await user.see("Ways to begin", "mtf-vs-transpose", gone="Runs")


async def test_the_chosen_cluster_gets_the_runs_and_is_not_saved_in_the_design(monkeypatch):
    pytest.importorskip("distributed")
    given = []

    def detach(queue, options):
        given.append((options.scheduler, options.jobs))
        os.close(queue[0].lock)

    monkeypatch.setattr("tuiexp.runner.launch.run_in_background", detach)
    write_designs(mine=QUICK.format("true"))
    async with opened() as user:
        await user.press("C")
        await user.enter("tcp://cluster.invalid:8786")
        await user.see("runs go to tcp://cluster.invalid:8786")
        await user.press("enter")
        await user.fill("Jobs", "3")
        await user.see("Cluster tcp://cluster.invalid:8786", gone="edited")
        await user.press("r")
        await user.until(lambda: given)
    assert given == [("tcp://cluster.invalid:8786", 3)]


async def test_marked_runs_open_together():
    for name, base in (("before", 20), ("after", 10)):
        Path("t.csv").write_text("trial,cost\n" + "".join(f"{k},{base + k}\n" for k in (1, 2, 3)))
        import_file(Path("t.csv"), Path("results", name), ["cost"])
    async with opened() as user:
        await user.press("space", "space", "A")
        await user.see("before", "after", "compare", gone="Race commands")


async def test_importing_asks_which_columns_were_measured():
    Path("t.csv").write_text("p,q\n1,5\n1,5\n2,7\n2,7\n")
    async with opened() as user:
        await user.press("I")
        await user.enter("t.csv")
        await user.see("Name the measured columns")
        await user.enter("q")
        await user.until(find_runs)
        await user.see(gone="Name the measured columns")
    design = open_run(find_runs()[0].path).design
    assert (design.indicators, design.factor_names) == (("q",), ("p",))


async def test_importing_asks_for_the_time_limit_of_trials_that_timed_out():
    Path("t.csv").write_text(
        "instance,fast,slow\na.cnf,1.5,TIMEOUT\nb.cnf,2.5,40.5\nc.cnf,3.5,7.5\n"
    )
    async with opened() as user:
        await user.press("I")
        await user.enter("t.csv")
        await user.see("some trials timed out", "The time limit in seconds")
        await user.enter("soon")
        await user.see("'soon' is not a number of seconds")
        assert not find_runs()
        await user.press("ctrl+shift+a")
        await user.enter("60")
        await user.see("v View")
    assert open_run(find_runs()[0].path).design.limits.timeout == 60


async def test_importing_several_files_asks_what_a_word_means():
    for name, time in (("old", 2), ("new", "-")):
        Path(f"{name}.csv").write_text(f"instance,seconds\na,1.5\nb,{time}\n")
    async with opened() as user:
        await user.press("I")
        await user.enter("old.csv, n*.csv")
        await user.see("What is '-'?")
        await user.press("f")
        await user.see("Imported old.csv and new.csv")
    run = open_run(find_runs()[0].path)
    assert (run.design.factor("source").levels, run.state().failed) == (("old", "new"), 1)


async def test_importing_asks_whether_unclear_columns_are_rivals():
    Path("t.csv").write_text("p,q,r\n1,5.5,6.1\n2,5.7,6.2\n3,7.1,8.3\n4,7.2,8.4\n")
    async with opened() as user:
        await user.press("I")
        await user.enter("t.csv")
        await user.see("different measures, or different rivals")
        await user.press("r")
        await user.see("one rival's results")
        await user.enter("q, r")
        await user.see("v View")
    design = open_run(find_runs()[0].path).design
    assert design.factor(design.rivals).levels == ("q", "r")
