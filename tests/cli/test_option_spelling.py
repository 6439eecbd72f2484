"""Each front end spells the options that messages mention, and no marker reaches a user."""

import re
from pathlib import Path

import pytest
from click.testing import CliRunner
from recorded import troubled

import tuiexp
from tuiexp.analysis.views import VIEWS
from tuiexp.cli.group import tuiexp as group
from tuiexp.errors import RunError, input_error
from tuiexp.options import as_field, as_flag, as_keyword, option
from tuiexp.tui.error_text import error_text

MARKERS = re.compile(f"[{option('x')[0]}{option('x')[-1]}]")


@pytest.mark.parametrize("kind", [RunError, lambda text: input_error("", text)])
def test_an_error_is_spelled_in_three_ways(kind):
    error = kind(f"Use {option('where')} or {option('transform', 'log')}.")
    assert error.message(as_flag) == "Use --where or --transform log."
    assert error.message(as_keyword) == str(error) == "Use `where` or transform='log'."
    assert error.message(as_field) == "Use the 'where' option or transform = log."
    assert error_text(error) == error.message(as_field)


def test_no_command_answer_or_report_shows_a_marker():
    troubled()
    commands = [["status", "run"], *(["analyze", view, "run"] for view in VIEWS)]
    commands.append(["report", "run", "--no-figures", *(f"--view={view}" for view in VIEWS)])
    shown = "".join(CliRunner().invoke(group, command).output for command in commands)
    shown += Path("run/report.md").read_text()
    assert "--at rival=flaky" in shown and "--along" in shown
    assert not MARKERS.search(shown)
    for view in VIEWS:
        try:
            answer = tuiexp.load("run").analyze(view)
            text = f"{answer} {answer.method} {[table.rows() for table in answer.tables]}"
        except tuiexp.InputError as error:
            text = str(error)
        assert not MARKERS.search(text) and not re.search(r"--[a-z]", text), view
