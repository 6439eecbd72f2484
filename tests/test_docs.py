"""The manual's links, designs and lists of names, and the examples that use their own code."""

import re
import tomllib
from pathlib import Path

import pytest
from support import ROOT, csv_rows, inspected, run_design, tuiexp

from tuiexp.analysis.views import VIEWS
from tuiexp.cli.group import MODULES
from tuiexp.design.status import STATUS_WORDS

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
OWN_CODE = ["starter", "probing", "gzip-levels"]


def page_text(name):
    return (ROOT / f"docs/{name}.md").read_text()


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", page_text(name), re.DOTALL)


def links(page):
    return re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in links(page):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_readme_links_to_every_page():
    readme, *others = PAGES
    assert set(others) - {ROOT / file for file, _ in links(readme)} == set()


@pytest.mark.parametrize(
    ("names", "pages"),
    [
        ([f"tuiexp {command}" for command in MODULES], ["command-line"]),
        (VIEWS, ["analysis"]),
        (STATUS_WORDS, ["runs"]),
    ],
    ids=["subcommands", "views", "statuses"],
)
def test_every_name_is_in_a_table(names, pages):
    cells = "\n".join(re.findall(r"^\|([^|]*)", "".join(map(page_text, pages)), re.MULTILINE))
    assert [name for name in names if not re.search(rf"`\[?{name}\b", cells)] == []


def test_every_option_of_a_view_is_documented():
    text = "".join(page.read_text() for page in PAGES[2:])
    flags = {option.name.replace("_", "-") for view in VIEWS.values() for option in view.options}
    assert [flag for flag in flags if not re.search(rf"--{flag}\b", text)] == []


@pytest.mark.parametrize("page", ["designs", "functions", "commands", "limits"])
@pytest.mark.slow
def test_the_manuals_designs_run(page):
    Path("corpus").mkdir()
    Path("corpus/a b.txt").write_text("one two\n")
    Path("records.py").write_text(blocks("functions", "python")[0])
    designs = blocks(page, "toml")
    assert designs
    for text in designs:
        state = run_design(text).state()
        assert (state.status, state.failed, state.done) == ("finished", 0, inspected(text).trials)


@pytest.mark.parametrize(
    ("page", "block", "example"),
    [
        ("tutorial", 0, "first-attempt"),
        ("tutorial", 1, "closing-in"),
        ("steering", 1, "closing-in"),
        ("tuning", 0, "annealing-tuning"),
    ],
)
def test_a_quoted_example_is_as_it_ships(page, block, example):
    shipped = tomllib.loads((ROOT / f"designs/{example}.toml").read_text())
    assert tomllib.loads(blocks(page, "toml")[block]).items() <= shipped.items()


@pytest.mark.parametrize("name", OWN_CODE)
@pytest.mark.slow
def test_the_examples_of_each_kind_run(name):
    fewer = ["--set", "load=0.5"] if name == "probing" else []
    done = tuiexp("run", name, "--set", "trials=2", *fewer, "--out", "run")
    assert done.returncode == 0, done.stderr
    assert {row["status"] for row in csv_rows("run/trials.csv")} == {"ok"}
    assert tomllib.loads(Path("run/design.toml").read_text())["format"] == 3
