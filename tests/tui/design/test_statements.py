"""Racing statements from the form."""

from pathlib import Path

import pytest
from piloted import opened

from tuiexp.tui.design.draft import Draft
from tuiexp.tui.design.form_state import FormState
from tuiexp.tui.design.program import ONE_COMMAND, STATEMENTS, set_program


def test_statements_are_typed_with_their_set_up_and_their_variables_become_rows():
    form = FormState(Draft.of_document({"command": "make", "setup": "make"}, "", Path()), {})
    form.apply(lambda document: set_program(document, [STATEMENTS], Path()))
    for key, text in [
        (None, "[*items]"),
        (("setup",), "items = [0] * n"),
        (("parameter", "n"), "10, 20"),
    ]:
        form.go_to(key or next(row.key for row in form.rows if row.needed))
        form.enter(form.row, text)
    assert form.draft.document == {
        "indicators": ["wall_time"],
        "setup": "items = [0] * n",
        "factors": {"code": ["[*items]"], "n": [10, 20]},
    }
    assert form.found.problems == []
    form.apply(lambda document: set_program(document, [ONE_COMMAND], Path()))
    assert form.draft.document == {"command": "", "indicators": ["wall_time"]}


@pytest.mark.slow
async def test_the_form_asks_for_the_set_up_then_the_statements_then_their_variables():
    async with opened() as user:
        await user.press("n", "escape", "down", "enter")
        await user.see("list-search")
        await user.press(*"stateme", "enter")
        for text in ("items = [0] * n", "[*items]", "items[:]", "", "10, 20"):
            await user.enter(text)
        await user.see("code (rivals)", "n (size)")
        assert user.document["factors"] == {"code": ["[*items]", "items[:]"], "n": [10, 20]}
        await user.press("r")
        await user.see("FINISHED")
        await user.press("W")
        await user.see("Where the time goes", "The largest difference is in", "Nothing was saved")
