"""Each page is followed from top to bottom in an empty folder, as pages.py describes.

The solver study, the workflow and the README's two commands for a fresh machine need more, and have
test_solver_study.py, test_workflow.py and .ci/installs.
"""

import os
import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import click
import pytest
from manual.pages import MANUAL, NOT_RUN, blocks, commands
from manual.projects import PROJECTS
from terminal import Terminal, needs_tmux

from tuiexp.cli.group import MODULES
from tuiexp.cli.group import tuiexp as command_line
from tuiexp.design.keys.catalogue import all_keys
from tuiexp.design.keys.key import names_in
from tuiexp.store.folder import open_run

PAGES = [page for page in MANUAL if page.stem not in ("performance", "architecture")]
RUN_HERE = [page for page in PAGES if page.stem not in ("solver-study", "cluster")]
SEEDED = ("write-up", "import")
"""The pages whose output is the same on any machine, and so is compared with what they show."""


def each_page(pages):
    having_code = [page for page in pages if blocks(page.read_text())]
    return pytest.mark.parametrize("page", having_code, ids=lambda page: page.stem)


def parse(words):
    """Raises click's error unless the command line takes these words."""
    command, context = command_line, click.Context(command_line)
    while isinstance(command, click.Group):
        name, command, words = command.resolve_command(context, words)
    command.make_context(name, list(words))


def tuiexp_arguments(block):
    """Those of each call of tuiexp in a block, wherever it stands in a script."""
    lines = [line for line, _ in commands(block)]
    if block.language == "yaml":
        lines = block.text.replace("\\\n", "").splitlines()
    if block.language == "python":
        for call in re.findall(r'\["tuiexp", (.*?)\]', block.text):
            yield [word.strip('"') for word in call.split(", ")]
    for line in lines:
        if found := re.search(r"(?:^\s*|exec |/)tuiexp (.*?)(?:; fi| > \S+)?$", line):
            yield shlex.split(found[1], comments=True)


@each_page(PAGES)
def test_every_example_parses(page):
    for block in blocks(page.read_text()):
        assert block.language in ("sh", "console", "python", "toml", "yaml", "latex", "text")
        for words in tuiexp_arguments(block):
            parse(words)
        if block.language == "python":
            compile(block.text, page.name, "exec")
        elif block.language == "toml":
            assert tomllib.loads(block.text).keys() <= set(names_in("", all_keys()))
        elif block.language == "sh":
            subprocess.run(["bash", "-n", "-c", block.text], check=True)


@each_page(PAGES)
def test_no_example_escapes_the_tests(page):
    text = page.read_text()
    assert not re.search(r"^ {4,}\S", re.sub(r"(?s)```.*?```", "", text), re.MULTILINE)
    if page.stem == "cluster":
        assert all(NOT_RUN in block.text for block in blocks(text))


def test_a_wrong_option_is_noticed():
    (words,) = tuiexp_arguments(*blocks("```sh\nexec tuiexp analyze growth run --margin 1\n```"))
    with pytest.raises(click.NoSuchOption):
        parse(words)


def run_line(line, judges_times=False):
    """Run a line in a shell, and return what it printed.

    On a busy machine, a command whose exit status `judges_times` may come to any answer.
    """
    words = shlex.split(line, comments=True)
    if words[0] == "tuiexp" and (len(words) == 1 or words[1] not in MODULES):
        with Terminal(*words[1:]) as terminal:
            terminal.wait("q Quit")
            terminal.press("q")
            assert terminal.exit_status() == 0
        return ""
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-c", line], capture_output=True, text=True, env={**os.environ, "PATH": path}
    )
    judges_times |= "--fail-on-regression" in words or "bisect" in words
    assert done.returncode in ((0, 1, 3) if judges_times else (0,)), f"{line}\n{done.stderr}"
    assert "Traceback" not in done.stderr
    return done.stderr + done.stdout


def run_block(block, compare_output):
    if block.file_name:
        Path(block.file_name).parent.mkdir(parents=True, exist_ok=True)
        Path(block.file_name).write_text(block.text)
    elif block.language == "python":
        Path("script.py").write_text(block.text)
        done = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")
    elif block.language == "toml" and is_own_design(tomllib.loads(block.text)):
        Path("shown.toml").write_text(block.text)
        run_line("tuiexp run shown.toml", judges_times="goal = " in block.text)
    for line, shown in commands(block):
        if not line.startswith("python3 -m venv"):
            printed = " ".join(run_line(line).split())
            for passage in shown.split("...") if compare_output else ():
                assert " ".join(passage.split()) in printed


def is_own_design(table):
    return "indicators" in table and not shipped_example(table)


def shipped_example(design):
    """Whether a design is quoted from an example, which the page then runs by its name."""
    files = (MANUAL[0].parent / "designs").glob("*.toml")
    return any(design.items() <= tomllib.loads(file.read_text()).items() for file in files)


@pytest.mark.parametrize("name", ["write-up", "tuning"])
def test_the_quoted_examples_are_as_they_ship(name):
    (page,) = (page for page in PAGES if page.stem == name)
    assert shipped_example(tomllib.loads(blocks(page.read_text())[0].text))


@pytest.mark.slow
@needs_tmux
@each_page(RUN_HERE)
def test_the_page_can_be_followed(page, monkeypatch):
    Path("project").mkdir()
    monkeypatch.chdir("project")
    if page.stem in PROJECTS:
        PROJECTS[page.stem]()
    for block in blocks(page.read_text()):
        if NOT_RUN not in block.text:
            run_block(block, compare_output=page.stem in SEEDED)
    for file in Path().rglob("state.toml"):
        state = open_run(file.parent).state()
        assert (file, state.status, state.failed) == (file, "finished", 0)
