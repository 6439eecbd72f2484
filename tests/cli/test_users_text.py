"""Escape codes in the names of files and levels never reach a terminal."""

import sys

import pytest
from recorded import noise, recorded

from tuiexp.cli.group import tuiexp


@pytest.mark.parametrize("terminal", [True, False])
def test_a_terminal_gets_codes_spelled_out_and_a_pipe_gets_results_exactly(
    monkeypatch, capsys, terminal
):
    text = 'program = "code.py:trial"\nindicators = ["cost"]\nfactors.rule = ["a", "\\u001b[2J"]'
    run = str(recorded(text, lambda rule: noise(25), "run").path.rename("run\x1b]0;TITLE\x07"))
    monkeypatch.setattr(sys.stdout, "isatty", lambda: terminal)
    monkeypatch.setenv("NO_COLOR", "1")
    for words, exact in (
        (["analyze", "summary", run, "--csv"], True),
        (["report", run, "--no-figures"], True),
        (["report", run, "--out", "-"], False),
        (["status", run], False),
    ):
        assert not tuiexp(words, standalone_mode=False)
        assert ("\x1b" in "".join(capsys.readouterr())) == (exact and not terminal), words
