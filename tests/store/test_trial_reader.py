from pathlib import Path

import numpy as np
import pytest
from support import made_up

from tuiexp.store.finished_run import write_finished_run
from tuiexp.store.spreadsheet_csv.csv_table import parse_table
from tuiexp.store.trial_reader import TrialReader


@pytest.mark.parametrize("level", ["x^2", "x\\u0001"])
def test_a_level_is_not_taken_for_compression(level):
    trials = made_up(f'indicators = "y"\n[factors]\nf = ["{level}"]', lambda f: np.arange(3.0))
    reader = TrialReader(write_finished_run(trials, Path("run"), {}))
    (rows,) = reader.chunks()
    assert rows.columns["y"].tolist() == reader.sample(9).columns["y"].tolist() == [0, 1, 2]


def test_nor_is_a_cell_of_any_other_table():
    table = parse_table("f,y\nx^2,1\n", "data.csv")
    assert (table.cells["f"].to_list(), table.lines.to_list()) == (["x^2"], [2])
