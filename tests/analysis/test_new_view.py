"""A view is added by one module and one name in the list of views."""

import importlib
import subprocess
import sys
from pathlib import Path

import pytest
from piloted import opened
from recorded import race

import tuiexp
from tuiexp.analysis import views
from tuiexp.api.designs import check_document

TOY = """
from tuiexp.analysis.answer import Answer, Table
from tuiexp.analysis.declaration import View, ViewOption

TIMES = ViewOption("times", "number", "What to multiply by.", "once")
VIEW = View("toy", "How many trials there are.", (TIMES,), "a seed", lambda d: d.seed is not None)


def answer(trials, request):
    count = len(trials.rows) * (request.number("times") or 1)
    return Answer(f"The count is {count:g}.", "Counting", Table((), (), ()), ())
"""


@pytest.fixture(autouse=True)
def toy(monkeypatch, tmp_path):
    (tmp_path / "toy.py").write_text(TOY)
    monkeypatch.setattr(views, "__path__", [*views.__path__, str(tmp_path)])
    monkeypatch.setitem(views.VIEWS, "toy", importlib.import_module(f"{views.__name__}.toy").VIEW)
    yield
    del sys.modules[f"{views.__name__}.toy"]


def test_it_is_on_the_command_line_and_in_python(command):
    race()
    assert "How many trials there are." in command("analyze", "--help").output
    assert "The count is 480." in command("analyze", "toy", "run", "--times", 2).output
    assert tuiexp.load("run").analyze("toy", times=3).sentence == "The count is 720."


def test_a_design_can_name_it_and_no_unknown_view():
    def problems(view):
        document = {"command": "true", "indicators": ["wall_time"], "outputs": {"views": [view]}}
        document["figures"] = {f"{view}-2": {"title": "A toy"}}
        found = check_document(document, Path(), Path(), local=True).problems
        return [(problem.where, problem.remedy) for problem in found]

    assert problems("Toy") == []
    assert problems("toys") == [
        (key, "Did you mean 'toy'?") for key in ("outputs.views", "figures.toys-2")
    ]


async def test_it_is_on_the_screen_with_its_option():
    async with opened(race(), (160, 48)) as user:
        await user.press("enter")
        await user.click(" toy ")
        await user.see("The count is 240.", "times once")
        await user.click("times")
        await user.enter("2")
        await user.see("The count is 480.")


def test_the_declarations_load_no_numpy():
    code = "import sys, tuiexp.analysis.views; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_misspelt_plot_is_refused(command):
    Path("d.toml").write_text(
        'command = "true"\nindicators = ["wall_time"]\nfigures.catcus.title = "a"'
    )
    assert "Did you mean 'cactus'" in command("check", "d.toml", status=2).output
