import tomllib
from pathlib import Path

import pytest
from support import design_of, inspected

from tuiexp.design.file import read_document, read_text, save_document
from tuiexp.design.overrides import with_setting
from tuiexp.design.reading import read_design
from tuiexp.design.writing import to_document
from tuiexp.errors import InputError

COMMENTED = """# A pilot.
program = "list-search"  # built in
indicators = ["list_cost"]
trials = 25  # for now

[factors]
# the x axis
m = "1..1001 step 100"

[fixed]
n = 50
"""
EVERYTHING = """
question = "[b]x[/b]"
indicators = ["y", "z"]
trials = 40
seed = 3
timeout = 2.5
agree = "z"
setup = ["make", "all"]
exit_codes = [10, 20]
[factors]
command = { one = "a {n}", two = ["b", "{n}"] }
n = "1..4 x2"
[fixed]
on = true
[noise]
u = "uniform(0, 1)"
k = "choice(a: 0.25, b: 0.75)"
[environment]
THREADS = "{n}"
[points]
exclude = "n == 2"
[stop]
decided = true
precision = 0.1
[variance]
antithetic = "u"
controls = { u = 0.5 }
stratify = { k = 4 }
importance = { u = "uniform(0, 2)" }
[units]
y = "ms"
[outputs]
views = ["growth"]
alpha = 0.01
log_x = false
"""


def test_a_design_survives_its_own_toml():
    design = design_of(EVERYTHING)
    save_document(Path("out.toml"), to_document(design))
    assert read_design(read_document(Path("out.toml")), Path("elsewhere")) == (design, [])


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_saving_keeps_comments_and_line_endings(ending):
    path = Path("design.toml")
    path.write_bytes(COMMENTED.replace("\n", ending).encode("utf-8-sig"))
    document = with_setting(with_setting(read_document(path), "trials=99"), "seed=4")
    save_document(path, document, read_text(path))
    saved = read_text(path)
    assert tomllib.loads(saved) == document
    for line in ("# A pilot.", "trials = 99  # for now", "# the x axis", "# built in"):
        assert line + ending in saved


def test_names_may_be_in_another_letter_case():
    clean = COMMENTED.replace("[factors]", '[factors]\nrule = ["mtf", "transpose"]')
    shouted, quiet = inspected(clean.upper()), inspected(clean)
    assert shouted.problems == []
    assert (shouted.points, shouted.design.fixed) == (quiet.points, quiet.design.fixed)
    assert (shouted.design.program.name, shouted.design.indicators) == (
        "list-search",
        ("list_cost",),
    )


@pytest.mark.parametrize(
    ("assignment", "path", "value"),
    [
        ("Trials=100", "trials", 100),
        ("n=7", "fixed.n", 7),
        ("n=7,8", "factors.n", [7, 8]),
        ("m=5", "factors.m", [5]),
        ("m=1..9 step 2", "factors.m", "1..9 step 2"),
        ("skew=0.5", "fixed.skew", 0.5),
        ("fixed.m=5", "fixed.m", 5),
        ("noise.n=integer(2, 9)", "noise.n", "integer(2, 9)"),
        ("indicators=a,b", "indicators", ["a", "b"]),
        ('rule=["mtf"]', "factors.rule", ["mtf"]),
        ("Factors.n=7,8", "factors.n", [7, 8]),
        ("n=integer(2, 9)", "noise.n", "integer(2, 9)"),
        ("question=[2] or 3?", "question", "[2] or 3?"),
        ("paired=false", "paired", False),
        ("stop.seconds=60", "stop.seconds", 60),
    ],
)
def test_settings(assignment, path, value):
    document = found = with_setting(tomllib.loads(COMMENTED), assignment)
    for key in path.split("."):
        found = found[key]
    assert found == value
    assert read_design(document, Path())[1] == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"#" * 1_000_001, "at most 1 MB"),
        ('question = "é"'.encode("latin-1"), "not UTF-8"),
        (b"[factors]\nm = 1..9", "line 2.*m = 1..9"),
        (b"x = " + b"[" * 5000, "not TOML"),
    ],
    ids=["large", "latin-1", "unquoted", "deep"],
)
def test_unreadable_files(content, cause):
    Path("bad.toml").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_document(Path("bad.toml"))


@pytest.mark.parametrize(
    ("assignment", "role", "value"),
    [
        ("level=best", "factors", {"best": "9"}),
        ("Level=BEST, 5", "factors", {"best": "9", "5": 5}),
        ('factors.level=["both"]', "factors", {"both": ["-1", "-9"]}),
        ("fixed.level=fast", "fixed", "1"),
        ("level=5", "factors", [5]),
        ("python=3.10", "factors", ["3.10"]),
        ("go=1.20", "fixed", "1.20"),
        ("load=0.50", "fixed", 0.5),
        ("rev=12345e2", "fixed", "12345e2"),
    ],
)
def test_a_setting_means_what_the_design_calls_it(assignment, role, value):
    level = {"fast": "1", "best": "9", "both": ["-1", "-9"]}
    document = {"factors": {"level": level, "python": "3.9, 3.10"}, "fixed": {"go": "1.19"}}
    name = assignment.partition("=")[0].rpartition(".")[2].lower()
    assert with_setting(document, assignment)[role][name] == value


@pytest.mark.parametrize("name", ["loops", "keep_state"])
def test_a_parameter_wins_over_a_new_key(name):
    assert with_setting({}, f"{name}=1") == {name: 1}
    assert with_setting({"fixed": {name: 0}}, f"{name}=1") == {"fixed": {name: 1}}
    assert with_setting({}, f"{name}=1", lambda _: True) == {"fixed": {name: 1}}
    assert with_setting({}, "trials=1", lambda _: True) == {"trials": 1}
