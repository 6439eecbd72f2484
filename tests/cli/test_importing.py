from pathlib import Path

import pytest
from click.testing import CliRunner
from support import csv_rows

from tuiexp import import_results
from tuiexp.cli.group import tuiexp


def invoke(*arguments):
    return CliRunner().invoke(tuiexp, arguments, catch_exceptions=False)


def test_import_says_what_it_took_and_never_overwrites():
    Path("a.csv").write_text("n;time, s;swaps\n1;0,5;3\n1;1,5;4\n2;2;5\n")
    arguments = "import", "a.csv", "--out", "run", "--indicators", '"time, s", swaps'
    done = invoke(*arguments)
    assert (done.exit_code, done.stdout) == (0, "run\n")
    assert "3 trials at 2 design points, unpaired" in done.stderr
    assert "factor     n: 1, 2" in done.stderr
    assert "indicator  swaps" in done.stderr
    assert csv_rows("run/summary.csv")[0]["mean"] == "1"
    again = invoke(*arguments)
    assert again.exit_code == 2
    assert "never overwritten" in again.stderr


def test_an_imported_command_is_never_run():
    Path("a.json").write_text('{"results": [{"command": "touch ran", "times": [1, 2]}]}')
    assert invoke("import", "a.json", "--out", "run").exit_code == 0
    resumed = invoke("resume", "run", "--trials", "5")
    assert resumed.exit_code == 2
    assert "imported" in resumed.stderr
    assert not Path("ran").exists()


def test_a_missing_file_is_bad_input():
    result = invoke("import", "absent.csv")
    assert result.exit_code == 2
    assert "absent.csv: can't be read" in result.stderr


def test_the_limit_and_the_rivals_of_a_wide_table():
    Path("a.csv").write_text("n,old,new\n1,5,2\n2,60,3\n")
    done = invoke("import", "a.csv", "--out", "run", "--rivals", "old,new", "--timeout", "60")
    assert "4 trials (0 failed, 1 timed out)" in done.stderr and "solver: old, new" in done.stderr
    assert "timeout = 60.0" in Path("run/design.toml").read_text()


def test_several_files_from_the_command_line_and_from_python():
    for name, time in (("old", 2), ("new", "-")):
        Path(f"{name}.csv").write_text(f"k,seconds\n1,1.5\n2,{time}\n")
    answers = "--column", "k=trial", "--status", "-=failed"
    done = invoke("import", "old.csv", "new.csv", "--out", "run", *answers)
    assert "factor     source: old, new" in done.stderr
    with pytest.warns(UserWarning, match="timed apart"):
        results = import_results("old.csv", "new.csv", column={"k": "trial"}, status="-=failed")
    assert csv_rows(results.path / "trials.csv") == csv_rows("run/trials.csv")
    assert results.trials["status"].to_list() == ["ok", "ok", "ok", "failed"]
