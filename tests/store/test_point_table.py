"""points.csv, and the fingerprints that give design points an identity."""

from pathlib import Path

from support import csv_rows, run_design

from tuiexp.store.folder import open_run
from tuiexp.store.point_table import PointRecord, read_points, write_points

DESIGN = """command = "cat {file} {more}"\nindicators = ["x"]\ntrials = 1\nseed = 1
fixed.more = "shared.txt"\nfactors.file = ["a.txt", "=b.txt"]\n"""


def fingerprints(text=DESIGN):
    rows = csv_rows(run_design(text).path / "points.csv")
    return {row["file"]: row["fingerprint"] for row in rows}


def test_a_fingerprint_changes_with_what_determines_that_points_trials_and_nothing_else():
    for name in ("a.txt", "=b.txt", "c.txt", "shared.txt"):
        Path(name).write_text("x=1\n")
    before = fingerprints()
    grown = DESIGN.replace('["a.txt"', '["c.txt", "a.txt"').replace("trials = 1", "trials = 2")
    assert fingerprints(grown).items() > before.items()
    assert set(fingerprints(DESIGN + "timeout = 9").values()).isdisjoint(before.values())


def test_a_runs_points_are_in_its_tables_order_and_survive_the_tables_loss():
    run = run_design('command = "echo x={n}"\nindicators = ["x"]\ntrials = 1\nfactors.n = [1, 2]')
    records = [
        PointRecord((2,), 1, "ab", {"family": "-f"}),
        PointRecord((1,), 1, "cd", {"family": "g"}),
    ]
    write_points(run.path, run.design, records)
    assert (read_points(run.path, run.design), open_run(run.path).points) == (records, [(2,), (1,)])
    (run.path / "points.csv").write_text("damaged;by;a spreadsheet\n1;2;3\n")
    assert open_run(run.path).points == [(1,), (2,)]
