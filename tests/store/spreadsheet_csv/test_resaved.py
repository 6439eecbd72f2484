import csv
import io
import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support import made_up

from tuiexp.errors import InputError
from tuiexp.store.finished_run import write_finished_run
from tuiexp.store.spreadsheet_csv.resaved_trials import resaved_rows
from tuiexp.store.state import write_state
from tuiexp.store.trials import load_trials

DESIGN = """
indicators = ["cost"]
trials = 3
[factors]
flag = ["-O2", "a,b"]
p = [1.0, 0.30000000000000004]
fast = [true, false]
[noise]
kind = "choice(x, y)"
"""
PLAIN = 'indicators = ["cost"]\ntrials = 3\n[factors]\nrule = ["a", "b"]'


@pytest.fixture
def run():
    columns = {"cost": [1.5, 1234.25, np.nan], "kind": [0, 1, 1], "status": [0, 0, 1]}
    return write_finished_run(made_up(DESIGN, lambda **_: dict(columns)), Path("run"), {})


def plain_run(text, **state):
    run = write_finished_run(made_up(PLAIN, lambda rule: [1.0, 2.0, 3.0]), Path("run"), {})
    write_state(run.path, replace(run.state(), **state))
    (run.path / "trials.csv").write_bytes(b"rule;trial;status;cost\r\n" + text.encode())
    return run


def contents(run):
    rows = load_trials(run).rows
    return repr(
        [part.tolist() for part in (rows.point, rows.trial, rows.status, *rows.columns.values())]
    )


def as_spreadsheet(cell):
    if cell in ("true", "false"):
        return cell.upper()
    try:
        return f"{float(cell):.15g}".replace(".", ",")
    except ValueError:
        return cell.lstrip("'")


@pytest.mark.parametrize("seed", range(4))
def test_a_resaved_resorted_and_reordered_file_gives_the_same_rows(run, seed):
    before, file, draw = contents(run), run.path / "trials.csv", random.Random(seed)
    header, *rows = csv.reader(io.StringIO(file.read_text()))
    draw.shuffle(rows)
    order = draw.sample(range(len(header)), len(header))
    text = io.StringIO()
    lines = [[header[i].title() for i in order] + ["Remarks"]]
    lines += [[as_spreadsheet(row[i]) for i in order] for row in rows]
    csv.writer(text, delimiter=";\t"[seed % 2]).writerows(lines)
    file.write_bytes(text.getvalue().removesuffix("\r\n").encode("utf-8-sig"))
    files = {path: path.read_bytes() for path in run.path.iterdir()}
    assert contents(run) == before
    assert load_trials(run).fixed_size
    assert {path: path.read_bytes() for path in run.path.iterdir()} == files


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("'-O2", "-O3", "line 2: '-O3' is not a level of 'flag'"),
        (",1.0,", ",1-Jan,", "line 2: '1-Jan' is not a level of 'p'"),
        (",cost", ",price", "the column 'cost' is missing"),
        ("ok,1.5", "ok,", "line 2: 'cost' is empty"),
        ("1234.25", "#VALUE!", "line 3: '#VALUE!' in 'cost' is not a number"),
        ("2,ok", "2,okay", "line 3: 'okay' in 'status' is not a status"),
        ("2,ok", "2.5,ok", "line 3: 'trial' is '2.5'"),
        ("2,ok", "1,OK", "line 3: line 2 is also trial 1"),
        ("1.5,x", "1.5,z", "line 2: 'z' is not a level of 'kind'"),
        ("1234.25", "12\0\0\0", "line 3: there are NUL bytes"),
    ],
)
def test_damage_is_named_by_line(run, old, new, message):
    file = run.path / "trials.csv"
    file.write_text(file.read_text().replace(old, new, 1))
    with pytest.raises(InputError, match=message):
        load_trials(run)


def test_a_level_that_two_could_have_become_is_refused():
    trials = made_up('indicators = ["cost"]\n[factors]\nv = ["1.10", "1.100"]', lambda v: [1.0])
    run = write_finished_run(trials, Path("run"), {})
    (run.path / "trials.csv").write_text("v,trial,status,cost\n1.1,1,ok,1\n")
    with pytest.raises(InputError, match=r"may be level '1\.10' or '1\.100'"):
        load_trials(run)


WHOLE = "a;1;ok;11\r\nb;1;ok;12\r\n"


@pytest.mark.parametrize(
    "text",
    [
        WHOLE + "a;2;ok;1",
        WHOLE + "a;2;o",
        WHOLE + "a;2;ok;1\0\0\0",
        WHOLE + "a;2;ok;1\r\n",
        WHOLE + "a;2;o;\r\n",
        "a;;;\r\n" + WHOLE,
    ],
)
def test_the_torn_line_of_a_crashed_run_is_no_value_even_when_resaved(text):
    run = plain_run(text, status="running", done=2)
    assert resaved_rows(run).columns["cost"].tolist() == [11, 12]


def test_a_torn_line_is_no_value_wherever_sorting_put_it():
    run = plain_run("a;1;ok;11\r\na;2;ok;1\r\nb;1;ok;12\r\n", status="running", done=2)
    assert resaved_rows(run).columns["cost"].tolist() == [11]


def test_a_crashed_run_keeps_the_rows_it_had_counted():
    run = plain_run(WHOLE, status="running", done=2)
    assert resaved_rows(run).columns["cost"].tolist() == [11, 12]


def test_a_copy_cut_short_loses_its_last_line_and_says_so():
    trials = load_trials(plain_run(WHOLE + "a;2;ok;1"))
    assert trials.rows.columns["cost"].tolist() == [11, 12]
    assert "2 of the 6 trials" in trials.notes[0]
