import csv

import pytest
from support import run_design, tuiexp

from tuiexp.design.file import document_text
from tuiexp.design.templates import TEMPLATES

ANSWERS = {
    "assessment": {"term": "n"},
    "horse-race": {"a": "merge", "verdict": "lower"},
    "fitting": {"coefficient": "a"},
    "modelling": {"model": "n log n"},
}


@pytest.mark.parametrize("name", TEMPLATES)
@pytest.mark.slow
def test_a_template_runs_and_its_first_view_answers_its_question(name):
    document = TEMPLATES[name].document
    run = run_design(document_text({**document, "seed": 1}))
    done = tuiexp("analyze", document["outputs"]["views"][0], run.path, "--csv")
    assert done.returncode == 0, done.stderr
    assert ANSWERS[name].items() <= next(csv.DictReader(done.stdout.splitlines())).items()
