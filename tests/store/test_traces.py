from pathlib import Path
from types import SimpleNamespace

import pytest
from support import run_design

from tuiexp.errors import InputError
from tuiexp.runner.launch import RunOptions, requeue_run
from tuiexp.runner.queue import run_queue
from tuiexp.store import traces as traces_file
from tuiexp.store.folder import Run
from tuiexp.store.traces import TraceReader, read_traces

DESIGN = """
command = "printf 'step=1 cost=9.5\\nstep=2 cost={trial}.25\\n'"
indicators = ["cost"]
trials = 3
factors.name = ["=a", "b,c"]
trace = {y = "cost", x = "step"}
"""
EXPECTED = {(p, t): [[1, 9.5], [2, t + 0.25]] for p in (0, 1) for t in (1, 2, 3)}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    run = run_design(DESIGN, tmp_path_factory.mktemp("traced") / "run")
    return {path.name: path.read_bytes() for path in run.path.iterdir() if path.is_file()}


@pytest.fixture
def run(files):
    Path("run").mkdir()
    for name, data in files.items():
        Path("run", name).write_bytes(data)
    return Run(Path("run"))


def listed(traces):
    return {trial: points.tolist() for trial, points in traces.by_trial().items()}


def test_a_row_holds_the_levels_as_text_then_the_trial_and_a_point(run):
    lines = (run.path / "traces.csv").read_text().splitlines()
    assert lines[:4] == ["name,trial,step,cost", "'=a,1,1,9.5", "'=a,1,2,1.25", '"b,c",1,1,9.5']
    assert listed(read_traces(run)) == EXPECTED


@pytest.mark.parametrize("torn_bytes", [0, 3, 20])
def test_a_run_that_was_killed_between_a_trace_and_its_trial_resumes_whole(run, files, torn_bytes):
    traces = files["traces.csv"]
    (run.path / "traces.csv").write_bytes(traces[: len(traces) - torn_bytes])
    (run.path / "trials.csv").write_bytes(b"".join(files["trials.csv"].splitlines(True)[:-2]))
    state = files["state.toml"].replace(b'"finished"', b'"running"')
    (run.path / "state.toml").write_bytes(state)
    run_queue([requeue_run(run)], RunOptions(jobs=1))
    assert (run.path / "traces.csv").read_bytes() == traces


def test_a_reader_follows_the_file_as_it_grows_by_parts_of_lines(run, files):
    (run.path / "state.toml").write_bytes(files["state.toml"].replace(b"finished", b"running"))
    reader, data = TraceReader(run), files["traces.csv"]
    for end in (*range(0, len(data), 7), len(data)):
        (run.path / "traces.csv").write_bytes(data[:end])
        assert len(reader.read()) == max(data[:end].count(b"\n") - 1, 0)
    assert listed(reader.read()) == EXPECTED


def test_a_file_that_was_sorted_and_saved_by_a_spreadsheet_gives_the_same_traces(run, files):
    header, *lines = files["traces.csv"].decode().splitlines()
    text = "\r\n".join([header, *sorted(lines, key=lambda line: line[-3:])])
    for saved in (text, text.replace(",", ";").replace("b;c", "b,c").replace(".", ",")):
        (run.path / "traces.csv").write_text(saved, "utf-8-sig", newline="")
        assert listed(read_traces(run)) == EXPECTED


def test_damage_is_reported_with_its_line(run, files):
    (run.path / "traces.csv").write_bytes(files["traces.csv"].replace(b"2.25", b"oops", 1))
    with pytest.raises(InputError, match=r"traces\.csv, line 7.*oops"):
        read_traces(run)


def test_a_run_stops_early_if_its_traces_will_not_fit(monkeypatch):
    monkeypatch.setattr(traces_file, "_FIRST_DISK_CHECK", 100)
    monkeypatch.setattr(
        traces_file, "shutil", SimpleNamespace(disk_usage=lambda _: SimpleNamespace(free=10_000))
    )
    run = run_design(DESIGN.replace("trials = 3", "trials = 5000"))
    state = run.state()
    assert state.status == "failed" and "the remaining traces need about" in state.message
    assert len(read_traces(run)) == 2 * state.done < 2000
