from pathlib import Path

import pytest
from click.testing import CliRunner

from tuiexp.analysis.views import Request, analyze
from tuiexp.cli.group import tuiexp
from tuiexp.options import as_flag
from tuiexp.store.folder import open_run
from tuiexp.store.trials import load_trials


@pytest.fixture
def ask():
    return lambda view, trials, **options: analyze(view, trials, Request.of(**options), as_flag)


@pytest.fixture
def command():
    """The command line, in this process."""

    def invoke(*words, status=0):
        result = CliRunner().invoke(tuiexp, list(map(str, words)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return invoke


@pytest.fixture
def imported(command):
    """The trials of a file, or of a header and rows, as `tuiexp import` reads them."""

    def load(source, indicators=None, out=None):
        out = Path(out or f"run{len(list(Path().glob('run*')))}")
        if isinstance(source, list):
            lines = (",".join(map(str, row)) for row in source)
            (source := Path("data.csv")).write_text("\n".join(lines))
        command("import", source, "--out", out, *["--indicators", indicators] * bool(indicators))
        return load_trials(open_run(out))

    return load
