"""Attributes from paths and from CSV files, and the other ways in which a design takes files."""

import tomllib
from collections import Counter
from pathlib import Path

import pytest
from support import design_of, inspected

from tuiexp.design.attributes import attribute_values
from tuiexp.design.file import document_text
from tuiexp.design.points import describe_plan, design_points, fraction_of
from tuiexp.design.reading import read_design
from tuiexp.design.writing import to_document
from tuiexp.store.upgrade import Upgrade

FILES = ["inst/easy/r050_1.cnf", "inst/easy/r100_1.cnf.xz", "inst/hard/r200_2.cnf"]
START = f'command = "cat {{file}}"\nindicators = ["wall_time"]\nfactors.file = {FILES}\n'
RELEASED_POINTS = [
    ("inst/easy/r050_1.cnf", 4),
    ("inst/hard/r200_2.cnf", 7),
    ("inst/easy/r100_1.cnf.xz", 3),
]
"""Of a Latin hypercube over these files, as release 0.1 chose them."""


@pytest.fixture(autouse=True)
def instances():
    for file in map(Path, FILES):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()


def values_of(source):
    checked = inspected(f"{START}attributes.file = {source}")
    assert checked.problems == []
    Path("a.csv").unlink(missing_ok=True)
    stored = design_of(document_text(to_document(checked.design)))
    assert stored.attributes == checked.design.attributes
    return [attribute_values(stored, point) for point in checked.points]


def problem_of(text):
    (problem,) = inspected(text).problems
    return str(problem)


def test_a_pattern_matches_the_end_of_each_path():
    expected = [{"kind": "easy", "n": 50}, {"kind": "easy", "n": 100}, {"kind": "hard", "n": 200}]
    assert values_of('"./inst/{kind}/r{n}_*"') == expected
    assert values_of('["r{n}_?.cnf*", "**/{kind}/*"]') == expected


@pytest.mark.parametrize(
    "text",
    [
        "file,answer,ratio\ninst/easy/r050_1.cnf,SAT,4.25\ninst/easy/r100_1.cnf.xz,,3\n"
        "inst/hard/r200_2.cnf,SAT,1500.5\nother.cnf,UNSAT,many\n",
        "answer,ratio,file\nSAT,4.25,r050_1\n,3.0,r100_1\nSAT,1500.5,r200_2\n",
        "\ufeffMy instances\r\n\r\nName;answer;ratio\r\nR050_1;SAT;4,25\r\n;;\r\n"
        "easy\\r100_1.cnf;n/a;3\r\n./hard/r200_2.cnf; sat ;1.500,5\r\n",
    ],
)
def test_a_csv_file_is_read_as_saved_and_kept_with_the_design(text):
    Path("a.csv").write_bytes(text.encode())
    assert values_of('"a.csv"') == [
        {"answer": "SAT", "ratio": 4.25},
        {"ratio": 3},
        {"answer": "SAT", "ratio": 1500.5},
    ]


@pytest.mark.parametrize(
    ("source", "text", "message"),
    [
        ("inst/{kind}/s{n}.cnf", "", "does not match 'inst/easy/r050_1.cnf'"),
        ("{file}/*", "", "'file' already names"),
        ("{a}{b}", "", "where an attribute starts or ends"),
        ("*.cnf", "", "name each attribute once"),
        ("b.csv", "", "can't be read"),
        ("a.csv", "file,k\nr050_1,1\n", "no row for 'inst/easy/r100_1.cnf.xz' and 1 other"),
        ("a.csv", "file,k\nr050_1,1\nr050_1,2\n", "line 3: 'r050_1' is listed again"),
        ("a.csv", "file,k\nr050_1,1\nr100_1,1O0\nr200_2,3\n", "line 3: '1O0' in 'k' is not a num"),
    ],
)
def test_what_gives_no_attributes_is_refused(source, text, message):
    Path("a.csv").write_text(text)
    found = problem_of(f'{START}attributes.file = "{source}"')
    assert found.startswith("attributes.file: ") and message in found


@pytest.mark.parametrize("written", ["inst/*/*", "choice(inst/easy/*, inst/hard/*.cnf)"])
def test_noise_draws_from_the_files_of_a_pattern(written):
    design = design_of(f'indicators = ["y"]\nnoise.file = "{written}"')
    assert design.noise["file"].choices == tuple(FILES)
    Path("inst/easy/later.cnf").touch()
    assert design_of(document_text(to_document(design))).noise == design.noise


def test_a_star_in_a_choice_can_still_be_text():
    for text, choices in (
        ('noise.op = "choice(+, *, /)"', ("+", "*", "/")),
        ('format = 1\nnoise.op = "choice(inst/*, b)"', ("inst/*", "b")),
    ):
        document = Upgrade(tomllib.loads(f'indicators = ["y"]\n{text}')).document()
        assert design_of(document_text(document)).noise["op"].choices == choices


@pytest.mark.parametrize(("plan", "levels"), [("latin = 4", '"1..8"'), ("fraction = 1", "[1, 2]")])
def test_every_configuration_meets_every_instance(plan, levels):
    factors = "".join(f"factors.{name} = {levels}\n" for name in "abc")
    design = design_of(f"seed = 1\npoints.{plan}\n{START}{factors}")
    points = design_points(design)
    assert len(set(points)) == 12 and describe_plan(design).endswith("on every file")
    assert set(Counter(point[1:] for point in points).values()) == {3}
    if fraction := fraction_of(design):
        assert ("a", "b:c") in fraction.aliases(design.factor_names)


def test_format_1_keeps_one_instance_for_each_configuration():
    text = f'format = 1\nseed = 1\npoints.latin = 3\n{START}factors.a = "1..9"'
    design, _ = read_design(Upgrade(tomllib.loads(text)).document(), Path())
    assert design_points(design) == RELEASED_POINTS
    assert design_points(design_of(document_text(to_document(design)))) == RELEASED_POINTS


def test_figure_options_are_checked_and_stored():
    design = design_of(START + 'figures.Cactus = { title = "", size = "8.5 x 6 cm", log = "Y" }')
    stored = to_document(design)["figures"]
    assert stored == {"cactus": {"title": "", "size": "8.5 x 6 cm", "log": "y"}}
    assert "from 1.5 to 30 inches" in problem_of(START + 'figures.suite-2.size = "800x600"')
