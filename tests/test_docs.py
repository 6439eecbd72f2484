"""The manual's designs and links, and the examples that use their own code."""

import re
import tomllib
from pathlib import Path

import pytest
from support import ROOT, csv_rows, inspected, run_design, tuiexp

from tuiexp.design.reading import KEYS

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
OWN_CODE = ["starter", "probing", "gzip-levels"]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_every_key_is_documented():
    text = "".join((ROOT / f"docs/{page}.md").read_text() for page in ("designs", "commands"))
    assert {key for key in KEYS if not re.search(rf"[`\[]{key}\b", text)} == {"format", "imported"}


@pytest.mark.parametrize("page", ["designs", "functions", "commands"])
def test_the_manuals_designs_run(page):
    Path("corpus").mkdir()
    Path("corpus/a b.txt").write_text("one two\n")
    Path("records.py").write_text(blocks("docs/functions.md", "python")[0])
    designs = blocks(f"docs/{page}.md", "toml")
    assert designs
    for text in designs:
        state = run_design(text).state()
        assert (state.status, state.failed, state.done) == ("finished", 0, inspected(text).trials)


@pytest.mark.parametrize("name", OWN_CODE)
def test_the_examples_of_each_kind_run(name):
    done = tuiexp("run", name, "--set", "trials=3", "--out", "run")
    assert done.returncode == 0, done.stderr
    assert {row["status"] for row in csv_rows("run/trials.csv")} == {"ok"}
    assert tomllib.loads(Path("run/design.toml").read_text())["format"] == 2
