import math
from pathlib import Path

import pytest
from support import csv_rows, inspected, run_design

from tuiexp.files import WHOLE_BYTES, compressed_ends
from tuiexp.runner.replay import replay
from tuiexp.store import kept_output
from tuiexp.store.failures import read_failures
from tuiexp.store.folder import Run
from tuiexp.store.kept_output import OutputWriter, is_kept_whole, kept_trials, read_output
from tuiexp.store.trials import load_trials


def test_a_checker_sees_all_of_the_output_and_decides(trials):
    Path("check.sh").write_text(
        '[ "$2" = crash ] && kill -SEGV $$\n'
        '[ "$(wc -c < "$1")" = "$2" ] || { echo "not $2 bytes" >&2; exit 1; }'
    )
    found = trials(
        """
        command = "head -c {size} /dev/zero"
        verify = "sh check.sh {output} {wanted}"
        indicators = ["output_bytes"]
        points.merge = [["size", "wanted"]]
        [factors]
        size = [40_000_000, 5, 6, 7]
        wanted = ["40000000", "5", "9", "crash"]
        """
    )
    assert [trial["status"] for trial in found] == ["ok", "ok", "wrong", "failed"]
    assert found[2]["message"].endswith("not 9 bytes") and found[2]["output_bytes"] == 6


def test_patterns_differ_by_rival_and_an_optional_indicator_may_be_absent(trials):
    found = trials(
        r"""
        indicators = ["nodes", "restarts"]
        optional = ["restarts"]
        [factors.command]
        a = "echo 1 nodes, 2 restarts"
        b = "echo explored: 3"
        c = "echo nothing"
        [patterns]
        nodes = { b = 'explored: (\d+)', default = '(\d+) nodes' }
        restarts.a = '(\d+) restarts'
        """
    )
    assert [trial["status"] for trial in found] == ["ok", "ok", "failed"]
    assert (found[0]["nodes"], found[0]["restarts"], found[1]["nodes"]) == (1, 2, 3)
    assert math.isnan(found[1]["restarts"])


@pytest.mark.parametrize(
    ("keys", "where"),
    [
        ("patterns.x.bb = '(.)'", "patterns.x.bb"),
        ("patterns.x.b = '.'", "patterns.x.b"),
        ('optional = ["y"]', "optional"),
        ('expected.x = "known"', "expected.x"),
        ('prepare = "cat {output}"', "prepare"),
    ],
)
def test_a_bad_key_is_named(keys, where):
    design = f'command = "echo {{s}}"\nindicators = ["x"]\nfactors.s = ["a", "b"]\n{keys}'
    assert [problem.where for problem in inspected(design).problems] == [where]


def test_wrong_answers_count_against_their_rival_and_output_is_kept():
    for name in ("sat-1", "unsat-2", "unknown-3"):
        Path(f"{name}.cnf").write_text(name)
    Path("right.sh").write_text(
        'echo "answer=$(cut -d- -f1 $1 | sed s/unknown/sat/ | tr a-z A-Z)"; echo steps=9\n'
        "case $1 in unsat*) echo proof=short;; esac"
    )
    run = run_design(
        """
        indicators = ["steps", "answer", "proof"]
        optional = ["proof"]
        trials = 2
        keep_output = true
        expected.answer = "known"
        attributes.file = "{known}-*.cnf"
        [factors]
        file = "*.cnf"
        command.right = "sh right.sh {file}"
        command.hasty = "sh -c 'echo answer=SAT; echo steps=1; echo sure >&2'"
        """
    )
    state, rows = run.state(), csv_rows(run.path / "trials.csv")
    assert (state.status, state.done, state.failed, state.wrong) == ("finished", 12, 2, 2)
    wrong = {(r["file"], r["command"], r["answer"]) for r in rows if r["status"] == "wrong"}
    assert wrong == {("unsat-2.cnf", "hasty", "SAT")}
    assert read_failures(run)[0].lines == ("'answer' is SAT, and unsat was expected",)
    loaded = load_trials(Run(run.path))
    assert set(loaded.rows.columns["proof"]) == {"", "short"}
    point = run.points.index(("unsat-2.cnf", "hasty"))
    assert loaded.running_stats().point_estimates("steps").wrong[point]
    again = replay(run, point, 1)
    assert (again.status, again.message) == ("wrong", "'answer' is SAT, and unsat was expected")
    assert kept_trials(run, point) == [1, 2]
    assert read_output(run, point, 2) == (b"answer=SAT\nsteps=1\n", b"sure\n")


def test_kept_output_is_capped_for_each_trial_and_for_the_run(monkeypatch, tmp_path):
    run = Run(tmp_path)
    monkeypatch.setattr(kept_output, "MAX_BYTES", 60_000)
    long = b"first" + bytes(3 * WHOLE_BYTES) + b"last"
    writer = OutputWriter(run)
    writer.write(0, 1, (compressed_ends(long), compressed_ends(b"")))
    for trial in range(2, 30):
        writer.write(0, trial, (compressed_ends(b"\x1b[2J"), compressed_ends(b"")))
    kept = read_output(run, 0, 1)
    assert kept.output.startswith(b"first") and kept.output.endswith(b"last")
    assert len(kept.output) < WHOLE_BYTES + 100
    assert not (kept.complete or is_kept_whole(run, 0, 1)) and is_kept_whole(run, 0, 2)
    assert "\x1b" not in read_output(run, 0, 2).text()
    assert len(kept_trials(run, 0)) < 15 and (tmp_path / "output/FULL.txt").exists()
