"""Every flag of hyperfine 1.20 either works, or is answered with what to use."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner
from support import csv_rows

from tuiexp.cli.group import tuiexp


def race(*words):
    return CliRunner().invoke(tuiexp, ["race", *words], catch_exceptions=False)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("--style basic", "NO_COLOR"),
        ("--sort=command", "--reference"),
        ("-u second", "--export-csv"),
        ("--time-unit second", "--export-csv"),
        ("--export-asciidoc x", "--export-markdown"),
        ("--export-orgmode x", "--export-markdown"),
        ("--min-benchmarking-time 3", "--min-runs"),
        ("--shell bash", "bash -c"),
        ("--shell=/bin/zsh", "/bin/zsh -c"),
        ("-S fish", "fish -c"),
        ("-N --shell", "Keep one"),
        ("--output=null", "> /dev/null"),
        ("--output ./log", "keep_output"),
        ("--ignore-failure=some", "--ignore-failure:"),
        ("--reference-name old", "--reference"),
        ("-p a -p b -p c", "once for each rival"),
        ("-s a -s b", "Give it once"),
        ("--export-json absent/x.json", "can't be written"),
        ("--export-json . ", "can't be written"),
        ("--export-json x --export-csv x", "another export"),
        ("--export-csv x --detach", "--detach"),
        ("--export-csv x --set indicators=cost", "wall_time"),
    ],
)
def test_what_has_no_meaning_here_is_answered_before_any_trial(words, said):
    result = race("true", "echo", *words.split())
    assert result.exit_code == 2 and said in result.output, result.output
    assert not list(Path().iterdir())


def test_each_rival_has_its_own_steps_and_the_clean_up_comes_last():
    def log(word):
        return f"echo {word} >> log"

    result = race(
        *("--shell=default", "--output=pipe", "--input", "null", "-r", "2", "-w", "0"),
        *("-p", log("p1"), log("one"), "-p", log("p2"), log("two")),
        *("-C", log("after"), "-s", log("first"), "-c", log("last")),
    )
    assert result.exit_code == 0, result.output
    first, *trials, last = Path("log").read_text().split()
    assert (first, last) == ("first", "last")
    triples = sorted(zip(trials[::3], trials[1::3], trials[2::3], strict=True))
    assert triples == [("p1", "one", "after")] * 2 + [("p2", "two", "after")] * 2


@pytest.mark.slow
def test_show_output_prints_each_trials_once():
    result = race("echo out{trial}", "sh -c 'echo err{trial} >&2'", "--show-output", "-r", "3")
    assert [result.stdout.count(f"out{trial}\n") for trial in (1, 2, 3)] == [1, 1, 1]
    assert result.stderr.count("err2\n") == 1


def test_an_ignored_failure_is_part_of_the_result():
    rivals = "-n", "broken", "sh -c 'exit 2'", "-n", "working", "sleep 0.01"
    result = race("--ignore-failure", *rivals, "--runs", "10")
    assert "broken exited with 2 in all 10 trials, and working with 0." in result.stdout


@pytest.mark.slow
def test_a_rival_that_is_fast_because_it_fails_does_not_pass_the_check():
    result = race("--ignore-failure=1", "sleep 0.05", "false", "-r", "10", "--fail-on-regression")
    assert result.exit_code == 3 and "false exited with 1 in all 10" in result.stdout


def test_the_exports_hold_the_runs_times_and_can_be_imported():
    result = race(
        *("--reference", "true {n}", "--reference-name", "=old", "echo 'a,b' {n}", "false {n}"),
        *("-L", "n", "1,2", "-r", "3", "-o", "run", "--export-json", "r.json"),
        *("--export-csv", "r.csv", "--export-markdown", "-"),
    )
    assert result.exit_code == 0 and "leave out false, n = 1" in result.stderr, result.output
    assert result.stdout.startswith("| ")
    results = json.loads(Path("r.json").read_text())["results"]
    assert [(one["command"], one["parameters"]) for one in results] == [
        ("=old", {"n": "1"}),
        ("=old", {"n": "2"}),
        ("echo 'a,b' 1", {"n": "1"}),
        ("echo 'a,b' 2", {"n": "2"}),
    ]
    rows = [r for r in csv_rows("run/trials.csv") if "echo" in r["command"] and r["n"] == "2"]
    times = [float(row["wall_time"]) for row in rows]
    last, table = results[-1], csv_rows("r.csv")
    assert (last["times"], last["exit_codes"]) == (times, [0, 0, 0])
    assert (last["min"], last["median"], last["max"]) == tuple(sorted(times))
    assert last["user"] + last["system"] > 0
    assert (table[0]["command"], table[-1]["command"]) == ("'=old", "echo 'a,b' 2")
    assert float(table[-1]["mean"]) == last["mean"] == pytest.approx(sum(times) / 3)
    assert CliRunner().invoke(tuiexp, ["import", "r.json"]).exit_code == 0


@pytest.mark.skipif(not shutil.which("hyperfine"), reason="hyperfine is not installed")
@pytest.mark.slow
def test_the_exports_have_hyperfines_fields_in_its_order():
    def words(name):
        exports = "--export-json", f"{name}.json", "--export-csv", f"{name}.csv"
        return "-N", "-r", "2", "-L", "b", "1,2", "-L", "a", "x", "true {a} {b}", *exports

    subprocess.run(["hyperfine", *words("their")], check=True, capture_output=True)
    race(*words("our"))
    assert list(csv_rows("our.csv")[0]) == list(csv_rows("their.csv")[0])
    ours, theirs = (json.loads(Path(f"{n}.json").read_text())["results"] for n in ("our", "their"))
    for own, other in zip(ours, theirs, strict=True):
        own.pop("memory_usage_byte"), other.pop("memory_usage_byte", None)  # from version 1.20
        assert [(k, type(v)) for k, v in own.items()] == [(k, type(v)) for k, v in other.items()]
        assert (own["command"], own["parameters"]) == (other["command"], other["parameters"])


def test_the_markdown_is_the_table_and_the_sentence_with_names_as_text():
    race("sleep 0.02", "true", "-n", "a|<b>", "-r", "10", "--export-markdown", "race.md")
    table, sentence, *_ = Path("race.md").read_text().split("\n\n")
    _, _, first, second = table.splitlines()
    assert first.startswith("| true") and second.startswith(r"| a\|\<b>")
    assert "faster than" in sentence and "#" not in table


@pytest.mark.slow
def test_against_a_baseline_the_markdown_has_the_changes_and_counts_the_rest():
    new = "awk 'BEGIN { print \"cost=\" ({n} == 3 ? 6 : {n} == 8 ? 2 : {n}) }'"
    result = race(
        *("echo cost={n}", new, "-n", "main", "-n", "new", "-P", "n", "1", "10", "-r", "10"),
        *("--set", "indicators=cost", "--fail-on-regression", "--export-markdown", "-"),
    )
    table, sentence, *_ = result.stdout.split("\n\n")
    rows = [[cell.strip() for cell in line.split("|")[1:5]] for line in table.splitlines()]
    assert rows[0] == ["n", "main", "new", "change"]
    assert rows[2:] == [["3", "3", "6", "+100%"], ["8", "8", "2", "-75.0%"]]
    assert result.exit_code == 1 and "8 others are equal." in sentence


def test_an_earlier_export_is_replaced_even_if_every_trial_fails():
    Path("race.md").write_text("No regression")
    assert race("false", "-r", "2", "--export-markdown", "race.md").exit_code == 1
    assert Path("race.md").read_text().startswith("The run failed")
