"""Importing a suite in a revision that lacks some of the names that it uses."""

import importlib
import sys
from importlib.machinery import SourceFileLoader

import pytest

from tuiexp.harness.suites.partial_import import import_partially


@pytest.fixture
def imported(tmp_path, monkeypatch):
    """Imports a text as a file of the suite, or of the project. Gives its names and the errors."""
    monkeypatch.setattr(SourceFileLoader, "exec_module", SourceFileLoader.exec_module)
    monkeypatch.syspath_prepend(tmp_path)

    def load(text, name="of_suite"):
        (tmp_path / f"{name}.py").write_text(text)
        import_partially([str(tmp_path / "of_suite.py")], skipped := [])
        module = importlib.import_module(name)
        del sys.modules[name]
        return {name for name in vars(module) if name[0] != "_"}, skipped

    return load


def test_only_the_names_that_cannot_be_defined_are_missing(imported):
    names, skipped = imported(
        "from __future__ import annotations\n"
        "from math import added, pi\n"
        "import absent\n"
        "TABLE = added()\n"
        "class Child(added): pass\n"
        "def old(value: added): pass\n"
    )
    assert names == {"annotations", "pi", "old"}
    assert len(skipped) == 4 and "absent" in skipped[1]


@pytest.mark.parametrize(
    "text", ["added()", "SIZE = 1\nSIZE = added", "from math import sum", "{}[0] = added"]
)
def test_no_statement_is_skipped_that_could_change_a_benchmark(imported, text):
    with pytest.raises((NameError, ImportError)):
        imported(text)


def test_the_code_under_test_is_imported_as_usual(imported):
    with pytest.raises(ImportError):
        imported("import absent", "of_project")
