"""The manual's links and reference tables, and the examples that use their own code."""

import os
import re
import tomllib
from pathlib import Path

import pytest
from manual import tables
from manual.pages import DOCS, MANUAL
from support import ROOT, csv_rows, tuiexp

from tuiexp.cli.group import tuiexp as command_line
from tuiexp.design.status import STATUS_WORDS

PAGES = [*MANUAL, ROOT / "CHANGELOG.md"]
OWN_CODE = ["starter", "probing", "gzip-levels"]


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


def test_the_source_names_only_pages_that_exist():
    text = "".join(file.read_text() for file in (ROOT / "src").rglob("*.py"))
    assert set(re.findall(r"docs/([\w-]+\.md)", text)) <= set(os.listdir(DOCS))


def test_the_reference_tables_are_current():
    stale = [page.name for page in MANUAL if page.read_text() != tables.current_text(page)]
    assert stale == [], "Run: python tests/manual/tables.py"


def test_every_option_of_a_subcommand_is_in_a_table():
    rows = tables.option_rows(tables.subcommands_of(command_line))
    text = "".join(page.read_text() for page in MANUAL)
    assert [flags for flags, _, _ in rows if f"| {flags} |" not in text] == []


def test_every_status_is_in_a_table():
    text = (DOCS / "runs.md").read_text()
    assert [word for word in STATUS_WORDS if f"| `{word}` |" not in text] == []


@pytest.mark.parametrize("name", OWN_CODE)
@pytest.mark.slow
def test_the_examples_of_each_kind_run(name):
    fewer = ["--set", "load=0.5"] if name == "probing" else []
    done = tuiexp("run", name, "--set", "trials=2", *fewer, "--out", "run")
    assert done.returncode == 0, done.stderr
    assert {row["status"] for row in csv_rows("run/trials.csv")} == {"ok"}
    assert tomllib.loads(Path("run/design.toml").read_text())["format"] == 3
