import tomllib
from pathlib import Path

import pytest
from design.toy_key import NICENESS
from manual import tables
from support import design_of, inspected

from tuiexp.api.designs import prepare_document
from tuiexp.design.document import get, put
from tuiexp.design.keys import catalogue
from tuiexp.design.keys.catalogue import RESERVED_NAMES, all_keys, top_level_names
from tuiexp.design.overrides import with_setting
from tuiexp.design.reading import read_design
from tuiexp.design.writing import to_document
from tuiexp.store.folder import create_run
from tuiexp.tui.design.draft import Draft, DraftVersion
from tuiexp.tui.design.form_state import FormState

ECHO = 'command = "echo"\nindicators = ["wall_time"]\n'
ROOMY = """
command = "echo {n} {m} {file} {algorithm}"
indicators = ["answer", "size", "nodes"]
trials = 40
noise.x = "normal(0.5, 1)"
[factors]
algorithm = ["old", "new"]
n = [10, 2000]
m = [500, 600]
"""


@pytest.fixture
def toy(monkeypatch):
    monkeypatch.setattr(catalogue, "KEYS", [*catalogue.KEYS, NICENESS])


def test_a_toy_key_is_read_checked_written_and_stored(toy):
    assert NICENESS.of(design_of(ECHO)) == 10
    assert "niceness" not in to_document(design_of(ECHO))
    design = design_of(ECHO + "Niceness = 5")
    assert (NICENESS.of(design), to_document(design)["niceness"]) == (5, 5)
    assert NICENESS.of(create_run(design, [], Path("run")).design) == 5
    (problem,) = inspected(ECHO + "niceness = 20").problems
    assert (problem.where, problem.what) == ("niceness", "20 is not at most 19")
    (problem,) = inspected('program = "dot"\nindicators = ["wall_time"]\nniceness = 5').problems
    assert problem.what == "only a command can use this"


def test_a_toy_key_is_set_unless_a_parameter_has_its_name(toy):
    def changed(text):
        return prepare_document(tomllib.loads(text), Path(), settings=["niceness=3"]).checked.design

    assert NICENESS.of(changed(ECHO)) == 3
    design = changed(ECHO.replace("echo", "echo {niceness}"))
    assert (NICENESS.of(design), design.fixed) == (10, {"niceness": 3})


def test_a_toy_key_is_in_the_form_and_the_manual(toy):
    form = FormState(Draft(DraftVersion.of_text(ECHO), "any", Path()), {})
    form.go_to(("niceness",))
    assert form.rows[form.cursor - 1].label == "Manners"
    assert (form.row.label, form.row.placeholder, form.row.help) == (
        "Niceness",
        "10",
        NICENESS.help,
    )
    form.enter(form.row, "25")
    assert [problem.where for problem in form.row.problems] == ["niceness"]
    form.enter(form.row, "7")
    assert NICENESS.of(form.found.design) == 7
    assert "| `niceness` | `10` | How politely" in tables.design_keys()


def test_no_key_is_declared_twice_and_none_has_gone():
    paths = [key.path for key in all_keys()]
    assert len(set(paths)) == len(paths)
    assert set(RESERVED_NAMES) <= set(top_level_names())


@pytest.mark.parametrize(
    "key", [key for key in all_keys() if key.example and key.field], ids=lambda key: key.path
)
def test_each_example_is_read_and_written_back(key):
    document = tomllib.loads(ROOMY)
    if key.path == "points.list":
        del document["factors"]["algorithm"]
    if key.group == "What is measured":
        del document["command"]
    put(document, key.place, key.example)
    design, problems = read_design(document, Path())
    assert [problem for problem in problems if not problem.what.startswith("only")] == []
    assert problems or get(to_document(design), *key.place) == key.example


@pytest.mark.parametrize(
    ("assignment", "value"),
    [
        ("stop.precision=1%", 0.01),
        ("timeout=2%", "2%"),
        ("trials=10,000", 10_000),
        ("outputs.margin=2%", "2%"),
        ("outputs.views=growth,summary", ["growth", "summary"]),
        ("outputs.views=[]", []),
        ("optional=a,b", ["a", "b"]),
        ("exit_codes=0,10", [0, 10]),
        ("agree=1", "1"),
        ("setup=true", "true"),
        ('setup=["make", "all"]', ["make", "all"]),
        ("points.exclude=min(n, m) > 5", "min(n, m) > 5"),
        ("points.merge=n,m", [["n", "m"]]),
        ("variance.antithetic=true", True),
        ("variance.controls.x=0.5", 0.5),
        ("environment.Level=5", "5"),
        ('environment={A = "1"}', {"A": "1"}),
        ("figures.all.title=2024", "2024"),
        ("tune.x=1..10", "1..10"),
        ('question="Why?"', "Why?"),
        ("stop={seconds = 5}", {"seconds": 5}),
    ],
)
def test_a_setting_is_typed_as_its_key_declares(assignment, value):
    path = assignment.partition("=")[0]
    assert repr(get(with_setting({}, assignment), *path.split("."))) == repr(value)
