"""The boxes that the form offers for what a function returns."""

from pathlib import Path

import pytest
from support import csv_rows, run_design
from tomli_w import dumps

from tuiexp.tui.design.draft import Draft
from tuiexp.tui.design.form_state import FormState


def form_of(statement, indicators):
    Path("f.py").write_text(f"def trial(n=3):\n    {statement}\n")
    document = {"program": "f.py:trial", "indicators": indicators, "trials": 1}
    form = FormState(Draft.of_document(document, "", Path()), {})
    form.go_to(("indicators",))
    return form


@pytest.mark.parametrize(
    ("statement", "indicators", "first_box"),
    [
        ("return n", ["cpu_time"], "result"),
        ("return n", ["result"], "result"),
        ("return n", ["steps"], "steps"),
        ("return {'cost': n}", ["cpu_time"], "cost"),
        ("print(n)", ["cpu_time"], "cpu_time"),
    ],
)
def test_a_result_without_a_name_has_a_box_until_it_is_given_one(statement, indicators, first_box):
    labels = [box.label for box in form_of(statement, indicators).row.boxes]
    assert labels[0] == first_box and "result" not in labels[1:]


def test_ticking_it_records_the_result():
    form = form_of("return n", [])
    form.apply(form.row.boxes[0].change)
    run_design(dumps(form.draft.document), "run")
    assert [float(row["result"]) for row in csv_rows("run/trials.csv")] == [3]
