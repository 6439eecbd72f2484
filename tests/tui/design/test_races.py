"""Setting up races of functions, commands and revisions in a few keys."""

from pathlib import Path

from piloted import opened
from support import csv_rows

from tuiexp.store.folder import find_runs
from tuiexp.strategies.race import MAX_ROUNDS
from tuiexp.tui.design.draft import Draft
from tuiexp.tui.design.form_state import FormState

SORTS = """
def selection(a):
    for i in range(len(a)):
        j = min(range(i, len(a)), key=a.__getitem__)
        a[i], a[j] = a[j], a[i]

def library(items):
    return sorted(items)

def quick(xs):
    below, above = [x for x in xs[1:] if x < xs[0]], [x for x in xs[1:] if x >= xs[0]]
    return quick(below) + xs[:1] + quick(above) if xs else []
"""
RIVALS = {"command": "echo {a}", "indicators": ["wall_time"], "factors": {"a": ["x", "y"]}}


def form_of(document):
    return FormState(Draft.of_document(document, "", Path()), {})


def type_into(form, key, text):
    form.go_to(key)
    form.enter(form.row, text)
    return form.draft.document


def tick(form, key, label):
    form.go_to(key)
    form.apply(next(box.change for box in form.row.boxes if box.label == label))
    return form.draft.document


async def test_three_sort_functions_give_a_growth_plot_in_eight_keys_and_the_sizes():
    Path("sorts.py").write_text(SORTS)
    async with opened() as user:
        await user.press("F")
        await user.see("[ ] sorts.py:selection")
        await user.press("space", "space", "space", "enter")
        await user.see("What is their input?")
        await user.press("enter")
        await user.enter("8, 64")
        await user.see("program (rivals)", "n (size)", "[x] random")
        assert user.document == {
            "indicators": ["wall_time"],
            "make_input": "random",
            "factors": {
                "program": {name: f"sorts.py:{name}" for name in ("selection", "library", "quick")},
                "n": [8, 64],
            },
        }
        await user.press("r")
        await user.see("FINISHED", "mean and 95% CI", "● selection", "▲ library", "■ quick")
        await user.press("q")
        await user.until(lambda: not user.app.is_running)
    (run,) = find_runs()
    assert run.name == "selection-vs-library-vs-quick"
    assert [row["status"] for row in csv_rows(run.path / "trials.csv")] == ["ok"] * 150
    assert Path("sorts.py").read_text() == SORTS


async def test_a_function_of_a_module_joins_the_ticked_ones():
    Path("sorts.py").write_text(SORTS)
    async with opened() as user:
        await user.press("F")
        await user.see("Functions to race")
        await user.press("space")
        await user.enter("another")
        await user.see("A Python file, or module:function")
        await user.enter("builtins:sortd")
        await user.see("Did you mean 'sorted'?")
        await user.press("ctrl+shift+a")
        await user.enter("builtins:sorted")
        await user.see("[x] sorts.py:selection", "[x] builtins:sorted")
        await user.press("enter")
        await user.see("What is their input?")
        await user.enter("few")
        await user.see(
            "selection = sorts.py:selection", "sorted = builtins:sorted", "[x] few-unique"
        )


def test_several_inputs_are_a_factor_and_a_typed_function_gets_its_name():
    Path("sorts.py").write_text(SORTS)
    rivals = {"mine": "sorts.py:quick", "library": "sorts.py:library"}
    form = form_of(
        {
            "indicators": ["wall_time"],
            "make_input": "random",
            "factors": {"program": rivals, "n": [8]},
        }
    )
    document = tick(form, ("make_input",), "sorted")
    assert "make_input" not in document and document["factors"]["make_input"] == [
        "random",
        "sorted",
    ]
    assert [row.label for row in form.rows].count("make_input") == 0
    document = tick(form, ("make_input",), "random")
    assert document["make_input"] == "sorted" and "make_input" not in document["factors"]
    document = type_into(form, ("factors", "program", "add"), "builtins:sorted")
    assert document["factors"]["program"] == {**rivals, "sorted": "builtins:sorted"}
    assert not form.found.problems


async def test_commands_are_typed_one_after_another():
    async with opened() as user:
        await user.press("c")
        for command in ("echo a", "echo b", "echo c"):
            await user.enter(command)
            await user.see("another command, or just enter")
        await user.press("enter")
        await user.see("command (rivals)", "3 points", "r Run")
        assert user.document["factors"] == {"command": ["echo a", "echo b", "echo c"]}


async def test_a_second_command_is_never_the_value_of_the_first_ones_placeholder():
    async with opened() as user:
        await user.press("c")
        for text in ("echo {n}", "seq {n}", "", "1, 2"):
            await user.enter(text)
        await user.see("4 points")
        assert user.document["factors"] == {"command": ["echo {n}", "seq {n}"], "n": [1, 2]}


def test_a_pattern_is_for_every_rival_or_for_one():
    form, add = form_of(RIVALS), ("patterns", "add")
    assert type_into(form, add, r"cost = (\d+)")["patterns"] == {"cost": r"(\d+)"}
    by_rival = {"cost": {"default": r"(\d+)", "y": r"c=(\d+)"}}
    assert type_into(form, add, r"cost.y = c=(\d+)")["patterns"] == by_rival
    assert not form.found.problems
    assert type_into(form, ("patterns", 1), "")["patterns"] == {"cost": r"(\d+)"}


def test_a_steering_rule_brings_a_generous_cap_and_takes_it_away_again():
    form = form_of(RIVALS)
    assert tick(form, ("stop", "best"), "yes")["trials"] == MAX_ROUNDS
    assert tick(form, ("stop", "best"), "no") == RIVALS
    gate = tick(form, ("stop", "goal"), "regression")
    assert gate["outputs"] == {"margin": "5%"} and gate["stop"]["seconds"] == 120
    assert not form.found.problems
    assert tick(form, ("stop", "goal"), "none") == RIVALS
    assert tick(form_of({**RIVALS, "trials": 40}), ("stop", "best"), "yes")["trials"] == 40


def test_revisions_are_shown_as_the_rivals_and_a_function_can_then_be_set_up():
    Path("sorts.py").write_text(SORTS)
    form = form_of({"program": "sorts.py:quick", "make_input": "random", "fixed": {"n": 5}})
    assert "Set up" not in [row.label for row in form.every_row()]
    stored = [{"name": name, "commit": digit * 40} for name, digit in (("old", "a"), ("new", "b"))]
    form.apply(lambda document: document.update(revisions=stored))
    rows = {row.label: row for row in form.every_row()}
    assert (rows["revision"].text, rows["revision"].role) == ("old, new", "rivals")
    assert "Set up" in rows and "Shell" not in rows


def test_a_command_with_a_pipe_is_shown_the_field_that_allows_it():
    form = form_of({"command": "echo a | cat", "indicators": ["wall_time"]})
    assert "Shell" in [row.label for row in form.rows] and not form.opened
    assert tick(form, ("shell",), "yes")["shell"] and not form.found.problems


def test_a_traced_value_becomes_the_first_indicator():
    form = form_of(RIVALS)
    assert type_into(form, ("trace", "y"), "cots")["indicators"] == ["cots", "wall_time"]
    assert type_into(form, ("trace", "y"), "cost")["indicators"] == ["cost", "wall_time"]
    assert type_into(form, ("trace", "x"), "steps")["trace"] == {"y": "cost", "x": "steps"}
    assert not form.found.problems
