"""The columns that any sheet of trials has, whether it is imported or was a run's own."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuiexp.design.status import FAILED, OK, TIMEOUT
from tuiexp.design.toml_fields import shown
from tuiexp.stats.estimate import Floats
from tuiexp.store.csv_cells import unescape_formula
from tuiexp.store.spreadsheet_csv.csv_table import CsvTable, Mask

_STATUSES = {
    **dict.fromkeys(("ok", "success"), OK),
    **dict.fromkeys(("failed", "fail", "failure", "error", "crash", "memout"), FAILED),
    **dict.fromkeys(("timeout", "timed out", "timed_out"), TIMEOUT),
}
_NO_VALUE = ("na", "n/a", "#n/a", "nan", "null", "none", "inf", "-", "?", *_STATUSES)


def statuses(table: CsvTable, name: str) -> NDArray[np.uint8]:
    spellings, codes = table.distinct(name)
    for code, word in enumerate(spellings):
        if word.casefold() not in _STATUSES:
            what = f"{shown(word)} is not a status"
            raise table.problem(int(np.argmax(codes == code)), what, "Write ok, failed or timeout.")
    found: NDArray[np.uint8] = np.array([_STATUSES[w.casefold()] for w in spellings], np.uint8)
    return found.take(codes)


def measured(table: CsvTable, name: str, finished: Mask) -> Floats:
    """Only a trial that did not finish may lack a value, and even it holds no stray word."""
    needed = finished
    if not finished.all():
        lacking = table.cells[name].str.to_lowercase().is_in(_NO_VALUE).fill_null(True)
        needed = finished | ~lacking.to_numpy()
    return table.numbers(
        name, needed, "A trial without a value needs the status failed or timeout."
    )


def texts(table: CsvTable, name: str) -> NDArray[Any]:
    return np.array([unescape_formula(text or "") for text in table.cells[name].to_list()], object)


def check_once(table: CsvTable, point: NDArray[Any], trial: NDArray[np.int64], remedy: str) -> None:
    order = np.lexsort((trial, point))
    for place in np.flatnonzero((np.diff(point[order]) == 0) & (np.diff(trial[order]) == 0))[:1]:
        first, second = order[place : place + 2]
        what = f"line {table.lines[int(first)]} is also trial {trial[first]} at these levels"
        raise table.problem(second, what, remedy)
