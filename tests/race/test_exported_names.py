"""What stands for hyperfine's `command` where the rivals are no commands."""

from pathlib import Path

import pytest
from click.testing import CliRunner
from support import csv_rows

from tuiexp.cli.group import tuiexp


@pytest.mark.slow
@pytest.mark.parametrize(
    ("words", "names"),
    [
        (["work.py:one", "builtins:dict"], ["work.py:one", "builtins:dict"]),
        (["--code", "1 + 1", "2", "-n", "sum"], ["sum", "2"]),
        (["--benchmarks", "benchmarks"], ["time_one"]),
    ],
)
def test_each_kind_of_rival_is_exported_under_its_own_name(words, names):
    Path("work.py").write_text("def one(): return 1")
    Path("benchmarks").mkdir()
    Path("benchmarks/suite.py").write_text("def time_one(): return 1")
    result = CliRunner().invoke(tuiexp, ["race", *words, "-r", "2", "--export-csv", "out.csv"])
    assert result.exit_code == 0, result.output
    found = [row["command"] for row in csv_rows("out.csv")]
    assert all(one.endswith(name) for one, name in zip(found, names, strict=True)), found
