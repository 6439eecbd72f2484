"""Nothing typed into the form, or written in a file, is lost."""

import shlex
import sys
import tomllib
from pathlib import Path

import pytest
from piloted import opened

from tuiexp.design.file import EXAMPLES

COMMENTED = """\
# Why I ask.
Program = "list-search"   # the classic
indicators = ["list_cost"]
trials = 25  # a pilot

[factors]
# Small lists first.
n = [5, 9]
"""
STUDY = Path("study.toml")


@pytest.fixture
def editor(monkeypatch):
    """Make $EDITOR a program that replaces one text with another."""

    def replacing(old, new):
        code = "import sys, pathlib; f = pathlib.Path(sys.argv[1]); "
        code += f"f.write_text(f.read_text().replace({old!r}, {new!r}))"
        monkeypatch.delenv("VISUAL", raising=False)
        monkeypatch.setenv("EDITOR", shlex.join([sys.executable, "-c", code]))

    return replacing


@pytest.mark.parametrize(("start", "ending"), [("", "\n"), ("\ufeff", "\r\n")])
async def test_saving_keeps_comments_spelling_and_line_ends(start, ending):
    async with opened(start + COMMENTED.replace("\n", ending)) as user:
        await user.fill("Trials", "400")
        await user.press("s")
        await user.see("Saved study.toml", gone="edited")
    assert STUDY.read_bytes().decode() == COMMENTED.replace("25", "400").replace("\n", ending)


@pytest.mark.parametrize(("answer", "trials"), [("s", "400"), ("d", "25")])
async def test_quitting_asks_about_unsaved_edits(answer, trials):
    async with opened(COMMENTED) as user:
        await user.fill("Trials", "400")
        await user.press("q")
        await user.see("Unsaved edits")
        await user.press("escape", "0", "q")
        await user.see("Unsaved edits")
        await user.press(answer)
        await user.until(lambda: user.app.return_code == 0)
    assert STUDY.read_text() == COMMENTED.replace("25", trials)
    async with opened(STUDY) as user:
        await user.see(f"Trials {trials} ", gone="edited")


async def test_edits_outlive_an_interface_that_ends_without_asking():
    async with opened(COMMENTED) as user:
        await user.fill("Trials", "400")
    async with opened() as user:
        await user.see("unsaved")
        await user.press("enter")
        await user.see("Trials 400", "study.toml (edited)")
    assert STUDY.read_text() == COMMENTED


async def test_saving_over_another_file_or_a_changed_one_asks_first():
    Path("other.toml").write_text("# precious")
    async with opened(COMMENTED) as user:
        await user.fill("Trials", "400")
        await user.press("S")
        await user.enter("other")
        await user.see("other.toml exists already")
        STUDY.write_text("# newer")
        await user.press("n", "s")
        await user.see("has changed since it was opened")
        await user.press("n")
        await user.see("(edited)", gone="Replace")
    assert (Path("other.toml").read_text(), STUDY.read_text()) == ("# precious", "# newer")


async def test_a_design_saved_elsewhere_still_finds_its_function():
    Path("mine.py").write_text("def trial(): return 1")
    async with opened('program = "mine.py:trial"\nindicators = ["one"]\n') as user:
        await user.press("S")
        await user.enter("deep/down.toml")
        await user.see("Saved deep/down.toml", "1 point")
    assert tomllib.loads(Path("deep/down.toml").read_text())["directory"] == ".."


async def test_editing_an_examples_code_works_on_a_copy(editor):
    original = (EXAMPLES / "starter.py").read_text()
    editor("n=100", "n=100, extra=3")
    async with opened(EXAMPLES / "starter.toml") as user:
        await user.press("o")
        await user.see("Examples stay as they are")
        await user.press("enter")
        await user.see("extra 3 default")
    assert (EXAMPLES / "starter.py").read_text() == original != Path("starter.py").read_text()


async def test_the_editor_changes_a_saved_file_and_an_unsaved_copy(editor):
    name = Path('a "$(touch oops)".toml')
    name.write_text(COMMENTED)
    async with opened(name) as user:
        editor("25", "30")
        await user.press("E")
        await user.see("60 trials", gone="edited")
        await user.fill("Question", "Mine?")
        editor("[5, 9]", "[5, 9, 13]")
        await user.press("E")
        await user.see("Mine?", "90 trials", "edited")
    assert name.read_text() == COMMENTED.replace("25", "30")
    assert not Path("oops").exists()


async def test_a_missing_editor_is_named(monkeypatch):
    monkeypatch.setenv("VISUAL", "no-such-editor")
    async with opened(COMMENTED) as user:
        await user.press("E")
        await user.see("Can't edit the file", "no-such-editor")
