from pathlib import Path

from piloted import opened

from tuiexp.tui.design.draft import Draft, DraftVersion
from tuiexp.tui.design.form_state import FormState

STUDY = """command = "echo {method} {tenure}"
indicators = ["output_bytes"]

[factors]
method = ["tabu", "anneal"]
tenure = [5, 10]
"""
CONDITION = 'method == "tabu"'


async def test_a_condition_is_added_shown_under_its_factor_and_fixed_there():
    Path("study.toml").write_text(STUDY)
    async with opened(Path("study.toml")) as user:
        await user.see("4 points")
        await user.press("slash", *"when", "enter", *'tenure = metod == "tabu"', "enter")
        await user.see("only when", "Did you mean 'method'?")
        await user.press("slash", *"only when", "enter", *CONDITION, "enter")
        await user.see("3 points", "elsewhere", gone="Did you mean")
        assert user.document["when"] == {"tenure": CONDITION}


def test_a_condition_outlives_new_levels_and_goes_with_its_factor():
    text = f"{STUDY}[when]\ntenure = '{CONDITION}'\n"
    form = FormState(Draft(DraftVersion.of_text(text), "any", Path()), {})
    for row, typed in ((("fixed", "tenure"), "7"), (("parameter", "tenure"), "1, 2, 3")):
        form.go_to(row)
        form.enter(form.row, typed)
    assert (len(form.found.points), form.found.design.fixed) == (4, {"tenure": 7})
    form.apply(form.row.clear)
    assert form.draft.document["when"] == {}
