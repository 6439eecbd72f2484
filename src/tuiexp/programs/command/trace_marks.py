"""Telling the tracer, if this process has one, where each trial and each of its steps begins."""

import os

TRACED = "TUIEXP_TRACED"
"""The variable that a tracer sets for its worker."""
MARK = "/dev/null/tuiexp/"
"""A mark is a look at a path that starts like this, and so can't exist."""
MEASURED, AROUND, END = "measured", "around", "end"
"""The marks other than a point's number, with which a trial begins."""


def mark(step: int | str) -> None:
    os.access(f"{MARK}{step}", os.F_OK)
